// A field whose choices are too many to list. What is in its box is its value, and the server says what matches that.

import { button } from "./controls.js";
import { h } from "./dom.js";
import { count } from "./words.js";

/**
 * @import {Props, View} from "./dom.js"
 * @import {Field, Value} from "./fill.js"
 * @typedef {{value: string, label: string}} Choice
 * @typedef {{options: Choice[], total: number}} Matches With a total of 0, the options are near matches.
 * @typedef {(field: Field, value: Value, enter: (value: Value) => void, props: Props, matches?: Matches) => View} Control
 */

/** What has been typed into each box since the last choice, by the box's id. @type {Map<unknown, string>} */
const searches = new Map();

/** @type {Control} */
export function searchOne(field, value, enter, props, matches) {
  const text = String(value);
  const isSearching = searches.get(props.id) === text;
  const offered = text ? isSearching && matches : field.matches;
  const placeholder = field.default || "Type to search";
  return combobox({ ...props, placeholder, value: text }, offered || null, enter, (choice) => enter(choice.label));
}

/**
 * What is being typed is the list's last item, so that it cannot be left behind in the box.
 * @type {Control}
 */
export function searchSeveral(field, value, enter, props, matches) {
  const items = [value].flat().filter((item) => item.trim());
  const search = searches.get(props.id) ?? "";
  const isSearching = !search.trim() || items.at(-1)?.trim() === search.trim();
  const text = isSearching ? search : "";
  const chosen = text.trim() ? items.slice(0, -1) : items;
  /** @param {string} removed */
  const remove = (removed) => {
    enter([...chosen.filter((item) => item !== removed), text]);
    document.getElementById(String(props.id))?.focus();
  };
  const chips = chosen.map((item) => {
    const label = field.choices?.find((choice) => choice.value === item)?.label ?? item;
    return button(`${label} ✕`, () => remove(item), { "aria-label": `Remove ${label}` });
  });
  const first = chosen.length ? null : field.matches;
  const box = combobox(
    { ...props, placeholder: "Type to search", value: text },
    (text.trim() ? matches : first) ?? null,
    (typed) => enter([...chosen, typed]),
    (choice) => enter([...new Set([...chosen, choice.value])]),
  );
  return [chips.length > 0 && h("div", { class: "chips" }, chips), box];
}

/** @type {(props: Props, matches: Matches | null, type: (text: string) => void, choose: (choice: Choice) => void) => View} */
function combobox(props, matches, type, choose) {
  const id = String(props.id);
  /** @param {{target: HTMLInputElement}} event */
  function oninput({ target }) {
    searches.set(id, target.value);
    type(target.value);
  }
  /** @param {Choice} choice */
  function option(choice) {
    const press = () => {
      document.getElementById(id)?.focus();
      searches.delete(id);
      choose(choice);
    };
    return button(choice.label, press, { key: choice.value, role: "option", tabindex: -1, dir: "auto" });
  }
  const roles = { role: "combobox", "aria-autocomplete": "list", "aria-expanded": Boolean(matches) };
  const input = { ...props, ...roles, type: "text", autocomplete: "off", dir: "auto", oninput };
  const list = { id: `${id}-matches`, role: "listbox", "aria-labelledby": `${id}-label`, tabindex: -1 };
  // Safari gives a pressed button no focus, which would close the list before the click.
  const popup = { class: "matches", hidden: !matches, onmousedown: (/** @type {Event} */ e) => e.preventDefault() };
  return h(
    "div",
    { class: "combobox", onkeydown, onpointerdown: (event) => event.currentTarget.removeAttribute("data-closed") },
    h("input", { ...input, "aria-controls": list.id }),
    h("div", popup, h("small", {}, matches && summary(matches)), h("div", list, matches?.options.map(option))),
  );
}

/** @param {Matches} matches */
function summary({ options, total }) {
  if (total > options.length) return `${count(total, "choice")}. Type more to narrow them down.`;
  if (total) return "";
  return options.length ? "Nothing is spelt like that. Did you mean:" : "Nothing is spelt like that.";
}

/** @param {KeyboardEvent & {currentTarget: HTMLElement, target: HTMLElement}} event */
function onkeydown(event) {
  const stops = [.../** @type {NodeListOf<HTMLElement>} */ (event.currentTarget.querySelectorAll("input, button"))];
  const at = stops.indexOf(event.target);
  const next = { ArrowDown: at + 1, ArrowUp: at - 1, Escape: 0 }[event.key];
  if (event.isComposing) return;
  event.currentTarget.toggleAttribute("data-closed", event.key === "Escape");
  if (next !== undefined) {
    event.preventDefault();
    stops[next]?.focus();
  } else if (at > 0 && (event.key === "Backspace" || /^\S$/.test(event.key))) {
    stops[0].focus(); // the key then goes into the box
  }
}
