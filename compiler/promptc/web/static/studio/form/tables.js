// A card for each table.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { count } from "../../common/words.js";
import { chooseAndAdd } from "../attaching.js";
import { openFile, state } from "../state.js";
import { badge } from "../widgets.js";
import { foldingCard, grid, menuField, nameField, otherKeys, section, textField } from "./controls.js";
import { fileField } from "./messages.js";
import { textAt } from "./places.js";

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

/** @param {import("../tree.js").Path} path */
function table(path) {
  const read = openFile().scope.tables.find(({ name }) => name === path[1]);
  const file = [...path, "file"];
  const key = [...path, "key"];
  const summary = [h("span", { class: "quiet" }, textAt(file)), read && badge(count(read.size, "row"))];
  const keyLabel = "Column that names each row";
  return foldingCard(path, String(path[1]), summary, () => [
    grid(
      fileField(file),
      nameField(path, "Name in the wording"),
      read ? menuField(key, keyLabel, [["", "None"], ...read.columns]) : textField(key, keyLabel),
      /\.xlsx$/i.test(textAt(file)) && textField([...path, "sheet"], "Sheet", { placeholder: "The first" }),
    ),
    read && firstRows(read),
    otherKeys(path, ["file", "key", "sheet"]),
  ]);
}

/** @param {import("../state.js").Table} table */
function firstRows({ columns, rows }) {
  /** @type {(tag: string, cells: string[]) => import("../../common/dom.js").View} */
  const row = (tag, cells) => h("tr", {}, ...cells.map((cell) => h(tag, { dir: "auto" }, cell)));
  const body = rows.map((cells) => row("td", cells));
  return h(
    "div",
    { class: "rows", tabindex: 0 },
    h("table", { "aria-label": "First rows" }, h("thead", {}, row("th", columns)), h("tbody", {}, body)),
  );
}
