// A card for each blank, which the file calls an argument.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { ask, linesInput, selectInput, textInput } from "../dialogs.js";
import { CALLER_FACTS, TYPE_LABELS } from "../format.js";
import { problemsLeft } from "../problems.js";
import { openFile } from "../state.js";
import { mapping } from "../tree.js";
import { changeAndSay } from "../undo.js";
import { badge, menu } from "../widgets.js";
import {
  field,
  foldingCard,
  grid,
  itemButtons,
  listField,
  menuField,
  nameField,
  otherKeys,
  section,
  splitItems,
  textField,
  tickBox,
} from "./controls.js";
import { get, idOf, isYes, nameFor, nameFrom, set, stepsAt, textAt, unset } from "./places.js";

/**
 * @import {View} from "../../common/dom.js"
 * @import {Mapping, Path} from "../tree.js"
 */

/** @type {Record<string, {label: string, type?: string, hasChoices?: boolean}>} */
const KINDS = {
  text: { label: TYPE_LABELS.text },
  choice: { label: "Drop-down", hasChoices: true },
  several: { label: "Tick boxes", type: "list", hasChoices: true },
};
for (const [type, label] of Object.entries(TYPE_LABELS)) KINDS[type] ??= { label, type };
const KIND_OPTIONS = Object.entries(KINDS).map(([kind, { label }]) => [kind, label]);
const KEYS = [
  "title",
  "description",
  "type",
  "choices",
  "choices_from",
  "default",
  "default_from",
  "required",
  "suggestions",
];

const OF_ITS_KIND = KEYS.filter((key) => key !== "title" && key !== "description");

/** @type {(title: string, about: string) => View} */
export function blanks(title, about) {
  return section(["arguments"], {
    title,
    about,
    shape: Map,
    item: blank,
    add: button("Add a blank", () => askForBlank()),
  });
}

/**
 * Resolves to the new blank's name, unless the author cancels. If she `typesOn` after it, the dialog closes without
 * waiting for the studio, so that it takes none of her keys. A list needs a second dialog, which has to know the blank.
 * @returns {Promise<string | undefined>}
 */
export function askForBlank(kind = "text", title = "", typesOn = false) {
  return ask({
    title: "New blank",
    answers: { title, kind, choices: "" },
    body: (answers) => [
      h(
        "div",
        { class: "pair" },
        textInput("title", "What do people fill in?"),
        selectInput("kind", "Kind", KIND_OPTIONS),
      ),
      KINDS[answers.kind].hasChoices && linesInput("choices", "Choices, one a line"),
    ],
    actions: { Add: (answers) => addAsked(answers.title.trim(), answers.kind, answers.choices, typesOn) },
  });
}

/** @type {(title: string, kind: string, lines: string, typesOn: boolean) => Promise<string>} */
async function addAsked(title, kind, lines, typesOn) {
  if (!title) throw new Error("Say what people fill in, such as “Customer's name”.");
  const name = nameFor(title);
  const definition = asKind(mapping({ title }), kind);
  if (KINDS[kind].hasChoices) definition.set("choices", splitItems(lines, "\n"));
  const added = set(["arguments", name], definition);
  if (!typesOn || KINDS[kind].type === "list") await added;
  return name;
}

/**
 * What each blank had when it was last of each kind, so that a change of kind can be changed back.
 * @type {Map<string, Mapping>}
 */
const earlierKinds = new Map();

/** @type {(path: Path, old: Mapping, from: string, to: string) => Mapping} */
function changedKind(path, old, from, to) {
  /** @param {string} kind */
  const keyFor = (kind) => JSON.stringify([openFile().path, path, kind]);
  earlierKinds.set(keyFor(from), old);
  const keys = asKind(old, to);
  const twin = KINDS[to].hasChoices && earlierKinds.get(keyFor(to === "choice" ? "several" : "choice"));
  const earlier = earlierKinds.get(keyFor(to)) ?? (twin && asKind(twin, to));
  if (!earlier || (KINDS[to].hasChoices && KINDS[from]?.hasChoices)) return keys;
  for (const key of OF_ITS_KIND) {
    const value = earlier.get(key);
    if (value === undefined) keys.delete(key);
    else keys.set(key, value);
  }
  return keys;
}

/**
 * The keys that a blank has once it is of another kind.
 * @type {(old: Mapping, kind: string) => Mapping}
 */
function asKind(old, kind) {
  const { type, hasChoices } = KINDS[kind];
  const dropped = [
    "type",
    "default",
    "suggestions",
    ...(hasChoices ? [] : ["choices", "choices_from"]),
    ...(type ? ["default_from"] : []),
    ...(kind === "boolean" ? ["required"] : []),
  ];
  const keys = new Map([...old].filter(([key]) => !dropped.includes(key)));
  if (type) keys.set("type", type);
  if (hasChoices && !keys.has("choices") && !keys.has("choices_from"))
    keys.set("choices", old.get("suggestions") ?? []);
  if (kind === "boolean") keys.set("default", "no");
  return keys;
}

/** @type {(path: Path, edit: (old: Mapping) => Mapping, said: string) => Promise<void>} */
function redefine(path, edit, said) {
  const old = get(path);
  const value = edit(old instanceof Map ? new Map(old) : mapping(old ? { description: old } : {}));
  return changeAndSay(said, { op: "set", path, value });
}

/** @param {Path} path */
function kindOf(path) {
  const type = textAt([...path, "type"]) || "text";
  if (get([...path, "choices"]) === undefined && get([...path, "choices_from"]) === undefined) return type;
  return type === "list" ? "several" : "choice";
}

/** @param {Path} path */
function isRequired(path) {
  return get([...path, "required"]) === undefined
    ? get([...path, "default"]) === undefined
    : isYes([...path, "required"]);
}

/** @param {Path} path */
function blank(path) {
  const [name, kind] = [String(path[1]), kindOf(path)];
  const summary = [
    h("code", {}, name),
    badge(KINDS[kind]?.label ?? kind),
    !isRequired(path) && kind !== "boolean" && badge("optional"),
  ];
  /** @param {string} other */
  const setKind = (other) =>
    redefine(path, (old) => changedKind(path, old, kind, other), `Changed to ${KINDS[other].label.toLowerCase()}.`);
  const type = [...path, "type"];
  const label = textAt([...path, "title"]) || name[0]?.toUpperCase() + name.slice(1).replaceAll("_", " ");
  return foldingCard(path, label, summary, () => [
    grid(
      textField([...path, "title"], "Label", { placeholder: label }),
      nameField(path, "Name in the wording"),
      field(type, "Kind", menu({ id: idOf(type) }, KIND_OPTIONS, kind, setKind)),
      textField([...path, "description"], "Hint", { wide: true, lines: true, placeholder: "Shown below the field" }),
      KINDS[kind]?.hasChoices && choices(path),
      defaultField([...path, "default"], kind),
      (kind === "text" || kind === "choice") && callerField([...path, "default_from"]),
      (kind === "text" || kind === "list") &&
        listField([...path, "suggestions"], "Suggestions", { lines: true, placeholder: "One a line" }),
      kind !== "boolean" && requiredBox(path),
    ),
    otherKeys(path, KEYS),
  ]);
}

/** @param {Path} path */
function callerField(path) {
  const facts = CALLER_FACTS.map((fact) => [fact, `Their own ${fact.split(".")[1]}`]);
  return menuField(path, "For someone signed in", [["", "Ask as usual"], ...facts]);
}

/** @param {Path} path */
function requiredBox(path) {
  const required = [...path, "required"];
  const flip = () => (isRequired(path) ? set(required, "no") : unset(required));
  const hasDefault = get([...path, "default"]) !== undefined;
  return h(
    "div",
    { class: "field wide" },
    tickBox("Must be filled in", isRequired(path), flip, hasDefault && !isRequired(path)),
    problemsLeft(required),
  );
}

/** @type {(path: Path, kind: string) => View} */
function defaultField(path, kind) {
  const label = "If left empty";
  if (kind === "boolean") {
    const control = menu({ id: idOf(path) }, ["no", "yes"], isYes(path) ? "yes" : "no", (value) => set(path, value));
    return field(path, "Starts as", control);
  }
  if (KINDS[kind]?.type === "list") return listField(path, label, { lines: true, placeholder: "One item a line" });
  const known = openFile().scope.blanks.find(({ name }) => name === path[1])?.choices;
  const typed = [...path.slice(0, -1), "choices"];
  const values = Array.isArray(get(typed))
    ? stepsAt(typed).map((n) => textAt([...typed, n]))
    : stepsAt(typed).map(String);
  const options = known?.map(({ value, label: text }) => [value, text]) ?? values;
  if (kind === "choice" && options.length) return menuField(path, label, [["", "Nothing"], ...options]);
  return textField(path, label);
}

/** @param {Path} path */
function choices(path) {
  const typed = [...path, "choices"];
  const from = [...path, "choices_from"];
  const columns = openFile().scope.tables.flatMap(({ name, key, columns: headings }) =>
    headings.map((heading) => [heading === key ? name : `${name}.${heading}`, `Table ${name}: ${heading}`]),
  );
  /** @param {string} source */
  function setSource(source) {
    /** @param {Mapping} keys */
    function edit(keys) {
      for (const key of ["choices", "choices_from", "default"]) keys.delete(key);
      return source ? keys.set("choices_from", source) : keys.set("choices", []);
    }
    return redefine(path, edit, "Changed where the choices come from.");
  }
  const source = menu({ id: idOf(from) }, [["", "A list that I type"], ...columns], textAt(from), setSource);
  return [
    (columns.length > 0 || get(from) !== undefined) && field(from, "Choices come from", source, { wide: true }),
    get(typed) !== undefined && (get(typed) instanceof Map ? labelledChoices(typed) : plainChoices(typed)),
  ];
}

/** @param {Path} path */
function plainChoices(path) {
  const items = stepsAt(path).map((n) => textAt([...path, n]));
  const addLabels = () => set(path, new Map(items.map((item) => [item, item])));
  return [
    listField(path, "Choices", { lines: true, wide: true, keep: true, placeholder: "One a line" }),
    items.length > 0 &&
      h("div", { class: "field wide" }, tickBox("Show people other words than the AI gets", false, addLabels)),
  ];
}

/** @param {Path} path */
function labelledChoices(path) {
  const values = stepsAt(path).map(String);
  const rows = values.map((value) => {
    const place = [...path, value];
    return h(
      "div",
      { class: "line" },
      nameField(place, "The AI gets", false),
      textField(place, "People see", { keep: true }),
      itemButtons(place, value),
    );
  });
  const add = () => set([...path, nameFrom("choice", values)], "");
  const dropLabels = () => changeAndSay("Removed the labels.", { op: "set", path, value: values });
  return h(
    "div",
    { class: "field wide" },
    rows,
    problemsLeft(path),
    button("Add a choice", add),
    tickBox("Show people other words than the AI gets", true, dropLabels),
  );
}
