// Runs a context's checks, and shows each result as it comes. Whatever arrives is set as text, never as markup.
import { readUpdates } from "./updates.js";

const [start, stop, section, progress, status, rows] =
  ["run-checks", "stop-checks", "check-results", "check-progress", "check-status", "check-rows"].map((id) => document.getElementById(id));

let running = null;

function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

async function* updates(response) {
  if (response.status === 401) throw new Error("You are signed out. Sign in in another tab, then run them again.");
  if (!response.ok) throw new Error(`Parley answered with status ${response.status}.`);
  yield* readUpdates(response);
}

function layOut(checks, sides) {
  for (const check of checks) {
    const card = add(rows, "article", "card stack");
    card.id = `result-${check.number}`;
    add(card, "h2", "", `Check ${check.number}`);
    add(card, "p", "asked", check.question).dir = "auto";
    const list = add(card, "ul", "hint");
    check.expectations.forEach((line) => add(list, "li", "", line));
    const answers = add(card, "div", "sides");
    sides.forEach((side, i) => {
      const head = add(add(answers, "div", `message stack ${i ? "draft" : "saved"}`), "div", "row wrap");
      add(head, "b", "", side);
      add(head, "span", "tag waiting", "waiting");
    });
  }
  Object.assign(progress, { max: checks.length * sides.length, value: 0 });
}

function show(result) {
  const box = rows.querySelector(`#result-${result.number} .${result.of_draft ? "draft" : "saved"}`);
  Object.assign(box.querySelector(".tag"), { className: `tag ${result.verdict === "passed" ? "good" : "bad"}`, textContent: result.label });
  result.reasons?.forEach((reason) => add(box, "p", result.verdict === "passed" ? "muted" : "bad", reason));
  if (result.answer) add(box, "blockquote", "", result.answer).dir = "auto";
  if (result.notice) add(box, "p", "hint", result.notice);
  add(box, "p", "hint", `${result.tokens.toLocaleString("en")} tokens, ${result.cost}`);
  progress.value++;
}

async function run(signal) {
  const body = new URLSearchParams(new FormData(start.form));
  for await (const update of updates(await fetch(start.dataset.action, { method: "POST", body, signal }))) {
    if (update.problem) throw new Error(update.problem);
    if (update.summary) return update.summary;
    if (update.checks) layOut(update.checks, update.sides);
    if (update.result) show(update.result);
    status.textContent = `${progress.value} of ${progress.max} answers so far.`;
  }
  throw new Error("The connection to Parley broke off.");
}

start?.addEventListener("click", async () => {
  running = new AbortController();
  rows.replaceChildren();
  progress.removeAttribute("value");
  Object.assign(status, { className: "", textContent: "Starting." });
  section.hidden = stop.hidden = progress.hidden = false;
  start.disabled = true;
  section.focus();
  try {
    status.textContent = await run(running.signal);
  } catch (error) {
    Object.assign(status, { className: "bad", textContent: running.signal.aborted ? "Stopped." : error.message });
    rows.querySelectorAll(".waiting").forEach((tag) => { tag.textContent = "not run"; });
  }
  stop.hidden = progress.hidden = true;
  start.disabled = false;
});
stop?.addEventListener("click", () => running.abort());
