// The questions behind the wording's buttons. Each resolves to what is to be written, unless the author cancels.

import { h } from "../../common/dom.js";
import { chooseAndAdd } from "../attaching.js";
import { ask, note, pick, selectInput, textInput } from "../dialogs.js";
import { baseName } from "../paths.js";
import { openFile, state, toast } from "../state.js";
import { mapping } from "../tree.js";
import { askForBlank } from "./blanks.js";
import { isName, nameFrom, set, stepsAt, takenNames, textAt } from "./places.js";

/**
 * @import {Field} from "../../common/fill.js"
 * @import {Answers} from "../dialogs.js"
 * @import {Table} from "../state.js"
 */

const NEW = "+";
const quoted = JSON.stringify;
const canAddBlank = () => openFile().kind === "prompt";

/** @type {(row: string, column: string) => string} */
const cell = (row, column) => (isName(column) ? `${row}.${column}` : `${row}[${quoted(column)}]`);

/**
 * What a repeated message can use.
 * @param {string} loop Such as `row in tickets`.
 */
export function valuesOf(loop) {
  const [item, , source] = loop.trim().split(/\s+/);
  const columns = openFile().scope.tables.find(({ name }) => name === source)?.columns;
  const about = `Of each in ${source}.`;
  return columns?.map((title) => ({ key: cell(item, title), title, about })) ?? [{ key: item, title: item, about }];
}

/** @type {(selected: string, loops: string[]) => Promise<string | undefined>} */
export async function askForValue(selected, loops) {
  const { blanks, variables } = openFile().scope;
  const name = await pick("Put in a blank", "", [
    ...(canAddBlank() ? [{ key: NEW, title: "New blank…", about: "Something else for people to fill in." }] : []),
    ...loops.flatMap(valuesOf),
    ...blanks.map(({ name: key, label, description }) => ({ key, title: label, about: description })),
    ...variables.map((key) => ({ key, title: key, about: "A fixed value." })),
    { key: "today", title: "Today's date" },
  ]);
  const chosen =
    name === NEW
      ? await askForBlank("text", selected.length < 40 ? selected.replace(/[[\]<>{}]/g, "").trim() : "")
      : name;
  return chosen && `{{ ${chosen} }}`;
}

export async function askForSharedText() {
  const texts = state.files.filter(({ path }) => /\.(md|txt|jinja|j2)$/i.test(path) && path !== openFile().path);
  const [shared, others] = [true, false].map((wanted) => texts.filter(({ path }) => /(^|\/)_/.test(path) === wanted));
  const options = [...shared, ...others].map(({ path }) => ({ key: path, title: baseName(path), about: path }));
  const path = await pick(
    "Put in shared text",
    "To write a new one, click New prompt and choose Shared text.",
    options,
  );
  return path && `{% include ${quoted(`/${path}`)} %}`;
}

/** Resolves once the author has added a table, or has chosen not to. */
async function offerATable() {
  const about = "A table is a spreadsheet, such as a price list, in which the wording looks things up.";
  if (!canAddBlank()) return toast(`${about} For shared text, add it in Settings first.`);
  const actions = { "Choose a spreadsheet…": () => true };
  if (await ask({ title: "Add a table first", body: () => note(about), actions })) await chooseAndAdd("table");
}

export async function askForTableValue() {
  if (!openFile().scope.tables.length) await offerATable();
  const { tables } = openFile().scope;
  if (!tables.length) return;
  const names = tables.map(({ name }) => name);
  /** @param {Answers} answers */
  const tableOf = (answers) => tables.find(({ name }) => name === answers.table) ?? tables[0];
  return ask({
    title: "Put in a table's value",
    body(answers) {
      const table = tableOf(answers);
      const columns = table.columns.filter((column) => column !== table.key);
      return [
        selectInput("table", "Table", names),
        selectInput("row", "Row", rowOptions(table)),
        answers.row && selectInput("column", "Column", columns),
        !table.key && note("To pick out one row, first choose in the table's card which column names its rows."),
      ];
    },
    actions: { "Put in": (answers) => tableValue(tableOf(answers), answers.row, answers.column) },
  });
}

/**
 * A drop-down that names rows of the table comes first, so that people are not asked the same thing twice.
 * @param {Table} table
 */
function rowOptions({ name, key, keys }) {
  const single = openFile().scope.blanks.filter(({ type }) => type !== "list");
  const linked = single.filter((blank) => textAt(["arguments", blank.name, "choices_from"]) === name);
  const alike = single.filter(({ choices }) => choices?.some(({ value }) => keys.includes(value)));
  return [
    ...[...new Set([...linked, ...alike])].map((blank) => [blank.name, `The one chosen in “${blank.label}”`]),
    ...(key && canAddBlank() && !linked.length ? [[NEW, `Let people choose the ${key} from a new drop-down`]] : []),
    ["", "The whole table"],
    ...keys.map((row) => [quoted(row), row]),
  ];
}

/** @type {(table: Table, row: string, column: string) => Promise<string>} */
async function tableValue({ name, key }, row, column) {
  if (!row) return `{{ ${name} }}`;
  const index = row === NEW ? nameFrom(String(key).toLowerCase(), takenNames()) : row;
  if (row === NEW) await set(["arguments", index], mapping({ title: String(key), choices_from: name }));
  return `{{ ${cell(`${name}[${index}]`, column)} }}`;
}

/**
 * The words for each condition, in which `A` is the blank and `B` what it is compared with.
 * @param {Field} blank
 */
function tests({ type, choices, required }) {
  const presence = !required && { A: "is filled in", "not A": "is left empty" };
  const equality = { "A == B": "is", "A != B": "is not" };
  if (type === "boolean") return { A: "is yes", "not A": "is no" };
  if (type === "list") return { "B in A": "includes", "B not in A": "does not include", ...presence };
  if (choices) return { ...equality, ...presence };
  if (type === "text") {
    return { ...presence, "A | lower == B": "is", "A | lower != B": "is not", "B in A | lower": "contains" };
  }
  const guard = required ? "" : "A is defined and ";
  const [more, less] = type === "date" ? ["is after", "is before"] : ["is more than", "is less than"];
  const order = { [`${guard}A > B`]: more, [`${guard}A < B`]: less };
  return { ...order, ...equality, ...(!required && { "A is defined": "is filled in" }) };
}

/**
 * @param {string} passage
 * @returns {Promise<string | undefined>}
 */
export async function askForCondition(passage, preferred = "") {
  const { blanks } = openFile().scope;
  /** @param {Answers} answers */
  const blankOf = (answers) => blanks.find(({ name }) => name === answers.blank);
  const closed = blanks.filter(({ type, choices }) => type === "boolean" || choices);
  // The prompt's own blanks are likelier than those that all prompts share.
  const likeliest = closed.findLast(({ name }) => stepsAt(["arguments"]).includes(name)) ?? closed.at(-1);
  const options = [
    ...blanks.map(({ name, label }) => [name, label]),
    ...(canAddBlank() ? [[NEW, "A new question…"]] : []),
  ];
  /** @type {import("../dialogs.js").Question} */
  const question = {
    title: "Send this only if…",
    answers: { blank: preferred || (likeliest?.name ?? NEW) },
    body(answers) {
      const which = selectInput("blank", "Blank", options);
      const blank = blankOf(answers);
      const test = blank && selectInput("test", "Answer", Object.entries(tests(blank)));
      const values = blank?.choices?.map(({ value, label }) => [value, label]);
      const other =
        blank &&
        answers.test.includes("B") &&
        (values ? selectInput("choice", "Value", values) : textInput("value", "Value"));
      return [passage && h("blockquote", { dir: "auto" }, passage), h("div", { class: "pair" }, which, test, other)];
    },
    actions: { OK: (answers) => conditionOn(blankOf(answers), answers) },
  };
  if (!options.length) return void toast("Add a blank first, for the answer to depend on.");
  const condition = blanks.length ? await ask(question) : NEW;
  if (condition !== NEW) return condition;
  const name = await askForBlank("boolean");
  return name && askForCondition(passage, name);
}

/** @type {(blank: Field | undefined, answers: Answers) => string} */
function conditionOn(blank, { test, choice, value = "" }) {
  if (!blank) return NEW;
  const other = (blank.choices ? choice : value).trim();
  if (test.includes("B")) {
    if (blank.type === "number" && !/^-?\d+(\.\d+)?$/.test(other))
      throw new Error("Give a number, such as 100 or 2.5.");
    if (blank.type === "date" && !/^\d{4}-\d\d-\d\d$/.test(other)) throw new Error("Give a date, such as 2030-12-31.");
  }
  const literal = blank.type === "number" ? other : quoted(test.includes("lower") ? other.toLowerCase() : other);
  return test.replace(/[AB]/g, (/** @type {string} */ letter) => (letter === "A" ? blank.name : literal));
}
