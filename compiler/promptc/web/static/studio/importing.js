// Imports a spreadsheet of prompts, once the author has seen what will come of it.

import { h } from "../common/dom.js";
import { count, sentence } from "../common/words.js";
import * as api from "./api.js";
import { answer, ask, note, radioInput, selectInput } from "./dialogs.js";
import { linkTo } from "./paths.js";
import { toast, update } from "./state.js";
import { badge, chooseFiles, report } from "./widgets.js";

/**
 * @import {View} from "../common/dom.js"
 * @import {Answers} from "./dialogs.js"
 * @typedef {{id: string, text: string}} Lookalike Text such as `[Name]`, which may be a blank or meant for the model.
 * @typedef {object} Entry
 * @property {string} word
 * @property {string} place
 * @property {string} name
 * @property {string} path
 * @property {string[]} notes
 * @property {Lookalike[]} lookalikes
 * @property {string[]} prompt_columns
 * @property {string[]} title_columns
 * @typedef {{column?: string, title_column?: string}} Columns
 */

/** @type {Record<string, [string, string?]>} */
const OUTCOMES = {
  imported: ["new", "unsaved"],
  draft: ["new, as a draft", "warning"],
  present: ["there already"],
  changed: ["changed in the file", "unsaved"],
  kept: ["differs, and may have been edited here", "warning"],
  skipped: ["skipped"],
  failed: ["cannot be imported", "error"],
};
const MOST_SHOWN = 500;

export const chooseSpreadsheet = async () => importPrompts(await chooseFiles("", true));

/** @param {File[]} files */
export async function importPrompts(files) {
  for (const file of files) await importOne(file, {}).catch((error) => toast(error.message));
}

/** @param {Entry} entry */
const isNew = ({ word }) => word === "imported" || word === "draft";

/** @type {(file: File, columns: Columns) => Promise<void>} */
async function importOne(file, columns) {
  /** @type {{entries: Entry[]}} */
  const { entries } = await api.upload("import", file, columns);
  const question = columnQuestion(entries, columns);
  if (question) {
    const body = () => selectInput("heading", question.label, question.choices);
    const chosen = await ask({ title: `Import ${file.name}`, body, actions: { Next: ({ heading }) => heading } });
    if (chosen !== undefined) await importOne(file, { ...columns, [question.key]: chosen });
    return;
  }
  const done = await askToImport(file, columns, entries);
  if (done) showResult(done.entries);
}

/**
 * What has to be asked about the table's columns, if anything.
 * @param {Entry[]} entries
 * @param {Columns} columns
 */
function columnQuestion(entries, columns) {
  const forWording = entries.find((entry) => entry.prompt_columns.length)?.prompt_columns;
  if (forWording && columns.column === undefined) {
    return { key: "column", label: "Which column holds the wording?", choices: forWording };
  }
  const forTitles = entries.find((entry) => entry.title_columns.length)?.title_columns;
  if (forTitles && columns.title_column === undefined) {
    const choices = [...forTitles, ["", "None of them"]];
    return { key: "title_column", label: "Which column holds the titles?", choices };
  }
  return null;
}

/** @type {(file: File, columns: Columns, entries: Entry[]) => Promise<{entries: Entry[]} | undefined>} */
function askToImport(file, columns, entries) {
  const added = entries.filter(isNew).length;
  const isOpen = entries.some(({ word, lookalikes }) => word === "changed" || word === "kept" || lookalikes.length);
  const canImport = added > 0 || isOpen;
  /** @param {Answers} answers */
  const write = ({ all_blanks, other_blanks, if_changed }) =>
    api.upload("import", file, { ...columns, all_blanks, other_blanks: other_blanks.join(), if_changed, write: "yes" });
  const hasChanged = entries.some(({ word }) => word === "changed");
  const label = added && !hasChanged ? `Import ${count(added, "prompt")}` : "Import";
  return ask({
    title: `Import ${file.name}`,
    answers: { all_blanks: false, other_blanks: [], if_changed: hasChanged ? "update" : "ask" },
    body: (answers) => [
      note(canImport ? "Nothing has been changed yet." : "There is nothing new to import."),
      changesQuestion(entries),
      blanksQuestion(entries, answers),
      outcomes(entries, answers),
    ],
    actions: canImport ? { [label]: write } : {},
    cancel: canImport ? "Cancel" : "Close",
  });
}

/** @param {Entry[]} entries */
function changesQuestion(entries) {
  const changed = entries.filter(({ word }) => word === "changed").length;
  const kept = entries.filter(({ word }) => word === "kept").length;
  if (!changed && !kept) return null;
  const choices = [
    { key: "keep-both", title: "Keep both versions", about: "The file's version comes in as a new prompt." },
    { key: "ask", title: "Keep only the version here", about: "" },
  ];
  if (changed) {
    const about = kept ? "What was edited here stays as it is." : "The old wording stays in History.";
    choices.unshift({ key: "update", title: `Update ${count(changed, "prompt")}`, about });
  }
  return radioInput("if_changed", `The file has another version of ${count(changed + kept, "prompt")}`, choices);
}

/** @type {(entries: Entry[], answers: Answers) => View} */
function blanksQuestion(entries, { all_blanks, other_blanks }) {
  const total = entries.flatMap((entry) => entry.lookalikes).length;
  if (!total) return null;
  const checked = all_blanks && !other_blanks.length;
  const onchange = () => answer({ all_blanks: !checked, other_blanks: [] });
  return [
    note(
      `Found ${count(total, "possible blank")}. Tick what people are to fill in. The rest goes to the model as it is.`,
    ),
    h("label", { class: "option" }, h("input", { type: "checkbox", checked, onchange }), "Tick all"),
  ];
}

/** @type {(lookalike: Lookalike, answers: Answers) => View} */
function tick({ id, text }, answers) {
  /** @type {string[]} */
  const others = answers.other_blanks;
  const isOther = others.includes(id);
  const onchange = () => answer({ other_blanks: isOther ? others.filter((other) => other !== id) : [...others, id] });
  return h(
    "label",
    {},
    h("input", { type: "checkbox", checked: answers.all_blanks !== isOther, onchange }),
    " ",
    text,
    " ",
  );
}

/**
 * What needs a look comes first.
 * @param {Entry[]} entries
 * @param {Answers} answers
 */
function outcomes(entries, answers) {
  /** @param {Entry} entry */
  const isPlain = ({ word, notes, lookalikes }) =>
    (word === "imported" || word === "present") && !notes.length && !lookalikes.length;
  const sorted = entries.toSorted((a, b) => Number(isPlain(a)) - Number(isPlain(b)));
  const items = sorted.slice(0, MOST_SHOWN).map(({ word, place, name, notes, lookalikes }) => [
    h("b", {}, name),
    h("span", { class: "quiet" }, sentence(place)),
    badge(...OUTCOMES[word]),
    notes.map((text) => h("p", {}, sentence(text))),
    lookalikes.length > 0 &&
      h(
        "p",
        {},
        lookalikes.map((lookalike) => tick(lookalike, answers)),
      ),
  ]);
  return report("Report", items, entries.length);
}

/** @param {Entry[]} entries */
function showResult(entries) {
  const added = entries.filter(isNew);
  const updated = entries.filter(({ word }) => word === "updated");
  const first = added[0] ?? updated[0];
  if (!first) {
    toast("Nothing was changed.");
    return;
  }
  location.assign(linkTo(first.path));
  update({ pane: "edit" });
  const sentences = [];
  if (added.length) sentences.push(`Imported ${count(added.length, "prompt")}.`);
  if (updated.length) sentences.push(`Updated ${count(updated.length, "prompt")}.`);
  toast(sentences.join(" "));
}
