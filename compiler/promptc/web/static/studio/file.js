// The open file. Each change goes to the studio, which keeps the unsaved text and answers with its preview.

import * as api from "./api.js";
import { linkedPath, linkTo } from "./paths.js";
import { openFile, state, toast, trialOf, update } from "./state.js";
import { changed } from "./tree.js";

/**
 * @import {OpenFile} from "./state.js"
 * @import {Change} from "./tree.js"
 */

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
const otherTabs = new BroadcastChannel(location.pathname);
otherTabs.onmessage = () => refresh();

/**
 * Run tasks one after another, so that each finds all that was typed before it.
 * @template T
 * @param {() => Promise<T>} task
 */
export function inTurn(task) {
  update({ busy: state.busy + 1 });
  const result = queue.then(task).finally(() => update({ busy: state.busy - 1 }));
  queue = result.catch(() => {});
  return result;
}

/** Resolves once the studio has all that was typed. */
export const settled = () => queue;

/** @param {string} path */
export function open(path) {
  return inTurn(async () => {
    const file = /** @type {OpenFile} */ ({ path, shown: null, pending: /** @type {Change[]} */ ([]) });
    await exchange(file);
    if (linkedPath() !== file.path)
      history[linkedPath() === path ? "replaceState" : "pushState"](null, "", linkTo(file.path));
    state.asking?.running?.abort();
    update({ file, asking: null, tab: "form", typed: null, unfolded: new Set() });
  });
}

/**
 * Make changes, and show them at once. Resolves when the studio has them.
 * @param {Change[]} changes
 */
export function change(...changes) {
  const file = openFile();
  for (const next of changes) {
    if (next.op === "text") file.text = next.value;
    else file.tree = changed(file.tree ?? "", next);
    if (next.op === "text" && file.pending.at(-1)?.op === "text") file.pending.pop();
    file.pending.push(next);
  }
  file.unsaved ||= changes.length > 0;
  if (state.toast?.undo) state.toast = null; // it would take these changes back too
  return refresh();
}

/**
 * Make changes that the browser's own undo does not cover, and offer to take them back.
 * @param {string} said
 * @param {Change[]} changes
 */
export async function changeWithUndo(said, ...changes) {
  const file = openFile();
  await settled();
  if (file !== state.file) return;
  const before = file.text;
  state.typed = null;
  await change(...changes);
  const after = file.text;
  toast(said, () => (file === state.file && file.text === after ? change({ op: "text", value: before }) : null));
}

/**
 * Draw the page, and ask for its preview. One request is under way at a time, and the next carries all that was typed
 * meanwhile.
 */
export async function refresh() {
  const { file } = state;
  if (!file) return;
  if (file.queued) {
    update();
    return void (await settled());
  }
  file.queued = true;
  await inTurn(async () => {
    const { path } = file;
    file.queued = false;
    await exchange(file);
    if (file.path !== path && file === state.file) history.replaceState(null, "", linkTo(file.path));
  });
}

/** @param {OpenFile} file */
async function exchange(file) {
  const changes = file.pending.splice(0);
  const sent = { path: file.path, text: file.seen, base: file.base, changes, trial: trialOf(file.path) };
  const { view, edited, refusal, drafts } = await api.post("file", sent).catch((error) => {
    if (error instanceof api.Offline) file.pending.unshift(...changes);
    throw error;
  });
  if (file.pending.length) {
    // What has been typed since was typed over this page's own text, so it is not given other people's changes yet.
    Object.assign(file, { seen: edited, problems: view.problems, preview: view.preview });
  } else {
    if (view.text !== edited || refusal) state.typed = null;
    Object.assign(file, view, { seen: view.text, tree: api.unpack(view.tree) });
  }
  file.shown = view.preview ?? (view.through ? file.shown : null);
  state.drafts = drafts;
  if (changes.length) otherTabs.postMessage(null);
  if (refusal) toast(refusal);
}

/**
 * Have the studio do something with the open file, once it has all that was typed.
 * @param {string} action
 * @param {object} [details]
 */
export async function request(action, details) {
  const file = openFile();
  const answer = await inTurn(() => api.post(action, { path: file.path, ...details }));
  otherTabs.postMessage(null);
  return answer;
}

/**
 * Fill in the preview again, with other values or another example.
 * @param {Partial<import("./state.js").Trial>} changes
 */
export function retry(changes) {
  Object.assign(trialOf(openFile().path), changes);
  refresh();
}
