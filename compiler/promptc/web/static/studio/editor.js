// The middle pane: the open file as a form, or as its text.

import { button } from "../common/controls.js";
import { player } from "../common/conversation.js";
import { h } from "../common/dom.js";
import { count, sentence } from "../common/words.js";
import { mediaAddress } from "./api.js";
import { replaceOpenFile } from "./attaching.js";
import { duplicate, remove, rename } from "./commands.js";
import { change } from "./file.js";
import { sectionHeader } from "./form/controls.js";
import { promptForm, settingsForm } from "./form/forms.js";
import { tagsSwitch, textBox, whyPlain, wordingBox } from "./form/wording.js";
import { showHistory } from "./history.js";
import { fileStanding } from "./hosted/standing.js";
import { hosted } from "./hosted/state.js";
import { baseName, folderOf } from "./paths.js";
import { problemsLeft, startPlacingProblems } from "./problems.js";
import { discard, putBack, resolveClash, save } from "./saving.js";
import { state, update } from "./state.js";
import { canRedo, canUndo, redo, undo } from "./undo.js";
import { tabs } from "./widgets.js";
import { selectMistake } from "./wording/mistakes.js";

/** @import {OpenFile} from "./state.js" */

/** @param {OpenFile} file */
export function editorPane(file) {
  startPlacingProblems();
  const isYaml = file.kind === "prompt" || file.kind === "settings";
  const content = h("fieldset", { disabled: state.offline }, isYaml ? yamlFile(file) : otherFile(file));
  return h(
    "main",
    { id: "main" },
    h(
      "div",
      { class: "bar" },
      isYaml && tabs({ form: "Form", yaml: "YAML" }, state.tab, (tab) => update({ tab })),
      h(
        "h2",
        { id: "path", title: file.path },
        h("span", { class: "quiet" }, folderOf(file.path) && `${folderOf(file.path)} / `),
        baseName(file.path),
      ),
      h("span", { id: "state", role: "status" }, file.unsaved ? "Not saved" : file.version && "Saved"),
      file.kind !== "other" && undoButtons(),
      button("History", showHistory, { class: "plain" }),
      more(file),
      button("Save", save, { class: "primary", disabled: !file.unsaved || state.offline }),
    ),
    hosted.status && fileStanding(file),
    banner(file),
    h("div", { key: file.path, id: "editor" }, content),
    verdict(file),
  );
}

function undoButtons() {
  /** @type {(name: string, keys: string, isPossible: boolean) => import("../common/dom.js").Props} */
  const props = (name, keys, isPossible) => ({
    class: `plain sign ${name.toLowerCase()}`,
    title: `${name} (${keys})`,
    "aria-label": name,
    "aria-disabled": !isPossible || state.offline, // a disabled button would drop the focus
    "data-repeats": true,
  });
  return [
    button("", undo, props("Undo", "Ctrl+Z", canUndo())),
    button("", redo, props("Redo", "Ctrl+Shift+Z", canRedo())),
  ];
}

/** @param {OpenFile} file */
function more(file) {
  const isOwn = file.kind !== "settings" && !file.gone;
  /** @param {Event & {currentTarget: HTMLElement}} event */
  function onbeforetoggle({ currentTarget: menu }) {
    const { right, bottom } = /** @type {Element} */ (menu.previousElementSibling).getBoundingClientRect();
    menu.style.inset = `${bottom + 4}px ${innerWidth - right}px auto auto`;
  }
  const closing = { popovertarget: "menu", popovertargetaction: "hide" };
  return [
    h("button", { class: "plain", popovertarget: "menu" }, "More"),
    h(
      "div",
      { id: "menu", popover: true, onbeforetoggle },
      isOwn && button("Rename or move…", rename, closing),
      file.kind === "prompt" && button("Duplicate…", duplicate, closing),
      isOwn && file.kind !== "prompt" && button("Replace with a file…", replaceOpenFile, closing),
      button("Discard unsaved changes", discard, { ...closing, disabled: !file.unsaved }),
      button("Delete…", remove, { ...closing, disabled: !file.version }),
    ),
  ];
}

/** @param {OpenFile} file */
function banner({ clash, gone, text }) {
  const props = { id: "conflict", class: "banner", role: "alert" };
  if (clash)
    return h("p", props, "Somebody else changed the same lines as you.", button("Compare and choose", resolveClash));
  const way = text ? button("Put it back", putBack) : button("See its history", showHistory);
  return gone && h("p", props, "This file was deleted.", way);
}

/** @param {string} value */
const setText = (value) => change({ op: "text", value });

/** @param {OpenFile} file */
function yamlFile(file) {
  if (state.tab === "form" && file.tree)
    return h("div", { class: "form" }, file.kind === "prompt" ? promptForm() : settingsForm());
  // Once somebody types here, the form must not take the text's place when the mistake is mended.
  const onfocus = () => update({ tab: "yaml" });
  const why = "The form comes back once the mistake below is mended. History has the earlier versions.";
  return [
    state.tab === "form" && h("p", { class: "banner" }, why),
    textBox("source", file.text, setText, {
      "aria-label": "YAML",
      spellcheck: "false",
      autocapitalize: "off",
      onfocus,
    }),
  ];
}

/** @param {OpenFile} file */
function otherFile({ kind, path, text, version, locked, mime_type }) {
  if (kind === "other") {
    const media = player(mime_type, mediaAddress({ path, digest: version ?? "" }), path);
    const replace = button("Replace with a file…", replaceOpenFile);
    return h("div", { id: "viewer" }, media || h("p", { class: "quiet" }, sentence(locked)), replace);
  }
  const isShared = kind === "shared";
  const header = isShared
    ? sectionHeader(
        "Shared text",
        "Write it once here, and put it into any prompt with the Shared text button.",
        tagsSwitch(),
      )
    : sectionHeader("Text", "This file is used exactly as it is.");
  const box = isShared
    ? wordingBox([], "Wording", text, setText)
    : textBox("text", text, setText, { "aria-label": "Text" });
  return h(
    "div",
    { class: "form" },
    h("section", {}, header, isShared && whyPlain(), h("div", { class: "card" }, box, problemsLeft([]))),
  );
}

/**
 * Called last, so that it shows each mistake that no field has.
 * @param {OpenFile} file
 */
function verdict({ problems, kind }) {
  const left = problemsLeft([]);
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const isEarly = problems.every(({ unwritten }) => unwritten);
  const said = isEarly ? "Not finished" : errors ? count(errors, "mistake") : count(problems.length, "warning");
  function show() {
    if (state.tab === "form" && selectMistake(problems[0])) return;
    const first = /** @type {HTMLElement} */ (document.querySelector(errors ? ".problem.error" : ".problem"));
    first.scrollIntoView({ block: "center" });
    first.focus();
  }
  const summary = problems.length
    ? button(`${said}. Show where`, show, { class: errors && !isEarly ? "error" : "warning" })
    : "✓ No mistakes";
  return (
    (kind !== "other" || problems.length > 0) &&
    h("section", { id: "problems", "aria-label": "Mistakes" }, left, h("p", { class: "verdict" }, summary))
  );
}
