// The page's controls. Every verdict, hint and drawing comes from checking.py.

const $ = (selector) => document.querySelector(selector);
const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const kit = JSON.parse($("#kit").textContent);
const texts = JSON.parse($("#texts").textContent);
const maxima = Object.fromEntries(kit.points);
const names = Object.keys(maxima);
const say = (key, values = {}) => texts[key].replace(/{(\w+)}/g, (_, name) => values[name]);
const number = (value) => value.toLocaleString(document.documentElement.lang, { maximumFractionDigits: 6 });
const chip = (name) => $(`[data-exercise="${name}"]`);

// Saving

const blank = { code: kit.script, answers: {}, files: {}, hints: {}, offered: names, current: names[0] };
let work = structuredClone(blank);
let results = {};

function load() {
  try {
    const saved = JSON.parse(localStorage.getItem(kit.storage));
    if (typeof saved?.code === "string") work = { ...structuredClone(blank), ...saved };
    localStorage.setItem("descent", "1");
  } catch {
    $("#unsaved").hidden = false;
  }
  // A new release of the page may have added exercises, or dropped some.
  const added = names.filter((name) => !work.offered.includes(name));
  const written = definitionsIn(work.code).map(([name]) => name);
  work.code += added.filter((name) => !written.includes(name)).map(stubOf).join("");
  work.offered = [...work.offered, ...added];
  if (!names.includes(work.current)) work.current = names[0];
}

function stubOf(name) {
  return `\n\n${kit.stubs[name]}\n`;
}

// What the last download holds, until the student has been told that it is out of date.
let downloaded;
const handedIn = () => JSON.stringify([work.code, work.answers, work.files]);

function save() {
  if (downloaded && downloaded !== handedIn()) {
    downloaded = null;
    tell(say("again"));
  }
  try {
    localStorage.setItem(kit.storage, JSON.stringify(work));
    $("#unsaved").hidden = true;
  } catch {
    $("#unsaved").hidden = false;
  }
}

// Shows other work than what was typed here.
function adopt(other) {
  work = other;
  if (editor.code !== work.code) {
    editor.code = work.code;
    results = {};
    $("#notes").replaceChildren();
  }
  for (const area of all("[data-answer]")) area.value = work.answers[area.dataset.answer] ?? "";
  render();
}

// Showing

function show(view) {
  document.body.dataset.view = view;
  for (const button of all("[data-show]")) button.ariaPressed = button.dataset.show === view;
}

function tell(text, earlier) {
  $("#message").hidden = !text;
  $("#message span").textContent = text;
  $("#undo").hidden = !earlier;
}

function busy(text, done) {
  $("#status").textContent = $("#status").title = text;
  $("#progress").hidden = Boolean(done);
}

// An exercise that the page cannot check counts neither for nor against.
function total() {
  const sum = (values) => Math.round(100 * values.reduce((a, b) => a + b, 0)) / 100;
  const checkable = names.filter((name) => results[name]?.status !== "waiting");
  const points = sum(checkable.map((name) => results[name]?.points ?? 0));
  const maximum = sum(checkable.map((name) => maxima[name]));
  const rest = sum([...Object.values(maxima), -maximum]);
  $("#gauge").value = points;
  const score = `${number(points)}/${number(maximum)}`;
  const unchecked = say("unchecked", { points: number(rest) });
  return !rest ? score : maximum ? `${score} (${unchecked})` : unchecked;
}

// For each exercise, the code that its result rests on: all but the exercises that it does not call.
function bases(code) {
  const own = Object.fromEntries(names.map((name) => [name, ""]));
  const shared = `${code}\n`.replace(/^(?:def|class) +([\p{L}\p{N}_]+).*\n(?:[ \t].*\n|\n)*/gmu, (text, name) => {
    if (!names.includes(name)) return text;
    own[name] += text.trim();
    return "";
  });
  const basis = (name) => [shared, own[name], ...names.filter((other) => (shared + own[name]).includes(`${other}(`)).map((other) => own[other])];
  return Object.fromEntries(names.map((name) => [name, basis(name).join("\n")]));
}

const blankBasis = bases(kit.script);
function outdated(code = work.code) {
  const basis = bases(code);
  return names.filter((name) => basis[name] !== (results[name]?.basis ?? blankBasis[name]));
}

function markFault(reveal) {
  const result = results[work.current];
  editor.markFault(isWrong(work.current) && result.code === work.code ? result.line : 0, reveal);
}

let shownCard;
function render() {
  const edited = outdated();
  for (const name of names) {
    const { status = "todo", points = 0 } = results[name] ?? {};
    const [mark, score, spoken] = chip(name).children;
    chip(name).className = `${status} ${edited.includes(name) ? "edited" : ""}`;
    chip(name).ariaCurrent = name === work.current ? "true" : null;
    mark.textContent = kit.marks[status];
    score.textContent = `${status === "waiting" ? "?" : number(points)}/${number(maxima[name])}`;
    spoken.textContent = `, ${say(status)}`;
  }
  for (const button of all("[data-question]")) {
    button.className = work.answers[button.dataset.question]?.trim() ? "answered" : "todo";
  }
  $("#total").textContent = total();
  document.body.classList.toggle("complete", names.every((name) => results[name]?.status === "passed"));
  const result = results[work.current];
  const card = result?.card ?? "";
  if (shownCard !== card) {
    $("#card").innerHTML = shownCard = card;
    $("#card [id]")?.removeAttribute("id"); // An exercise may be called `result`.
    $("#result").scrollTop = 0;
  }
  $("#checked").textContent = work.current;
  $("#welcome").hidden = Boolean(card);
  $("#edited").hidden = !(card && edited.includes(work.current));
  $("#hint").hidden = !kit.hinted.includes(work.current);
  $("#play").hidden = !playgroundOf(work.current);
  $("#stub").hidden = !result?.absent;
}

function select(name) {
  if (name !== work.current) $("#hints").replaceChildren();
  work.current = name;
  chip(name).scrollIntoView({ inline: "nearest", block: "nearest" });
  render();
}

function visit(name) {
  select(name);
  $(`#exercise-${name}`)?.scrollIntoView();
  editor.goTo(name);
  markFault();
  save();
}

function write(name) {
  show("work");
  visit(name);
  editor.view.focus();
}

// Asking Python

function report(error) {
  if (error === CANCELLED || !$("#blocked").hidden) return;
  busy(say("stopped"), true);
  tell(error.refusal ?? say("failure", { cause: String(error.message ?? error).trim().split("\n").pop() }));
  if (!error.refusal) console.error(error);
}

const isWrong = (name) => ["failed", "error"].includes(results[name]?.status);

async function judge(action, only) {
  const request = { action, only, ...structuredClone(work) };
  const verdict = await python.perform(request);
  const basis = bases(request.code);
  for (const [name, result] of Object.entries(verdict.exercises)) {
    results[name] = { ...result, basis: basis[name], code: request.code };
  }
  $("#notes").innerHTML = verdict.notes;
  render();
  return verdict;
}

// Checks one exercise, or all. Resolves to what checking.py answered, or to why it did not.
let checking;
async function check(only, action = "check") {
  const turn = (checking = {});
  python.ready.then(() => checking === turn && busy(say("checking")), () => {});
  $("#stop").hidden = false;
  $("#result").ariaBusy = "true";
  try {
    const { code } = work;
    const verdict = await judge(action, only ? [only] : []);
    if (!only && code === work.code && !isWrong(work.current)) {
      const begun = (name) => results[name].status !== "todo";
      const next = names.find(isWrong) ?? (begun(work.current) ? null : names.findLast(begun));
      if (next) visit(next);
    }
    markFault(true);
    const first = only ? `${only}: ${results[only].summary || say(results[only].status)}. ` : "";
    // Then whatever else has changed, so that the total is true.
    const others = outdated(code).filter((name) => !(name in verdict.exercises));
    if (others.length) await judge("check", others);
    busy(first + say("total", { score: total() }), true);
    return verdict;
  } catch (error) {
    report(error);
    return { error };
  } finally {
    if (checking === turn) {
      checking = null;
      $("#stop").hidden = true;
      $("#result").ariaBusy = "false";
      redrawAll();
    }
  }
}

// Even without Python, the code must have a way out of the page.
async function download() {
  const held = handedIn();
  const { error, upload, file = kit.file, advice = say("rescued") } = await check(null, "hand_in");
  if (error === CANCELLED) return;
  const href = URL.createObjectURL(new Blob([upload ? fromBase64(upload) : work.code], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  tell([error?.refusal, advice, window.top !== window && say("framed")].filter(Boolean).join("\n"));
  downloaded = held;
  save(); // They may have typed on meanwhile.
}

const isBlank = () => work.code === kit.script && !Object.values(work.answers).some(Boolean);

// Offers to undo it, until the message is closed.
function replace(other, message) {
  const earlier = isBlank() ? null : structuredClone(work);
  python.cancel();
  adopt(other);
  save();
  tell(message, earlier);
  $("#undo").onclick = () => {
    replace(earlier, "");
    check();
  };
}

async function open(files) {
  if (!files.length) return;
  if (files.reduce((sum, file) => sum + file.size, 0) > kit.most_mb * 2 ** 20) return tell(say("large", { limit: kit.most_mb }));
  const read = async (file) => [file.name, toBase64(new Uint8Array(await file.arrayBuffer()))];
  const { name, notes, ...opened } = await python.ask("open_files", Object.fromEntries(await Promise.all(files.map(read))));
  const answers = { ...work.answers, ...opened.answers };
  replace({ ...work, ...opened, answers }, [say("opened", { name }), ...notes].join("\n"));
  show("work");
  editor.goTo(work.current);
  await check();
}

async function hint() {
  const name = work.current;
  // The first press shows again the hints of an earlier visit.
  const count = $("#hints").children.length ? (work.hints[name] ?? 0) + 1 : work.hints[name] || 1;
  const { html, shown } = await python.ask("hints", { name, count });
  work.hints[name] = shown;
  save();
  if (name !== work.current) return;
  $("#hints").innerHTML = html;
  $("#result").scrollTop = 0;
}

// Playing

const playgroundOf = (name) => $(`[data-playground="${name}"]`);
const stale = new Set(all("[data-playground]"));
const inSight = new Set();
let drawing = false;

function settingsOf(form) {
  return Object.fromEntries(
    all("input", form).map((slider) => {
      const value = Number(slider.dataset.values.split(" ")[slider.value]);
      slider.ariaValueText = slider.nextElementSibling.textContent = number(value);
      return [slider.name, value];
    }),
  );
}

// One drawing at a time, with the latest settings, and never in the way of a check.
async function redraw() {
  const form = [...stale].find((each) => inSight.has(each));
  if (!form || drawing || checking) return;
  const only = form.dataset.playground;
  // Code that hung or crashed in its check would only do so again.
  const broken = results[only]?.status === "error" && !outdated().includes(only);
  stale.delete(form);
  drawing = true;
  try {
    const { svg, caption } = await python.perform({ action: "play", name: only, broken, settings: settingsOf(form), ...work });
    form.querySelector(".drawing").innerHTML = svg;
    form.querySelector(".caption").innerHTML = caption;
  } catch (error) {
    report(error);
  }
  drawing = false;
  redraw();
}

function redrawAll() {
  for (const form of all("[data-playground]")) stale.add(form);
  redraw();
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
  redraw();
});

// Starting

load();
const editor = new Editor($("#editor"), work.code, say("editor"), (changed) => {
  const name = editor.nameAtCursor;
  if (changed) {
    work.code = editor.code;
    for (const form of all("[data-playground]")) stale.add(form);
  }
  select(names.includes(name) ? name : work.current);
  if (changed) save();
});

// Each file as soon as the next has begun, so that the worker unpacks it while the rest is read.
async function* runtime() {
  for (let done = 0; done < kit.runtime_files; done++) {
    while (!$("[data-file] + script")) {
      if (document.readyState !== "loading") throw new Error("The page is cut short.");
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    const file = $("[data-file]");
    file.remove();
    $("#progress").value = (0.3 * done) / kit.runtime_files;
    yield [file.dataset.file, fromBase64(file.textContent)];
  }
}

const python = new Python(kit, runtime(), (stage) => ($("#progress").value = stage === "python" ? 0.4 : 0.7));
python.ready.then(
  () => {
    $("#progress").removeAttribute("value");
    if (!checking) busy(say("ready"), true);
  },
  (error) => {
    console.error(error);
    $("#blocked").hidden = false;
    busy(say("stopped"), true);
  },
);

for (const button of all("[data-exercise]")) button.onclick = () => visit(button.dataset.exercise);
for (const button of all("[data-write]")) button.onclick = () => write(button.dataset.write);
for (const button of all("[data-show]")) {
  button.onclick = () => {
    show(button.dataset.show);
    if (button.dataset.show === "work" && !editor.view.scrollDOM.scrollTop) editor.goTo(work.current);
  };
}
for (const button of all("[data-question]")) {
  button.onclick = () => {
    show("lesson");
    $(`#question-${button.dataset.question}`).scrollIntoView();
    $(`#answer-${button.dataset.question}`).focus();
  };
}
for (const area of all("[data-answer]")) {
  area.oninput = () => {
    work.answers[area.dataset.answer] = area.value;
    save();
    render();
  };
}
for (const form of all("[data-playground]")) {
  form.oninput = () => {
    settingsOf(form);
    stale.add(form);
    redraw();
  };
  form.onreset = () => setTimeout(form.oninput);
  settingsOf(form);
  watcher.observe(form);
}
$(".skip").onclick = (event) => {
  event.preventDefault();
  write(work.current);
};
$("#check").onclick = () => check(work.current);
$("#check-all").onclick = () => check();
$("#download").onclick = download;
$("#hint").onclick = () => hint().catch(report);
$("#erase").onclick = () => {
  replace(structuredClone(blank), say("erased"));
  redrawAll();
};
$("#dismiss").onclick = () => tell("");
$("#stop").onclick = () => {
  python.cancel();
  busy(say("stopped"), true);
  $("#check").focus();
};
$("#play").onclick = () => {
  show("lesson");
  playgroundOf(work.current).scrollIntoView();
  playgroundOf(work.current).querySelector("input").focus({ preventScroll: true });
};
$("#stub").onclick = () => {
  editor.code = work.code += stubOf(work.current);
  delete results[work.current];
  write(work.current);
};
$("#open").onchange = async ({ target }) => {
  await open([...target.files]).catch(report);
  target.value = "";
};
// Caught before the editor sees them. Students press Ctrl+S by habit.
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || !["Enter", "s"].includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  check(event.shiftKey ? null : work.current);
}, true);
// Two tabs show the same work, so that neither saves an old copy over the other's.
addEventListener("storage", ({ key, newValue }) => {
  if (key === kit.storage && newValue) adopt({ ...JSON.parse(newValue), current: work.current });
});
addEventListener("beforeunload", (event) => {
  if (!$("#unsaved").hidden && !isBlank()) event.preventDefault();
});

adopt(work);
if (work.code === kit.script) editor.goTo(work.current);
else {
  visit(work.current);
  check();
}
