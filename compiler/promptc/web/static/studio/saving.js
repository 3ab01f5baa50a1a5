// Saving, and the questions that can come before it.

import { count } from "../common/words.js";
import { ask, note } from "./dialogs.js";
import { bothSides, differences } from "./differences.js";
import { asStep, change, refresh, request } from "./file.js";
import { openFile, state, toast } from "./state.js";
import { find } from "./tree.js";
import { finishTyping } from "./undo.js";
import { listVersions } from "./versions.js";
import { affectedPrompts } from "./widgets.js";

const RENAME = /** @type {const} */ ("rename");

/** Resolves to whether the file is now saved. */
export async function save() {
  finishTyping();
  const file = state.file;
  if (!file?.unsaved) return true;
  if (file.kind !== "prompt" && !(await isEffectAccepted())) return false;
  const { saved } = await request("save");
  await refresh();
  if (!saved) return resolveClash();
  listVersions();
  if (file.problems.some(({ severity }) => severity === "error")) {
    toast("Saved. Nobody can get this change until its mistakes are mended.");
  }
  return true;
}

/**
 * Offer to save the open file, before something that takes its saved version. Resolves to whether to go on.
 * @param {string} [without] The label of a button that goes on without saving.
 */
export async function saveFirst(without) {
  if (!state.file?.unsaved) return true;
  const actions = { Save: () => "save", ...(without && { [without]: () => "skip" }) };
  const choice = await ask({ title: "Save your changes first?", body: () => null, actions });
  return choice === "save" ? save() : choice === "skip";
}

async function isEffectAccepted() {
  const affected = await request("affected");
  if (!affected.total) return true;
  return ask({
    title: `This changes ${count(affected.total, "prompt")}`,
    body: () => [affectedPrompts(affected), note("History keeps the version that this replaces.")],
    actions: { Save: () => true },
  });
}

/** @returns {Promise<boolean>} */
export async function resolveClash() {
  const { mine, theirs, version } = await request("clash");
  const answer = await ask({
    title: "Somebody else changed the same lines",
    wide: true,
    body: () => [
      note("All other changes are merged. Whichever you keep here, the other stays in History."),
      bothSides(differences(theirs), differences(mine)),
    ],
    // Only the version that was shown is overwritten.
    actions: {
      "Keep mine": () => request("save", { over: version, keep: "mine" }),
      "Keep theirs": () => request("save", { over: version, keep: "theirs" }),
    },
  });
  await refresh();
  return answer?.saved === false ? resolveClash() : Boolean(answer);
}

/**
 * Rename a blank, a fixed value, a table or a choice, and all that names it. One in the settings changes together with
 * the prompts that use it, so these are saved at once.
 * @type {(path: import("./tree.js").Path, name: string) => Promise<unknown>}
 */
export async function rename(path, name) {
  const [section, subject] = path;
  const isChoice = section === "arguments" && path[2] === "choices";
  const isShared = openFile().kind === "settings" && (isChoice || path.length === 2);
  const affected = isShared && (await request("affected", { name: subject }));
  if (!affected.total) return change({ op: "rename", path, name });
  const old = typeof path.at(-1) === "number" ? find(openFile().tree, path) : path.at(-1);
  const isAgreed = await ask({
    title: `Rename it in ${count(affected.total, "prompt")}?`,
    body: () => [
      affectedPrompts(affected),
      note(`\`${old}\` becomes \`${name}\` in each. They and the settings are saved.`),
    ],
    actions: { Rename: () => true },
  });
  if (isAgreed && (await save()))
    await request("rename-shared", { section, old, new: name, choice_of: isChoice ? subject : "" });
  return refresh();
}

/**
 * For a list of choices that somebody has finished editing. Each line that was overwritten counts as renamed.
 * `before` has what each of the lines was.
 * @type {(path: import("./tree.js").Path, before: string[], after: string[]) => Promise<void>}
 */
export async function followChoices(path, before, after) {
  const changed = [...before.keys()].filter((n) => before[n] !== after[n]);
  const areRenamed = changed.every((n) => !after.includes(before[n]) && !before.includes(after[n]));
  if (!changed.length || !areRenamed) return;
  /** @type {import("./tree.js").Change} */
  const undone = { op: "set", path, value: before };
  state.typed = null;
  if (openFile().kind !== "settings") {
    return change(undone, ...changed.map((n) => ({ op: RENAME, path: [...path, n], name: after[n] })));
  }
  await change(undone);
  for (const n of changed) await rename([...path, n], after[n]);
}

export async function discard() {
  await asStep(() => request("discard"));
  toast("Discarded. History keeps what you had typed.");
}

export async function putBack() {
  await change({ op: "text", value: openFile().text });
  await save();
}
