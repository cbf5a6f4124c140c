// The code editor: CodeMirror, with Python's indentation and a mark on the line that failed.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

const setFault = StateEffect.define();
const fault = StateField.define({
  create: () => Decoration.none,
  update: (marks, change) => change.effects.find((effect) => effect.is(setFault))?.value ?? marks.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

// Each top-level function and class, as [name, position].
function definitionsIn(code) {
  return [...code.matchAll(/^(?:def|class) +([\p{L}\p{N}_]+)/gmu)].map((found) => [found[1], found.index]);
}

class Editor {
  constructor(parent, code, label, onChange) {
    const extensions = [
      pythonLanguage, syntaxHighlighting(classHighlighter), indentUnit.of("    "), indentOnInput(),
      lineNumbers(), highlightActiveLine(), highlightSpecialChars(), bracketMatching(), closeBrackets(),
      history(), fault, EditorView.lineWrapping,
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorView.contentAttributes.of({ "aria-label": label, "aria-describedby": "keys" }),
      EditorView.updateListener.of((update) => {
        const byUser = update.transactions.some((each) => ["input", "delete", "select", "undo", "redo", "move"].some((kind) => each.isUserEvent(kind)));
        if (byUser) onChange(update.docChanged);
      }),
    ];
    this.view = new EditorView({ parent, doc: code, extensions });
  }

  get code() {
    return this.view.state.doc.toString();
  }

  set code(insert) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  get nameAtCursor() {
    return definitionsIn(this.code).findLast(([, start]) => start <= this.view.state.selection.main.head)?.[0];
  }

  // Shows a definition from its first line, with the cursor on what remains to be written.
  goTo(name) {
    const all = definitionsIn(this.code);
    const rank = all.findLastIndex(([each]) => each === name);
    if (rank < 0) return;
    const start = all[rank][1];
    const stub = /raise NotImplementedError/.exec(this.code.slice(start, all[rank + 1]?.[1]));
    const anchor = start + (stub?.index ?? 0);
    this.view.dispatch({
      selection: { anchor, head: anchor + (stub?.[0].length ?? 0) },
      effects: EditorView.scrollIntoView(start, { y: "start" }),
    });
  }

  markFault(number, reveal) {
    const { doc, selection } = this.view.state;
    const lines = number > 0 && number <= doc.lines ? [doc.line(number).from] : [];
    const marks = Decoration.set(lines.map((from) => Decoration.line({ class: "cm-fault" }).range(from)));
    // A result takes room from the editor, and may hide the line that was just typed.
    const scroll = EditorView.scrollIntoView(lines[0] ?? selection.main.head, { yMargin: 40 });
    this.view.dispatch({ effects: [setFault.of(marks), ...(reveal ? [scroll] : [])] });
  }
}
