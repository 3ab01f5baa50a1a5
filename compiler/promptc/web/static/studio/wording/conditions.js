// The dialog behind "Only if…".

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { answer, ask, checkInput, dateInput, selectInput, textInput } from "../dialogs.js";
import { askForBlank } from "../form/blanks.js";
import { stepsAt } from "../form/places.js";
import { openFile, toast } from "../state.js";
import { canAddBlank, including, NEW, numberAsTyped, numberInTag, quoted, spoken, valuesOf } from "./names.js";
import { ALL_TESTS, testsFor } from "./tests.js";

/**
 * @import {View} from "../../common/dom.js"
 * @import {Answers} from "../dialogs.js"
 * @import {Loop} from "./spans.js"
 * @import {Condition, Subject} from "./tests.js"
 *
 * @typedef {object} Asked
 * @property {Loop[]} loops
 * @property {Condition} [made] The present condition.
 * @property {string} [removal] The label of the button that removes it.
 * @property {boolean} [otherwise] Whether it has an "Otherwise". Undefined if it can have none.
 *
 * @typedef {{test: string, otherwise: boolean}} Answered `test` is empty if the condition is to be removed.
 */

const JOINTS = [
  ["and", "All of these hold"],
  ["or", "Any of these holds"],
];

/**
 * Each clause is a row of the dialog. Its answers end in the number that `rows` has for it, as in `blank0`.
 * @type {(asked: Asked) => Promise<Answered | undefined>}
 */
export async function askForCondition(asked) {
  if (!subjects(asked).length && !canAddBlank())
    return void toast("Add a shared blank in Settings first, for this to depend on.");
  let answers = firstAnswers(asked);
  for (let isShown = subjects(asked).length > 0; ; isShown = true) {
    if (isShown) {
      const result = await ask(question(asked, answers));
      if (!result?.rows) return result;
      answers = result;
    }
    const name = await askForBlank("boolean");
    if (!name && !isShown) return;
    if (name) answers[`blank${rowWithNewBlank(answers)}`] = name;
  }
}

/** @param {Answers} answers */
const rowWithNewBlank = (answers) => answers.rows.find((/** @type {number} */ row) => answers[`blank${row}`] === NEW);

/** @type {(asked: Asked) => Subject[]} */
function subjects({ loops, made }) {
  const open = { type: "text", required: false, choices: null };
  /** @type {Subject[]} */
  const known = [
    ...openFile().scope.blanks,
    ...loops.flatMap(valuesOf).map(({ key, title }) => ({ ...open, name: key, label: title })),
  ];
  for (const { subject: name, values } of made?.clauses ?? []) {
    let type = values.length && !values[0].startsWith('"') ? "number" : "text";
    if (name === "today") type = "date";
    if (!known.some((other) => other.name === name))
      known.push({ ...open, name, label: spoken(name), type, required: type !== "text" });
  }
  return known;
}

/** @type {(asked: Asked) => Answers} */
function firstAnswers({ made, otherwise }) {
  if (!made) return { rows: [0], blank0: likeliest(), otherwise };
  /** @type {Answers} */
  const answers = { rows: [...made.clauses.keys()], joint: made.joint, otherwise };
  for (const [row, { subject, test, values }] of made.clauses.entries()) {
    const [value, end] = values.map((literal) => (literal[0] === '"' ? JSON.parse(literal) : numberAsTyped(literal)));
    answers[`blank${row}`] = subject;
    answers[`test${row}`] = test;
    answers[`value${row}`] = value;
    answers[`end${row}`] = end;
  }
  return answers;
}

/** A yes or no or a drop-down, and one of the prompt's own before one that all prompts share. */
function likeliest() {
  const closed = openFile().scope.blanks.filter(({ type, choices }) => type === "boolean" || choices);
  const own = closed.findLast(({ name }) => stepsAt(["arguments"]).includes(name));
  return (own ?? closed.at(-1))?.name ?? NEW;
}

/**
 * Its action gives the answers back if a new blank has to be made first.
 * @type {(asked: Asked, answers: Answers) => import("../dialogs.js").Question}
 */
function question(asked, first) {
  /** @param {Answers} answers */
  function body(answers) {
    const { rows } = answers;
    const add = () => answer({ rows: [...rows, Math.max(...rows) + 1] });
    const about = "Other wording, for when it does not hold.";
    const warning = "If you untick this, its wording is removed too.";
    return [
      rows.length > 1 && selectInput("joint", "Send it if", JOINTS),
      rows.map((/** @type {number} */ row) => clauseRow(asked, answers, row)),
      h("div", { class: "adders" }, button("Add a condition", add)),
      asked.otherwise !== undefined &&
        checkInput("otherwise", "Otherwise, say something else", asked.otherwise ? warning : about),
    ];
  }
  /** @param {Answers} answers */
  function OK(answers) {
    if (rowWithNewBlank(answers) !== undefined) return answers;
    const clauses = answers.rows.map((/** @type {number} */ row) => clause(asked, answers, row));
    return { test: clauses.join(` ${answers.joint} `), otherwise: Boolean(answers.otherwise) };
  }
  const removal = asked.removal ? { [asked.removal]: () => ({ test: "" }) } : {};
  return { title: "Send this only if…", answers: first, body, actions: { OK, ...removal } };
}

/** @type {(asked: Asked, answers: Answers, row: number) => View} */
function clauseRow(asked, answers, row) {
  const place = answers.rows.indexOf(row);
  const nth = place ? ` ${place + 1}` : "";
  const options = subjects(asked).map(({ name, label }) => [name, label]);
  if (canAddBlank()) options.push([NEW, "A new question…"]);
  const which = selectInput(`blank${row}`, `Blank${nth}`, options);
  const subject = subjects(asked).find(({ name }) => name === answers[`blank${row}`]);
  if (answers[`last${row}`] && answers[`last${row}`] !== subject?.name)
    answers[`value${row}`] = answers[`end${row}`] = "";
  answers[`last${row}`] = subject?.name;
  const remove = () => answer({ rows: answers.rows.filter((/** @type {number} */ other) => other !== row) });
  const props = { class: "plain sign", "aria-label": `Remove condition ${place + 1}` };
  return h(
    "div",
    { key: row, class: "line" },
    h("div", { class: "pair" }, which, subject && comparison(asked, answers, row, subject, nth)),
    answers.rows.length > 1 && button("✕", remove, props),
  );
}

/** @type {(asked: Asked, answers: Answers, row: number, subject: Subject, nth: string) => View} */
function comparison({ made }, answers, row, subject, nth) {
  const present = made?.clauses[row]?.subject === subject.name ? made.clauses[row] : undefined;
  const tests = including(Object.entries(testsFor(subject)), present?.test, ALL_TESTS[present?.test ?? ""]);
  const menu = selectInput(`test${row}`, `Answer${nth}`, tests);
  const test = answers[`test${row}`];
  /** @type {(name: string, label: string) => View} */
  function field(name, label) {
    if (!subject.choices || !hasMenu(test)) return (subject.type === "date" ? dateInput : textInput)(name, label);
    const choices = subject.choices.map((choice) => [choice.value, choice.label]);
    const written = present?.values[0] && String(JSON.parse(present.values[0]));
    return selectInput(name, label, including(choices, written, written));
  }
  if (test.includes("C")) return [menu, field(`value${row}`, `From${nth}`), field(`end${row}`, `To${nth}`)];
  return [menu, test.includes("B") && field(`value${row}`, `Value${nth}`)];
}

/** @param {string} test */
const hasMenu = (test) => !/lower|[<>]/.test(test);

/** @type {(asked: Asked, answers: Answers, row: number) => string} */
function clause(asked, answers, row) {
  const subject = /** @type {Subject} */ (subjects(asked).find(({ name }) => name === answers[`blank${row}`]));
  const test = answers[`test${row}`];
  /** @type {Record<string, string>} */
  const parts = { A: subject.name };
  if (test.includes("B")) parts.B = literal(subject, test, answers[`value${row}`]);
  if (test.includes("C")) parts.C = literal(subject, test, answers[`end${row}`]);
  if (parts.C && JSON.parse(parts.B) > JSON.parse(parts.C)) throw new Error("“From” comes after “To”.");
  const needsGuard = !subject.required && /[<>]/.test(test) && subject.type !== "text";
  const guarded = needsGuard ? `A is defined and ${test}` : test;
  return guarded.replace(/[ABC]/g, (/** @type {string} */ letter) => parts[letter]);
}

/** @type {(subject: Subject, test: string, typed?: string) => string} */
function literal({ type, label, choices }, test, typed = "") {
  if (!typed.trim()) throw new Error(`Say what “${label}” is compared with.`);
  const isChosen = choices && hasMenu(test);
  if (type === "number") return isChosen && Number.isFinite(Number(typed)) ? typed : numberInTag(typed);
  if (isChosen) return quoted(typed);
  return quoted(test.includes("lower") ? typed.trim().toLowerCase() : typed.trim());
}
