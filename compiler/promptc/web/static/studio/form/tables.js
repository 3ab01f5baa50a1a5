// A card for each table, with the rows of its sheet.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { count } from "../../common/words.js";
import * as api from "../api.js";
import { chooseAndAdd } from "../attaching.js";
import { change } from "../file.js";
import { openFile, update } from "../state.js";
import { badge } from "../widgets.js";
import { foldingCard, grid, menuField, nameField, otherKeys, section, textField, typing } from "./controls.js";
import { fileField } from "./messages.js";
import { get, idOf, removing, setting, stepsAt, textAt } from "./places.js";

/**
 * @import {View} from "../../common/dom.js"
 * @import {Path} from "../tree.js"
 * @typedef {{number: number, role: "above" | "header" | "data" | "unused", names: string[], cells: string[]}} Row
 * @typedef {object} Sheet See tables.py.
 * @property {{path: string, digest: string} | null} file
 * @property {string[]} sheets
 * @property {string} sheet
 * @property {boolean} has_hidden_rows
 * @property {Row[]} rows
 * @property {number} total
 * @typedef {object} Card
 * @property {string} search
 * @property {string} asked
 * @property {boolean} isBusy
 * @property {Sheet} [sheet]
 * @property {string[]} [leftOut] The rows that the author had left out when `sheet` was asked for.
 */

const TEXT_KEYS = ["file", "sheet", "key", "header", "hidden_rows"];
const HIDDEN_ROWS = [
  ["", "Choose…"],
  ["skip", "Leave them out"],
  ["keep", "Use them too"],
];
const READINGS = [
  ["", "As its cells show"],
  ["decimal point", "Numbers like 1,234.50"],
  ["decimal comma", "Numbers like 1.234,50"],
  ["day first", "Dates with the day first"],
  ["month first", "Dates with the month first"],
  ["text", "Text"],
];

/** @type {Map<string, Card>} */
const cards = new Map();

/** @param {string} about */
export function tables(about) {
  return section(["tables"], {
    title: "Tables",
    about,
    shape: Map,
    item: table,
    add: button("Add a table", () => chooseAndAdd("table")),
  });
}

/** @param {Path} path */
function table(path) {
  const read = openFile().scope.tables.find(({ name }) => name === path[1]);
  const file = [...path, "file"];
  const key = [...path, "key"];
  const summary = [h("span", { class: "quiet" }, textAt(file)), read && badge(count(read.size, "row"))];
  const keyLabel = "Column that names each row";
  return foldingCard(path, String(path[1]), summary, () => {
    const card = cardAt(path, read?.digest);
    return [
      grid(
        fileField(file),
        nameField(path, "Name in the wording"),
        read ? menuField(key, keyLabel, [["", "None"], ...read.columns]) : textField(key, keyLabel),
        card.sheet && layoutFields(path, card.sheet),
        stepsAt([...path, "read_as"]).map((column) =>
          menuField([...path, "read_as", column], `Read “${column}” as`, READINGS),
        ),
      ),
      card.sheet?.file && rows(path, card, card.sheet),
      otherKeys(path, [...TEXT_KEYS, "leave_out", "keep", "read_as"]),
    ];
  });
}

/** @param {Path} path */
const listAt = (path) => [get(path) ?? []].flat().flatMap((item) => (item && typeof item === "string" ? [item] : []));

/**
 * What is known of a table's sheet. It is asked for again when the definition or the file has changed.
 * @type {(path: Path, digest?: string) => Card}
 */
function cardAt(path, digest) {
  const id = `${openFile().path} ${idOf(path)}`;
  const card = cards.get(id) ?? { search: "", asked: "", isBusy: false };
  cards.set(id, card);
  const texts = TEXT_KEYS.map((key) => [key, textAt([...path, key])]).filter(([, text]) => text);
  const lists = { leave_out: listAt([...path, "leave_out"]), keep: listAt([...path, "keep"]) };
  const table = { ...Object.fromEntries(texts), ...lists };
  const request = { path: openFile().path, table, locale: openFile().scope.locale, search: card.search };
  const asked = JSON.stringify([request, digest, openFile().problems.map(({ message }) => message)]);
  if (asked !== card.asked && !card.isBusy) {
    Object.assign(card, { asked, isBusy: true });
    load(card, request);
  }
  return card;
}

/**
 * A definition that is refused has no sheet to show, and its mistake is on the card already.
 * @type {(card: Card, request: {table: {leave_out: string[]}}) => Promise<void>}
 */
async function load(card, request) {
  card.sheet = await api.post("table", request).catch(() => undefined);
  card.leftOut = request.table.leave_out;
  card.isBusy = false;
  update();
}

/** @type {(path: Path, sheet: Sheet) => View} */
function layoutFields(path, { sheets, sheet, has_hidden_rows, rows }) {
  const isChosen = (/** @type {string} */ key) => Boolean(textAt([...path, key]));
  const found = rows.filter(({ role }) => role === "header").map(({ number }) => number);
  const usual = isChosen("header") ? "Find it" : found.length ? `Found in row ${found.join(" and ")}` : "Choose…";
  const headers = rows.map(({ number, cells }) => [
    String(number),
    `Row ${number}: ${cells.filter(Boolean).join(", ").slice(0, 40)}`,
  ]);
  const onlySheet = isChosen("sheet") ? "Find it" : sheet ? `Found: ${sheet}` : "Choose…";
  return [
    (sheets.length > 1 || isChosen("sheet")) && menuField([...path, "sheet"], "Sheet", [["", onlySheet], ...sheets]),
    rows.length > 0 && menuField([...path, "header"], "Header", [["", usual], ...headers]),
    (has_hidden_rows || isChosen("hidden_rows")) && menuField([...path, "hidden_rows"], "Hidden rows", HIDDEN_ROWS),
  ];
}

/** @type {(path: Path, card: Card, sheet: Sheet) => View} */
function rows(path, card, { file, rows, total }) {
  /** @param {string} search */
  function find(search) {
    card.search = search;
    update();
  }
  const box = { ...typing(`${idOf(path)}--search`, card.search, find), type: "search" };
  const link = file && { href: api.mediaAddress(file), download: file.path.split("/").at(-1) };
  const body = rows.map((row) => line(path, row, card.leftOut ?? []));
  return [
    h(
      "div",
      { class: "adders" },
      h("input", { ...box, placeholder: "Find a row", "aria-label": "Find a row" }),
      link && h("a", link, "Download the file"),
      total > rows.length && h("small", {}, `The first ${rows.length} of ${count(total, "row")}`),
    ),
    h("div", { class: "rows", tabindex: 0 }, h("table", { "aria-label": "Rows" }, h("tbody", {}, body))),
  ];
}

/**
 * A row that is taken back in is ticked at once, before the studio has read the sheet again.
 * @type {(path: Path, row: Row, leftOut: string[]) => View}
 */
function line(path, row, leftOut) {
  const { number, role, names, cells } = row;
  const isIn = (/** @type {string[]} */ list) => list.some((name) => names.includes(name));
  const isUsed = role === "data" || isIn(listAt([...path, "keep"])) || isIn(leftOut);
  const checked = isUsed && !isIn(listAt([...path, "leave_out"]));
  const onclick = () => use(path, row, !checked);
  const tick = h("input", { type: "checkbox", checked, onclick, "aria-label": `Use row ${number}` });
  const isData = role === "data" || role === "unused";
  return h(
    "tr",
    { class: role === "header" || (isData && checked) ? "" : "quiet" },
    h("td", {}, isData ? h("label", { class: "tick" }, tick, String(number)) : String(number)),
    cells.map((cell) => h(role === "header" && cell ? "th" : "td", { dir: "auto" }, cell)),
  );
}

/**
 * Takes the row out of the list that says the opposite, or else puts it into the one that says this.
 * @type {(path: Path, row: Row, isWanted: boolean) => unknown}
 */
function use(path, { names }, isWanted) {
  const [own, opposite] = isWanted ? ["keep", "leave_out"] : ["leave_out", "keep"];
  const before = listAt([...path, opposite]);
  const rest = before.filter((name) => !names.includes(name));
  const changes = [];
  if (rest.length < before.length)
    changes.push(...(rest.length ? [setting([...path, opposite], rest)] : removing([...path, opposite])));
  if (!isWanted || !changes.length) changes.push(setting([...path, own], [...listAt([...path, own]), names[0]]));
  return change(...changes);
}
