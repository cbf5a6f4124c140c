const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const LETTERS = "abcdefghijklmnopqrstuvwxyz";

// A mark is kept under the work that it was given for, so a later page shows it only if it holds.
const key = (answer) => `descent.mark ${stem} ${answer.student} ${answer.item} ${answer.work}`;
let current = 0, remembers = true, unsaved = false, reusable = [];
for (const answer of answers) {
  Object.assign(answer, { points: "", comment: "" });
  try { Object.assign(answer, JSON.parse(localStorage.getItem(key(answer)))); } catch { remembers = false; }
}

const questionOf = (answer) => questions.find((question) => question.id === answer.item);
const answersTo = (item) => answers.filter((answer) => answer.item === item);
const valid = (answer) =>
  /^(\d+\.?\d*|\.\d+)$/.test(answer.points) && +answer.points <= questionOf(answer).maximum;

function give(answer, points, comment) {
  const mark = { points: points.trim().replace(",", "."), comment, at: answer.at ?? Date.now() };
  Object.assign(answer, mark);
  unsaved = true;
  try { localStorage.setItem(key(answer), JSON.stringify(mark)); } catch { remembers = false; }
}

function showProgress() {
  const answer = answers[current], wrong = answer.points !== "" && !valid(answer);
  $("#points").ariaInvalid = wrong;
  $("#problem").textContent = wrong ? `Type a number from 0 to ${questionOf(answer).maximum}.` : "";
  questions.forEach(({ id }, n) => {
    all("nav span")[n].textContent = `${answersTo(id).filter(valid).length}/${answersTo(id).length}`;
    all("nav button")[n].ariaCurrent = id === answer.item;
    all(".question")[n].hidden = id !== answer.item;
  });
  const left = answers.length - answers.filter(valid).length;
  $("#state").textContent = (left ? `Left to mark: ${left}. ` : "All marked: save the file and send it back. ")
    + (remembers ? "This browser keeps your marks as you type." : "This browser cannot keep your marks: save before you leave.");
}

function show(index) {
  const answer = answers[(current = index)], peers = answersTo(answer.item);
  $("#place").textContent = `${peers.indexOf(answer) + 1} of ${peers.length}`;
  $("#who").textContent = answer.name;
  $("#earlier").hidden = answer.earlier === null;
  $("#earlier").textContent =
    `The hand-in has changed since it got ${answer.earlier}.` +
    (answer.earlier_comment && ` Unless you write another, its comment stays: ${answer.earlier_comment}`);
  $("#answer").innerHTML = answer.html || "<i>Nothing in the place for this answer.</i>";
  Object.assign($("#other"), { hidden: !answer.other, open: !answer.html });
  $("#other pre").textContent = answer.other;
  $("#maximum").textContent = questionOf(answer).maximum;
  $("#points").value = answer.points;
  $("#comment").value = answer.comment;
  showReusable(peers);
  showBlanks();
  showProgress();
  $("#points").focus({ preventScroll: true });
  $("#points").select();
}

// In the order of their first use, so that a comment keeps its letter.
function showReusable(peers) {
  const first = new Map();
  for (const each of peers.filter((each) => each.comment.trim()).sort((a, b) => a.at - b.at)) {
    if (!first.has(each.comment)) first.set(each.comment, { points: each.points, comment: each.comment });
  }
  reusable = [...first.values()];
  $("#reusable").replaceChildren(...reusable.map((mark, n) => {
    const row = make("li"), button = make("button", { onclick: () => reuse(mark) });
    if (LETTERS[n]) button.append(make("kbd", { textContent: LETTERS[n] }));
    button.append(" ", make("b", { textContent: mark.points }), " ", mark.comment);
    row.append(button);
    return row;
  }));
}

function reuse(mark) {
  const { points, comment } = answers[current];
  const both = comment.includes(mark.comment) ? comment : `${comment}\n\n${mark.comment}`.trim();
  give(answers[current], points || mark.points, both);
  show(current);
}

function showBlanks() {
  const blanks = answersTo(answers[current].item).filter((each) => !each.html && each.points === "");
  $("#empty").hidden = !blanks.length;
  $("#empty summary").textContent = `Empty answers to this question: ${blanks.length}. Settle them at once`;
  if (!$("#empty").open) return;
  $("#blanks").replaceChildren(...blanks.flatMap((answer) => {
    const label = make("label");
    label.append(make("input", { type: "checkbox", checked: !answer.other, answer }), " ", answer.name);
    return answer.other ? [label, make("pre", { textContent: answer.other })] : [label];
  }));
}

function nextUnmarked() {
  if (answers[current].points !== "" && !valid(answers[current])) return;
  const order = answers.map((_, n) => (current + 1 + n) % answers.length);
  show(order.find((n) => !valid(answers[n])) ?? Math.min(current + 1, answers.length - 1));
}

const step = (by) => show(Math.max(0, Math.min(current + by, answers.length - 1)));

function save() {
  const wrong = answers.findIndex((answer) => answer.points !== "" && !valid(answer));
  if (wrong >= 0) return show(wrong);
  // The apostrophe keeps a spreadsheet from reading a formula.
  const cell = (text) => `"${text.replace(/^(?=\s*[-=+@])/, "'").replaceAll('"', '""')}"`;
  const columns = ["student", "item", "points", "comment", "work"];
  const rows = answers.map((answer) => columns.map((column) => cell(answer[column])));
  // The first character tells Excel that this is UTF-8, which only a file with accents needs.
  const text = [columns, ...rows].map((row) => `${row}\r\n`).join("");
  const file = new Blob([/[^\0-\x7f]/.test(text) ? "\ufeff" : "", text], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(file), download: `${stem}.csv` }).click();
  unsaved = false;
}

for (const field of [$("#points"), $("#comment")]) {
  field.oninput = () => {
    give(answers[current], $("#points").value, $("#comment").value);
    showProgress();
  };
  field.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey || event.isComposing) return;
    const mark = event.key.length === 1 && reusable[LETTERS.indexOf(event.key)];
    const moves = { ArrowUp: () => step(-1), ArrowDown: () => step(1) };
    const inPoints = mark ? () => reuse(mark) : moves[event.key];
    const action = event.key === "Enter" ? nextUnmarked : field.id === "points" && inPoints;
    if (action) { event.preventDefault(); action(); }
  };
}
all("nav button").forEach((button, n) => {
  const peers = answersTo(questions[n].id);
  button.onclick = () => show(answers.indexOf(peers.find((each) => !valid(each)) ?? peers[0]));
});
$("#previous").onclick = () => step(-1);
$("#next").onclick = () => step(1);
$("#empty").ontoggle = showBlanks;
$("#tick").onclick = () => all("#blanks input").forEach((box) => (box.checked = true));
$("#settle").onclick = () => {
  for (const { answer } of all("#blanks input:checked")) give(answer, "0", answer.comment);
  $("#empty").open = false;
  valid(answers[current]) ? nextUnmarked() : show(current);
};
$("#save").onclick = save;
onkeydown = (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "s") { event.preventDefault(); save(); }
};
onbeforeunload = (event) => { if (unsaved && !remembers) event.preventDefault(); };
if (answers.length) show(Math.max(0, answers.findIndex((answer) => !valid(answer))));
