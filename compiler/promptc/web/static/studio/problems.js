// The compiler's findings, each with its fixes. A field takes those that are about it, then its card, then the page.

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { sentence } from "../common/words.js";
import { settled } from "./file.js";
import { blankOffer, keepBraces } from "./form/offers.js";
import { linkTo } from "./paths.js";
import { labelOf, openFile, state, update } from "./state.js";
import { changeAndSay } from "./undo.js";
import { fixInForm, isStrayBraces, isWording, needsTags, problemInForm } from "./vocabulary.js";
import { selectMistake } from "./wording/mistakes.js";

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
  const gist = ({ parts, message, here, line }) => {
    if (parts.kind !== "new-blank") return `${message} ${isInForm() && here ? here.field : [here?.start, line]}`;
    return isInForm() && openFile().kind === "prompt" ? String(here?.field) : parts.words;
  };
  return [...Map.groupBy(problems, gist).values()].map(([first]) => problemView(first));
}

function isInForm() {
  const { kind, tree } = openFile();
  return state.tab === "form" && (tree !== null || kind === "shared");
}

/**
 * Whether a fix does what one of the form's own buttons for a new blank does.
 * @param {Problem["fixes"][number]} fix
 */
function isOffered(fix) {
  const { parts } = fix;
  const exists = openFile().scope.blanks.some(({ name }) => parts.arguments?.includes(name));
  return parts.kind === "add-argument" || (parts.kind === "write-blank" && !exists) || keepsAsText(fix);
}

/** @param {Problem["fixes"][number]} fix */
const keepsAsText = ({ edits }) => edits.some(([, , text]) => text.includes("{% raw %}"));

/** @param {Problem} problem */
function problemView(problem) {
  const { severity, parts, here, path, line, unwritten } = problem;
  const inForm = isInForm();
  const isNewBlank = inForm && openFile().kind === "prompt" && parts.kind === "new-blank";
  const offer = isNewBlank && here ? blankOffer(here.field) : undefined;
  const { message, help } = inForm ? problemInForm(problem) : problem;
  const readable = problem.fixes.filter((fix) => !inForm || !needsTags(fix, problem));
  const fixes = readable.filter((fix) => !offer || (offer.hasOtherFixes && !isOffered(fix)));
  const isStray = inForm && !offer && isStrayBraces(problem) && !problem.fixes.some(keepsAsText);
  const isElsewhere = inForm && !here;
  return h(
    "div",
    { class: `problem ${inForm && (offer || unwritten) ? "offer " : ""}${severity}`, tabindex: -1 },
    h("p", {}, sentence(offer?.message ?? message)),
    help && !isElsewhere && !offer && h("p", { class: "quiet" }, sentence(help)),
    h(
      "div",
      { class: "fixes" },
      offer?.first,
      fixes.map((fix) =>
        button(sentence(inForm ? fixInForm(fix, problem) : fix.title), () => mend(problem, fix.title)),
      ),
      offer?.last,
      isStray && button("Keep the braces as text", () => keepBraces(problem)),
      !here && h("a", { href: linkTo(path) }, `Open ${labelOf(path)}`),
      here && !inForm && button(`Go to line ${line}`, () => select(here), { class: "plain" }),
      inForm &&
        here?.within &&
        !unwritten &&
        isWording(here.field) &&
        button("Show where", () => selectMistake(problem), { class: "plain" }),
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
  await changeAndSay("Mended.", { op: "text", value });
}

/** @param {{start: number, end: number}} span */
function select({ start, end }) {
  update({ tab: "yaml" });
  const box = /** @type {HTMLTextAreaElement} */ (document.querySelector("#editor textarea"));
  box.setSelectionRange(start, end);
  box.focus();
}
