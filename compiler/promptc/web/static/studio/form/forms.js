// The forms of a prompt and of the settings.

import { h } from "../../common/dom.js";
import { blanks } from "./blanks.js";
import { flagField, folding, grid, listField, otherKeys, textField } from "./controls.js";
import { examples } from "./examples.js";
import { localeField } from "./locale.js";
import { wording } from "./messages.js";
import { tables } from "./tables.js";
import { variables } from "./variables.js";

const IN_BOTH = ["title", "name", "arguments", "tables", "variables", "locale"];
const IN_A_PROMPT = [
  "description",
  "tags",
  "draft",
  "template",
  "messages",
  "examples",
  "aliases",
  "deprecated",
  "icon",
  "output",
];

/** @param {() => import("../../common/dom.js").View} fields */
const rarelyNeeded = (fields) => h("section", { class: "rare" }, folding("rare", "More settings", fields));

export function promptForm() {
  return [
    grid(
      textField(["title"], "Title"),
      listField(["tags"], "Tags", { placeholder: "support, billing" }),
      textField(["description"], "Description", {
        wide: true,
        lines: true,
        placeholder: "One sentence on what it does, for the menu",
      }),
    ),
    wording(),
    blanks("Blanks", "What a colleague fills in."),
    tables("Price lists and other spreadsheets to look things up in."),
    variables("Words that the wording uses in several places."),
    examples(),
    flagField(["draft"], "Draft: keep it out of colleagues' menus for now"),
    rarelyNeeded(() =>
      grid(
        textField(["name"], "Name in apps", { hint: "The file's name, if left empty." }),
        listField(["aliases"], "Former names", { hint: "These go on working." }),
        textField(["deprecated"], "Notice", { hint: "Shown first, such as “Use Refunds instead.”" }),
        textField(["icon"], "Icon", { hint: "The path of a small image in the catalog." }),
        localeField("As in Settings"),
        textField(["output"], "Shape of the answer", { hint: "The path of a JSON Schema that the answer must fit." }),
      ),
    ),
    otherKeys([], [...IN_BOTH, ...IN_A_PROMPT]),
  ];
}

export function settingsForm() {
  return [
    grid(
      textField(["title"], "Title of the catalog", { wide: true }),
      textField(["instructions"], "What apps are told about it", { wide: true, lines: true }),
      localeField("Not chosen: 1234.5 and 2030-12-31"),
    ),
    variables("Words that every prompt can use, such as your company's name."),
    blanks("Shared blanks", "A prompt gets one when its wording uses it."),
    tables("Spreadsheets that every prompt can look things up in."),
    rarelyNeeded(() =>
      grid(
        textField(["name"], "Name in apps", { hint: "The folder's name, if left empty." }),
        textField(["rules"], "House rules", { hint: "The path of a JSON Schema that every prompt must satisfy." }),
      ),
    ),
    otherKeys([], [...IN_BOTH, "instructions", "rules"]),
  ];
}
