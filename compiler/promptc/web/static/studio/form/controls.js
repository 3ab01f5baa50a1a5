// The form's fields, cards and sections. Each is bound to a place in the file, and shows the mistakes made there.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { listed, sentence } from "../../common/words.js";
import { change } from "../file.js";
import { problemsLeft } from "../problems.js";
import { followChoices, rename as renameAll } from "../saving.js";
import { state, toast, update } from "../state.js";
import { changeAndSay } from "../undo.js";
import { menu } from "../widgets.js";
import { formerItems, typedList, withLines } from "./lines.js";
import { get, idOf, isYes, nameFrom, removing, set, stepsAt, takenNames, textAt, unset, written } from "./places.js";

/**
 * @import {Props, View} from "../../common/dom.js"
 * @import {Path} from "../tree.js"
 * @typedef {{hint?: string, wide?: boolean, placeholder?: string, lines?: boolean, keep?: boolean}} Looks
 *   With `keep`, the key stays in the file when its field is left empty.
 */

/**
 * The properties of a text control. It shows `value`, except while somebody is typing in it.
 * @type {(id: string, value: string, enter: (text: string) => unknown, leave?: (text: string) => unknown) => Props}
 */
export function typing(id, value, enter, leave) {
  return {
    id,
    dir: "auto",
    value: state.typed?.id === id ? state.typed.text : value,
    oninput({ target }) {
      state.typed = { id, text: target.value };
      enter(target.value);
    },
    onchange: ({ target }) => leave?.(target.value),
    onblur({ target }) {
      if (state.typed?.id === id) leave?.(target.value);
      if (state.typed) update({ typed: null });
    },
  };
}

/** @type {(path: Path, label: string, control: View, looks?: Looks) => View} */
export function field(path, label, control, { hint, wide } = {}) {
  return h(
    "div",
    { class: wide ? "field wide" : "field" },
    h("label", { for: idOf(path) }, label),
    control,
    hint && h("small", {}, sentence(hint)),
    // A short form's place is its card's too, and the card has more room.
    written(path) === path && problemsLeft(path),
  );
}

/** @param {string} what */
export const onlyInYaml = (what) =>
  h(
    "p",
    { class: "elsewhere" },
    h("span", {}, sentence(what)),
    button("Edit as YAML", () => update({ tab: "yaml" }), { class: "plain" }),
  );

/** @type {(path: Path, label: string) => View} */
export const unfit = (path, label) => [
  onlyInYaml(`${label} is written in a way that the form cannot show.`),
  problemsLeft(path),
];

/**
 * Names the keys that the form has no field for. They stay as they are.
 * @type {(path: Path, known: string[]) => View}
 */
export function otherKeys(path, known) {
  const others = stepsAt(path).filter((key) => !known.includes(String(key)));
  return others.length > 0 && onlyInYaml(`Also set here: ${listed(others.map((key) => `\`${key}\``))}.`);
}

/** @type {(path: Path, label: string, looks?: Looks) => View} */
export function textField(path, label, looks = {}) {
  if (typeof get(path) === "object") return unfit(path, label);
  const { placeholder, lines, keep } = looks;
  const props = typing(
    idOf(path),
    textAt(path),
    (text) => set(path, text),
    (text) => text || keep || unset(path),
  );
  const isLong = lines || textAt(path).includes("\n");
  const control = isLong
    ? h("textarea", { ...props, placeholder, rows: 1 })
    : h("input", { ...props, placeholder, type: "text", autocomplete: "off" });
  return field(path, label, control, looks);
}

/** @type {(text: string, separator: string) => string[]} */
export const splitItems = (text, separator) =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

/** The list that is being typed in. */
let typed = /** @type {import("./lines.js").TypedList | null} */ (null);

/**
 * A list of texts: one a line with `lines`, and otherwise with commas between them.
 * @type {(path: Path, label: string, looks?: Looks) => View}
 */
export function listField(path, label, looks = {}) {
  const items = [get(path) ?? []].flat().filter(Boolean);
  const separator = looks.lines ? "\n" : ",";
  if (items.some((item) => typeof item !== "string" || item.includes(separator))) return unfit(path, label);
  const shown = items.join(looks.lines ? "\n" : ", ");
  /** @param {string} text */
  function enter(text) {
    if (typed?.id !== idOf(path)) typed = typedList(idOf(path), items.map(String));
    typed = withLines(typed, text.split(separator));
    return set(path, splitItems(text, separator));
  }
  /** @param {string} text */
  function leave(text) {
    const [before, after] = [typed && formerItems(typed), splitItems(text, separator)];
    typed = null;
    if (before && path[0] === "arguments" && path[2] === "choices") return followChoices(path, before, after);
    return after.length || looks.keep || unset(path);
  }
  const props = typing(idOf(path), shown, enter, leave);
  const { placeholder } = looks;
  const control = looks.lines
    ? h("textarea", { ...props, placeholder, rows: 2 })
    : h("input", { ...props, placeholder, type: "text" });
  return field(path, label, control, looks);
}

/** @type {(path: Path, label: string, choices: (string | string[])[]) => View} */
export function menuField(path, label, choices) {
  if (typeof get(path) === "object") return unfit(path, label);
  const control = menu({ id: idOf(path) }, choices, textAt(path), (value) => (value ? set(path, value) : unset(path)));
  return field(path, label, control);
}

/** @type {(label: string, checked: boolean, flip: () => unknown, disabled?: boolean) => View} */
export const tickBox = (label, checked, flip, disabled) =>
  h("label", { class: "tick" }, h("input", { type: "checkbox", checked, disabled, onclick: flip }), label);

/** @type {(path: Path, label: string) => View} */
export const flagField = (path, label) => [
  tickBox(label, isYes(path), () => (isYes(path) ? unset(path) : set(path, "yes"))),
  problemsLeft(path),
];

/**
 * A key that the author chooses. It is renamed when the field is left, and the wording that uses it is too.
 * @type {(path: Path, label: string, isTemplateName?: boolean) => View}
 */
export function nameField(path, label, isTemplateName = true) {
  const [old, id] = [String(path.at(-1)), `${idOf(path)}--name`];
  /** @param {string} text */
  function rename(text) {
    const name = isTemplateName ? nameFrom(text, []) : text.trim();
    state.typed = null;
    if (!text.trim() || name === old) return update();
    const taken = isTemplateName ? takenNames() : stepsAt(path.slice(0, -1));
    if (taken.includes(name)) return toast(`The name \`${name}\` is taken.`);
    if (state.unfolded.has(idOf(path))) state.unfolded.add(idOf([...path.slice(0, -1), name]));
    return renameAll(path, name);
  }
  const input = h("input", {
    ...typing(id, old, () => update(), rename),
    type: "text",
    spellcheck: "false",
    autocomplete: "off",
  });
  return h("div", { class: "field" }, h("label", { for: id }, label), input);
}

/** @type {(...fields: View[]) => View} */
export const grid = (...fields) => h("div", { class: "grid" }, fields);

/**
 * Buttons that move and remove the item at `path`.
 * @type {(path: Path, name: string) => View}
 */
export function itemButtons(path, name) {
  const parent = path.slice(0, -1);
  const steps = stepsAt(parent);
  const index = steps.indexOf(path[path.length - 1]);
  /** @type {(sign: string, way: string, to: number) => View} */
  function mover(sign, way, to) {
    function move() {
      change({ op: "move", path, to });
      const buttons = [way, "up", "down"].map((other) => document.getElementById(`${idOf([...parent, to])}--${other}`));
      buttons.find((other) => other?.matches(":enabled"))?.focus();
    }
    const label = `Move ${name} ${way}`;
    return button(sign, move, {
      id: `${idOf([...parent, index])}--${way}`,
      class: "plain sign",
      title: label,
      "aria-label": label,
      disabled: to < 0 || to >= steps.length,
    });
  }
  const remove = () => changeAndSay(`Removed ${name}.`, ...removing(path));
  return [
    steps.length > 1 && [mover("↑", "up", index - 1), mover("↓", "down", index + 1)],
    button("✕", remove, { class: "plain sign", title: `Remove ${name}`, "aria-label": `Remove ${name}` }),
  ];
}

/** @type {(path: Path, name: string, heading: View, body: View) => View} */
export function card(path, name, heading, body) {
  return h(
    "div",
    { class: "card", role: "group", "aria-label": name },
    h("header", {}, heading, itemButtons(path, name)),
    body,
    problemsLeft(path),
  );
}

/**
 * A button that folds and unfolds, and what it shows.
 * @type {(id: string, label: View, body: () => View) => View[]}
 */
export function folding(id, label, body) {
  const isOpen = state.unfolded.has(id);
  function flip() {
    if (!state.unfolded.delete(id)) state.unfolded.add(id);
    update();
  }
  return [button(label, flip, { class: "fold", "aria-expanded": isOpen }), isOpen && body()];
}

/** @type {(path: Path, name: string, summary: View, body: () => View) => View} */
export function foldingCard(path, name, summary, body) {
  const [heading, shown] = folding(idOf(path), [h("b", {}, name), summary], body);
  return card(path, name, heading, shown);
}

/** @type {(title: string, about: string, beside?: View) => View} */
export const sectionHeader = (title, about, beside) =>
  h("header", {}, h("h3", {}, title), h("p", { class: "quiet" }, about), beside);

/**
 * One card for each item at `path`, which is a list or a mapping as `shape` says.
 * @typedef {{title: string, about: string, shape: Function, item: (path: Path, index: number) => View, add: View}} Section
 * @type {(path: Path, section: Section) => View}
 */
export function section(path, { title, about, shape, item, add }) {
  const fits = !get(path) || get(path) instanceof shape;
  return h(
    "section",
    { "aria-label": title },
    sectionHeader(title, about, fits && add),
    fits ? [stepsAt(path).map((step, n) => item([...path, step], n)), problemsLeft(path)] : unfit(path, title),
  );
}
