// Ask the model: its answer to the previewed prompt, beside its answer to an earlier version.

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { sentence } from "../common/words.js";
import * as api from "./api.js";
import { note } from "./dialogs.js";
import { settled } from "./file.js";
import { hosted } from "./hosted/state.js";
import { state, trialOf, update } from "./state.js";
import { ALWAYS_THERE, listVersions } from "./versions.js";
import { menu } from "./widgets.js";

/**
 * @typedef {{label: string, text: string, problem: string, cost: string, note?: string}} Answer
 * @typedef {object} Asking
 * @property {string[][]} versions What there is to compare with: pairs of a `version` in asking.py and its label.
 * @property {string} against
 * @property {Answer[]} answers
 * @property {string} [asked] The wording and the values that the answers are to.
 * @property {AbortController | null} running
 */

/** @type {(target: object, changes: object) => void} */
function enter(target, changes) {
  Object.assign(target, changes);
  update();
}

export const NO_MODEL = "To ask a model here, whoever runs this server has to set one up.";

export const modelField = () =>
  h(
    "div",
    { class: "field" },
    h("label", { for: "model" }, "Model"),
    h("input", {
      id: "model",
      type: "text",
      value: state.about.model.name,
      spellcheck: "false",
      oninput: (event) => enter(state.about.model, { name: event.target.value }),
    }),
  );

/** @param {string} path */
export function askingView(path) {
  const { asking } = state;
  const { host, problem } = state.about.model;
  if (!asking) return h("section", { id: "asking" }, button("Ask the model…", begin));
  const heading = h("h3", {}, "Ask the model");
  if (problem && hosted.status) return h("section", { id: "asking" }, heading, note(NO_MODEL));
  if (problem) {
    const how = "Whoever set up promptc can do this, in the terminal where the studio is started.";
    return h("section", { id: "asking" }, heading, note(`No model is set up yet. ${problem} ${how}`));
  }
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
      modelField(),
      h("div", { class: "field" }, h("label", { for: "against" }, "Compare with"), compare),
      h("button", { class: "primary" }, asking.running ? "Stop" : "Ask"),
    ),
    h("p", { class: "caveat" }, `This sends the prompt, with its attachments, to ${host}.`),
    asking.answers.length > 0 && h("div", { class: "pair", mounted: reveal }, dated(path, asking).map(answerView)),
  );
}

/** @param {string} path */
function question(path) {
  const { through, example, values } = trialOf(path);
  return JSON.stringify([state.file?.text, through, example, values]);
}

/**
 * The answers, of which the first says so if the prompt has changed since.
 * @type {(path: string, asking: Asking) => Answer[]}
 */
function dated(path, { answers, asked }) {
  if (asked === question(path)) return answers;
  const remark = "The wording or the values have changed since. Click Ask for a new answer.";
  return answers.with(0, { ...answers[0], label: "Out of date", note: remark });
}

/** @param {Element} element */
const reveal = (element) => element.scrollIntoView({ block: "nearest" });

/** @param {Answer} answer */
export function answerView({ label, text, problem, cost, note: remark }) {
  return h(
    "article",
    { "aria-label": label },
    h("p", { class: "role" }, label),
    remark && h("p", { class: "caveat" }, sentence(remark)),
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
  enter(asking, { running, answers, asked: question(path) });
  await settled();
  enter(asking, { asked: question(path) });
  const sent = { path, trial: trialOf(path), model: state.about.model.name };
  await Promise.all(sides.map(([version], n) => fillAnswer(answers[n], "ask", { ...sent, version }, running.signal)));
  enter(asking, { running: null });
}

/** @type {(answer: Answer, address: string, question: object, signal: AbortSignal) => Promise<void>} */
export async function fillAnswer(answer, address, question, signal) {
  try {
    await api.stream(address, question, signal, ({ text = "", ...ending }) =>
      enter(answer, { ...ending, text: answer.text + text }),
    );
  } catch (error) {
    const reason = error instanceof api.Refusal ? error.message : "The studio stopped before the answer was complete.";
    enter(answer, { problem: signal.aborted ? "Stopped." : reason });
  }
}
