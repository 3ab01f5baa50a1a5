// The compiler's findings, each with its fixes. A field takes those that are about it, then its card, then the page.

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { sentence } from "../common/words.js";
import { changeWithUndo, settled } from "./file.js";
import { makeBlank } from "./form/offers.js";
import { linkTo } from "./paths.js";
import { labelOf, openFile, state, update } from "./state.js";
import { fixInForm, problemInForm } from "./vocabulary.js";

/**
 * @import {Problem} from "./state.js"
 * @import {Path} from "./tree.js"
 */

/** @type {Set<Problem>} */
const placed = new Set();

export const startPlacingProblems = () => placed.clear();

/**
 * Those at or below `path` that have not been drawn yet.
 * @param {Path} path
 */
export function problemsLeft(path) {
  /** @param {Problem} problem */
  const isBelow = ({ here }) => path.every((step, n) => step === here?.field[n]);
  const problems = openFile().problems.filter((problem) => !placed.has(problem) && isBelow(problem));
  for (const problem of problems) placed.add(problem);
  /** @param {Problem} problem */
  const gist = ({ parts, message, here, line }) =>
    parts.kind === "new-blank" ? parts.words : `${message} ${here?.start} ${line}`;
  return [...Map.groupBy(problems, gist).values()].map(([first]) => problemView(first));
}

/**
 * Whether a fix does what the form's own button "Make … a blank" does.
 * @param {import("./vocabulary.js").Parts} parts
 */
function makesABlank({ kind, arguments: names }) {
  const exists = openFile().scope.blanks.some(({ name }) => names?.includes(name));
  return kind === "add-argument" || (kind === "write-blank" && !exists);
}

/** @param {Problem} problem */
function problemView(problem) {
  const { severity, parts, here, path, line, unwritten } = problem;
  const { kind, tree } = openFile();
  const inForm = state.tab === "form" && (tree !== null || kind === "shared");
  const newBlank = inForm && here && kind === "prompt" && parts.kind === "new-blank" ? parts.words : "";
  const { message, help } = inForm ? problemInForm(problem) : problem;
  const fixes = problem.fixes.filter((fix) => !(newBlank && makesABlank(fix.parts)));
  const isElsewhere = inForm && !here;
  return h(
    "div",
    { class: `problem ${inForm && (newBlank || unwritten) ? "offer " : ""}${severity}`, tabindex: -1 },
    h("p", {}, sentence(message)),
    help && !isElsewhere && h("p", { class: "quiet" }, sentence(help)),
    h(
      "div",
      { class: "fixes" },
      newBlank && button(sentence(`Make \`${newBlank}\` a blank`), () => makeBlank(newBlank, here?.field ?? [])),
      fixes.map((fix) => button(sentence(inForm ? fixInForm(fix) : fix.title), () => mend(problem, fix.title))),
      !here && h("a", { href: linkTo(path) }, `Open ${labelOf(path)}`),
      here && !inForm && button(`Go to line ${line}`, () => select(here), { class: "plain" }),
    ),
  );
}

/** @type {(problem: Problem, title: string) => Promise<void>} */
async function mend({ message, line }, title) {
  // A fix fits only the text that it was worked out for, so it is looked up again once nothing is under way.
  await settled();
  const { problems, text } = openFile();
  const fix = problems
    .find((other) => other.message === message && other.line === line)
    ?.fixes.find((f) => f.title === title);
  if (!fix) return;
  const value = fix.edits.reduceRight(
    (mended, [start, end, insert]) => mended.slice(0, start) + insert + mended.slice(end),
    text,
  );
  await changeWithUndo("Mended.", { op: "text", value });
}

/** @param {{start: number, end: number}} span */
function select({ start, end }) {
  update({ tab: "yaml" });
  const box = /** @type {HTMLTextAreaElement} */ (document.querySelector("#editor textarea"));
  box.setSelectionRange(start, end);
  box.focus();
}
