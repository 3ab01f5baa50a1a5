// Buttons that say beside themselves what came of pressing them.

import { h } from "../common/dom.js";
import { sentence } from "../common/words.js";
import { isAboutAccess, Refusal } from "./api.js";
import { ClipboardClosed } from "./clipboard.js";
import { stampOf } from "./drafts.js";
import { state, update } from "./state.js";

/**
 * @import {Props, View} from "../common/dom.js"
 * @import {Outcome} from "./state.js"
 */

/**
 * `work` resolves to what to say. `waiting` is said until then.
 * @type {(id: string, label: View, work: () => Promise<string>, props?: Props, waiting?: string) => View}
 */
export function action(id, label, work, props, waiting = "") {
  const isCurrent = state.outcome?.id === id && state.outcome.stamp === stampOf(state.prompt);
  const outcome = isCurrent ? state.outcome : null;
  /** @param {MouseEvent} event */
  async function press(event) {
    if (outcome?.kind === "waiting" || event.detail > 1) return; // a double click is one press
    /** @type {Outcome} */
    const pressed = { id, stamp: stampOf(state.prompt), kind: "waiting", text: waiting };
    update({ outcome: pressed });
    const result = await work().then((text) => ({ kind: "done", text }), failure);
    if (state.outcome === pressed) update({ outcome: /** @type {Outcome} */ ({ ...pressed, ...result }) });
  }
  const byHand = { readonly: true, "aria-label": "Text to copy", value: outcome?.toCopy, mounted: select };
  return h(
    "div",
    { class: "action" },
    h("button", { type: "button", id, onclick: press, ...props }, label),
    h("p", { role: "status", class: outcome?.kind }, outcome && sentence(outcome.text)),
    outcome?.toCopy && h("textarea", byHand),
  );
}

/**
 * A failure is shown whatever has changed since the press. A success, and a text to copy, are not.
 * @type {(error: unknown) => Partial<Outcome>}
 */
function failure(error) {
  if (error instanceof ClipboardClosed) return { kind: "done", text: error.message, toCopy: error.text };
  if (!(error instanceof Refusal)) reportError(error);
  const text = error instanceof Refusal ? error.message : "That did not work. Try again.";
  return { kind: "failed", text, stamp: stampOf(state.prompt), isPassing: isAboutAccess(error) };
}

/** @param {HTMLTextAreaElement} box */
function select(box) {
  box.focus();
  box.select();
}
