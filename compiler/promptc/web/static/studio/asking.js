// Ask the model: its answer to the previewed prompt, beside its answer to an earlier version.

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { sentence } from "../common/words.js";
import * as api from "./api.js";
import { note } from "./dialogs.js";
import { settled } from "./file.js";
import { state, trialOf, update } from "./state.js";
import { ALWAYS_THERE, listVersions } from "./versions.js";
import { menu } from "./widgets.js";

/**
 * @typedef {{label: string, text: string, problem: string, cost: string}} Answer
 * @typedef {object} Asking
 * @property {string[][]} versions What there is to compare with: pairs of a `version` in asking.py and its label.
 * @property {string} against
 * @property {Answer[]} answers
 * @property {AbortController | null} running
 */

/** @type {(target: object, changes: object) => void} */
function enter(target, changes) {
  Object.assign(target, changes);
  update();
}

/** @param {string} path */
export function askingView(path) {
  const { asking } = state;
  const { name, host, problem } = state.about.model;
  if (!asking) return h("section", { id: "asking" }, button("Ask the model…", begin));
  const heading = h("h3", {}, "Ask the model");
  if (problem) {
    const how = "Whoever set up promptc can do this, in the terminal where the studio is started.";
    return h("section", { id: "asking" }, heading, note(`No model is set up yet. ${problem} ${how}`));
  }
  const model = h("input", {
    id: "model",
    type: "text",
    value: name,
    spellcheck: "false",
    oninput: (event) => enter(state.about.model, { name: event.target.value }),
  });
  const compare = menu({ id: "against" }, asking.versions, asking.against, (against) => enter(asking, { against }));
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    if (asking?.running) asking.running.abort();
    else if (asking) ask(path, asking);
  }
  return h(
    "section",
    { id: "asking" },
    heading,
    h(
      "form",
      { class: "line", onsubmit },
      h("div", { class: "field" }, h("label", { for: "model" }, "Model"), model),
      h("div", { class: "field" }, h("label", { for: "against" }, "Compare with"), compare),
      h("button", { class: "primary" }, asking.running ? "Stop" : "Ask"),
    ),
    h("p", { class: "caveat" }, `This sends the prompt, with its attachments, to ${host}.`),
    asking.answers.length > 0 && h("div", { class: "pair", mounted: reveal }, asking.answers.map(answerView)),
  );
}

/** @param {Element} element */
const reveal = (element) => element.scrollIntoView({ block: "nearest" });

/** @param {Answer} answer */
function answerView({ label, text, problem, cost }) {
  return h(
    "article",
    { "aria-label": label },
    h("p", { class: "role" }, label),
    (text || !problem) && h("div", { class: "bubble assistant", dir: "auto" }, text || "…"),
    problem && h("p", { class: "banner" }, h("span", {}, sentence(problem))),
    h("p", { class: "caveat" }, cost),
  );
}

async function begin() {
  update({ asking: { versions: ALWAYS_THERE, against: "", answers: [], running: null } });
  const section = document.getElementById("asking");
  section?.scrollIntoView({ block: "nearest" });
  section?.querySelector("input")?.focus();
  await listVersions();
}

/** @type {(path: string, asking: Asking) => Promise<void>} */
async function ask(path, asking) {
  const running = new AbortController();
  const sides = [["", "As it is now"], ...asking.versions.filter(([id]) => id && id === asking.against)];
  const answers = sides.map(([, label]) => ({ label, text: "", problem: "", cost: "" }));
  enter(asking, { running, answers });
  const question = { path, trial: trialOf(path), model: state.about.model.name };
  await settled();
  await Promise.all(sides.map(([version], n) => fill(answers[n], { ...question, version }, running.signal)));
  enter(asking, { running: null });
}

/** @type {(answer: Answer, question: object, signal: AbortSignal) => Promise<void>} */
async function fill(answer, question, signal) {
  try {
    await api.stream("ask", question, signal, ({ text = "", ...ending }) =>
      enter(answer, { ...ending, text: answer.text + text }),
    );
  } catch (error) {
    const reason = error instanceof api.Refusal ? error.message : "The studio stopped before the answer was complete.";
    enter(answer, { problem: signal.aborted ? "Stopped." : reason });
  }
}
