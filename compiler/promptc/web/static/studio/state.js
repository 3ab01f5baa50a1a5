// All that the page knows. Views read it, and `update` draws the page again.

import { untitled } from "./paths.js";

/**
 * @import {Conversation} from "../common/conversation.js"
 * @import {Field, Values} from "../common/fill.js"
 * @import {Change, Data, Path} from "./tree.js"
 * @import {Dialog} from "./dialogs.js"
 * @import {Parts} from "./vocabulary.js"
 *
 * @typedef {{key: string, title: string, about?: string}} Option
 * @typedef {object} Listed One of `rows` in listing.py, with the `folder` and `label` that it is listed under.
 * @property {string} path
 * @property {string} folder
 * @property {string} label
 * @property {string} [name] Only prompts have one.
 * @property {string} [title]
 * @property {string[]} [tags]
 * @property {boolean} [draft]
 * @property {"error" | "warning" | "unfinished"} [mark]
 * @typedef {{path?: undefined, folder: string, size: number, mark?: string}} Folder
 *
 * @typedef {object} Problem See problems.py.
 * @property {"error" | "warning"} severity
 * @property {string} code
 * @property {boolean} unwritten Whether it only says that the description or the wording has yet to be written.
 * @property {string} message
 * @property {string} help
 * @property {string} path
 * @property {number} line
 * @property {{field: Path, start: number, end: number, within: number[] | null} | null} here Where it is, if in the
 *   open file: in its text, and `within` the text of its field.
 * @property {Parts} parts
 * @property {{title: string, parts: Parts, edits: [number, number, string][]}[]} fixes
 *
 * @typedef {object} Preview
 * @property {string} title
 * @property {string} description
 * @property {boolean} draft
 * @property {Field[]} fields
 * @property {{name: string, values: Values, notes: Record<string, import("../common/fill.js").Note>}[]} examples
 * @property {Conversation} conversation
 * @typedef {{name: string, columns: string[], key: string | null, keys: string[], size: number, digest: string}} Table
 *
 * @typedef {object} FileView See views.py.
 * @property {string} path
 * @property {"prompt" | "settings" | "shared" | "text" | "other"} kind
 * @property {string} text With the unsaved changes.
 * @property {string | null} base The saved text that those changes were made to.
 * @property {Data | null} tree Null if the text is not YAML that can be read.
 * @property {string | null} version
 * @property {string} locked Why it cannot be edited.
 * @property {string} mime_type
 * @property {boolean} unsaved
 * @property {boolean} clash
 * @property {boolean} gone
 * @property {Problem[]} problems
 * @property {string[]} users
 * @property {number} user_count
 * @property {string | null} through
 * @property {Preview | null} preview
 * @property {{blanks: Field[], variables: string[], tables: Table[], locale: string}} scope What its wording can use.
 * @property {Map<string, import("./wording/spans.js").Span[]>} wordings The tags of each wording, by its text.
 *
 * @typedef {object} Editing
 * @property {string} seen The text that `pending` applies to.
 * @property {(Change & {step: number})[]} pending Changes that are shown, but not yet sent.
 * @property {boolean} queued Whether a request waits to send them.
 * @property {Preview | null} shown The last preview that there was.
 * @typedef {FileView & Editing} OpenFile
 *
 * @typedef {object} Trial See `Trial` in views.py.
 * @property {string | null} through
 * @property {number} example
 * @property {Values} values
 * @property {Values} [own] The author's own values, while `values` are a changed example's.
 *
 * @typedef {object} Step One thing that the author did, which can be undone.
 * @property {number} id See steps.js.
 * @property {string} before The file's text.
 * @property {string} after
 * @property {string} field The id of the field in which it was done, if any.
 * @property {Set<string>} unfolded The cards that were open.
 */

export const state = {
  about: {
    starters: /** @type {Option[]} */ ([]),
    clients: /** @type {Option[]} */ ([]),
    in_repository: false,
    model: { name: "", host: "", problem: "" },
  },
  title: "",
  files: /** @type {Listed[]} */ ([]),
  labels: /** @type {Map<string, string>} */ (new Map()),
  tags: /** @type {string[]} */ ([]),
  /** The files that have unsaved changes. */
  drafts: /** @type {string[]} */ ([]),
  offline: false,
  /** How many requests about the open file are under way or waiting. */
  busy: 0,

  query: "",
  /** The files that match `query`. Null if there is none. */
  found: /** @type {Set<string> | null} */ (null),
  searching: false,
  filter: "all",
  closedFolders: /** @type {Set<string>} */ (new Set()),
  rows: /** @type {(Listed | Folder)[]} */ ([]),
  cursor: 0,
  scrolled: 0,

  file: /** @type {OpenFile | null} */ (null),
  tab: /** @type {"form" | "yaml"} */ ("form"),
  /** What is in the field that has the focus, to the letter. The file may hold it more tidily. */
  typed: /** @type {{id: string, text: string} | null} */ (null),
  showTags: false,
  /** @type {Map<string, {done: Step[], undone: Step[]}>} */
  histories: new Map(),
  isUndoing: false,
  /** The ids of the cards that are unfolded. */
  unfolded: /** @type {Set<string>} */ (new Set()),
  trials: /** @type {Map<string, Trial>} */ (new Map()),
  output: /** @type {"messages" | "flat"} */ ("messages"),
  asking: /** @type {import("./asking.js").Asking | null} */ (null),

  /** What a narrow screen shows. */
  pane: /** @type {"list" | "edit" | "preview"} */ ("edit"),
  dialog: /** @type {Dialog | null} */ (null),
  toast: /** @type {{text: string, undo?: () => unknown} | null} */ (null),
  /** Where a file is being held over the page. */
  dragging: /** @type {"list" | "edit" | null} */ (null),
};

let drawPage = () => {};
let isDrawing = false;

/** @param {() => void} draw */
export function drawWith(draw) {
  drawPage = draw;
}

/** @param {Partial<typeof state>} [changes] */
export function update(changes) {
  Object.assign(state, changes);
  if (isDrawing) return queueMicrotask(update); // taking away a focused field tells its listeners at once
  isDrawing = true;
  try {
    drawPage();
  } finally {
    isDrawing = false;
  }
}

/** For the parts of the page that exist only while a file is open. */
export const openFile = () => /** @type {OpenFile} */ (state.file);

/** @param {string} path */
export function trialOf(path) {
  const trial = state.trials.get(path) ?? { through: null, example: 0, values: {} };
  state.trials.set(path, trial);
  return trial;
}

/** @param {string} path */
export function historyOf(path) {
  const history = state.histories.get(path) ?? { done: [], undone: [] };
  state.histories.set(path, history);
  return history;
}

/**
 * Say something for a few seconds.
 * @param {string} text
 * @param {() => unknown} [undo]
 */
export function toast(text, undo) {
  const shown = { text, undo };
  update({ toast: shown });
  setTimeout(() => state.toast === shown && update({ toast: null }), undo ? 15000 : 3000 + 50 * text.length);
}

/** @param {string} path */
export const labelOf = (path) => state.labels.get(path) ?? untitled(path);
