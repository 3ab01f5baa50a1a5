// What differs between two versions of a file, field by field.

import { h } from "../common/dom.js";

/** @type {(theirs: View, mine: View) => View} */
export function bothSides(theirs, mine) {
  /** @type {(title: string, changes: View) => View} */
  const side = (title, changes) => h("section", { "aria-label": title }, h("h3", {}, title), changes);
  return h("div", { class: "pair" }, side("Their changes", theirs), side("Your changes", mine));
}

/**
 * @import {View} from "../common/dom.js"
 * @typedef {{label: string, parts: ["same" | "del" | "ins", string][]}} Difference See differences.py.
 * @param {Difference[]} found
 */
export function differences(found) {
  const fields = found.map(({ label, parts }) => [
    label && h("h4", {}, label),
    h(
      "p",
      { dir: "auto" },
      parts.map(([kind, text]) => (kind === "same" ? text : h(kind, {}, text))),
    ),
  ]);
  return h(
    "div",
    { class: "differences", tabindex: 0 },
    found.length ? fields : h("p", { class: "quiet" }, "No difference."),
  );
}
