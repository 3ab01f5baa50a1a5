// A card for each example: sample answers, and what the prompt must then say.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { fillForm } from "../../common/fill.js";
import { change, retry } from "../file.js";
import { openFile, update } from "../state.js";
import { mapping } from "../tree.js";
import { foldingCard, grid, listField, otherKeys, section, textField } from "./controls.js";
import { get, idOf, insert, removing, set, stepsAt, textAt } from "./places.js";

/**
 * @import {Value, Values} from "../../common/fill.js"
 * @import {Path} from "../tree.js"
 */

const COMPARED =
  "These are looked for in the wording that is sent, with the same capitals. They are not looked for in attached " +
  "files, or in the AI's answer.";

export function examples() {
  const about = "Sample answers. They fill the preview, and warn you if a change breaks them.";
  return section(["examples"], {
    title: "Examples",
    about,
    shape: Array,
    item: example,
    add: button("Add an example", () => addExample({})),
  });
}

/**
 * Resolves to its number.
 * @param {Values} values
 */
export async function addExample(values) {
  const { length } = stepsAt(["examples"]);
  await insert(
    ["examples"],
    mapping({ name: `Example ${length + 1}`, ...(Object.keys(values).length && { arguments: mapping(values) }) }),
  );
  return length;
}

/** @type {(path: Path, index: number) => import("../../common/dom.js").View} */
function example(path, index) {
  const { shown } = openFile();
  const given = [...path, "arguments"];
  const values = shown?.examples[index]?.values ?? {};
  const fields = shown?.fields ?? [];
  /** @type {(name: string, value: Value) => unknown} */
  function enter(name, value) {
    values[name] = value;
    const kept = Array.isArray(value) ? value.filter((item) => item.trim()) : value;
    const field = fields.find((other) => other.name === name);
    // Without the empty list, the default would be ticked again.
    const isUnticked = Array.isArray(value) && (field?.choices || field?.matches) && field.default.length > 0;
    return kept.length || isUnticked ? set([...given, name], kept) : change(...removing([...given, name]));
  }
  const strays = shown ? stepsAt(given).filter((name) => !fields.some((field) => field.name === name)) : [];
  function show() {
    retry({ example: index });
    update({ pane: "preview" });
  }
  const checks = { lines: true, placeholder: "One phrase a line" };
  return foldingCard(path, textAt([...path, "name"]) || `Example ${index + 1}`, null, () => [
    grid(textField([...path, "name"], "Name", { wide: true })),
    fields.length > 0 && fillForm(idOf(given), fields, values, enter, shown?.examples[index]?.notes),
    grid(
      strays.map((name) =>
        textField([...given, name], String(name), { hint: "There is no such blank. Empty this to remove it." }),
      ),
      listField([...path, "contains"], "Must say", checks),
      listField([...path, "not_contains"], "Must not say", checks),
      h("p", { class: "elsewhere" }, COMPARED),
      get([...path, "equals"]) !== undefined &&
        textField([...path, "equals"], "Must be exactly", { lines: true, wide: true }),
    ),
    otherKeys(path, ["name", "arguments", "contains", "not_contains", "equals"]),
    h("div", { class: "adders" }, button("Show in the preview", show)),
  ]);
}
