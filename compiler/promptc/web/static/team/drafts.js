// What has been entered in each prompt's form. It is held in memory alone, so it goes when the tab does.

/**
 * @import {Field, Value, Values} from "../common/fill.js"
 * @import {Prompt} from "./state.js"
 * @typedef {{field: Field, value: Value}} Entry A value, and its field as it was when the value was entered.
 * @typedef {Map<string, Entry>} Draft By the field's name.
 */

/** By the prompt's name. @type {Map<string, Draft>} */
const drafts = new Map();

/** @type {(prompt: Prompt) => Draft} */
export const draftOf = ({ name }) => drafts.get(name) ?? new Map();

/** @type {(prompt: Prompt, draft: Draft) => void} */
export const keepDraft = ({ name }, draft) => void drafts.set(name, draft);

export const hasEntries = () => [...drafts.values()].some((draft) => draft.size > 0);

/** @type {(prompt: Prompt, entry: Entry) => boolean} */
const hasField = (prompt, { field }) =>
  prompt.fields.some(({ name, type }) => name === field.name && type === field.type);

/** What the form shows, and all that is sent. @type {(prompt: Prompt) => Values} */
export function valuesOf(prompt) {
  const entries = [...draftOf(prompt).values()].filter((entry) => hasField(prompt, entry));
  return Object.fromEntries(entries.map(({ field, value }) => [field.name, value]));
}

/** What was entered in fields that the authors have since renamed, changed or removed. @param {Prompt} prompt */
export const straysOf = (prompt) =>
  [...draftOf(prompt).values()].filter((entry) => !hasField(prompt, entry) && [entry.value].flat().join("").trim());

/**
 * It stands for all that decides the finished text. Whatever is said of a text is shown only while its stamp holds.
 * @param {Prompt | null} prompt
 */
export const stampOf = (prompt) => (prompt ? JSON.stringify([prompt.name, prompt.revision, valuesOf(prompt)]) : "");

/** A switch or a short list of choices holds a habit. Any other field is about one customer. @param {Entry} entry */
export const isHabit = ({ field }) => field.type === "boolean" || Boolean(field.choices && !field.matches);
