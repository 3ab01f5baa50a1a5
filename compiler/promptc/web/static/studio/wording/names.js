// What a wording can put in, as the dialogs list it and as Jinja writes it.

import { isName } from "../form/places.js";
import { openFile } from "../state.js";

/**
 * @import {Option} from "../state.js"
 * @import {Loop} from "./spans.js"
 */

/** Among the keys of a list, the one that makes something new. No name can be written so. */
export const NEW = "+";
export const quoted = JSON.stringify;
export const canAddBlank = () => openFile().kind === "prompt";

/** @param {string} name */
export const blankNamed = (name) => openFile().scope.blanks.find((blank) => blank.name === name);

/** @param {string} name */
export const tableNamed = (name) => openFile().scope.tables.find((table) => table.name === name);

/** @param {string} name */
export const spoken = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ").replaceAll(".", ": ");

/** @type {(row: string, column: string) => string} */
export const cell = (row, column) => (isName(column) ? `${row}.${column}` : `${row}[${quoted(column)}]`);

/** @type {(loop: Loop) => Option[]} */
export function valuesOf({ item, source }) {
  const columns = tableNamed(source)?.columns;
  if (columns) return columns.map((title) => ({ key: cell(item, title), title, about: `Of this row of ${source}.` }));
  return [{ key: item, title: "This item", about: `Of ${blankNamed(source)?.label ?? spoken(source)}.` }];
}

/** @type {(loops: Loop[]) => Option[]} */
export function values(loops) {
  const { blanks, variables } = openFile().scope;
  return [
    ...loops.flatMap(valuesOf),
    ...(loops.length ? [{ key: "loop.index", title: "Number", about: "Counts the repeats: 1, 2, 3." }] : []),
    ...blanks.map(({ name, label, description }) => ({ key: name, title: label, about: description })),
    ...variables.map((key) => ({ key, title: spoken(key), about: "A fixed value." })),
    { key: "today", title: "Today's date" },
  ];
}

/**
 * For a menu, which must also hold what a tag has now.
 * @type {(options: string[][], present: string | undefined, label?: string) => string[][]}
 */
export function including(options, present, label) {
  if (!present || options.some(([key]) => key === present)) return options;
  return [...options, [present, label ?? spoken(present)]];
}

function decimalMark() {
  const { locale } = openFile().scope;
  const parts = new Intl.NumberFormat(locale || "en", { numberingSystem: "latn" }).formatToParts(1.5);
  return parts[1].value;
}

/** @param {string} number As a tag has it. */
export const numberAsTyped = (number) => number.replace(".", decimalMark());

/**
 * As a tag has it. A mark between thousands is refused, since it could be taken for a decimal one.
 * @param {string} typed
 */
export function numberInTag(typed) {
  const [whole, fraction = "0", ...more] = typed.trim().split(decimalMark());
  if (!/^-?\d+$/.test(whole) || !/^\d+$/.test(fraction) || more.length)
    throw new Error(`Give a number, such as 1000 or ${numberAsTyped("2.5")}.`);
  if (!openFile().scope.locale && /^-?[1-9]\d{0,2}\.\d{3}$/.test(typed.trim()))
    throw new Error(`That can be read in two ways. Write ${whole}${fraction} or ${whole}.${fraction}0.`);
  return typed
    .trim()
    .replace(decimalMark(), ".")
    .replace(/^(-?)0+(?=\d)/, "$1");
}
