// A note from a colleague to a prompt's authors, on a server that has a studio.

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { action } from "./actions.js";
import { address, ask } from "./api.js";
import { state, update } from "./state.js";

/** @param {string} name */
async function send(name) {
  await ask(address("tell", name), { text: state.notes.get(name) });
  state.notes.delete(name);
  return "Sent. Thank you.";
}

/** @type {(name: string, text: string) => void} */
function write(name, text) {
  state.notes.set(name, text);
  update({ outcome: null });
}

/** @param {string} name The prompt's. */
export function tellingView(name) {
  if (!state.catalog?.takes_notes) return null;
  const text = state.notes.get(name);
  const heading = h("h2", {}, "Is something wrong or missing?");
  if (text === undefined) {
    const { outcome } = state;
    const open = button("Tell the authors", () => write(name, ""), { id: "tell" });
    const sent = h(
      "p",
      { role: "status", class: "done" },
      outcome?.id === "send" && outcome.kind === "done" && outcome.text,
    );
    return [heading, h("div", { class: "action" }, open, sent)];
  }
  const box = { id: "note", rows: 3, dir: "auto", value: text, "aria-describedby": "note-about" };
  return [
    heading,
    h(
      "div",
      { class: "field" },
      h("label", { for: "note" }, "Your note"),
      h("textarea", { ...box, oninput: (event) => write(name, event.target.value), mounted: !text && focus }),
      h("small", { id: "note-about" }, "It goes without your name, and without anything that you filled in."),
    ),
    action("send", "Send", () => send(name), { disabled: !text.trim() }),
  ];
}

/** @param {HTMLElement} element */
const focus = (element) => element.focus();
