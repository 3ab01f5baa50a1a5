// Imports a spreadsheet of prompts, once the author has seen what will come of it.

import { h } from "../common/dom.js";
import { count, sentence } from "../common/words.js";
import * as api from "./api.js";
import { ask, note, selectInput } from "./dialogs.js";
import { linkTo } from "./paths.js";
import { toast, update } from "./state.js";
import { inFormsWords } from "./vocabulary.js";
import { badge, chooseFiles, report } from "./widgets.js";

/** @typedef {{word: string, place: string, name: string, notes: string[], headings: string[]}} Entry */

/** @type {Record<string, [string, string?]>} */
const OUTCOMES = {
  imported: ["new", "unsaved"],
  draft: ["new, as a draft", "warning"],
  present: ["there already"],
  skipped: ["skipped"],
  failed: ["cannot be imported", "error"],
};
const MOST_SHOWN = 500;

export const chooseSpreadsheet = async () => importPrompts(await chooseFiles("", true));

/** @param {File[]} files */
export async function importPrompts(files) {
  for (const file of files) await importOne(file, "").catch((error) => toast(error.message));
}

/** @param {Entry} entry */
const isNew = ({ word }) => word === "imported" || word === "draft";

/** @type {(file: File, column: string) => Promise<void>} */
async function importOne(file, column) {
  /** @type {{entries: Entry[]}} */
  const { entries } = await api.upload("import", file, { column });
  const headings = entries.find((entry) => entry.headings.length)?.headings;
  if (headings && !column) {
    const chosen = await askForColumn(file, headings);
    return chosen ? importOne(file, chosen) : undefined;
  }
  const total = entries.filter(isNew).length;
  const write = () => api.upload("import", file, { column, write: "yes" });
  const done = await ask({
    title: `Import ${file.name}`,
    body: () => [note(total ? "Nothing has been changed yet." : "There is nothing new to import."), outcomes(entries)],
    actions: total ? { [`Import ${count(total, "prompt")}`]: write } : {},
    cancel: total ? "Cancel" : "Close",
  });
  const made = done?.entries.filter(isNew);
  if (!made?.length) return;
  location.assign(linkTo(`${made[0].name}.yaml`));
  update({ pane: "edit" });
  toast(`Imported ${count(made.length, "prompt")}.`);
}

/** @type {(file: File, headings: string[]) => Promise<string | undefined>} */
function askForColumn(file, headings) {
  const body = () => selectInput("column", "Which column holds the wording?", headings);
  return ask({ title: `Import ${file.name}`, body, actions: { Next: ({ column }) => column } });
}

/**
 * What needs a look comes first.
 * @param {Entry[]} entries
 */
function outcomes(entries) {
  const sorted = entries.toSorted((a, b) => Number(!a.notes.length) - Number(!b.notes.length));
  const items = sorted
    .slice(0, MOST_SHOWN)
    .map(({ word, place, name, notes }) => [
      h("b", {}, name),
      h("span", { class: "quiet" }, sentence(place)),
      badge(...OUTCOMES[word]),
      notes.map((text) => h("p", {}, sentence(inFormsWords(text)))),
    ]);
  return report("Report", items, entries.length);
}
