// What the wording's buttons and chips do: ask, and then write the answer into the box.

import { chooseAndAdd } from "../attaching.js";
import { ask, note, pick } from "../dialogs.js";
import { askForBlank } from "../form/blanks.js";
import { nameFrom, takenNames } from "../form/places.js";
import { openFile, toast } from "../state.js";
import { askForCondition } from "./conditions.js";
import { askForList, isRepeat, itemLine, listOptions, listTag } from "./lists.js";
import { blankNamed, canAddBlank, NEW, tableNamed, values } from "./names.js";
import { chosenText, otherwiseAfter, presentCondition, removal, retagged, unwrapped, wrapped } from "./passages.js";
import { askForNote, askForSharedText } from "./shared.js";
import { edited, extent, isAlone, LIST_FILTERS, lineEnd, lineStart, loopsAt, passages } from "./spans.js";
import { askForValue, NUMBER } from "./values.js";

/**
 * @import {Listing} from "./lists.js"
 * @import {Box, Edit, Span} from "./spans.js"
 */

const NOTE = "#note";

/** @type {(box: Box, tag: string | undefined) => void} */
function put(box, tag) {
  if (tag) box.put(tag);
}

/** @param {Box} box */
export async function putBlank(box) {
  const key = await pick("Put in a blank", "", [
    ...(canAddBlank() ? [{ key: NEW, title: "New blank…", about: "Something else for people to fill in." }] : []),
    ...values(loopsAt(box, box.from)),
    { key: NOTE, title: "A note…", about: "For other authors. The AI does not get it." },
  ]);
  if (key === NOTE) return put(box, await askForNote());
  if (key) await (key === NEW ? putNewBlank(box) : putNamed(box, key));
}

/**
 * Its label starts as the words that are selected.
 * @param {Box} box
 */
export async function putNewBlank(box) {
  const selected = box.text.slice(box.from, box.to);
  const title = selected.length < 40 && !/\{[{%#]/.test(selected) ? selected.replace(/[[\]<>{}]/g, "").trim() : "";
  const name = await askForBlank("text", title, true);
  if (name) await putNamed(box, name);
}

/** @type {(box: Box, name: string) => Promise<void>} */
export async function putNamed(box, name) {
  if (blankNamed(name)?.type !== "list") return put(box, `{{ ${name} }}`);
  const listing = await askForList({ source: name, form: "bullets" });
  if (listing) writeList(box, box.from, box.to, listing);
}

/** @param {Box} box */
export const putSharedText = async (box) => put(box, await askForSharedText());

/** @param {Box} box */
export async function putTableValue(box) {
  if (!openFile().scope.tables.length) await offerATable();
  const [table] = openFile().scope.tables;
  if (!table) return;
  const made = { steps: [{ operator: "", operand: { what: table.name } }], printed: null };
  put(box, await askForValue("Put in a table's value", made, loopsAt(box, box.from)));
}

/** Resolves once the author has added a table, or has chosen not to. */
async function offerATable() {
  const about = "A table is a spreadsheet, such as a price list, in which the wording looks things up.";
  if (!canAddBlank()) return toast(`${about} For shared text, add it in Settings first.`);
  const actions = { "Choose a spreadsheet…": () => true };
  if (await ask({ title: "Add a table first", body: () => note(about), actions })) await chooseAndAdd("table");
}

/**
 * It starts as a table's value or a number, times another number.
 * @param {Box} box
 */
export async function putCalculation(box) {
  const { blanks, tables } = openFile().scope;
  const numbers = blanks.filter(({ type }) => type === "number");
  const [first = NUMBER, second = NUMBER] = [...tables.slice(0, 1), ...numbers].map(({ name }) => name);
  const steps = [first, second].map((what) => ({ operator: "*", operand: { what } }));
  put(box, await askForValue("Put in a calculation", { steps, printed: null }, loopsAt(box, box.from)));
}

/** @param {Box} box */
export async function makeConditional(box) {
  const present = presentCondition(box);
  if (present) return reopen(box, present);
  const answered = await askForCondition({ loops: loopsAt(box, box.from), otherwise: false });
  if (answered) wrap(box, `{% if ${answered.test} %}`, "{% endif %}", answered.otherwise);
}

/**
 * The caret goes where there is something to type, or else behind the passage, so that what follows is always sent.
 * @type {(box: Box, opening: string, closing: string, otherwise?: boolean, filler?: string) => void}
 */
function wrap(box, opening, closing, otherwise, filler) {
  const { edits, inside, after } = wrapped(box, opening, closing, filler);
  const { from, to, insert = "" } = edits[0];
  const head = insert.slice(0, -closing.length);
  const other = otherwise ? otherwiseAfter(head.slice(opening.length)) : undefined;
  const isNew = !box.text.slice(from, to).trim();
  let caret = other ? from + head.length + other.caret : after;
  if (isNew) caret = inside;
  box.edit([{ from, to, insert: head + (other?.insert ?? "") + closing }], caret);
}

/** @param {Box} box */
export async function makeRepeat(box) {
  const present = passages(box.spans).findLast(
    (tags) => tags[0].kind === "for" && tags[0].start < box.from && box.from === box.to && box.to < extent(tags).to,
  );
  if (present) return reopen(box, present[0]);
  const source = listOptions()[0]?.[0] ?? (canAddBlank() && (await askForBlank("list")));
  if (!source) return;
  const { from, to } = chosenText(box);
  const isSelected = box.from < box.to && from < to;
  const listing = await askForList({ source, form: isSelected ? "own" : "bullets" });
  if (!listing) return;
  if (!isSelected || listing.form !== "own") return writeList(box, box.to, box.to, listing);
  wrap(box, `{% for ${newLoop(box, listing).item} in ${listing.source} %}`, "{% endfor %}", listing.otherwise);
}

/** @type {(box: Box, listing: Listing) => import("./spans.js").Loop} */
function newLoop(box, { source }) {
  const taken = [...takenNames(), ...loopsAt(box, box.from).map(({ item }) => item)];
  return { item: nameFrom(tableNamed(source) ? "row" : "item", taken), source };
}

/**
 * A repeat starts and ends a line.
 * @type {(box: Box, from: number, to: number, listing: Listing) => void}
 */
function writeList(box, from, to, listing) {
  const { text } = box;
  if (!isRepeat(listing.form)) return box.put(listTag(listing), from, to);
  const loop = newLoop(box, listing);
  const before = from > lineStart(text, from) ? "\n" : "";
  const after = to < lineEnd(text, to) ? "\n" : "";
  const head = `${before}{% for ${loop.item} in ${loop.source} %}\n${itemLine(listing.form, loop)}\n`;
  const other = otherwiseAfter("\n");
  const whole = `${head}${listing.otherwise ? other.insert : ""}{% endfor %}${after}`;
  let caret = whole.length;
  if (listing.otherwise) caret = head.length + other.caret;
  else if (listing.form === "own") caret = head.length - 1;
  box.put(whole, from, to, caret);
}

/**
 * Open the dialog that made a tag, to change or remove it.
 * @type {(box: Box, span: Span) => Promise<void>}
 */
export async function reopen(box, span) {
  const tags = passages(box.spans).find((others) => others.includes(span));
  const head = tags && span.kind !== "elif" ? tags[0] : span;
  if (!head.words) return toast("This is written in a way that no dialog has. Change it where it stands.");
  if (!tags) return reopenChip(box, span);
  if (head.kind === "for") return reopenRepeat(box, tags);
  if (head.kind !== "raw") return reopenCondition(box, tags, head);
}

/** @type {(box: Box, span: Span) => Promise<void>} */
async function reopenChip(box, span) {
  const { kind, made, start, end } = span;
  if (kind === "value" && hasUnreadTable(made))
    return toast("Its table has a mistake. Mend that first, and then you can change this value.");
  if (kind === "value" && isList(made)) return reopenList(box, span);
  let tag;
  if (kind === "value") tag = await askForValue("Change this value", made, loopsAt(box, start), true);
  if (kind === "shared") tag = await askForSharedText(made);
  if (kind === "note") tag = await askForNote(made);
  if (tag !== undefined) box.edit([tag ? retagged(box.text, span, tag) : removal(box.text, start, end)]);
}

/** @param {import("./values.js").Made} made */
const hasUnreadTable = ({ steps }) => steps.some(({ operand }) => operand.row && !tableNamed(operand.what));

/** @param {import("./values.js").Made} made */
function isList({ steps, printed }) {
  if (steps.length > 1 || !printed || !LIST_FILTERS.includes(printed.name)) return false;
  return printed.name !== "" || blankNamed(steps[0].operand.what)?.type === "list";
}

/** @type {(box: Box, span: Span) => Promise<void>} */
async function reopenList(box, { made, start, end }) {
  const { name: form, argument } = made.printed;
  const first = { source: made.steps[0].operand.what, form, joint: argument?.trim() ?? "and" };
  const listing = await askForList(first, "Remove");
  if (listing) writeList(box, start, end, listing);
  else if (listing === "") box.edit([removal(box.text, start, end)]);
}

/** @type {(box: Box, tags: Span[]) => Promise<void>} */
async function reopenRepeat(box, tags) {
  const [{ text }, [head, next], { from, to }] = [box, tags, extent(tags)];
  const wording = text.slice(head.end, next.start);
  const form = ["bullets", "numbers"].find((known) => wording.trim() === itemLine(known, head.made)) ?? "own";
  const first = { source: head.made.source, form, otherwise: next.kind === "else" };
  const listing = await askForList(first, form === "own" ? "Remove, with its wording" : "Remove");
  if (listing === undefined) return;
  if (!listing) return box.edit([removal(text, from, to)]);
  if (!isRepeat(listing.form)) return writeList(box, from, to, listing);
  const loop = { item: head.made.item, source: listing.source };
  const edits = [retagged(text, head, `{% for ${loop.item} in ${loop.source} %}`)];
  if (listing.form !== "own")
    edits.push({ from: head.end, to: next.start, insert: `\n${itemLine(listing.form, loop)}\n` });
  editWithOtherwise(box, tags, edits, Boolean(listing.otherwise));
}

/** @type {(box: Box, tags: Span[], head: Span) => Promise<void>} */
async function reopenCondition(box, tags, head) {
  const { text } = box;
  const answered = await askForCondition({
    loops: loopsAt(box, head.start),
    made: head.made,
    otherwise: tags.some(({ kind }) => kind === "else"),
    removal: head.kind === "if" ? "Remove the condition" : "Remove, with its wording",
  });
  if (!answered) return;
  const { test, otherwise } = answered;
  if (test) editWithOtherwise(box, tags, [retagged(text, head, `{% ${head.kind} ${test} %}`)], otherwise);
  else if (head.kind === "if") box.edit(unwrapped(text, tags));
  else box.edit([{ from: head.start, to: tags[tags.indexOf(head) + 1].start }]);
}

/**
 * Make some edits to a passage's first branches, and add or remove its "Otherwise".
 * @type {(box: Box, tags: Span[], edits: Edit[], isWanted: boolean) => void}
 */
function editWithOtherwise(box, tags, edits, isWanted) {
  const { text } = box;
  const [last, end] = tags.slice(-2);
  if (isWanted === (last.kind === "else")) return box.edit(edits);
  if (!isWanted) return box.edit([...edits, { from: last.start, to: end.start }]);
  const { insert, caret } = otherwiseAfter(isAlone(text, end) ? "\n" : text.slice(last.end, end.start));
  const shift = edited(text, edits).length - text.length;
  box.edit([...edits, { from: end.start, to: end.start, insert }], end.start + shift + caret);
}
