// Saving, and the questions that can come before it.

import { count } from "../common/words.js";
import { ask, note } from "./dialogs.js";
import { bothSides, differences } from "./differences.js";
import { change, refresh, request } from "./file.js";
import { openFile, state, toast } from "./state.js";
import { listVersions } from "./versions.js";
import { affectedPrompts } from "./widgets.js";

/** Resolves to whether the file is now saved. */
export async function save() {
  // Some fields, such as a blank's name, take effect only when they are left.
  if (state.typed) document.getElementById(state.typed.id)?.dispatchEvent(new Event("change"));
  const file = state.file;
  if (!file?.unsaved) return true;
  if (file.kind !== "prompt" && !(await isEffectAccepted())) return false;
  const { saved } = await request("save");
  await refresh();
  if (!saved) return resolveClash();
  listVersions();
  if (file.problems.some(({ severity }) => severity === "error")) {
    toast("Saved. Apps get this change only once the mistakes are mended.");
  }
  return true;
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
 * A name in the settings changes together with the prompts that use it, so these are saved at once.
 * @type {(path: import("./tree.js").Path, name: string) => Promise<unknown>}
 */
export async function renameShared(path, name) {
  const [section, old] = path;
  const affected = await request("affected", { name: old });
  if (!affected.total) return change({ op: "rename", path, name });
  const isAgreed = await ask({
    title: `Rename it in ${count(affected.total, "prompt")}?`,
    body: () => [
      affectedPrompts(affected),
      note(`\`${old}\` becomes \`${name}\` in each. They and the settings are saved.`),
    ],
    actions: { Rename: () => true },
  });
  if (isAgreed && (await save())) await request("rename-shared", { section, old, new: name });
  return refresh();
}

export async function discard() {
  await request("discard");
  await refresh();
  toast("Discarded. History keeps what you had typed.");
}

export async function putBack() {
  await change({ op: "text", value: openFile().text });
  await save();
}
