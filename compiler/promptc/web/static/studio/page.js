// The whole page: a header, and three panes of which a narrow screen shows one or two.

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { sentence } from "../common/words.js";
import { connect, create, help } from "./commands.js";
import { dialogView } from "./dialogs.js";
import { editorPane } from "./editor.js";
import { showDeleted } from "./history.js";
import { account, navigation, screenView, teamProblems } from "./hosted/screens.js";
import { ownChanges } from "./hosted/standing.js";
import { hosted } from "./hosted/state.js";
import { chooseSpreadsheet } from "./importing.js";
import { filters, listView } from "./list.js";
import { previewPane } from "./preview.js";
import { reviewButtons } from "./review.js";
import { labelOf, state, update } from "./state.js";
import { tabs } from "./widgets.js";

const OFFLINE =
  "The studio has stopped. Start it again, and go on in the tab that it opens: this one can be closed. " +
  "Your unsaved changes are kept.";
const UNREACHABLE = "The server cannot be reached. Your changes are kept, and this page goes on when it is back.";
const DROPS = { list: "Drop a spreadsheet to import its prompts", edit: "Drop to add this file" };
const PANES = { list: "Prompts", edit: "Edit", preview: "Preview" };

export function page() {
  if (state.file) document.title = `${labelOf(state.file.path)} · promptc studio`;
  return h(
    "div",
    { id: "page", "data-pane": hosted.screen ? "screen" : state.pane },
    header(),
    h("div", { id: "notices" }, offlineNotice(), hosted.status && teamProblems()),
    hosted.screen ? screenView(hosted.screen) : panes(),
    state.dragging && h("div", { id: "drop", class: state.dragging }, DROPS[state.dragging]),
    toastView(),
    state.dialog && dialogView(state.dialog),
  );
}

function offlineNotice() {
  const text = hosted.status ? UNREACHABLE : OFFLINE;
  return state.offline && h("p", { id: "offline", class: "banner", role: "alert" }, text);
}

const panes = () => [
  sidebar(),
  h("div", { id: "backdrop", onclick: () => update({ pane: "edit" }) }),
  state.file && [editorPane(state.file), previewPane(state.file)],
  tabs(PANES, state.pane, (pane) => update({ pane }), { id: "panes", role: "navigation", "aria-label": "Panes" }),
];

function header() {
  const about = { class: "plain", title: "Use these prompts in Claude, VS Code, Cursor and others" };
  const isOpen = state.pane === "list";
  return h(
    "header",
    { id: "header" },
    button("All prompts", () => update({ pane: isOpen ? "edit" : "list" }), { id: "drawer", "aria-expanded": isOpen }),
    h("img", { src: "static/common/icon.svg", alt: "", width: 24, height: 24 }),
    h("h1", {}, state.title),
    hosted.status && navigation(),
    h(
      "div",
      { class: "actions" },
      hosted.status ? account() : button("Connect", connect, about),
      button("Help", help, { class: "plain" }),
    ),
  );
}

function sidebar() {
  return h(
    "nav",
    { id: "sidebar", "aria-label": "Catalog" },
    button("New prompt", create, { id: "new" }),
    filters(),
    listView(),
    hosted.status ? ownChanges() : reviewButtons(),
    h(
      "footer",
      {},
      button("Import…", chooseSpreadsheet, { class: "plain", title: "Or drop a spreadsheet of prompts on the list" }),
      button("Deleted files", showDeleted, { class: "plain" }),
    ),
  );
}

function toastView() {
  const { text, undo } = state.toast ?? {};
  const takeBack = undo && button("Undo", undo);
  return h("div", { id: "toast", role: "status" }, text && h("p", {}, h("span", {}, sentence(text)), takeBack));
}
