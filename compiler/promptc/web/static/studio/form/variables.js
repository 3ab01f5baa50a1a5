// Fixed values, which the file calls variables.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { ask, linesInput, textInput } from "../dialogs.js";
import { problemsLeft } from "../problems.js";
import { grid, itemButtons, listField, nameField, section, textField } from "./controls.js";
import { get, nameFrom, set, stepsAt, takenNames } from "./places.js";

/**
 * @import {View} from "../../common/dom.js"
 * @import {Path} from "../tree.js"
 */

/** @param {string} about */
export function variables(about) {
  /** @param {Path} path */
  const item = (path) =>
    h("div", { class: "card", role: "group", "aria-label": path[1] }, grid(variable(path)), problemsLeft(path));
  return section(["variables"], {
    title: "Fixed values",
    about,
    shape: Map,
    item,
    add: button("Add a value", () => askForVariable(["variables"])),
  });
}

/** @type {(path: Path) => View} */
function variable(path) {
  const [value, name] = [get(path), String(path.at(-1))];
  const isGroup = value instanceof Map;
  const control = Array.isArray(value)
    ? listField(path, "Items, one a line", { lines: true, keep: true })
    : !isGroup && textField(path, "Value", { lines: true, keep: true });
  return [
    h(
      "div",
      { class: "line" },
      nameField(path, isGroup ? "Group" : "Name", path.length === 2),
      control,
      itemButtons(path, name),
    ),
    isGroup &&
      h(
        "div",
        { class: "nested" },
        stepsAt(path).map((key) => variable([...path, key])),
        button(`Add to ${name}`, () => askForVariable(path)),
      ),
  ];
}

/** @param {Path} group */
function askForVariable(group) {
  const taken = group.length > 1 ? stepsAt(group) : takenNames();
  return ask({
    title: "New fixed value",
    answers: { name: "", value: "" },
    body: () => [textInput("name", "Name"), linesInput("value", "Value")],
    actions: { Add: ({ name, value }) => set([...group, nameFrom(name.toLowerCase(), taken)], value) },
  });
}
