// The box in which wording is typed, with its buttons. Where CodeMirror is not installed, it is a plain text box.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { pastedFiles } from "../attaching.js";
import { showTagsButton } from "../differences.js";
import { settled } from "../file.js";
import { HAS_CODEMIRROR } from "../format.js";
import { openFile, state, toast } from "../state.js";
import {
  makeConditional,
  makeRepeat,
  putBlank,
  putCalculation,
  putSharedText,
  putTableValue,
} from "../wording/actions.js";
import { editors } from "../wording/editors.js";
import { mistakesIn } from "../wording/mistakes.js";
import { offTagLine, sparing } from "../wording/passages.js";
import { asWording } from "../wording/pasting.js";
import { edited, spansOf } from "../wording/spans.js";
import { typing } from "./controls.js";
import { idOf } from "./places.js";

/**
 * @import {Props, View} from "../../common/dom.js"
 * @import {Path} from "../tree.js"
 * @import {Box, Edit, Loop} from "../wording/spans.js"
 *
 * @typedef {object} Shown What the page wants of an editor.
 * @property {string} id
 * @property {string} label
 * @property {string} text
 * @property {(text: string) => unknown} enter
 * @property {Loop[]} loops
 * @property {import("../wording/chips.js").Mistake[]} mistakes
 * @property {boolean} showTags
 * @property {boolean} isDisabled
 * @property {boolean} isFollowed Whether the caret is to go to where the text has changed.
 * @property {(action: (box: Box) => Promise<void>) => Promise<void>} run
 */

const Editor = HAS_CODEMIRROR ? (await import("../wording/editor.js")).Editor : null;

const NO_EDITOR =
  "This is the plain text box, which shows tags between braces. promptc could not fetch its editor with npm when it " +
  "was installed. To get the editor, install promptc again where npm's registry can be reached.";

/** @type {(id: string, text: string, enter: (text: string) => unknown, props: Props) => View} */
export function textBox(id, text, enter, props) {
  const bound = typing(id, text, enter);
  // The copy gives the box its height.
  return h(
    "div",
    { class: "box" },
    h("div", { "aria-hidden": true, dir: "auto" }, String(bound.value), "\n"),
    h("textarea", { ...bound, ...props }),
  );
}

/** Beside the heading of the wording: the switch for its tags, or why they always show. */
export const tagsSwitch = () => Editor && showTagsButton();

export const whyPlain = () => !Editor && h("p", { class: "elsewhere" }, NO_EDITOR);

/**
 * `path` is empty for a shared text, which is a whole file.
 * @type {(path: Path, label: string, text: string, enter: (text: string) => unknown, loops?: Loop[]) => View}
 */
export function wordingBox(path, label, text, enter, loops = []) {
  const id = idOf(path);
  /** @type {Shown["run"]} */
  const run = (action) => withBox(id, loops, action);
  const plain = { "aria-label": label, placeholder: "Type or paste the wording here", onpaste };
  const looks = { showTags: state.showTags, isDisabled: state.offline, isFollowed: state.isUndoing };
  if (Editor)
    queueMicrotask(() =>
      show({ id, label, text, enter, loops, run, mistakes: mistakesIn(path, text.length), ...looks }),
    );
  /** @type {(name: string, action: (box: Box) => Promise<void>, title: string) => View} */
  const tool = (name, action, title) => button(name, () => run(action), { title });
  return [
    // Without the key, the element and the editor in it could be used again for something else.
    Editor ? h("div", { id, key: id, class: "wording" }) : textBox(id, text, enter, plain),
    h(
      "div",
      { class: "tools" },
      h("span", { class: "quiet" }, "Put in:"),
      tool("Blank", putBlank, "Something that people fill in, a fixed value, or today's date"),
      tool("Shared text", putSharedText, "A passage that many prompts use"),
      tool("Table value", putTableValue, "A price or another value from a spreadsheet"),
      tool("Calculation", putCalculation, "Such as a price times a quantity, or a date 30 days later"),
      tool("List", makeRepeat, "Bullet points, numbers, or the selected wording for each item"),
      tool("Only if…", makeConditional, "Send the selected passage only after a certain answer"),
    ),
  ];
}

/**
 * Called once the page is drawn.
 * @param {Shown} shown
 */
function show(shown) {
  for (const [host, editor] of editors) {
    if (host.isConnected) continue;
    editor.destroy();
    editors.delete(host);
  }
  const host = document.getElementById(shown.id);
  const editor = host && editors.get(host);
  if (editor) editor.show(shown);
  else if (host?.matches(".wording") && Editor) editors.set(host, new Editor(host, shown));
}

/**
 * Run an action on a wording, once the studio has said what its tags are.
 * @type {(id: string, loops: Loop[], action: (box: Box) => Promise<void>) => Promise<void>}
 */
async function withBox(id, loops, action) {
  const host = /** @type {HTMLTextAreaElement} */ (document.getElementById(id));
  const field = () => editors.get(host) ?? plainField(host);
  if (!spansOf(field().text)) await settled();
  const { text, selection } = field();
  const [spans, file] = [spansOf(text) ?? [], openFile()];
  /** @type {Box["edit"]} */
  function edit(edits, caret) {
    if (file === state.file && host.isConnected && field().text === text) field().edit(edits, caret);
    else toast("The wording was changed meanwhile, so nothing was put in. Try again.");
  }
  /** @type {Box["put"]} */
  function put(insert, from = selection.from, to = selection.to, caret = insert.length) {
    const change = offTagLine(text, spans, { from, to, insert });
    edit(sparing(text, spans, change), from + change.lead + caret);
  }
  await action({ text, ...selection, spans, loops, edit, put });
}

/** @param {HTMLTextAreaElement} box */
function plainField(box) {
  /** @type {(edits: Edit[], caret?: number) => void} */
  function edit(edits, caret = edits[0].from) {
    box.value = edited(box.value, edits);
    box.focus();
    box.setSelectionRange(caret, caret);
    box.dispatchEvent(new Event("input"));
  }
  return { text: box.value, selection: { from: box.selectionStart, to: box.selectionEnd }, edit };
}

/** @param {ClipboardEvent & {target: HTMLTextAreaElement}} event */
function onpaste(event) {
  const { target: box, clipboardData: clipboard } = event;
  if (!clipboard || pastedFiles(clipboard).length) return;
  event.preventDefault();
  const [insert, from] = [asWording(clipboard.getData("text/plain")), box.selectionStart];
  plainField(box).edit([{ from, to: box.selectionEnd, insert }], from + insert.length);
}
