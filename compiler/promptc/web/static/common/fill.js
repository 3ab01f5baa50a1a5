// The form in which a prompt's blanks are filled in.

import { searchOne, searchSeveral } from "./combobox.js";
import { button, lineInput, options } from "./controls.js";
import { h } from "./dom.js";
import { sentence } from "./words.js";

/**
 * @import {Choice, Control, Matches} from "./combobox.js"
 * @import {View} from "./dom.js"
 * @typedef {string | string[]} Value A list is its items. Everything else is text, as a client sends it.
 * @typedef {Record<string, Value>} Values
 * @typedef {object} Field One of `fields` in filling/form.py.
 * @property {string} name
 * @property {string} label
 * @property {string} type
 * @property {boolean} required
 * @property {string} description
 * @property {Value} default
 * @property {string} example A number or a date as the locale writes it.
 * @property {Choice[] | null} choices
 * @property {Matches | null} matches The first choices, where there are so many that they are searched.
 * @property {string[]} suggestions
 * @typedef {{value: Value, text: string, is_wrong: boolean, matches?: Matches}} Note See filling/notes.py.
 */

/**
 * @param {string} id Starts the id of each control, so that a page can hold several forms.
 * @param {Field[]} fields
 * @param {Values} values
 * @param {(name: string, value: Value) => void} onEnter
 * @param {Record<string, Note>} notes What the server made of the values. One about an earlier value is not shown.
 */
export function fillForm(id, fields, values, onEnter, notes = {}) {
  const controls = fields.map((field) => {
    const value = Object.hasOwn(values, field.name) ? values[field.name] : undefined;
    const note = Object.hasOwn(notes, field.name) ? notes[field.name] : undefined;
    return labelled(`${id}-${field.name}`, field, value, (entered) => onEnter(field.name, entered), note);
  });
  return h("div", { id, class: "fill" }, controls);
}

/** @type {(id: string, field: Field, value: Value | undefined, enter: (value: Value) => void, latest?: Note) => View} */
function labelled(id, field, value, enter, latest) {
  const control = controlFor(field, value ?? "");
  const note = String(latest?.value) === String(value) && latest?.text ? latest : undefined;
  // Ticks show a list's default until they are touched. From then on they show the value, even if that is empty.
  const isTicked = control === checkboxes || control === searchSeveral;
  const shown = value ?? (isTicked ? field.default : "");
  const isOptional = !field.required && !field.default.length && field.type !== "boolean";
  const described = field.description ? `${id}-note ${id}-about` : `${id}-note`;
  const props = { id, "aria-describedby": described, "aria-invalid": note?.is_wrong ? "true" : null };
  const isRead = !field.choices && (field.type === "number" || field.type === "date");
  const noteProps = { id: `${id}-note`, class: note?.is_wrong ? "note wrong" : "note", "aria-live": "polite" };
  return h(
    "div",
    { key: field.name, class: control === lines || isTicked ? "field wide" : "field" },
    h("label", { for: id, id: `${id}-label` }, field.label, isOptional && h("span", { class: "quiet" }, " optional")),
    control(field, shown, enter, props, latest?.matches),
    h("small", { ...noteProps, hidden: !isRead && !note }, note && sentence(note.text)),
    field.description && h("small", { id: `${id}-about`, dir: "auto" }, field.description),
  );
}

/** @type {(field: Field, value: Value) => Control} */
function controlFor({ type, choices, matches, suggestions }, value) {
  if (type === "boolean") return toggle;
  if (matches) return type === "list" ? searchSeveral : searchOne;
  if (choices) return type === "list" ? checkboxes : menu;
  if (items(value).join("\n").includes("\n")) return lines; // a field of one line would hide the breaks
  if (type === "date") return calendar;
  return type === "number" || (type === "text" && suggestions.length) ? line : lines;
}

/** @param {Value} value */
const items = (value) => [value].flat().filter(Boolean);

/** @type {Control} */
function toggle(field, value, enter, props) {
  const checked = (value === "yes" || value === "no" ? value : field.default) === "yes";
  return h("input", {
    ...props,
    type: "checkbox",
    role: "switch",
    checked,
    onchange: () => enter(checked ? "no" : "yes"),
  });
}

/** A choice that the authors have since removed stays in view, and the server refuses it. @type {(field: Field, value: Value) => Choice[]} */
function withThoseGone({ choices }, value) {
  const gone = items(value).filter((item) => !choices?.some((choice) => choice.value === item));
  return [...(choices ?? []), ...gone.map((item) => ({ value: item, label: `${item} (no longer offered)` }))];
}

/** @type {Control} */
function menu(field, value, enter, props) {
  const chosen = items(value).join("\n").trim() ? items(value).join("\n") : field.default;
  const choices = withThoseGone(field, chosen);
  return h(
    "select",
    { ...props, value: chosen, onchange: (event) => enter(event.target.value) },
    !field.default && h("option", { value: "" }, field.required ? "Choose…" : "None"),
    options(choices.map((choice) => [choice.value, choice.label])),
  );
}

/** @type {Control} */
function checkboxes(field, value, enter, props) {
  const choices = withThoseGone(field, value);
  const chosen = items(value);
  /** @param {string} flipped */
  const flip = (flipped) => choices.map((c) => c.value).filter((item) => chosen.includes(item) !== (item === flipped));
  const boxes = choices.map((choice) => {
    const box = { type: "checkbox", checked: chosen.includes(choice.value), onchange: () => enter(flip(choice.value)) };
    return h("label", {}, h("input", box), choice.label);
  });
  return h("div", { ...props, role: "group", "aria-labelledby": `${props.id}-label` }, boxes);
}

/**
 * The date is typed as text, for the server to read. A browser's own field takes `12/20/26` for the year 26, and
 * gives nothing for a day that does not exist, so it serves only to pick from.
 * @type {Control}
 */
function calendar(field, value, enter, props) {
  const id = `${props.id}-picker`;
  const open = () => /** @type {HTMLInputElement} */ (document.getElementById(id)).showPicker();
  const picker = { id, class: "picker", type: "date", tabindex: -1, "aria-hidden": "true", value: "" };
  return [
    line(field, value, enter, props),
    button("Calendar", open, { class: "plain pick", "aria-label": `Calendar for ${field.label}` }),
    h("input", { ...picker, onchange: (event) => event.target.value && enter(event.target.value) }),
  ];
}

/** @type {Control} */
function line(field, value, enter, props) {
  const placeholder = field.default || (field.example && `e.g. ${field.example}`);
  return lineInput({ ...props, placeholder, value, oninput: (event) => enter(event.target.value) }, field.suggestions);
}

/** @type {Control} */
function lines(field, value, enter, props) {
  const isList = field.type === "list";
  const placeholder = items(field.default).join("\n") || (isList ? "One item a line" : "");
  /** @param {{target: HTMLTextAreaElement}} event */
  const oninput = ({ target }) => enter(isList ? target.value.split("\n") : target.value);
  const offers = field.suggestions
    .filter((suggestion) => !items(value).includes(suggestion))
    .map((suggestion) => button(`+ ${suggestion}`, () => enter([...items(value), suggestion])));
  return [
    h("textarea", { ...props, rows: 2, dir: "auto", placeholder, value: [value].flat().join("\n"), oninput }),
    offers.length > 0 && h("div", { class: "chips" }, offers.slice(0, 20)),
  ];
}
