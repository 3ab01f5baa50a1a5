// The open file. Each change goes to the studio, which keeps the unsaved text and answers with its preview.

import * as api from "./api.js";
import { hosted } from "./hosted/state.js";
import { linkedPath, linkTo } from "./paths.js";
import { historyOf, openFile, state, toast, trialOf, update } from "./state.js";
import { currentStep } from "./steps.js";
import { changed, find } from "./tree.js";

/**
 * @import {OpenFile} from "./state.js"
 * @import {Change} from "./tree.js"
 */

const MOST_STEPS = 500;
/** A change on which the studio fails so often in a row is given up, or it would hold up all that comes after it. */
const MOST_FAULTS = 3;
let faults = 0;

/** @type {Map<number, string>} */
const fieldOfStep = new Map();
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

/**
 * Show a file, and put it in the address unless the author has gone on to another place meanwhile.
 * @param {string} path
 */
export function open(path) {
  const { hash } = location;
  return inTurn(async () => {
    const file = /** @type {OpenFile} */ ({ path, shown: null, pending: /** @type {OpenFile["pending"]} */ ([]) });
    if (state.file) await sendPending(state.file);
    await exchange(file);
    if (location.hash === hash && linkedPath() !== file.path) {
      history[linkedPath() === path ? "replaceState" : "pushState"](null, "", linkTo(file.path));
      hosted.screen = null;
    }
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
  const step = currentStep();
  if (!fieldOfStep.has(step)) fieldOfStep.set(step, document.activeElement?.closest("#editor [id]")?.id ?? "");
  for (const next of changes) {
    if (next.op === "rename") renameInTrial(file, next.path, next.name);
    if (next.op === "text") file.text = next.value;
    else if (next.op !== "revert") file.tree = changed(file.tree ?? "", next);
    const last = file.pending.at(-1);
    if (last?.step === step && overwrites(next, last)) file.pending.pop();
    file.pending.push({ ...next, step });
  }
  file.unsaved ||= changes.length > 0;
  if (state.toast?.undo) state.toast = null; // it would take these changes back too
  return refresh();
}

/**
 * The preview's own values follow a blank or a choice that is renamed.
 * @type {(file: OpenFile, path: import("./tree.js").Path, name: string) => void}
 */
function renameInTrial(file, path, name) {
  const { values } = trialOf(file.path);
  const [section, blank, key, choice] = path;
  if (section !== "arguments" || !Object.hasOwn(values, blank)) return;
  const value = values[blank];
  if (path.length === 2) values[name] = value;
  if (key !== "choices") return;
  const old = typeof choice === "number" ? find(file.tree, path) : choice;
  const renamed = (/** @type {string} */ item) => (item === old ? name : item);
  values[blank] = Array.isArray(value) ? value.map(renamed) : renamed(value);
}

/** @type {(next: Change, last: Change) => boolean} */
function overwrites(next, last) {
  if (next.op === "set" && last.op === "set") return JSON.stringify(next.path) === JSON.stringify(last.path);
  return next.op === "text" && last.op === "text";
}

/**
 * Make what the studio does to the open file, such as restoring a version, a step that can be undone.
 * @param {() => Promise<unknown>} action
 */
export async function asStep(action) {
  const file = openFile();
  await settled();
  const before = file.seen;
  await action();
  await refresh();
  if (file === state.file) record(file.path, currentStep(), before, file.seen);
}

/** @type {(path: string, id: number, before: string, after: string) => void} */
function record(path, id, before, after) {
  if (before === after) return;
  const { done, undone } = historyOf(path);
  const last = done.at(-1);
  undone.length = 0;
  if (last?.id === id && last.after === before) last.after = after;
  else done.push({ id, before, after, field: fieldOfStep.get(id) ?? "", unfolded: new Set(state.unfolded) });
  if (done.at(-1)?.before === after) done.pop();
  if (done.length > MOST_STEPS) done.shift();
}

/**
 * Draw the page, and ask for its preview. One request is under way at a time, and each carries one step's changes.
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
    await sendPending(file);
    if (file.path !== path) followRename(path, file.path);
  });
}

/**
 * Take a file's undo history, its preview's values and the page's address along to its new path.
 * @type {(path: string, target: string) => void}
 */
function followRename(path, target) {
  state.histories.set(target, historyOf(path));
  state.trials.set(target, trialOf(path));
  state.histories.delete(path);
  state.trials.delete(path);
  if (linkedPath() === path) history.replaceState(null, "", linkTo(target));
}

/**
 * Send the changes that no waiting request will carry, such as those whose last request got no answer.
 * @param {OpenFile} file
 */
async function sendPending(file) {
  while (file.pending.length && !file.queued) await exchange(file);
}

/** @param {OpenFile} file */
async function exchange(file) {
  const ofLaterStep = file.pending.findIndex(({ step }) => step !== file.pending[0].step);
  const changes = file.pending.splice(0, ofLaterStep < 0 ? Infinity : ofLaterStep);
  const sent = { path: file.path, text: file.seen, base: file.base, changes, trial: trialOf(file.path) };
  const { view, edited, refusal, drafts } = await api.post("file", sent).catch((error) => {
    if (error instanceof api.Fault && changes.length && ++faults === MOST_FAULTS) {
      faults = 0;
      throw new api.Refusal(`${error.message} Your last change is not kept. Copy its text before you go on.`);
    }
    if (error instanceof api.Offline || error instanceof api.Fault) file.pending.unshift(...changes);
    throw error;
  });
  faults = 0;
  if (changes.length && changes[0].op !== "revert") record(file.path, changes[0].step, file.seen, edited);
  if (file.pending.length) {
    // What has been typed since was typed over this page's own text, so it is not given other people's changes yet.
    Object.assign(file, { seen: edited, problems: view.problems, preview: view.preview });
  } else {
    if (view.text !== edited || refusal) state.typed = null;
    Object.assign(file, view, { seen: view.text, tree: api.unpack(view.tree) });
  }
  file.wordings = new Map(view.wordings);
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
  const answer = await inTurn(async () => {
    await sendPending(file);
    return api.post(action, { path: file.path, ...details });
  });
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
