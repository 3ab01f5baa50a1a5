// What decides about a whole message: its condition, what it repeats for, and the blank that chooses its file.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { listed } from "../../common/words.js";
import { addToCatalog } from "../attaching.js";
import { ask, note, selectInput } from "../dialogs.js";
import { settled } from "../file.js";
import { baseName, folderOf } from "../paths.js";
import { problemsLeft } from "../problems.js";
import { openFile, state } from "../state.js";
import { askForCondition } from "../wording/conditions.js";
import { listOptions } from "../wording/lists.js";
import { including } from "../wording/names.js";
import { fileNamed } from "../wording/shared.js";
import { spansOf } from "../wording/spans.js";
import { grid, textField } from "./controls.js";
import { idOf, set, textAt, unset } from "./places.js";

/**
 * @import {View} from "../../common/dom.js"
 * @import {Answers} from "../dialogs.js"
 * @import {Path} from "../tree.js"
 * @import {Loop, Span} from "../wording/spans.js"
 */

// The studio reads a message's `when` and `for` as these passages.
/** @param {Path} path */
const conditionAt = (path) => spansOf(`{% if ${textAt(path)} %}{% endif %}`)?.[0];
/** @param {Path} path */
const repeatAt = (path) => spansOf(`{% for ${textAt(path)} %}{% endfor %}`)?.[0];

/** @type {(path: Path) => Loop[]} */
export const loopsAround = (path) =>
  path.map((_, depth) => repeatAt([...path.slice(0, depth), "for"])?.made).filter(Boolean);

/**
 * A chip that opens a dialog. What no dialog has, and what is being typed, is a text field instead.
 * @type {(path: Path, span: Span | undefined, open: () => unknown, asText: () => View) => View}
 */
function rule(path, span, open, asText) {
  if (state.showTags || state.typed?.id === idOf(path) || (span ? !span.words : !state.busy)) return grid(asText());
  const chip = button(span?.words ?? "…", open, { id: idOf(path), class: "rule", title: "Click to change or remove" });
  const skipped = span?.skipped && h("span", { class: "quiet" }, "Not sent with the preview's values.");
  return [h("div", { class: "adders" }, chip, skipped), problemsLeft(path)];
}

/** @param {Path} path Of the message's `when`. */
export async function changeCondition(path) {
  await settled();
  const made = conditionAt(path)?.made;
  const answered = await askForCondition({ loops: loopsAround(path), made, removal: made && "Remove the condition" });
  if (answered) await (answered.test ? set(path, answered.test) : unset(path));
}

/** @param {Path} path */
export function conditionRule(path) {
  const asText = () => textField(path, "Sent only if", { wide: true, hint: "Empty this to send it always." });
  return rule(path, conditionAt(path), () => changeCondition(path), asText);
}

/** @param {Path} path */
export function repeatRule(path) {
  const hint = "`row in tickets` repeats them for each row of the table `tickets`.";
  async function open() {
    await settled();
    const { item, source } = repeatAt(path)?.made ?? {};
    await ask({
      title: "Repeat these messages",
      answers: { source },
      body: () => selectInput("source", "For each of", including(listOptions(), source)),
      actions: { OK: (answers) => set(path, `${item} in ${answers.source}`) },
    });
  }
  return rule(path, repeatAt(path), open, () => textField(path, "For each", { wide: true, keep: true, hint }));
}

/**
 * Each way in which a drop-down's choices name files of the catalog, such as `policies/eu.md` and `policies/us.md`.
 * @returns {{pattern: string, blank: string, label: string, files: string[]}[]}
 */
function fileSeries() {
  const paths = state.files.map(({ path }) => path).filter((path) => !/\.ya?ml$/i.test(path));
  const menus = openFile().scope.blanks.filter(({ type, choices }) => choices && type !== "list");
  return menus.flatMap(({ name, label, choices }) => {
    const exact = (choices ?? []).map(({ value }) => value);
    const small = exact.map((value) => value.toLowerCase());
    const spellings = {
      [`{{ ${name} }}`]: exact,
      ...(String(small) !== String(exact) && { [`{{ ${name} | lower }}`]: small }),
    };
    return Object.entries(spellings).flatMap(([tag, values]) =>
      paths
        .filter((path) => path.includes(values[0]))
        .flatMap((path) => {
          const at = path.lastIndexOf(values[0]);
          const [before, after] = [path.slice(0, at), path.slice(at + values[0].length)];
          const files = values.map((value) => before + value + after);
          return files.every((file) => state.labels.has(file))
            ? [{ pattern: `/${before}${tag}${after}`, blank: name, label, files }]
            : [];
        }),
    );
  });
}

/**
 * Resolves to the path, with the blank's tag in it, or to one file's path if it is no longer to depend on a blank.
 * @type {(present?: string) => Promise<string | undefined>}
 */
export function askForChosenFile(present) {
  /** @param {{pattern: string, files: string[]}} series */
  const isPresent = ({ pattern }) => Boolean(present && pattern.endsWith(present));
  /** @param {Answers} answers */
  function body(answers) {
    const all = fileSeries();
    answers.pattern ??= all.find(isPresent)?.pattern;
    const options = all.map(({ pattern, label, files }) => [
      pattern,
      `${label}: ${listed(files.slice(0, 3).map(baseName))}`,
    ]);
    return [
      note(
        "Each choice of a drop-down needs a file that is named after it, such as `eu.md` for EU and `us.md` for US.",
      ),
      options.length
        ? selectInput("pattern", "Drop-down and files", options)
        : note("No drop-down has such files yet."),
      h("div", { class: "adders" }, button("Add files from this computer…", addToCatalog)),
    ];
  }
  /** @param {Answers} answers */
  function chosen({ pattern }) {
    const series = fileSeries().find((other) => other.pattern === pattern);
    if (!series) throw new Error("Add a drop-down, and a file for each of its choices, first.");
    return series;
  }
  const OK = (/** @type {Answers} */ answers) => (isPresent(chosen(answers)) ? present : answers.pattern);
  const always = (/** @type {Answers} */ answers) => `/${chosen(answers).files[0]}`;
  return ask({
    title: "A file that depends on a blank",
    body,
    actions: { OK, ...(present && { "Always send the first": always }) },
  });
}

/**
 * Undefined unless a blank chooses the file.
 * @type {(path: Path, asText: () => View) => View}
 */
export function chosenFileRule(path, asText) {
  const typed = textAt(path);
  if (!typed.includes("{{") || fileNamed(typed)) return;
  const spans = spansOf(typed);
  const name = spans?.length === 1 && spans[0].made?.steps?.[0].operand.what;
  const label = openFile().scope.blanks.find((blank) => blank.name === name)?.label;
  const folder = folderOf(typed.split("{{")[0]).replace(/^\//, "");
  const words = `The file chosen by ${label}${folder && `, from ${folder}`}`;
  const span = spans && { ...spans[0], words: label ? words : "" };
  async function open() {
    const chosen = await askForChosenFile(typed);
    if (chosen) await set(path, chosen);
  }
  return rule(path, span, open, asText);
}
