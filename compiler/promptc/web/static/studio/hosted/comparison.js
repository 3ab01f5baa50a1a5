// What a change means for colleagues: what would break, the wording old beside new, rows, and every prompt it touches.

import { button } from "../../common/controls.js";
import { player } from "../../common/conversation.js";
import { h } from "../../common/dom.js";
import { count, listed, sentence } from "../../common/words.js";
import { changedText, fieldHeading, withChips } from "../differences.js";
import { untitled } from "../paths.js";
import { labelOf } from "../state.js";
import { badge } from "../widgets.js";

/**
 * See comparison.py.
 * @import {View} from "../../common/dom.js"
 * @import {Difference} from "../differences.js"
 * @typedef {{path: string, title: string | null, what: string, was?: string, mime_type: string, fields?: Difference[] | null}} File
 * @typedef {{name: string, title: string, status: "added" | "changed" | "removed", notes: string[], rows: string[], chips?: Chips}} Touched
 * @typedef {Difference["chips"]} Chips
 * @typedef {object} Attached A table, or a file that prompts attach.
 * @property {string} kind
 * @property {string} path
 * @property {string[]} columns
 * @property {string} about
 * @property {string[]} rows
 * @property {number} row_count
 * @property {string[]} prompts
 * @typedef {object} Comparison
 * @property {File[]} files
 * @property {{path: string, message: string}[]} mistakes
 * @property {{title: string, message: string}[]} breaks
 * @property {Touched[]} prompts
 * @property {Attached[]} attachments
 * @typedef {object} Viewer What only a review's own page can do.
 * @property {(file: File) => unknown} open Fetches a file's `fields`.
 * @property {(path: string, side: "before" | "after") => string} media
 */

const SIDES = { before: "Colleagues have now", after: "They would get" };
const TOUCHED = { added: ["new", "good"], changed: ["changed", ""], removed: ["removed", "error"] };
const SKIPPED = "...";
const MOST_NAMED = 5;

/** @type {(comparison: Comparison, viewer?: Viewer) => View} */
export function comparisonView({ files, mistakes, breaks, prompts, attachments }, viewer) {
  /** @param {File} file */
  const speaksForItself = ({ fields, mime_type }) => Boolean(fields) || /^(image|audio)\//.test(mime_type);
  const shown = new Set(files.filter(speaksForItself).map((file) => file.path));
  return h(
    "div",
    { class: "comparison" },
    faults(
      "This cannot be published, because it has mistakes",
      mistakes.map(({ path, message }) => ({ title: labelOf(path), message })),
    ),
    faults("What would break for those who use it as they do now", breaks),
    !mistakes.length && touchedView(prompts),
    files.filter(speaksForItself).map((file) => fileView(file, viewer)),
    attachments.filter(({ kind, path }) => kind === "table" || !shown.has(path)).map(attachedView),
    files.filter((file) => !speaksForItself(file)).map((file) => fileView(file, viewer)),
  );
}

/** @type {(heading: string, found: {title: string, message: string}[]) => View} */
function faults(heading, found) {
  const items = found.map(({ title, message }) => h("li", {}, h("b", {}, `${title}: `), sentence(message)));
  return found.length > 0 && h("section", { class: "faults" }, h("h3", {}, heading), h("ul", {}, items));
}

/** @param {Touched[]} prompts */
function touchedView(prompts) {
  const items = prompts.map(({ title, status, notes, rows, chips }) =>
    h(
      "li",
      {},
      h("b", {}, title),
      badge(TOUCHED[status][0], TOUCHED[status][1]),
      notes.map((text) => h("p", { class: "quiet" }, sentence(text))),
      rows.length > 0 && h("details", {}, h("summary", {}, "Compare what the AI is sent"), rowsView(rows, chips)),
    ),
  );
  const heading = prompts.length ? `Colleagues see a difference in ${count(prompts.length, "prompt")}` : "";
  return h(
    "section",
    {},
    h("h3", {}, heading || "No prompt changes for colleagues"),
    heading && h("ul", { class: "report", tabindex: 0, "aria-label": "Prompts that change" }, items),
  );
}

/** @type {(file: File, viewer?: Viewer) => View} */
function fileView(file, viewer) {
  const { path, title, what, was } = file;
  const name = title ?? untitled(path);
  const place = was ? `${was} to ${path}` : name !== path && path;
  return h(
    "section",
    { key: path, "aria-label": name },
    h("h3", {}, name, " ", badge(what.toLowerCase()), " ", h("small", { class: "quiet" }, place)),
    fileContent(file, viewer),
  );
}

/** @type {(file: File, viewer?: Viewer) => View} */
function fileContent(file, viewer) {
  const { path, was, what, fields, mime_type } = file;
  if (fields) return sideBySide(fields);
  if (!viewer) return null;
  if (fields === undefined) return button("Show what changes", () => viewer.open(file));
  /** @param {"before" | "after"} side */
  function version(side) {
    if (what === (side === "before" ? "New" : "Deleted")) return h("div", { class: "quiet" }, "No such file");
    const href = viewer?.media((side === "before" && was) || path, side) ?? "";
    return h("div", {}, player(mime_type, href, path) || h("a", { href, download: untitled(path) }, "Download"));
  }
  return h("div", { class: "sides" }, headings(), version("before"), version("after"));
}

const headings = () => Object.values(SIDES).map((text) => h("div", { class: "heading" }, text));

/** @param {Difference[]} fields */
function sideBySide(fields) {
  const rows = fields.map((field) => [fieldHeading(field), changedText(field, "del"), changedText(field, "ins")]);
  if (!rows.length) return h("p", { class: "quiet" }, "Its text is the same.");
  return h("div", { class: "sides" }, headings(), rows);
}

/** @param {Attached} attached */
function attachedView({ kind, path, columns, about, rows, row_count, prompts }) {
  const others = prompts.length - MOST_NAMED;
  const users = listed([...prompts.slice(0, MOST_NAMED), ...(others > 0 ? [count(others, "other")] : [])]);
  const title = kind === "table" ? `The rows of the table ${path}` : `The text of ${path}`;
  return h(
    "section",
    { "aria-label": title },
    h("h3", {}, title),
    h("p", { class: "quiet" }, `Used by ${users}. ${about}`),
    rows.length > 0 && (kind === "table" ? tableView(columns, rows) : rowsView(rows)),
    row_count > rows.length &&
      h(
        "p",
        { class: "quiet" },
        `${count(row_count - rows.length, "more line")} differ. Download the file to see all.`,
      ),
  );
}

/** @type {(rows: string[], chips?: Chips) => View} */
function rowsView(rows, chips) {
  /** @param {string} row */
  const text = (row) => withChips(row.slice(1), chips?.[row[0] === "-" ? "del" : "ins"]);
  const lines = rows.map((row) => h("p", { dir: "auto" }, row === SKIPPED ? "…" : marked(row, text(row))));
  return h("div", { class: "rows", tabindex: 0 }, lines);
}

/**
 * A row's first character tells whether it goes, comes or stays.
 * @type {(row: string, text: View) => View}
 */
function marked(row, text) {
  const tag = { "-": "del", "+": "ins" }[row[0]];
  return tag ? h(tag, {}, text) : text;
}

/**
 * Each row is a line of a Markdown table.
 * @type {(columns: string[], rows: string[]) => View}
 */
function tableView(columns, rows) {
  /** @param {string} row */
  const cellsOf = (row) => (row === SKIPPED ? ["…"] : row.slice(3, -2).split(" | "));
  /** @param {string} row */
  const isHeading = (row) => row === ` | ${columns.join(" | ")} |` || cellsOf(row).every((cell) => cell === "---");
  /** @param {string} row */
  const cells = (row) => cellsOf(row).map((cell) => h("td", { dir: "auto" }, marked(row, cell)));
  const isNew = rows[0] === `+| ${columns.join(" | ")} |`;
  const head = columns.map((column) => h("th", { dir: "auto" }, column));
  const body = rows.filter((row) => !isHeading(row)).map((row) => h("tr", {}, cells(row)));
  return h("div", { class: "rows", tabindex: 0 }, h("table", {}, !isNew && h("tr", {}, head), body));
}
