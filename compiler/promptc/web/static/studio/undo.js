// One undo history for each file, across its fields, its cards and both tabs.

import { change, refresh, settled } from "./file.js";
import { historyOf, openFile, state, toast, trialOf, update } from "./state.js";
import { beginStep, currentStep, typedSoFar } from "./steps.js";

/** A field such as a blank's name takes effect only when it is left. This is as if it were. */
export function finishTyping() {
  if (state.typed) document.getElementById(state.typed.id)?.dispatchEvent(new Event("change"));
}

export const canUndo = () => historyOf(openFile().path).done.length > 0 || openFile().pending.length > 0;
export const canRedo = () => historyOf(openFile().path).undone.length > 0;

/** @type {Promise<unknown>} */
let travelling = Promise.resolve();

/** @param {"done" | "undone"} side */
function inOrder(side) {
  const [{ file }, typed] = [state, typedSoFar()];
  travelling = travelling.catch(() => {}).then(() => (file && file === state.file ? travel(side, typed) : undefined));
  return travelling;
}

export const undo = () => inOrder("done");
export const redo = () => inOrder("undone");

/**
 * Make changes whose effect is easy to miss, and say so.
 * @param {string} said
 * @param {import("./tree.js").Change[]} changes
 */
export async function changeAndSay(said, ...changes) {
  state.typed = null;
  const [file, step] = [openFile(), currentStep()];
  await change(...changes);
  if (file === state.file && historyOf(file.path).done.at(-1)?.id === step) toast(said, undo);
}

/**
 * Take the last step of one side, and put it on the other. What other people have changed since then stays.
 * If the author has typed on since she asked for this, nothing is taken, since it would be what she typed.
 * @type {(side: "done" | "undone", typed: number) => Promise<void>}
 */
async function travel(side, typed) {
  const file = openFile();
  finishTyping();
  while (state.busy) await settled();
  const history = historyOf(file.path);
  const step = history[side].at(-1);
  if (!step || file !== state.file || state.offline || typed !== typedSoFar()) return;
  const [since, value] = side === "done" ? [step.after, step.before] : [step.before, step.after];
  beginStep();
  const unfolded = new Set([...state.unfolded, ...step.unfolded]);
  update({ typed: null, toast: null, isUndoing: true, unfolded });
  const seen = file.seen;
  await change({ op: "revert", since, value }).finally(() => update({ isUndoing: false }));
  beginStep();
  history[side] = history[side].filter((other) => other !== step);
  if (file.seen !== seen || seen === value) history[side === "done" ? "undone" : "done"].push(step);
  update();
  reveal(step.field);
  forgetLostChoices();
}

/** The preview may hold a choice by a name that has just been taken back. */
function forgetLostChoices() {
  const { path, scope } = openFile();
  const { values } = trialOf(path);
  const lost = scope.blanks.filter(({ name, choices }) => {
    const chosen = Object.hasOwn(values, name) ? [values[name]].flat().filter(Boolean) : [];
    return choices && chosen.some((item) => !choices.some(({ value }) => value === item));
  });
  for (const { name } of lost) delete values[name];
  if (lost.length) refresh();
}

/**
 * The focus follows only from another field, so that the buttons can be pressed again.
 * @param {string} id
 */
function reveal(id) {
  const field = document.getElementById(id);
  if (!field || field === document.activeElement) return;
  field.scrollIntoView({ block: "nearest" });
  if (!document.activeElement?.matches(".bar button")) field.focus();
}
