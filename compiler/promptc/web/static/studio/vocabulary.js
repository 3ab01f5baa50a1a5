// The compiler speaks of a file's keys. The form says the same with its own labels, from a problem's parts.

import { listed } from "../common/words.js";
import { HAS_CODEMIRROR, TYPE_LABELS } from "./format.js";
import { openFile, state } from "./state.js";
import { find } from "./tree.js";
import { spansOf } from "./wording/spans.js";

/**
 * @import {Problem} from "./state.js"
 *
 * @typedef {object} Parts See `Parts` in diagnostics/model.py.
 * @property {string} [kind]
 * @property {string[]} [arguments]
 * @property {string} [words]
 * @property {string} [key]
 * @property {string} [value]
 *
 * @typedef {{message?: string, help?: string}} Words What the form says in place of the compiler's sentence.
 */

/** @type {Record<string, string>} */
const FIELDS = {
  choices: "Choices",
  choices_from: "Choices from a table",
  default: "If left empty",
  default_from: "For someone signed in",
  required: "Must be filled in",
  suggestions: "Suggestions",
  type: "Kind",
};

const OPTIONAL = "untick “Must be filled in”";
const USE_BUTTONS = "For a blank or a condition, use the buttons below the wording.";
const ROW_KEY = "“Column that names each row”";
const IS_GONE = "Add a blank or a table of that name, or take the marked place out of the wording.";
const AS_FILE = "To send it as it is, choose “The file itself” under “Send as”.";
const AS_TABLE = "Add it with “Add a table” instead. “Table value” then puts it into the wording.";

/**
 * By a problem's kind, or else by its code.
 * @type {Record<string, (parts: Parts) => Words>}
 */
const PROBLEMS = {
  "accidental-comment": () => ({
    message: "This is read as a note for authors, so the AI would not get it.",
    help: "",
  }),
  conflict: ({ key = "", value = "" }) => ({ message: `“${FIELDS[key]}” does not go with “${FIELDS[value]}”.` }),
  "default-is-text": () => ({ help: `“If left empty” is plain text. To leave it out, empty this and ${OPTIONAL}.` }),
  "default-is-word": () => ({ help: `For nothing at all, empty this and ${OPTIONAL}.` }),
  "duplicate-name": () => ({ help: "Rename one, or give it a “Name in apps” under More settings." }),
  "free-text": () => ({ help: "Make it a drop-down, or ignore capitals." }),
  "may-be-left-out": () => ({ help: "Fill in its “If left empty”, or put this under “Only if…”." }),
  "missing-description": () => ({
    message: "Colleagues read this in their menu, so it is worth a sentence.",
    help: "",
  }),
  "needs-table-key": () => ({ help: `To look a row up, the table needs a ${ROW_KEY}.` }),
  "needs-type": (parts) => ({ help: `Give ${labels(parts)} the kind “${TYPE_LABELS[parts.value ?? ""]}”.` }),
  "new-blank": ({ words }) => ({
    message: `\`${words}\` is not a blank yet.`,
    help: openFile().kind === "shared" ? "Add it in Settings, as a shared blank or a fixed value." : IS_GONE,
  }),
  "not-text": () => ({ help: AS_FILE }),
  "office-file": () => ({ help: `Attach a copy as Word, PDF or plain text. ${AS_FILE}` }),
  "open-path": () => ({ help: "Use a drop-down, or one message with “Send only if…” for each file." }),
  placeholder: () => ({ help: "" }),
  "plain-text": ({ words }) => ({
    message: `This field is plain text, so \`${words}\` is sent as it stands.`,
    help: "Write the text itself here.",
  }),
  "render-failed": () => ({ help: "Check each calculation, and how each value prints. Click a chip to change it." }),
  "required-text": () => ({ help: `Say which answer counts. If it may be left blank, ${OPTIONAL}.` }),
  "says-optional": () => ({ help: `To make it optional, ${OPTIONAL}.` }),
  spreadsheet: () => ({ help: AS_TABLE }),
  "unused-argument": () => ({ help: "Put it into the wording with the Blank button, or remove it." }),
  unwritten: () => ({ message: "There is no wording here yet.", help: "" }),
};

/**
 * A problem's message and help, as the form says them.
 * @param {Problem} problem
 */
export function problemInForm(problem) {
  const { code, message, help, parts, unwritten } = problem;
  const words = PROBLEMS[parts.kind ?? ""] ?? PROBLEMS[code] ?? (unwritten ? PROBLEMS.unwritten : undefined);
  const said = { message: withLabels(message, parts), help, ...words?.(parts) };
  if (isStrayBraces(problem) && quotesCode(said.help)) return { ...said, help: USE_BUTTONS };
  if (code === "bad-table" && problem.here?.field.at(-1) === "choices_from" && !openFile().scope.tables.length)
    return { ...said, help: "Add it with “Add a table”, or change this blank's “Choices come from”." };
  const chip = chipOf(problem);
  if (!chip) return said;
  const [plain, advice] = [said.message, said.help].map((text) => aboutChip(text, chip));
  return {
    message: quotesCode(plain) ? `“${chip.words}” does not work as it stands.` : plain,
    help: quotesCode(advice) ? "Click it to change or remove it." : advice,
  };
}

/**
 * Whether it is about braces that cannot be read, in the wording of an author who is not shown tags.
 * @param {Problem} problem
 */
export function isStrayBraces({ code, here }) {
  const isHidden = HAS_CODEMIRROR && !state.showTags;
  return code === "template-syntax" && isHidden && Boolean(here?.within && isWording(here.field));
}

/** @param {import("./tree.js").Path} path */
export const isWording = (path) =>
  !path.length || ["template", "user", "assistant", "system", "text"].includes(String(path.at(-1)));

/** A table's row, as in `prices[plan]`, and its column if it has one. */
const CELL = /`([^`[\s]+)\[[^`\]]+\](?:\.([^`\s]+)|\["([^`]+)"\])?`/g;
/**
 * Whether a sentence quotes code that only somebody who types tags could use.
 * @param {string} text
 */
const quotesCode = (text) =>
  text.split("`").some((part, n) => n % 2 && /^\.|[{}|=(]|\bin \[|\bis (not )?defined/.test(part));

/**
 * The chip that a mistake is in, with the tag that it stands for. The author has not seen that tag.
 * @param {Problem} problem
 */
function chipOf({ here }) {
  if (!here?.within || state.showTags || !HAS_CODEMIRROR) return;
  const { tree, text } = openFile();
  const [wording, [from, to]] = [String(tree ? find(tree, here.field) : text), here.within];
  const key = here.field.at(-1);
  const passage = { when: `{% if ${wording} %}{% endif %}`, for: `{% for ${wording} %}{% endfor %}` }[String(key)];
  const span = passage ? spansOf(passage)?.[0] : spansOf(wording)?.find(({ start, end }) => start <= from && to <= end);
  if (span?.words) return { words: span.words, tag: (passage ?? wording).slice(span.start, span.end) };
}

/** @type {(text: string, chip: {words: string, tag: string}) => string} */
function aboutChip(text, { words, tag }) {
  const inside = tag.slice(2, -2).trim();
  const blanks = openFile().scope.blanks.map(({ name }) => name);
  const named = text
    .replaceAll(`\`${tag}\``, () => `“${words}”`)
    .replace(CELL, (_, table, dotted, bracketed) => `“${dotted ?? bracketed ?? table}”`);
  return withLabels(named, { arguments: blanks }).replaceAll(`\`${inside}\``, () => `“${words}”`);
}

/** @type {(fix: Problem["fixes"][number], problem: Problem) => string} */
export function fixInForm(fix, problem) {
  const [title, chip] = [fixTitle(fix), chipOf(problem)];
  return chip ? aboutChip(title, chip) : title;
}

/**
 * Whether the form leaves a fix out, because it could be told from the others only by reading a tag.
 * @type {(fix: Problem["fixes"][number], problem: Problem) => boolean}
 */
export const needsTags = (fix, problem) => Boolean(chipOf(problem)) && quotesCode(fixInForm(fix, problem));

/** @param {Problem["fixes"][number]} fix */
function fixTitle({ title, parts }) {
  const { kind, key = "", value = "" } = parts;
  if (kind === "add-argument") return `Add the blank \`${parts.arguments?.[0]}\``;
  if (kind === "remove-argument") return `Remove the blank ${labels(parts)}`;
  if (kind === "remove-key") return `${key === "required" ? "Untick" : "Clear"} “${FIELDS[key]}”`;
  if (kind !== "set-key") return title;
  if (key === "type") return `Give ${labels(parts)} the kind “${TYPE_LABELS[value]}”`;
  if (key === "default") return `Use \`${value}\` if it is left empty`;
  if (key === "required" && value === "no") return `Let people leave ${labels(parts)} blank`;
  return withLabels(title, parts);
}

/** @param {string} name */
function labelFor(name) {
  const blank = openFile().scope.blanks.find((other) => other.name === name);
  return blank ? `“${blank.label}”` : `\`${name}\``;
}

/** @param {Parts} parts */
const labels = (parts) => listed((parts.arguments ?? []).map(labelFor));

/**
 * The sentence with a label in place of the name of each blank that it is about.
 * @type {(text: string, parts: Parts) => string}
 */
function withLabels(text, parts) {
  let said = text;
  for (const name of parts.arguments ?? []) said = said.replaceAll(`\`${name}\``, () => labelFor(name));
  return said;
}
