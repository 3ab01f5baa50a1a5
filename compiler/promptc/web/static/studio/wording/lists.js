// The dialog for a list or a table's rows: which one, and in what form its items are sent.

import { h } from "../../common/dom.js";
import { ask, checkInput, selectInput, textInput } from "../dialogs.js";
import { openFile } from "../state.js";
import { including, quoted, tableNamed, valuesOf } from "./names.js";

/**
 * @import {Answers} from "../dialogs.js"
 * @import {Loop} from "./spans.js"
 *
 * @typedef {object} Listing
 * @property {string} source The list or the table.
 * @property {string} form A key of `REPEATS` or of `IN_ONE_TAG`.
 * @property {string} [joint] The word before the last item of a sentence.
 * @property {boolean} [otherwise] Whether there is wording for a list without items.
 */

const REPEATS = { bullets: "Bullet points", numbers: "A numbered list", own: "My own wording for each" };
const IN_ONE_TAG = { sentence: "A sentence: a, b and c", "": "With commas: a, b, c", length: "How many there are" };

/** @param {string} form */
export const isRepeat = (form) => Object.hasOwn(REPEATS, form);

export function listOptions() {
  const { blanks, tables } = openFile().scope;
  return [
    ...blanks.filter(({ type }) => type === "list").map(({ name, label }) => [name, label]),
    ...tables.map(({ name }) => [name, `The table ${name}`]),
  ];
}

/**
 * Resolves to "" if the present one is to be removed.
 * @type {(first: Listing, removal?: string) => Promise<Listing | "" | undefined>}
 */
export function askForList(first, removal) {
  /** @param {Answers} answers */
  function body(answers) {
    const which = selectInput("source", "List", including(listOptions(), first.source));
    const forms = { ...REPEATS, ...(!tableNamed(answers.source) && IN_ONE_TAG) };
    const form = selectInput("form", "How it prints", Object.entries(forms));
    const about = first.otherwise ? "If you untick this, its wording is removed too." : "Such as “Nothing yet.”";
    return [
      h("div", { class: "pair" }, which, form),
      answers.form === "sentence" && textInput("joint", "Word before the last item"),
      isRepeat(answers.form) && checkInput("otherwise", "If there are none, say something else", about),
    ];
  }
  const actions = { OK: (/** @type {Answers} */ answers) => answers, ...(removal && { [removal]: () => "" }) };
  return ask({ title: "Put in a list", answers: { joint: "and", ...first }, body, actions });
}

/** @param {Listing} listing */
export function listTag({ source, form, joint = "" }) {
  if (form !== "sentence") return `{{ ${source}${form && ` | ${form}`} }}`;
  const last = `${quoted(` ${joint.trim()} `)} ~ ${source}[-1]`;
  return `{{ ${source}[:-1] | join(", ") ~ ${last} if ${source} | length > 1 else ${source} }}`;
}

/**
 * What a repeat says for each item, until the author words it otherwise.
 * @type {(form: string, loop: Loop) => string}
 */
export function itemLine(form, loop) {
  const marks = /** @type {Record<string, string>} */ ({ bullets: "- ", numbers: "{{ loop.index }}. " });
  return `${marks[form] ?? ""}{{ ${valuesOf(loop)[0].key} }}`;
}
