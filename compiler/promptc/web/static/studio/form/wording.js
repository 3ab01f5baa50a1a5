// The box in which wording is typed. It is a plain text area, over a copy of its text that tints the tags.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { pastedFiles } from "../attaching.js";
import { typing } from "./controls.js";
import { askForCondition, askForSharedText, askForTableValue, askForValue } from "./inserts.js";

/** @import {Props, View} from "../../common/dom.js" */

const TAG = /(\{\{[^\n]*?\}\}|\{%[^\n]*?%\})/;
const LONGEST_TINTED = 100_000;

/** @type {(id: string, text: string, enter: (text: string) => unknown, props: Props) => View} */
export function textBox(id, text, enter, props) {
  const bound = typing(id, text, enter);
  const shown = String(bound.value);
  const parts = shown.length > LONGEST_TINTED ? [shown] : shown.split(TAG);
  const tinted = parts.map((part, n) => (n % 2 ? h("mark", { class: part[1] === "%" && "logic" }, part) : part));
  // The copy also gives the box its height.
  return h(
    "div",
    { class: "box" },
    h("div", { "aria-hidden": true, dir: "auto" }, tinted, "\n"),
    h("textarea", { ...bound, ...props }),
  );
}

/** @type {(id: string, label: string, text: string, enter: (text: string) => unknown, loops?: string[]) => View} */
export function wordingBox(id, label, text, enter, loops = []) {
  /** @param {(box: HTMLTextAreaElement) => Promise<void>} action */
  const inBox = (action) => () => action(/** @type {HTMLTextAreaElement} */ (document.getElementById(id)));
  /** @param {(selected: string) => Promise<string | undefined>} askFor */
  const putting = (askFor) =>
    inBox(async (box) => {
      const { selectionStart: start, selectionEnd: end } = box;
      const tag = await askFor(box.value.slice(start, end));
      if (tag) replace(box, start, end, tag);
    });
  return [
    textBox(id, text, enter, { "aria-label": label, placeholder: "Type or paste the wording here", onpaste }),
    h(
      "div",
      { class: "tools" },
      h("span", { class: "quiet" }, "Put in:"),
      button(
        "Blank",
        putting((selected) => askForValue(selected, loops)),
      ),
      button("Shared text", putting(askForSharedText)),
      button("Table value", putting(askForTableValue)),
      button("Only if…", inBox(makeConditional), { title: "Send the selected passage only after a certain answer" }),
    ),
  ];
}

/**
 * Only `execCommand` changes a text area in a way that the browser can undo.
 * @type {(box: HTMLTextAreaElement, start: number, end: number, text: string) => void}
 */
function replace(box, start, end, text) {
  box.focus();
  box.setSelectionRange(start, end);
  document.execCommand("insertText", false, text);
}

/**
 * With nothing selected, the passage is the caret's line. Whole lines get tags on lines of their own, which vanish.
 * @param {HTMLTextAreaElement} box
 */
async function makeConditional(box) {
  const { value, selectionStart, selectionEnd } = box;
  const lineStart = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
  const isSelected = selectionEnd > selectionStart;
  const start = isSelected ? selectionStart : lineStart;
  const passage = isSelected
    ? value.slice(start, selectionEnd).replace(/\n+$/, "")
    : value.slice(start).split("\n", 1)[0];
  const end = start + passage.length;
  const condition = await askForCondition(passage);
  if (!condition) return;
  const gap = start === lineStart && (value[end] ?? "\n") === "\n" ? "\n" : "";
  const opening = `{% if ${condition} %}${gap}`;
  replace(box, start, end, `${opening}${passage}${gap}{% endif %}`);
  // After a passage the caret stays behind the closing tag, so that what is typed next is always sent.
  if (!passage) box.setSelectionRange(start + opening.length, start + opening.length);
}

const KEYWORDS = "if|elif|else|for|include|set|with|filter|macro|import|from|end\\w+";
const MEANT_AS_TAG = `\\{%-? *raw[^]*?endraw *-?%\\}|\\{\\{-? *[\\p{L}_(][^{}\\n]*\\}\\}|\\{%[-+]? *(?:${KEYWORDS})\\b[^\\n]*?%\\}`;
const BRACES = new RegExp(`(${MEANT_AS_TAG})|\\{+[{%#]`, "gu");

/**
 * Braces that are plainly no tag, as in a sample of code, are kept as text. Word's soft breaks become line breaks.
 * @param {ClipboardEvent & {target: HTMLTextAreaElement}} event
 */
function onpaste(event) {
  const { target: box, clipboardData: clipboard } = event;
  if (!clipboard || pastedFiles(clipboard).length) return;
  const pasted = clipboard.getData("text/plain").replace(/\r\n?/g, "\n");
  const text = pasted
    .replace(/[\v\f\u0085\u2028\u2029]/g, "\n")
    .replace(BRACES, (braces, tag) => tag ?? `{% raw %}${braces}{% endraw %}`);
  if (text === pasted) return;
  event.preventDefault();
  replace(box, box.selectionStart, box.selectionEnd, text);
}
