// Starts the page, and listens for what concerns all of it: the address, the folder, keys, pasting and dropping.

import { draw, h } from "../common/dom.js";
import * as api from "./api.js";
import { addFiles, pastedFiles } from "./attaching.js";
import * as file from "./file.js";
import { openScreen } from "./hosted/screens.js";
import { hosted } from "./hosted/state.js";
import { keepUp, refreshStatus } from "./hosted/status.js";
import { importPrompts } from "./importing.js";
import { closeAttachmentFolders, firstPath, reveal, showCatalog } from "./list.js";
import { page } from "./page.js";
import { linkedPath, linkTo } from "./paths.js";
import { save } from "./saving.js";
import { drawWith, state, toast, update } from "./state.js";
import { redo, undo } from "./undo.js";

addEventListener("unhandledrejection", (event) => {
  if (!state.offline) toast(event.reason.message);
  if (event.reason instanceof api.Refusal) event.preventDefault();
});
addEventListener("beforeunload", (event) => state.file?.pending.length && event.preventDefault());
addEventListener("hashchange", navigate);
addEventListener("focus", () => state.offline || file.refresh());
addEventListener("resize", () => update());
addEventListener("keydown", onKey);
addEventListener("beforeinput", onBrowserUndo, true);
addEventListener("click", ignoreSecondClick, true);
addEventListener("paste", onPaste);
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) addEventListener(type, onDrag);

const [about, catalog] = await Promise.all([api.get("about"), api.get("catalog")]).catch((error) => {
  draw(document.body, h("p", { class: "banner", role: "alert" }, error.message));
  throw error;
});
if (about.is_hosted) await refreshStatus().then(keepUp);
Object.assign(state, { about, drafts: about.drafts });
drawWith(() => draw(document.body, page()));
showCatalog(catalog);
closeAttachmentFolders();
navigate();
follow(catalog.number);

async function navigate() {
  if (hosted.status && openScreen()) return;
  const path = linkedPath();
  if (!path) return location.replace(linkTo(firstPath()));
  try {
    await file.open(path);
  } catch (error) {
    // With this file left in the address, another click on it would do nothing.
    if (state.file && linkedPath() === path) history.replaceState(null, "", linkTo(state.file.path));
    if (!state.file && path !== firstPath()) location.replace(linkTo(firstPath()));
    throw error;
  }
  reveal(state.file?.path ?? path);
}

/**
 * The studio answers when the folder has changed. A hidden tab does not wait for that, because a browser has only six
 * connections for all its tabs.
 * @param {number} after
 */
async function follow(after) {
  for (let number = after; ; ) {
    const waiting = new AbortController();
    document.onvisibilitychange = () => waiting.abort();
    if (document.hidden) await new Promise((resolve) => waiting.signal.addEventListener("abort", resolve));
    const newer = await api.get(`catalog?after=${state.offline ? 0 : number}`, waiting.signal).catch(() => null);
    if (waiting.signal.aborted) continue;
    update({ offline: !newer });
    if (newer) {
      number = newer.number;
      showCatalog(newer);
      file.refresh();
      if (hosted.status) refreshStatus();
    } else {
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.key === "Escape" && state.pane === "list" && !state.dialog) update({ pane: "edit" });
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.isComposing || hosted.screen) return;
  // `keyCode` gives the Latin letter on a Greek or Cyrillic keyboard too.
  const letter = String.fromCharCode(event.keyCode);
  const undoing = hasOwnUndo() ? {} : { Z: event.shiftKey ? redo : (state.toast?.undo ?? undo), Y: redo };
  /** @type {Record<string, (() => unknown) | undefined>} */
  const actions = { S: save, K: focusSearch, ...undoing };
  const action = actions[letter];
  if (!action) return;
  event.preventDefault();
  if (!state.dialog) action();
}

function focusSearch() {
  update({ pane: "list" });
  const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
  search.focus();
  search.select();
}

/** Whether the focus is in a text field that is no part of the file, and so has the browser's own undo. */
const hasOwnUndo = () =>
  document.activeElement?.matches(
    ":is(dialog, #sidebar, #preview) :is(textarea, input:not([type=checkbox], [type=radio]))",
  );

/**
 * For the browser's menu and a phone's gesture. Chromium and Safari have one undo history for a whole page, which would
 * reach into the file from any other field.
 * @param {InputEvent} event
 */
function onBrowserUndo(event) {
  if (!event.inputType.startsWith("history") || hosted.screen) return;
  if (hasOwnUndo() && event.target === document.activeElement) return;
  event.preventDefault();
  if (!hasOwnUndo() && !state.dialog) (event.inputType === "historyUndo" ? undo : redo)();
}

/**
 * A double click on a button counts once. By the second click, another button may have moved into its place.
 * @param {MouseEvent} event
 */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !(/** @type {Element} */ (event.target).closest("button:not([data-repeats])"))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {ClipboardEvent} event */
function onPaste(event) {
  const files = event.clipboardData ? pastedFiles(event.clipboardData) : [];
  if (!files.length || state.dialog || hosted.screen) return;
  event.preventDefault();
  addFiles(files, true);
}

/** @param {DragEvent} event */
function onDrag(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  if (state.dialog || hosted.screen) return;
  const place = /** @type {Element} */ (event.target).closest?.("#sidebar") ? "list" : "edit";
  update({ dragging: event.type === "dragover" ? place : null });
  if (event.type === "drop") (place === "list" ? importPrompts : addFiles)([...event.dataTransfer.files]);
}
