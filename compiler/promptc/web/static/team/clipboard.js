// Writing to the clipboard. Without TLS, and in some chats, only the older way of copying is left.

import { copy } from "../common/conversation.js";

const NOT_YET = "[The prompt has not been copied. Go back to its form.]";

export class ClipboardClosed extends Error {
  /** @param {string} text */
  constructor(text) {
    super("This browser does not let the page copy. The text is selected: copy it as you would any other.");
    this.text = text;
  }
}

/**
 * Resolves to what to say. If `text` rejects, nothing is written.
 * @param {string | Promise<string>} text
 */
export async function copied(text) {
  try {
    await copy(Promise.resolve(text));
  } catch {
    const whole = await text;
    if (!copyTheOlderWay(whole)) throw new ClipboardClosed(whole);
  }
  return "Copied.";
}

/** Take the last text off the clipboard, so that pasting too early cannot give another customer's. */
export async function wipe() {
  try {
    await navigator.clipboard.writeText(NOT_YET);
  } catch {
    copyTheOlderWay(NOT_YET);
  }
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
