"""What follows from the text of a solution: what it needs, its stub and its notebook cell."""

import ast
import copy
import inspect
import re
import symtable
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

CODE_STUB = "raise NotImplementedError"
"""With this as nbgrader's `ClearSolutions.code_stub`, a cleared solution is exactly the stub."""
NUMPY = "import numpy as np"
_BEGIN, _END = "### BEGIN SOLUTION", "### END SOLUTION"
# These shape a method's interface. Any other decorator is part of the solution.
_PUBLIC_DECORATOR = re.compile(r"property|staticmethod|classmethod|\w+\.setter")

Definition = ast.FunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom
Statement = TypeVar("Statement", bound=ast.stmt)


class Source:
    """A module's text, its names once it has run, and the statements that bind each of them."""

    def __init__(self, text: str, namespace: dict[str, Any]) -> None:
        self.text, self.tree, self.namespace = text, ast.parse(text), namespace
        self._lines = text.split("\n")
        self.definitions = {s.name: s for s in self.tree.body if isinstance(s, Definition)}
        self.marked = [name for name, node in self.definitions.items() if _marks(node)]
        """The solutions and the mistakes."""
        self._binding: dict[str, list[ast.stmt]] = {}
        for statement in self.tree.body:
            for name in _bound(statement):
                self._binding.setdefault(name, []).append(statement)

    def needs(self, name: str) -> list[str]:
        """The top-level names that this one reaches, itself first."""
        found = [name]
        for each in found:
            for statement in self._binding.get(each, []):
                used = free_names(unmarked(statement))
                found += [new for new in used if new in self._binding and new not in found]
        return found

    def statements(self, name: str) -> list[ast.stmt]:
        """Those that the name needs, its own too, in the file's order."""
        needed = [s for each in self.needs(name) for s in self._binding.get(each, [])]
        return [s for s in self.tree.body if s in needed or _is_star_import(s)]

    def written(self, statement: ast.stmt) -> str:
        """With its comments, and without `@exercise` or a function's annotations."""
        bare = unmarked(statement)
        if not isinstance(bare, Definition):
            return textwrap.dedent(ast.get_source_segment(self.text, statement, padded=True) or "")
        decorators = "".join(f"@{ast.unparse(each)}\n" for each in bare.decorator_list)
        if isinstance(bare, ast.ClassDef):
            lines = self._lines[bare.lineno - 1 : bare.end_lineno]
            return decorators + "\n".join(lines)
        return f"{decorators}{_header(bare, self.namespace)}\n{_indented(self.body(bare))}"

    def docstring(self, node: Definition | ast.Module) -> str | None:
        """As it was typed if it holds LaTeX, whose \\frac and \\nabla Python takes for escapes."""
        text = ast.get_docstring(node)
        literal = text and ast.get_source_segment(self.text, node.body[0])
        if literal and literal[:3] in ('"""', "'''") and re.search(r"(?<!\\)\\[a-zA-Z]", literal):
            return inspect.cleandoc(literal[3:-3])
        return text

    def body(self, node: ast.FunctionDef) -> str:
        """Without the docstring, and with no indentation."""
        code = node.body[1:] if ast.get_docstring(node) is not None else node.body
        nodes = ast.walk(ast.Module(code, []))
        texts = (each for each in nodes if isinstance(each, ast.Constant | ast.JoinedStr))
        margin = self._lines[code[0].lineno - 1][: code[0].col_offset] if code else "none"
        # Moving the lines would change a string that spans several.
        if margin.strip() or any(text.lineno != text.end_lineno for text in texts):
            return "\n".join(map(ast.unparse, code)) or "pass"
        start = min(each.lineno for each in [code[0], *getattr(code[0], "decorator_list", [])]) - 1
        while self._lines[start - 1].strip().startswith("#"):
            start -= 1
        return "\n".join(line.removeprefix(margin) for line in self._lines[start : node.end_lineno])

    def stub(
        self,
        name: str,
        libraries: Sequence[str] = (),
        solved: bool = False,
        translate: Callable[[str], str] = str,
    ) -> str:
        """What students start from. If `solved`, with the solution between nbgrader's marks."""
        node, written = self.definitions[name], self.written

        def documented(each: Definition) -> str:
            if (text := self.docstring(each)) is None:
                return ""
            escaped = translate(text).replace("\\", "\\\\").replace('"""', r"\"\"\"")
            return f'"""{escaped}\n"""\n'

        def function(method: ast.FunctionDef, before: Sequence[ast.stmt] = ()) -> str:
            body = "\n\n".join([*map(written, before), self.body(method)])
            code = f"{_BEGIN}\n{body}\n{_END}" if solved else CODE_STUB
            decorators = map(ast.unparse, method.decorator_list)
            lines = [f"@{each}" for each in decorators if _PUBLIC_DECORATOR.fullmatch(each)]
            lines += [_header(method, self.namespace), _indented(documented(method) + code)]
            return "\n".join(lines)

        # What has no place in the stub's own lines goes at the end of the last solution.
        needed = [s for s in self.statements(name) if s is not node and written(s) != NUMPY]
        if isinstance(node, ast.FunctionDef):
            # Inside the function, a helper cannot clash with another exercise's.
            last = list(filter(_is_star_import, needed))
            text = function(node, [each for each in needed if each not in last])
            hidden = list(map(written, last))
            is_again = node.decorator_list != _marks(node)
        else:
            public = [s for s in node.body if isinstance(s, ast.FunctionDef) and is_public(s.name)]
            rest = [s for s in node.body[self.docstring(node) is not None :] if s not in public]
            bases = [ast.unparse(base) for base in node.bases if self._is_imported(base)]
            body = "\n\n".join(filter(None, [documented(node).rstrip(), *map(function, public)]))
            header = f"class {name}({', '.join(bases)}):" if bases else f"class {name}:"
            text = f"{header}\n{_indented(body)}"
            hidden = [*(_indented(written(each)) for each in rest), *map(written, needed)]
            is_eager = any(free_names(s) for s in rest if not isinstance(s, ast.FunctionDef))
            is_again = (
                is_eager or node.decorator_list != _marks(node) or len(bases) < len(node.bases)
            )
        if is_again:  # Its decorators, bases or attributes count too, so define it again, whole.
            hidden = list(map(written, [*needed, node]))
        imports = self._stub_imports(self.stub(name) if solved else text, libraries)
        if solved and hidden:
            text = "\n\n".join([text.rpartition("\n")[0], *hidden]) + f"\n{_END}"
        return "\n\n\n".join(filter(None, ["\n".join(imports), text]))

    def _is_imported(self, node: ast.expr) -> bool:
        statements = (s for name in free_names(node) for s in self._binding.get(name, []))
        return all(isinstance(statement, Import) for statement in statements)

    def _stub_imports(self, stub: str, libraries: Sequence[str]) -> list[str]:
        """Those that the stub's own lines need, and each library itself. Others would be hints."""
        used, lines = free_names(ast.parse(stub).body[-1]), []
        for node in self.tree.body:
            for alias in node.names if isinstance(node, Import) else ():
                assert isinstance(node, Import)
                is_library = isinstance(node, ast.Import) and alias.name in libraries
                if is_library or _bound(alias)[0] in used:
                    alone = copy.copy(node)
                    alone.names = [alias]
                    lines.append(ast.unparse(alone))
        return [line for line in dict.fromkeys(lines) if line != NUMPY]


def free_names(node: ast.AST) -> list[str]:
    """The names that this code takes from its module, in the order in which it shows them."""
    tables, found = [symtable.symtable(ast.unparse(node), "", "exec")], set()
    for table in tables:
        tables += table.get_children()
        found |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
    return [name for name in dict.fromkeys(names) if name in found]


def _marks(node: Definition) -> list[ast.expr]:
    """`@exercise(...)` and `@name.mistake(...)`."""
    calls = (each for each in node.decorator_list if isinstance(each, ast.Call))
    return [c for c in calls if re.search(r"(^|\.)(exercise|mistake)$", ast.unparse(c.func))]


def unmarked(statement: Statement) -> Statement:
    """Without those, and without a function's annotations."""
    if not isinstance(statement, Definition):
        return statement
    bare = copy.copy(statement)
    bare.decorator_list = [each for each in bare.decorator_list if each not in _marks(statement)]
    if isinstance(bare, ast.FunctionDef):
        bare.args, bare.returns = copy.deepcopy(bare.args), None
        for argument in (each for each in ast.walk(bare.args) if isinstance(each, ast.arg)):
            argument.annotation = None
    return bare


def _bound(node: ast.AST) -> list[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.alias(name, alias):
            return [alias or name.partition(".")[0]]
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            return []
    # `TABLE[1] = 2` is part of what TABLE is.
    is_target = isinstance(getattr(node, "ctx", None), ast.Store)
    found = re.split(r"\W", ast.unparse(node))[:1] if is_target else []
    return found + [name for child in ast.iter_child_nodes(node) for name in _bound(child)]


def _is_star_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"


def is_public(name: str) -> bool:
    return not name.startswith("_") or name.endswith("__")


def _indented(text: str) -> str:
    return textwrap.indent(text, "    ")


def _header(node: ast.FunctionDef, namespace: dict[str, Any]) -> str:
    """Without annotations, which beginners need neither read nor import."""
    arguments = unmarked(node).args
    for defaults in (arguments.defaults, arguments.kw_defaults):
        for n, default in enumerate(defaults):
            value: Any = namespace.get(getattr(default, "id", ""), ...)
            if value is None or type(value) in (bool, int, float, str, tuple):
                defaults[n] = ast.Constant(value)
    text = re.sub(r"(?<=\de-)0", "", ast.unparse(arguments))  # 1e-8, where repr writes 1e-08
    return f"def {node.name}({text}):"
