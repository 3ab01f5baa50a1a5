// Earlier versions of the open file, and the files that were deleted.

import { h } from "../common/dom.js";
import * as api from "./api.js";
import { answer, ask, note, pick, textInput } from "./dialogs.js";
import { differences } from "./differences.js";
import { asStep, change, open, request } from "./file.js";
import { folderOf, untitled } from "./paths.js";
import { save } from "./saving.js";
import { state, toast, update } from "./state.js";
import { dated, when } from "./versions.js";
import { tabs } from "./widgets.js";

/**
 * @import {View} from "../common/dom.js"
 * @import {Version} from "./versions.js"
 */

export async function showHistory() {
  /** @type {{versions: Version[], current: string[]}} */
  const { versions, current } = await request("versions");
  const previous = versions.find(({ id }) => !current.includes(id));
  if (!previous) return toast("This file has no earlier versions yet. Each save keeps one.");
  /** @param {string} id */
  async function choose(id) {
    answer({ id });
    const shown = await request("version", { id });
    if (state.dialog?.answers.id === id) answer({ shown });
  }
  const asked = ask({
    title: "History",
    wide: true,
    answers: { view: "restoring" },
    body({ id, shown, view }) {
      const radios = versions.map((each) => versionOption(each, each.id === current[0], each.id === id, choose));
      const list = h("div", { class: "options", role: "radiogroup", "aria-label": "Versions" }, radios);
      return h("div", { class: "history" }, list, changesView(shown, view));
    },
    actions: {
      async "Restore this version"({ id }) {
        if (current.includes(id)) throw new Error("The file is like this now. Choose an earlier one.");
        return { id, ...(await request("version", { id })) };
      },
    },
    cancel: "Close",
  });
  choose(previous.id);
  const chosen = await asked;
  if (chosen) await restore(chosen);
}

/** @type {(shown: Record<string, any> | undefined, view: string) => View} */
function changesView(shown, view) {
  const views = { restoring: "What Restore would change", made: "What changed then" };
  const notText = note("This file is not text, so its changes cannot be shown.");
  return h(
    "section",
    { "aria-label": "Changes" },
    tabs(views, view, (chosen) => answer({ view: chosen })),
    shown && (shown.text === null ? notText : differences(shown[view])),
  );
}

/** @type {(version: Version, isCurrent: boolean, checked: boolean, choose: (id: string) => unknown) => View} */
function versionOption(version, isCurrent, checked, choose) {
  const radio = h("input", { type: "radio", name: "version", checked, onchange: () => choose(version.id) });
  const what = isCurrent ? "Current version" : version.what;
  return h("label", { class: "option" }, radio, h("b", {}, dated(version)), h("span", { class: "quiet" }, what));
}

/**
 * Text goes the way of any other change, so that the author sees which prompts it touches.
 * @param {{id: string, text: string | null}} version
 */
async function restore({ id, text }) {
  await asStep(async () => {
    await request("discard");
    if (text === null) await request("restore", { id });
  });
  if (text !== null) await change({ op: "text", value: text });
  if (await save()) toast("Restored. The version that it replaced is in History.");
}

export async function showDeleted() {
  /** @type {{files: (Version & {path: string, title: string})[]}} */
  const { files } = await api.post("deleted");
  if (!files.length) return toast("Nothing has been deleted.");
  const options = files.map(({ path, title, time }, n) => ({
    key: String(n),
    title: title || untitled(path),
    about: `Deleted ${when(time)}${folderOf(path) && `, from ${folderOf(path)}`}`,
  }));
  const key = await pick("Deleted files", "Choose one to put it back where it was.", options);
  if (key) await undelete(files[Number(key)], options[Number(key)].title);
}

/** @type {(deleted: {path: string, id: string}, label: string) => Promise<void>} */
export async function undelete(deleted, label) {
  let restored = await api.post("restore", deleted);
  if (restored.taken) restored = await undeleteAs(deleted, label, restored.taken);
  if (!restored) return;
  await open(restored.path);
  update({ pane: "edit" });
  toast(`“${restored.name ?? label}” is back.`);
}

/** @type {(deleted: {path: string, id: string}, label: string, reason: string) => Promise<any>} */
function undeleteAs(deleted, label, reason) {
  return ask({
    title: `“${label}” needs another name`,
    answers: { name: `${label} (restored)` },
    body: () => [note(reason), textInput("name", "Bring it back as")],
    actions: { Restore: async ({ name }) => ({ name, ...(await api.post("restore", { ...deleted, name })) }) },
  });
}
