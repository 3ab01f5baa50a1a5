// Questions in a dialog. It stays open, with the reason, for as long as the answer is refused.

import { asPair, button, lineInput, options } from "../common/controls.js";
import { h } from "../common/dom.js";
import { sentence } from "../common/words.js";
import { state, update } from "./state.js";

/**
 * @import {View} from "../common/dom.js"
 * @import {Option} from "./state.js"
 * @typedef {Record<string, any>} Answers
 * @typedef {object} Question
 * @property {string} title
 * @property {(answers: Answers) => View} body
 * @property {Answers} [answers] What the controls start with, and whatever else the dialog has to remember.
 * @property {Record<string, (answers: Answers) => unknown>} [actions] By each button's label. Enter does the first.
 * @property {string} [cancel]
 * @property {boolean} [wide]
 * @typedef {Question & {answers: Answers, key: number, error: string, busy: boolean, close: (result?: any) => void}} Dialog
 */

let opened = 0;

/**
 * Resolves to what the chosen action returned, or to undefined if the dialog was cancelled.
 * @param {Question} question
 * @returns {Promise<any>}
 */
export function ask(question) {
  state.dialog?.close();
  const opener = document.activeElement;
  return new Promise((resolve) => {
    /** @param {unknown} [result] */
    function close(result) {
      if (state.dialog === dialog) update({ dialog: null });
      if (opener instanceof HTMLElement && !state.dialog) opener.focus();
      resolve(result);
    }
    const dialog = { answers: {}, ...question, key: ++opened, error: "", busy: false, close };
    update({ dialog });
  });
}

/** @type {(title: string, body: () => View) => Promise<unknown>} */
export const tell = (title, body) => ask({ title, body, cancel: "Close" });

/** @param {Answers} changes */
export function answer(changes) {
  if (state.dialog) Object.assign(state.dialog, { answers: { ...state.dialog.answers, ...changes }, error: "" });
  update();
}

/** @param {Dialog} dialog */
export function dialogView(dialog) {
  const { title, key, actions = {}, cancel = "Cancel", busy, close } = dialog;
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    const action = actions[/** @type {HTMLButtonElement | null} */ (event.submitter)?.name ?? ""];
    if (action && !busy) run(dialog, action);
  }
  /** @param {HTMLDialogElement} element */
  function mounted(element) {
    if (element.isConnected) element.showModal();
    element.querySelector("input")?.select();
  }
  return h(
    "dialog",
    {
      key,
      class: dialog.wide && "wide",
      "aria-label": title,
      mounted,
      oncancel: (event) => busy && event.preventDefault(),
      onclose: () => close(),
    },
    h(
      "form",
      { onsubmit, "aria-busy": busy },
      h("h2", {}, title),
      dialog.body(dialog.answers),
      failure(dialog.error),
      h(
        "footer",
        {},
        Object.keys(actions).map((name, n) => h("button", { name, class: !n && "primary" }, name)),
        button(cancel, close, { disabled: busy }),
      ),
    ),
  );
}

/** @type {(dialog: Dialog, action: (answers: Answers) => unknown) => Promise<void>} */
async function run(dialog, action) {
  dialog.busy = true;
  update();
  try {
    dialog.close(await action(dialog.answers));
  } catch (error) {
    Object.assign(dialog, { busy: false, error: /** @type {Error} */ (error).message });
    update();
  }
}

/**
 * A list in which one click chooses. Resolves to the chosen key.
 * @type {(title: string, about: string, choices: Option[]) => Promise<string | undefined>}
 */
export function pick(title, about, choices) {
  /** @param {Answers} answers */
  function body({ search = "" }) {
    const matching = choices.filter((o) => `${o.title} ${o.about}`.toLowerCase().includes(search.toLowerCase()));
    const buttons = matching
      .slice(0, 100)
      .map((choice) => button(described(choice), () => state.dialog?.close(choice.key), { class: "option" }));
    return [note(about), choices.length > 12 && textInput("search", "Search"), h("div", { class: "options" }, buttons)];
  }
  return ask({ title, body });
}

/** @param {string} text */
export const note = (text) => text && h("p", { class: "quiet" }, sentence(text));

/** @param {string | undefined} text */
export const failure = (text) => text && h("p", { role: "alert" }, sentence(text));

/** @param {{title: string, about?: string}} option */
const described = ({ title, about }) => [h("b", {}, title), about && h("span", { class: "quiet" }, sentence(about))];

/** @param {string} name */
const bound = (name) => ({
  id: `dialog-${name}`,
  value: state.dialog?.answers[name] ?? "",
  /** @param {{target: HTMLInputElement}} event */
  oninput: ({ target }) => answer({ [name]: target.value }),
});

/** @type {(name: string, label: string, control: View) => View} */
const labelled = (name, label, control) =>
  h("div", { key: name, class: "field" }, h("label", { for: `dialog-${name}` }, label), control);

/** @type {(name: string, label: string, suggestions?: string[]) => View} */
export const textInput = (name, label, suggestions = []) => labelled(name, label, lineInput(bound(name), suggestions));

/** @type {(name: string, label: string) => View} */
export const dateInput = (name, label) =>
  labelled(name, label, h("input", { ...bound(name), type: "date", min: "1000-01-01", max: "9999-12-31" }));

/** @type {(name: string, label: string) => View} */
export const linesInput = (name, label) =>
  labelled(name, label, h("textarea", { ...bound(name), rows: 4, dir: "auto" }));

/**
 * Until one of `choices` is chosen, the answer is the first.
 * @type {(name: string, label: string, choices: (string | string[])[]) => View}
 */
export function selectInput(name, label, choices) {
  const answers = state.dialog?.answers ?? {};
  const values = choices.map((choice) => asPair(choice)[0]);
  if (!values.includes(answers[name])) answers[name] = values[0];
  return labelled(name, label, h("select", bound(name), options(choices)));
}

/** @type {(name: string, title: string, about: string) => View} */
export function checkInput(name, title, about) {
  const checked = Boolean(state.dialog?.answers[name]);
  const input = h("input", { type: "checkbox", checked, onchange: () => answer({ [name]: !checked }) });
  return h("label", { class: "option" }, input, described({ title, about }));
}

/** @type {(name: string, label: string, choices: Option[]) => View} */
export function radioInput(name, label, choices) {
  const radios = choices.map((choice) => {
    const { key } = choice;
    const props = {
      type: "radio",
      name,
      checked: state.dialog?.answers[name] === key,
      onchange: () => answer({ [name]: key }),
    };
    return h("label", { class: "option" }, h("input", props), described(choice));
  });
  return h("fieldset", { class: "options" }, h("legend", {}, label), radios);
}
