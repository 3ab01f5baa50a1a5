// Small parts that many views use.

import { asPair, button, options } from "../common/controls.js";
import { h } from "../common/dom.js";
import { count } from "../common/words.js";
import { labelOf } from "./state.js";

/** @import {Props, View} from "../common/dom.js" */

/** @type {(text: string, tone?: string) => View} */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** @type {<T extends string>(labels: Record<T, string>, chosen: T, choose: (key: T) => unknown, props?: Props) => View} */
export function tabs(labels, chosen, choose, props = { class: "tabs" }) {
  const keys = /** @type {(typeof chosen)[]} */ (Object.keys(labels));
  const buttons = keys.map((key) => button(labels[key], () => choose(key), { "aria-pressed": key === chosen }));
  return h("div", props, buttons);
}

/**
 * A list in a dialog, which has the first `items` of `total`.
 * @type {(label: string, items: View[], total: number) => View}
 */
export function report(label, items, total) {
  const rest = total > items.length ? [`and ${count(total - items.length, "other")}`] : [];
  const rows = [...items, ...rest].map((item) => h("li", {}, item));
  return h("ul", { class: "report", tabindex: 0, "aria-label": label }, rows);
}

/** @param {string} path */
export const titleAndPath = (path) => [h("b", {}, labelOf(path)), h("span", { class: "quiet" }, path)];

/**
 * @typedef {{total: number, prompts: {path: string, breaks: boolean}[]}} Affected What `affected` in effects.py gives.
 * @param {Affected} affected
 */
export function affectedPrompts({ total, prompts }) {
  const items = prompts.map(({ path, breaks }) => [
    titleAndPath(path),
    breaks && badge("will have a mistake", "error"),
  ]);
  return report("Prompts", items, total);
}

/**
 * Resolves to the files that were chosen from the computer.
 * @type {(accept: string, multiple?: boolean) => Promise<File[]>}
 */
export function chooseFiles(accept, multiple = false) {
  const input = Object.assign(document.createElement("input"), { type: "file", accept, multiple });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve([...(input.files ?? [])]);
    input.click();
  });
}

/**
 * A value that is not among `choices` is shown too.
 * @type {(props: Props, choices: (string | string[])[], value: string, choose: (value: string) => unknown) => View}
 */
export function menu(props, choices, value, choose) {
  const isKnown = choices.some((choice) => asPair(choice)[0] === value);
  return h(
    "select",
    { ...props, value, onchange: (event) => event.target.value !== value && choose(event.target.value) },
    options(isKnown ? choices : [...choices, value]),
  );
}
