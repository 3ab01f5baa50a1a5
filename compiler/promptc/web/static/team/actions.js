// Buttons that say beside themselves what came of pressing them.

import { button } from "../common/controls.js";
import { copy } from "../common/conversation.js";
import { h } from "../common/dom.js";
import { sentence } from "../common/words.js";
import { Refusal } from "./api.js";
import { state, update } from "./state.js";

/** @import {Props, View} from "../common/dom.js" */

/** @type {(id: string, label: View, work: () => Promise<string>, props?: Props) => View} */
export function action(id, label, work, props) {
  const outcome = state.outcome?.id === id ? state.outcome : null;
  const press = async () => {
    update({ outcome: null });
    try {
      update({ outcome: { id, text: await work() } });
    } catch (error) {
      if (error instanceof ClipboardClosed) update({ outcome: { id, text: error.message, toCopy: error.text } });
      else if (error instanceof Refusal) update({ outcome: { id, text: error.message, failed: true } });
      else throw error;
    }
  };
  const byHand = { readonly: true, "aria-label": "Text to copy", value: outcome?.toCopy, mounted: select };
  return h(
    "div",
    { class: "action" },
    button(label, press, { id, ...props }),
    h("p", { role: "status", class: outcome?.failed ? "failed" : "done" }, outcome && sentence(outcome.text)),
    outcome?.toCopy && h("textarea", byHand),
  );
}

/** @param {HTMLTextAreaElement} box */
function select(box) {
  box.focus();
  box.select();
}

class ClipboardClosed extends Error {
  /** @param {string} text */
  constructor(text) {
    super("This browser does not let the page copy. The text is selected: copy it as you would any other.");
    this.text = text;
  }
}

/**
 * Resolves to `done`. Without TLS a page has no clipboard, and only the older way of copying is left.
 * @param {string | Promise<string>} text
 */
export async function copied(text, done = "Copied.") {
  try {
    await copy(Promise.resolve(text));
  } catch {
    const whole = await text;
    if (!copyTheOlderWay(whole)) throw new ClipboardClosed(whole);
  }
  return done;
}

/** @param {string} text */
function copyTheOlderWay(text) {
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  addEventListener("copy", supply);
  const isCopied = document.execCommand("copy");
  removeEventListener("copy", supply);
  return isCopied;
}
