// Controls that both pages use.

import { h } from "./dom.js";

/** @import {Props, View} from "./dom.js" */

/** @type {(label: View, action: () => unknown, props?: Props) => View} */
export const button = (label, action, props) =>
  h("button", { type: "button", onclick: () => action(), ...props }, label);

/**
 * What a `select` or a `datalist` holds. Each is a value and its label, or one text that is both.
 * @param {(string | string[])[]} choices
 */
export const options = (choices) => choices.map(asPair).map(([value, label]) => h("option", { value }, label));

/** @param {string | string[]} choice */
export const asPair = (choice) => (typeof choice === "string" ? [choice, choice] : choice);

/**
 * A field for one line of text. `props` has its `id`.
 * @type {(props: Props, suggestions: string[]) => View}
 */
export function lineInput(props, suggestions) {
  const list = suggestions.length ? `${props.id}-suggestions` : null;
  return [
    h("input", { type: "text", autocomplete: "off", dir: "auto", list, ...props }),
    list && h("datalist", { id: list }, options(suggestions)),
  ];
}
