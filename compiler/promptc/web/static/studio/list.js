// The catalog by folder. Only the rows in view are drawn, so ten thousand prompts cost no more than thirty.

import { options } from "../common/controls.js";
import { h } from "../common/dom.js";
import * as api from "./api.js";
import { rowMarks } from "./hosted/standing.js";
import { hosted } from "./hosted/state.js";
import { folderOf, linkTo, SETTINGS, untitled } from "./paths.js";
import { state, update } from "./state.js";
import { badge } from "./widgets.js";

/** @import {Folder, Listed} from "./state.js" */

const ROW_HEIGHT = matchMedia("(pointer: coarse)").matches ? 38 : 28;
/** @type {Record<string, [string, (file: Listed) => unknown]>} */
const FILTERS = {
  all: ["All", () => true],
  prompts: ["Prompts", (file) => file.name],
  mistakes: ["With mistakes", (file) => file.mark],
  drafts: ["Drafts", (file) => file.draft],
  unsaved: ["Unsaved", (file) => state.drafts.includes(file.path)],
};

/** The gravest first. @type {Record<string, [string, string]>} */
const MARKS = { error: ["mistake", "error"], warning: ["warning", "warning"], unfinished: ["not finished", ""] };

export const folders = () => [...new Set(state.files.map((file) => file.folder))].filter(Boolean);
export const firstPath = () => (state.files.find((file) => file.name) ?? state.files[0]).path;

/** @param {Listed} file */
const isShared = (file) => Number(file.folder.startsWith("_"));
const { compare } = new Intl.Collator(undefined, { numeric: true });

/** @type {(a: Listed, b: Listed) => number} */
function inOrder(a, b) {
  if (a.folder !== b.folder) return isShared(a) - isShared(b) || compare(a.folder, b.folder);
  return Number(!a.name) - Number(!b.name) || compare(a.label, b.label);
}

/** @param {{title: string, rows: Listed[]}} catalog */
export function showCatalog({ title, rows }) {
  const known = new Set(rows.map((file) => file.path));
  // A file that somebody else has deleted stays in the list for as long as it has unsaved changes.
  const orphans = state.drafts.filter((path) => !known.has(path)).map((path) => /** @type {Listed} */ ({ path }));
  const files = [...rows, ...orphans];
  for (const file of files) {
    file.folder = folderOf(file.path);
    file.label = file.title ?? file.name ?? untitled(file.path);
  }
  for (const alike of Map.groupBy(files, ({ folder, label }) => `${folder}/${label}`).values()) {
    if (alike.length > 1) for (const file of alike) file.label += ` (${untitled(file.path)})`;
  }
  const tags = [...new Set(files.flatMap((file) => file.tags ?? []))].sort(compare);
  const labels = new Map(files.map((file) => [file.path, file.label]));
  Object.assign(state, { title, tags, labels, files: files.sort(inOrder) });
  arrange();
  if (state.query) search(state.query);
}

/**
 * Take a file that was deleted here out of the list, with its unsaved changes, which went to the history.
 * @param {string} path
 */
export function forget(path) {
  state.drafts = state.drafts.filter((other) => other !== path);
  state.files = state.files.filter((file) => file.path !== path || path === SETTINGS);
  arrange();
}

/** Folders that hold only attachments are rarely what an author comes for. */
export function closeAttachmentFolders() {
  const wanted = new Set(
    state.files.filter((file) => file.name || file.mark || isShared(file)).map((file) => file.folder),
  );
  state.closedFolders = new Set(folders().filter((folder) => !wanted.has(folder)));
  arrange();
}

/** @param {string} path */
export function reveal(path) {
  if (state.closedFolders.delete(folderOf(path))) arrange();
  const index = state.rows.findIndex((row) => row.path === path);
  if (index >= 0) moveTo(index);
}

/** @param {string} folder */
const isClosed = (folder) => !state.found && state.filter === "all" && state.closedFolders.has(folder);

function arrange() {
  const { files, filter, found } = state;
  const passes = FILTERS[filter]?.[1] ?? ((file) => file.tags?.includes(filter.slice(1)));
  const matching = files.filter((file) => passes(file) && (!found || found.has(file.path)));
  const rows = [...Map.groupBy(matching, (file) => file.folder)].flatMap(([folder, inside]) => {
    const mark = Object.keys(MARKS).find((each) => inside.some((file) => file.mark === each));
    return [...(folder ? [{ folder, size: inside.length, mark }] : []), ...(isClosed(folder) ? [] : inside)];
  });
  update({ rows, cursor: Math.min(state.cursor, rows.length - 1) });
}

/** @type {Promise<unknown>} */
let searching = Promise.resolve();

/** @param {string} query */
async function search(query) {
  const answer = query.trim() ? api.post("search", { query }) : Promise.resolve(null);
  searching = answer;
  const paths = (await answer)?.paths;
  if (query !== state.query) return;
  Object.assign(state, { found: paths ? new Set(paths) : null, searching: false });
  arrange();
}

/** @param {{query: string} | {filter: string}} changes */
async function narrow(changes) {
  update({ ...changes, searching: true });
  await search(state.query);
  moveTo(state.rows.findIndex((row) => row.path));
}

/** @param {number} index */
function moveTo(index) {
  const cursor = Math.max(0, Math.min(index, state.rows.length - 1));
  const list = document.getElementById("list");
  if (!list) return;
  const top = Math.max(0, cursor - 1) * ROW_HEIGHT;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, (cursor + 1) * ROW_HEIGHT - list.clientHeight));
  update({ cursor, scrolled: list.scrollTop });
}

/** @param {number} index */
function activate(index) {
  const row = state.rows[index];
  if (!row) return;
  update({ cursor: index, pane: row.path ? "edit" : state.pane });
  if (row.path) return location.assign(linkTo(row.path));
  if (!state.closedFolders.delete(row.folder)) state.closedFolders.add(row.folder);
  arrange();
}

/** @param {KeyboardEvent & {currentTarget: HTMLElement}} event */
function onListKey(event) {
  const page = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT);
  const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
  const row = state.rows[state.cursor];
  const folds = row && !row.path && event.key === (isClosed(row.folder) ? "ArrowRight" : "ArrowLeft");
  if (step) moveTo(state.cursor + step);
  else if (folds || event.key === "Enter" || event.key === " ") activate(state.cursor);
  else return;
  event.preventDefault();
}

/** @param {KeyboardEvent} event */
async function onSearchKey(event) {
  if (event.isComposing) return;
  if (event.key === "ArrowDown") {
    event.preventDefault();
    document.getElementById("list")?.focus();
  } else if (event.key === "Enter") {
    await searching;
    activate(state.rows.findIndex((row) => row.path));
  }
}

export function filters() {
  const search = { id: "search", type: "search", placeholder: "Search", "aria-label": "Search", autocomplete: "off" };
  return h(
    "div",
    { class: "filters" },
    h("input", {
      ...search,
      value: state.query,
      oninput: (event) => narrow({ query: event.target.value }),
      onkeydown: onSearchKey,
    }),
    h(
      "select",
      { "aria-label": "Show only", value: state.filter, onchange: (event) => narrow({ filter: event.target.value }) },
      options(Object.entries(FILTERS).map(([value, [label]]) => [value, label])),
      state.tags.length > 0 && h("optgroup", { label: "Tags" }, options(state.tags.map((tag) => [`#${tag}`, tag]))),
    ),
  );
}

export function listView() {
  const { rows, scrolled, cursor } = state;
  const from = Math.max(0, Math.floor(scrolled / ROW_HEIGHT) - 8);
  const inView = rows.slice(from, from + Math.ceil(innerHeight / ROW_HEIGHT) + 16);
  const active = cursor >= from && cursor < from + inView.length ? `row-${cursor}` : null;
  const props = {
    id: "list",
    role: "tree",
    tabindex: 0,
    "aria-label": "Files",
    "aria-busy": state.searching,
    "aria-activedescendant": active,
  };
  return [
    !rows.length && h("p", { class: "quiet nothing" }, "Nothing matches."),
    h(
      "div",
      { ...props, onkeydown: onListKey, onscroll: (event) => update({ scrolled: event.target.scrollTop }) },
      h(
        "div",
        { role: "none", style: `height: ${rows.length * ROW_HEIGHT}px` },
        inView.map((row, n) => rowView(row, from + n)),
      ),
    ),
  ];
}

/** @type {(row: Listed | Folder, index: number) => import("../common/dom.js").View} */
function rowView(row, index) {
  const props = {
    key: index,
    id: `row-${index}`,
    role: "treeitem",
    style: `top: ${index * ROW_HEIGHT}px; height: ${ROW_HEIGHT}px`,
    "data-cursor": index === state.cursor,
    onclick: () => activate(index),
  };
  if (row.path === undefined) {
    const closed = isClosed(row.folder);
    return h(
      "div",
      { ...props, class: "row folder", title: row.folder, "aria-level": 1, "aria-expanded": !closed },
      h("span", { class: "label" }, row.folder),
      closed && [markBadge(row.mark), h("span", { class: "count" }, row.size.toLocaleString("en"))],
    );
  }
  const place = { title: row.path, "aria-level": row.folder ? 2 : 1, "aria-selected": row.path === state.file?.path };
  return h(
    "div",
    { ...props, ...place, class: row.name ? "row" : "row file" },
    h("span", { class: "label" }, row.label),
    row.draft && badge("draft"),
    state.drafts.includes(row.path) ? badge("edited", "unsaved") : markBadge(row.mark),
    hosted.status && rowMarks(row.path),
  );
}

/** @param {string | undefined} mark */
const markBadge = (mark) => mark && badge(...MARKS[mark]);
