// Trying a prompt before deciding: one form, what it gives now and what it would give, and the model's answer to both.

import { caveat, messages } from "../../common/conversation.js";
import { h } from "../../common/dom.js";
import { fillForm } from "../../common/fill.js";
import * as api from "../api.js";
import { answerView, fillAnswer, modelField, NO_MODEL } from "../asking.js";
import { failure, note } from "../dialogs.js";
import { state, update } from "../state.js";
import { menu } from "../widgets.js";

/**
 * @import {View} from "../../common/dom.js"
 * @import {Conversation} from "../../common/conversation.js"
 * @import {Field, Values} from "../../common/fill.js"
 * @import {Answer} from "../asking.js"
 * @import {Touched} from "./comparison.js"
 * @typedef {"before" | "after"} Side
 * @typedef {{fields: Field[], values: Values} & Record<Side, Conversation | null>} Tried See proposals.py.
 * @typedef {object} Trial
 * @property {object} subject
 * @property {Touched[]} prompts
 * @property {string} name
 * @property {Values | null} values Null until she types, for the prompt's first example.
 * @property {Tried | null} tried
 * @property {string} error
 * @property {boolean} isBusy
 * @property {Answer[]} answers
 * @property {AbortController | null} asking
 */

/** @type {[Side, string][]} */
const SIDES = [
  ["before", "Colleagues have now"],
  ["after", "They would get"],
];

/** @type {Trial | null} */
let trial = null;

/** @type {(subject: object, prompts: Touched[], name?: string) => void} */
export function beginTrial(subject, prompts, name = prompts[0]?.name) {
  trial?.asking?.abort();
  trial = null;
  if (!name) return;
  trial = { subject, prompts, name, values: null, tried: null, error: "", isBusy: false, answers: [], asking: null };
  fill(trial);
}

/**
 * One request at a time, and then another if more was typed meanwhile.
 * @param {Trial} own
 */
async function fill(own) {
  if (own.isBusy) return update();
  const { subject, name, values } = own;
  own.isBusy = true;
  update();
  try {
    Object.assign(own, { tried: await api.post("proposal-try", { ...subject, name, values }), error: "" });
  } catch (error) {
    own.error = /** @type {Error} */ (error).message;
  }
  own.isBusy = false;
  if (values === own.values) update();
  else await fill(own);
}

/** @type {(media: (path: string, side: Side) => string) => View} */
export function trialView(media) {
  const own = trial;
  if (!own) return null;
  const { subject, prompts, name, tried } = own;
  const values = own.values ?? tried?.values ?? {};
  const choices = prompts.map((prompt) => [prompt.name, prompt.title]);
  const props = { "aria-label": "Prompt to try" };
  /** @type {(name: string, value: Values[string]) => unknown} */
  const enter = (field, value) => fill(Object.assign(own, { values: { ...values, [field]: value } }));
  return h(
    "section",
    { id: "trial", "aria-label": "Try it", "aria-busy": own.isBusy },
    h("h3", {}, "Try it"),
    prompts.length > 1 && menu(props, choices, name, (chosen) => beginTrial(subject, prompts, chosen)),
    failure(own.error),
    tried && [
      fillForm("trying", tried.fields, values, enter, (tried.after ?? tried.before)?.notes),
      h(
        "div",
        { class: "pair" },
        SIDES.map(([side, title]) => sideView(title, tried[side], (file) => media(file.path, side))),
      ),
      askingView(own, values),
    ],
  );
}

/** @type {(title: string, conversation: Conversation | null, address: (file: {path: string}) => string) => View} */
function sideView(title, conversation, address) {
  const content = conversation ? [caveat(conversation), messages(conversation, address)] : note("No such prompt.");
  return h("section", { "aria-label": title }, h("h4", {}, title), content);
}

/** @type {(own: Trial, values: Values) => View} */
function askingView(own, values) {
  const { host, problem } = state.about.model;
  if (problem) return note(NO_MODEL);
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    if (own.asking) own.asking.abort();
    else askBoth(own, values);
  }
  return h(
    "div",
    { id: "asking" },
    h("form", { class: "line", onsubmit }, modelField(), h("button", {}, own.asking ? "Stop" : "Ask the model")),
    h("p", { class: "caveat" }, `This sends the prompt, with its attachments, to ${host}.`),
    h("div", { class: "pair" }, own.answers.map(answerView)),
  );
}

/** @type {(own: Trial, values: Values) => Promise<void>} */
async function askBoth(own, values) {
  const sides = SIDES.filter(([side]) => own.tried?.[side]);
  const asking = new AbortController();
  const answers = sides.map(([, label]) => ({
    label: `${label}: the answer`,
    text: "",
    problem: "",
    cost: "",
  }));
  Object.assign(own, { asking, answers });
  update();
  const question = { ...own.subject, name: own.name, values, model: state.about.model.name };
  await Promise.all(
    sides.map(([side], n) => fillAnswer(answers[n], "proposal-ask", { ...question, side }, asking.signal)),
  );
  own.asking = null;
  update();
}
