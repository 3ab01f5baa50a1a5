// What the studio has said about a wording's tags, and questions that can be answered from that.

import { openFile } from "../state.js";
import { isKnownCondition } from "./tests.js";

/**
 * @typedef {object} Span One tag. See web/studio/wording/spans.py.
 * @property {string} kind `value`, `shared`, `note`, `literal` or `tag`; or, in a passage, `if`, `elif`, `for`, `raw`,
 *   `else` or `end`.
 * @property {number} start
 * @property {number} end
 * @property {string} words What its chip says. Without them, it shows as it is.
 * @property {boolean} [is_unknown] Whether it prints something that has no such name, or cannot be read.
 * @property {any} [made] What its dialog starts with.
 * @property {number | null} [passage] The same for all the tags of one passage.
 * @property {boolean | null} [skipped] Whether the preview's values skip the branch that it heads.
 *
 * @typedef {{from: number, to: number, insert?: string}} Edit
 *
 * @typedef {object} Box A wording as it is now, in the editor or in the plain text box.
 * @property {string} text
 * @property {number} from Where the selection starts.
 * @property {number} to
 * @property {Span[]} spans
 * @property {Loop[]} loops The repeated messages that it is in.
 * @property {(edits: Edit[], caret?: number) => void} edit The caret is a place in the new text.
 * @property {(insert: string, from?: number, to?: number, caret?: number) => void} put In the place of the selection,
 *   unless told. The caret is a place in `insert`.
 *
 * @typedef {{item: string, source: string}} Loop
 */

/** The filters for which the dialogs have a choice under "How it prints". */
const PRINTED = ["", "money", "decimals", "grouped", "round", "date", "upper", "lower", "capitalize", "title"];
export const LIST_FILTERS = ["", "sentence", "length"];

/** @param {Span} span */
function hasDialog({ kind, made }) {
  if (kind === "if" || kind === "elif") return made && isKnownCondition(made);
  if (kind !== "value") return true;
  const { name, argument } = made.printed;
  if (name === "round") return argument === null;
  if (name === "date") return argument === "long" || argument === "short";
  return PRINTED.includes(name) || (LIST_FILTERS.includes(name) && made.steps.length === 1);
}

/**
 * Undefined until the studio has seen this text. A box does not show a wording's last line break.
 * @type {(text: string) => Span[] | undefined}
 */
export function spansOf(text) {
  const { wordings } = openFile();
  const spans = wordings.get(text) ?? wordings.get(`${text}\n`);
  for (const span of spans ?? []) if (span.words && !hasDialog(span)) span.words = "";
  return spans;
}

/**
 * The tags of each passage, outer ones first.
 * @param {Span[]} spans
 */
export function passages(spans) {
  const inPassages = spans.filter(({ passage }) => passage != null);
  const groups = [...Map.groupBy(inPassages, ({ passage }) => passage).values()];
  return groups.filter((tags) => tags.length > 1 && tags.at(-1)?.kind === "end");
}

/** @param {Span[]} tags */
export const extent = (tags) => ({ from: tags[0].start, to: tags[tags.length - 1].end });

/** @type {(text: string, at: number) => number} */
export const lineStart = (text, at) => (at ? text.lastIndexOf("\n", at - 1) + 1 : 0);

/** @type {(text: string, at: number) => number} */
export function lineEnd(text, at) {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
}

/**
 * Whether nothing else is on its lines. Such a tag vanishes from the message, with its line break.
 * @type {(text: string, span: {start: number, end: number}) => boolean}
 */
export const isAlone = (text, { start, end }) =>
  !text.slice(lineStart(text, start), start).trim() && !text.slice(end, lineEnd(text, end)).trim();

/**
 * The repeats that hold at a place: of the messages, and of the passages around it.
 * @type {(box: Pick<Box, "spans" | "loops">, at: number) => Loop[]}
 */
export function loopsAt({ spans, loops }, at) {
  const around = passages(spans).filter((tags) => tags[0].kind === "for" && tags[0].end <= at && at <= tags[1].start);
  return [...loops, ...around.map(([{ made }]) => made).filter(Boolean)];
}

/**
 * In order, and with no two overlapping.
 * @param {Edit[]} edits
 */
export function inOrder(edits) {
  let last = 0;
  return edits
    .toSorted((one, other) => one.from - other.from)
    .map((edit) => {
      const from = Math.max(edit.from, last);
      last = Math.max(edit.to, from);
      return { ...edit, from, to: last };
    });
}

/** @type {(text: string, edits: Edit[]) => string} */
export const edited = (text, edits) =>
  inOrder(edits).reduceRight(
    (whole, { from, to, insert = "" }) => whole.slice(0, from) + insert + whole.slice(to),
    text,
  );
