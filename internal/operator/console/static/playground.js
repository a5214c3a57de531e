// Streams a turn. Whatever arrives is set as text, never as markup.
import { keep, recall } from "./kept.js";
import { readUpdates } from "./updates.js";

const [form, log, message, send, stop, restart, request, state] =
  ["playground", "log", "message", "send", "stop", "restart", "request", "state"].map((id) => document.getElementById(id));

// The chat so far, as the server last gave it. Only this tab keeps it.
let trial = "";
let running = null;
let asked = "";

const stopped = "Stopped. The model will not see this turn.";

function add(parent, tag, className, text) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text, dir: "auto" }));
}

function addMessage(role, speaker, text) {
  const box = add(log, "div", `message ${role}`, "");
  add(box, "b", "", speaker);
  return add(box, "p", "", text);
}

async function* updates(response) {
  if (response.status === 401) throw new Error("You are signed out. Sign in in another tab, then send again.");
  if (response.status === 413) throw new Error("This chat is too long. Start a new one.");
  if (response.status === 403) throw new Error("You may not do that here any more. Sign in again in another tab, then send again.");
  if (response.status > 501) throw new Error(`The proxy in front of Parley could not reach it (status ${response.status}). Check that Parley is running, then send again.`);
  if (!response.ok) throw new Error(`Parley answered with status ${response.status}. Its log has the cause.`);
  yield* readUpdates(response);
}

// Shows a call that waits for consent. Its outcome comes with the turn's updates, not with the click's reply.
function addRequest(box, { id, tool, arguments: shown, repeat }) {
  const card = add(box, "div", "consent stack", "");
  Object.assign(card, { role: "group", ariaLabel: "A tool call that needs consent", tabIndex: -1 });
  add(card, "b", "", `Run ${tool} with these arguments?`).dir = "ltr";
  add(card, "pre", "", shown).dir = "ltr";
  if (repeat) add(card, "p", "bad", "A call like this may have run already.");
  const choices = add(card, "div", "row wrap choice", "");
  const buttons = [["Approve", "primary"], ["Deny", ""]].map(([label, className]) =>
    Object.assign(add(choices, "button", className, label), { type: "button", value: label.toLowerCase() }));
  const problem = add(choices, "span", "bad", "");
  const disable = (disabled) => buttons.forEach((button) => { button.disabled = disabled; });
  for (const button of buttons) {
    button.addEventListener("click", async () => {
      disable(true);
      try {
        const response = await fetch(form.dataset.decide, { method: "POST", body: new URLSearchParams({ request: id, decision: button.value }) });
        if (response.status === 401) throw new Error("You are signed out. Sign in in another tab, then decide again.");
        if (!response.ok) throw new Error(await response.text());
      } catch (error) {
        problem.textContent = explain(error);
        disable(false);
      }
    });
  }
  // No button takes the focus, so that a key meant for the message decides nothing.
  card.scrollIntoView({ block: "nearest" });
}

// Replaces the buttons of the request that waits, if one does.
function settleRequest(words) {
  log.querySelector(".choice")?.replaceWith(Object.assign(document.createElement("p"), { className: "settled", textContent: words }));
}

// Says what the turn is waiting for and, once that takes a while, for how long. No line removes it.
function showActivity(box, line) {
  box.querySelector(".activity")?.remove();
  if (!line) return;
  const since = Date.now();
  const clock = Object.assign(add(add(box, "p", "hint activity", line), "span", "", ""), { ariaHidden: "true" });
  const timer = setInterval(() => {
    if (clock.isConnected) clock.textContent = `, ${Math.round((Date.now() - since) / 1000)} s`;
    else clearInterval(timer);
  }, 1000);
}

function openField(id) {
  const field = document.getElementById(id);
  field.closest("details").open = true;
  field.focus();
}

// A browser throws a TypeError, with words of its own, when it cannot reach the server.
function explain(error) {
  if (error instanceof TypeError) return "Parley cannot be reached. Check your connection and that Parley is running, then send again.";
  return error.message;
}

async function answer(body, text, signal) {
  const box = text.parentNode;
  showActivity(box, "Waiting for Parley");
  for await (const update of updates(await fetch(form.action, { method: "POST", body, signal }))) {
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 80;
    if (update.problem) throw Object.assign(new Error(update.problem), { field: update.field });
    if (update.request) request.textContent = update.request;
    if (update.text) text.append(update.text);
    if (update.activity?.startsWith("Running ")) box.dataset.ranTools = "yes";
    if (update.calls) delete box.dataset.ranTools;
    if (update.consent) {
      addRequest(box, update.consent);
      text = add(box, "p", "", "");
    }
    if (update.decided) settleRequest(update.decided);
    for (const line of update.calls ?? []) add(box, "p", "hint call", line);
    if (update.consent) showActivity(box, "Waiting for your decision");
    else if (update.text) showActivity(box, "Waiting for the rest");
    else if (!box.querySelector(".choice")) showActivity(box, update.activity || "Waiting for the model");
    if (update.trial) {
      showActivity(box, "");
      trial = update.trial;
      state.textContent = update.state;
      const facts = [`${update.input ?? 0} tokens in, ${update.output ?? 0} out`, update.cost, ...(update.tools ?? []).map((name) => `ran ${name}`), update.notice, update.sources];
      add(box, "p", "hint", facts.filter(Boolean).join(" · "));
    }
    if (following) log.scrollTop = log.scrollHeight;
    if (update.trial) return;
  }
  throw new Error("The connection ended before the answer did. Check that Parley is running, then send again.");
}

function setRunning(controller) {
  running = controller;
  [send.hidden, stop.hidden, restart.disabled, log.ariaBusy] = [!!running, !running, !!running, !!running];
  message.focus();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (running) return;
  const body = new URLSearchParams([...new FormData(form), ["trial", trial]]);
  asked = message.value;
  addMessage("user", "You", asked);
  const text = addMessage("assistant", "Parley", "");
  message.value = "";
  log.scrollTop = log.scrollHeight;
  setRunning(new AbortController());
  let faultyField;
  try {
    await answer(body, text, running.signal);
  } catch (error) {
    // The turn is not part of the chat, so its question is offered again.
    add(text.parentNode, "p", "bad", running.signal.aborted ? stopped : explain(error));
    faultyField = error.field;
    if (text.parentNode.dataset.ranTools) add(text.parentNode, "p", "bad", "Tools may have run. Check the audit log before you ask again.");
    message.value ||= asked;
    log.scrollTop = log.scrollHeight;
  }
  showActivity(text.parentNode, "");
  settleRequest("Withdrawn, since the turn has ended.");
  setRunning(null);
  if (faultyField) openField(faultyField);
});

message.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    form.requestSubmit();
  }
});
// Stop takes the place of Send, so the second click of a double click must do nothing.
send.addEventListener("click", (event) => {
  if (event.detail > 1) event.preventDefault();
});
stop.addEventListener("click", (event) => {
  if (event.detail <= 1) running?.abort();
});
restart.addEventListener("click", () => {
  trial = "";
  for (const element of [log, request, state]) element.replaceChildren();
  message.focus();
});

// The log is kept as a tree of text, without what only a running turn has.
function describe(element) {
  const words = [...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data).join("");
  const children = [...element.children].filter((child) => !child.matches(".activity, .choice")).map(describe);
  return { tag: element.localName, className: element.className, dir: element.dir, words, children };
}

function rebuild(parent, { tag, className, dir, words, children }) {
  const element = Object.assign(add(parent, tag, className, words), { dir });
  for (const child of children) rebuild(element, child);
}

const fields = [...form.querySelectorAll("select, textarea")];
const left = recall();
if (left) {
  trial = left.trial;
  request.textContent = left.request;
  state.textContent = left.state;
  for (const entry of left.log) rebuild(log, entry);
  for (const field of fields) field.value = left.fields[field.id] ?? field.value;
  form.querySelector("details").open = left.open;
  if (left.unanswered) {
    add(log.lastChild, "p", "bad", stopped);
    if (left.ranTools) add(log.lastChild, "p", "bad", "Tools may have run. Check the audit log before you ask again.");
    message.value ||= left.unanswered;
  }
  log.scrollTop = log.scrollHeight;
}
keep(() => ({
  trial, request: request.textContent, state: state.textContent, log: [...log.children].map(describe),
  fields: Object.fromEntries(fields.map((field) => [field.id, field.value])), open: form.querySelector("details").open,
  unanswered: running ? asked : "", ranTools: log.lastChild?.dataset.ranTools,
}));
