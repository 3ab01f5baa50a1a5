// Turns the open form into its finished text. All ways of taking a prompt away go through here.

import { action } from "./actions.js";
import { address, ask, Refusal, within } from "./api.js";
import { copied, wipe } from "./clipboard.js";
import { stampOf, straysOf, valuesOf } from "./drafts.js";
import { loadPrompt } from "./loading.js";
import { putOn } from "./shelf.js";
import { state } from "./state.js";

/**
 * @import {AttachedFile} from "../common/conversation.js"
 * @import {Props} from "../common/dom.js"
 * @import {Prompt} from "./state.js"
 */

const FINISH_MS = 10_000;
const OUT_OF_DATE = 409;

/**
 * The text for exactly what the form shows when this resolves, and the files that go with it.
 * @type {(prompt: Prompt) => Promise<{text: string, files: AttachedFile[]}>}
 */
export async function finish(prompt) {
  const stamp = stampOf(prompt);
  const [stray] = straysOf(prompt);
  if (stray) {
    document.querySelector("button.stray")?.scrollIntoView({ block: "center" });
    throw new Refusal(`First say what is to become of what you entered as “${stray.field.label}”.`, 400);
  }
  const asked = ask(address("text", prompt.name), { values: valuesOf(prompt), revision: prompt.revision });
  const answer = await within(asked, FINISH_MS).catch(pointOut);
  checkIsStill(stamp);
  putOn("recent", prompt.name);
  return answer;
}

/** @param {string} stamp */
export function checkIsStill(stamp) {
  if (stamp !== stampOf(state.prompt)) throw new Refusal("The form changed meanwhile. Try again.", 400);
}

/** Bring the cause of a refusal into view, and pass the refusal on. @param {unknown} error */
async function pointOut(error) {
  if (error instanceof Refusal && error.status === OUT_OF_DATE) await loadPrompt();
  if (error instanceof Refusal && error.field) {
    const control = document.getElementById(`fill-${error.field}`);
    (control?.querySelector("input") ?? control)?.focus({ preventScroll: true });
    control?.closest(".field")?.scrollIntoView({ block: "center" });
  }
  throw error;
}

/** Whether the preview has already said that the form is not ready. @param {Prompt} prompt */
function isKnownToFail(prompt) {
  const { conversation, previewed } = state;
  return previewed === stampOf(prompt) && Boolean(conversation?.refusal || conversation?.missing.length);
}

/** @param {Prompt} prompt */
async function copyPrompt(prompt) {
  // Somebody who has yet to fill in a field may hold its text on the clipboard.
  const wiped = isKnownToFail(prompt) ? null : wipe();
  const finished = Promise.resolve(wiped).then(() => finish(prompt));
  try {
    await copied(finished.then((answer) => answer.text));
  } catch (error) {
    if (error instanceof Refusal && !error.field) error.message = `Not copied. ${error.message}`;
    throw error;
  }
  const { files } = await finished;
  if (!files.length) return "Copied. Paste it into your chat.";
  return `Copied. Paste it into your chat, and attach the ${files.length > 1 ? "files" : "file"}.`;
}

/** @type {(prompt: Prompt, label: string, props?: Props) => import("../common/dom.js").View} */
export const copyButton = (prompt, label, props) => action("copy", label, () => copyPrompt(prompt), props, "Copying…");
