// What differs between two versions of a file, field by field.

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { state, update } from "./state.js";

/**
 * @import {View} from "../common/dom.js"
 * @typedef {"del" | "ins"} Side
 * @typedef {object} Difference See differences.py.
 * @property {string} label
 * @property {["same" | Side, string][]} parts
 * @property {Record<Side, Record<string, string>>} [chips]
 */

/** @type {(theirs: View, mine: View) => View} */
export function bothSides(theirs, mine) {
  /** @type {(title: string, changes: View) => View} */
  const side = (title, changes) => h("section", { "aria-label": title }, h("h3", {}, title), changes);
  return h("div", { class: "pair" }, side("Their changes", theirs), side("Your changes", mine));
}

/** @param {Difference[]} found */
export function differences(found) {
  const fields = found.map((field) => [fieldHeading(field), changedText(field)]);
  return h(
    "div",
    { class: "differences", tabindex: 0 },
    found.length ? fields : h("p", { class: "quiet" }, "No difference."),
  );
}

export function showTagsButton() {
  const flip = () => update({ showTags: !state.showTags });
  return button("Show tags", flip, { class: "plain", "aria-pressed": state.showTags });
}

/** @param {Difference} field */
export const fieldHeading = ({ label, chips }) => label && h("h4", {}, label, chips && showTagsButton());

/**
 * A field's text with its changes marked: those of one side, or else of both.
 * @type {(field: Difference, side?: Side) => View}
 */
export function changedText({ parts, chips }, side) {
  const shown = parts.filter(([kind]) => !side || kind === "same" || kind === side);
  const pieces = shown.map(([kind, text]) =>
    kind === "same" ? withChips(text, chips?.[side ?? "ins"]) : h(kind, {}, withChips(text, chips?.[kind])),
  );
  return h("p", { dir: "auto" }, pieces);
}

/** @type {(text: string, chips?: Record<string, string>) => View} */
export function withChips(text, chips = {}) {
  const tags = Object.keys(chips).map((tag) => tag.replace(/[^\w\s]/g, "\\$&"));
  if (state.showTags || !tags.length) return text;
  const pieces = text.split(new RegExp(`(${tags.join("|")})`));
  return pieces.map((piece, n) => (n % 2 ? h("span", { class: "read-chip" }, chips[piece]) : piece));
}
