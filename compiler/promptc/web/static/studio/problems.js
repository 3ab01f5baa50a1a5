// The compiler's findings, each with its fixes. A field takes those that are about it, then its card, then the page.

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { sentence } from "../common/words.js";
import { changeWithUndo, settled } from "./file.js";
import { makeBlank, meantAsBlank } from "./form/offers.js";
import { linkTo } from "./paths.js";
import { labelOf, openFile, state, update } from "./state.js";
import { inFormsWords } from "./vocabulary.js";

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
  const gist = ({ code, message, here, line }) =>
    code === "unknown-variable" ? message : `${message} ${here?.start} ${line}`;
  return [...Map.groupBy(problems, gist).values()].map(([first]) => problemView(first));
}

/** The titles of the compiler's own ways to make a blank, for which the form has one button. */
const MAKES_A_BLANK = /`\{\{|`arguments`|^Add the argument/;
const QUOTE_THE_AUTHOR = ["example-failed", "house-rule"];

/** @param {Problem} problem */
function problemView(problem) {
  const { severity, message, help, fixes, here, path, line, unwritten } = problem;
  const { kind, tree } = openFile();
  const inForm = state.tab === "form" && (tree !== null || kind === "shared");
  const newBlank = inForm && kind === "prompt" ? meantAsBlank(problem) : "";
  const [said, advice] = inForm ? forTheForm(problem, newBlank) : [message, help];
  return h(
    "div",
    { class: `problem ${inForm && (newBlank || unwritten) ? "offer " : ""}${severity}`, tabindex: -1 },
    h("p", {}, sentence(said)),
    advice && h("p", { class: "quiet" }, sentence(advice)),
    h(
      "div",
      { class: "fixes" },
      newBlank && button(sentence(`Make \`${newBlank}\` a blank`), () => makeBlank(newBlank, here?.field ?? [])),
      fixes
        .filter(({ title }) => !newBlank || !MAKES_A_BLANK.test(title))
        .map(({ title }) => button(sentence(inForm ? inFormsWords(title) : title), () => mend(problem, title))),
      !here && h("a", { href: linkTo(path) }, `Open ${labelOf(path)}`),
      here && !inForm && button(`Go to line ${line}`, () => select(here), { class: "plain" }),
    ),
  );
}

/**
 * For the mistakes that are a step on the way in a form, where the compiler's advice would be to type YAML.
 * @type {(problem: Problem, newBlank: string) => string[]}
 */
function forTheForm({ code, message, help, here, unwritten }, newBlank) {
  if (newBlank) return [`\`${newBlank}\` is not a blank yet.`, ""];
  if (code === "unknown-variable" && openFile().kind === "shared") {
    return [inFormsWords(message), "Add it in Settings, as a shared blank or a fixed value, and every prompt has it."];
  }
  if (code === "unused-argument") return [message, "Put it into the wording with the Blank button, or remove it."];
  if (code === "missing-description") return ["Colleagues read this in their menu, so it is worth a sentence.", ""];
  if (unwritten) return ["There is no wording here yet.", ""];
  const said = [message, here ? help : ""];
  return QUOTE_THE_AUTHOR.includes(code) ? said : said.map(inFormsWords);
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
