// The menu for how numbers and dates are written.

import { h } from "../../common/dom.js";
import { LOCALES } from "../format.js";
import { menuField } from "./controls.js";
import { textAt } from "./places.js";

const NAMES = new Intl.DisplayNames("en", { type: "language", languageDisplay: "standard" });

/** @param {string} tag */
function described(tag) {
  try {
    return NAMES.of(tag) ?? tag;
  } catch {
    return tag;
  }
}

/**
 * The browser's own locales come first. Any other can be written in the file.
 * @param {string} without What holds if none is chosen.
 */
export function localeField(without) {
  const own = navigator.languages.filter((tag) => tag.includes("-"));
  const common = LOCALES.toSorted((a, b) => described(a).localeCompare(described(b)));
  const tags = new Set([...own, ...common, textAt(["locale"])].filter(Boolean));
  const choices = [["", without], ...[...tags].map((tag) => [tag, described(tag)])];
  return h("div", { class: "field wide" }, menuField(["locale"], "Numbers and dates are written as in", choices));
}
