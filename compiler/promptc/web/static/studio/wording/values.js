// The dialog for a value in the wording: a blank, a table's value or a calculation, and how it prints.

import { asPair, button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { answer, ask, note, selectInput, textInput } from "../dialogs.js";
import { nameFrom, set, takenNames, textAt } from "../form/places.js";
import { openFile } from "../state.js";
import { mapping } from "../tree.js";
import {
  blankNamed,
  canAddBlank,
  cell,
  including,
  NEW,
  numberAsTyped,
  numberInTag,
  quoted,
  tableNamed,
  values,
} from "./names.js";

/**
 * @import {View} from "../../common/dom.js"
 * @import {Answers} from "../dialogs.js"
 * @import {Table} from "../state.js"
 * @import {Loop} from "./spans.js"
 *
 * @typedef {{what: string, row?: string, column?: string, number?: string}} Operand
 * @typedef {object} Made See `value` in forms.py.
 * @property {{operator: string, operand: Operand}[]} steps
 * @property {{name: string, argument: string | null} | null} printed Null until the author has chosen.
 */

/** Among the things to calculate with, a number that the author types. No name can be written so. */
export const NUMBER = "#";
const OPERATORS = [
  ["*", "times"],
  ["+", "plus"],
  ["-", "minus"],
  ["/", "divided by"],
];
/** @type {Record<string, Record<string, string>>} */
const FORMS = {
  number: {
    money: "An amount of money",
    decimals: "With decimals",
    grouped: "With decimals and commas: 1,234.50",
    round: "A whole number",
  },
  date: { "date long": "A long date, with the month's name", "date short": "A short date" },
  text: {
    upper: "ALL CAPITALS",
    lower: "all small letters",
    capitalize: "First letter large",
    title: "Each Word Large",
  },
};
const ALL_FORMS = { ...FORMS.number, ...FORMS.date, ...FORMS.text };

/**
 * Resolves to the tag, or to "" if the present one is to be removed. Each step's answers end in the number that `steps`
 * has for it, as in `what0`.
 * @type {(title: string, made: Made, loops: Loop[], isPresent?: boolean) => Promise<string | undefined>}
 */
export function askForValue(title, made, loops, isPresent = false) {
  /** @param {Answers} answers */
  function body(answers) {
    const { steps } = answers;
    const add = () => answer({ steps: [...steps, Math.max(...steps) + 1] });
    const rows = steps.map((/** @type {number} */ step) => stepRow(answers, step, made, loops));
    const canCalculate = steps.length > 1 || ["number", "date", ""].includes(typeOf(answers, 0));
    return [
      rows,
      steps.length > 2 && note("Each step works on the result of the steps above it."),
      canCalculate && h("div", { class: "adders" }, button(steps.length > 1 ? "Add a step" : "Calculate…", add)),
      printing(answers, made),
    ];
  }
  const actions = isPresent ? { OK: tag, Remove: () => "" } : { "Put in": tag };
  return ask({ title, answers: firstAnswers(made), body, actions: /** @type {{}} */ (actions) });
}

/** @type {(made: Made) => Answers} */
function firstAnswers({ steps, printed }) {
  const used = /money\(\W*([A-Z]{3})/.exec(openFile().text)?.[1];
  /** @type {Answers} */
  const answers = { steps: [...steps.keys()], currency: used, places: "2" };
  for (const [step, { operator, operand }] of steps.entries()) {
    answers[`operator${step}`] = operator;
    answers[`what${step}`] = operand.what;
    answers[`row${step}`] = operand.row ?? (printed ? "" : undefined);
    answers[`column${step}`] = operand.column;
    answers[`number${step}`] = numberAsTyped(operand.number ?? "");
  }
  const { name, argument } = printed ?? { name: steps.length > 1 ? "money" : "", argument: null };
  answers.form = name === "date" ? `date ${argument}` : name;
  if (argument !== null && name !== "date") answers[name === "money" ? "currency" : "places"] = argument;
  return answers;
}

/**
 * Empty for a table's value and a fixed value, which can be anything.
 * @type {(answers: Answers, step: number) => string}
 */
function typeOf(answers, step) {
  const what = answers[`what${step}`];
  if (what === NUMBER || what === "loop.index") return "number";
  if (tableNamed(what) && !answers[`row${step}`]) return "table";
  return blankNamed(what)?.type ?? (what === "today" ? "date" : "");
}

/** @type {(answers: Answers, step: number, made: Made, loops: Loop[]) => View} */
function stepRow(answers, step, made, loops) {
  const place = answers.steps.indexOf(step);
  const [nth, isCalculation] = [place ? ` ${place + 1}` : "", answers.steps.length > 1];
  const present = made.steps[step]?.operand;
  /** @param {{key: string}} option */
  const fits = ({ key }) => !isCalculation || ["number", "date"].includes(blankNamed(key)?.type ?? "number");
  const options = values(loops)
    .filter(fits)
    .map(({ key, title }) => [key, title]);
  options.push(...openFile().scope.tables.map(({ name }) => [name, `The table ${name}`]));
  if (isCalculation || present?.what === NUMBER) options.push([NUMBER, "A number…"]);
  const label = place || !isCalculation ? `Value${nth}` : "Start with";
  const what = selectInput(`what${step}`, label, including(options, present?.what, blankNamed(present?.what)?.label));
  const table = tableNamed(answers[`what${step}`]);
  const remove = () => answer({ steps: answers.steps.filter((/** @type {number} */ other) => other !== step) });
  return h(
    "div",
    { key: step, class: "line" },
    h(
      "div",
      { class: "pair" },
      place > 0 && selectInput(`operator${step}`, `Step${nth}`, OPERATORS),
      what,
      answers[`what${step}`] === NUMBER && textInput(`number${step}`, `Number${nth}`),
      table && cellFields(answers, step, table, loops, nth, present?.what === table.name ? present : undefined),
    ),
    place > 0 && button("✕", remove, { class: "plain sign", "aria-label": `Remove step${nth}` }),
  );
}

/** @type {(answers: Answers, step: number, table: Table, loops: Loop[], nth: string, present?: Operand) => View} */
function cellFields(answers, step, table, loops, nth, present) {
  const rows = rowOptions(table, loops).filter(([key]) => key || answers.steps.length === 1);
  const columns = table.columns.filter((column) => column !== table.key).map((column) => [column, column]);
  return [
    selectInput(`row${step}`, `Row${nth}`, including(rows, present?.row)),
    answers[`row${step}`] &&
      selectInput(`column${step}`, `Column${nth}`, including(columns, present?.column, present?.column)),
    !table.key && note("To pick out one row, first choose in the table's card which column names its rows."),
  ];
}

/**
 * A drop-down that names rows of the table comes first, so that people are not asked the same thing twice.
 * @type {(table: Table, loops: Loop[]) => string[][]}
 */
function rowOptions({ name, key, keys }, loops) {
  const single = openFile().scope.blanks.filter(({ type }) => type !== "list");
  const linked = single.filter((blank) => textAt(["arguments", blank.name, "choices_from"]) === name);
  const alike = single.filter(({ choices }) => choices?.some(({ value }) => keys.includes(value)));
  const items = loops.filter(({ source }) => key && !tableNamed(source));
  return [
    ...[...new Set([...linked, ...alike])].map((blank) => [blank.name, `The one chosen in “${blank.label}”`]),
    ...items.map(({ item }) => [item, "The one that this item names"]),
    ...(key && canAddBlank() && !linked.length ? [[NEW, `Let people choose the ${key} from a new drop-down`]] : []),
    ["", "The whole table"],
    ...keys.map((row) => [quoted(row), row]),
  ];
}

/**
 * A date stays one when days are added to it. The days between two dates are a number.
 * @param {Answers} answers
 */
function resultType(answers) {
  const types = answers.steps.map((/** @type {number} */ step) => typeOf(answers, step));
  if (types.length === 1) return types[0];
  const dates = types.filter((/** @type {string} */ type) => type === "date").length;
  return ["number", "date", "days"][Math.min(dates, 2)];
}

/** @type {(answers: Answers, made: Made) => View} */
function printing(answers, { printed }) {
  const type = resultType(answers);
  const forms = Object.entries(type ? (FORMS[type] ?? {}) : ALL_FORMS);
  const present = Object.entries(ALL_FORMS).filter(([form]) => printed?.name && form === answers.form);
  const options = [...new Map([["", "As it is"], ...forms, ...present])];
  const menu = selectInput("form", "How it prints", options);
  return (
    options.length > 1 &&
    h(
      "div",
      { class: "pair" },
      menu,
      answers.form === "money" && textInput("currency", "Currency, such as EUR", Intl.supportedValuesOf("currency")),
      ["decimals", "grouped"].includes(answers.form) &&
        selectInput("places", "Decimals", including([..."0123456"].map(asPair), answers.places)),
    )
  );
}

/** @param {Answers} answers */
async function tag(answers) {
  const filter = printedBy(answers);
  const [first, ...later] = answers.steps;
  let [expression, isSum] = [await operand(answers, first), false];
  for (const step of later) {
    const operator = answers[`operator${step}`];
    const isProduct = operator === "*" || operator === "/";
    if (isSum && isProduct) expression = `(${expression})`;
    expression += ` ${operator} ${await operand(answers, step)}`;
    isSum = !isProduct;
  }
  if (filter && later.length) expression = `(${expression})`;
  return `{{ ${expression}${filter && ` | ${filter}`} }}`;
}

/** @param {Answers} answers */
function printedBy({ form, currency = "", places }) {
  const code = currency.trim().toUpperCase();
  if (form === "money" && !/^[A-Z]{3}$/.test(code))
    throw new Error("Give the currency's three letters, such as EUR or USD. Or choose another way to print it.");
  if (form === "money") return `money("${code}")`;
  if (form === "decimals") return `decimals(${places})`;
  if (form === "grouped") return `decimals(${places}, ".", ",")`;
  return form.replace(/^date (.*)/, 'date("$1")');
}

/** @type {(answers: Answers, step: number) => Promise<string>} */
async function operand(answers, step) {
  const what = answers[`what${step}`];
  if (what === NUMBER) return numberInTag(answers[`number${step}`] ?? "");
  const table = tableNamed(what);
  let value = what;
  if (table && answers[`row${step}`] === NEW) await addRowMenu(answers, table);
  if (table && answers[`row${step}`]) value = cell(`${what}[${answers[`row${step}`]}]`, answers[`column${step}`]);
  else if (table && answers.steps.length > 1) throw new Error(`Choose a row of the table ${what}.`);
  const needsNumber = answers.steps.length > 1 || answers.form === "round";
  return needsNumber && !typeOf(answers, step) ? `(${value} | float)` : value;
}

/**
 * One new drop-down serves every step that asks for one for this table.
 * @type {(answers: Answers, table: Table) => Promise<void>}
 */
function addRowMenu(answers, { name, key }) {
  const blank = nameFrom(String(key).toLowerCase(), takenNames());
  for (const step of answers.steps)
    if (answers[`what${step}`] === name && answers[`row${step}`] === NEW) answers[`row${step}`] = blank;
  return set(["arguments", blank], mapping({ title: String(key), choices_from: name }));
}
