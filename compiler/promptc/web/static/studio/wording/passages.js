// The edits that make, change and remove a passage, and that keep its tags together. None of them knows the editor.

import { extent, isAlone, lineEnd, lineStart, passages } from "./spans.js";

/** @import {Box, Edit, Span} from "./spans.js" */

/**
 * What a new passage is to hold: the selection, or else the caret's line. It cuts no other passage in two.
 * @param {Box} box
 */
export function chosenText({ text, spans, from, to }) {
  if (from === to) [from, to] = [lineStart(text, from), lineEnd(text, to)];
  const selected = text.slice(from, to);
  if (!selected.trim()) return { from: to, to };
  from += selected.length - selected.trimStart().length;
  to -= selected.length - selected.trimEnd().length;
  for (const tags of passages(spans).reverse()) {
    const whole = extent(tags);
    if (tags.some(({ start, end }) => start < to && from < end))
      [from, to] = [Math.min(from, whole.from), Math.max(to, whole.to)];
  }
  return { from, to };
}

/**
 * The tag of the condition that the caret is in, or whose whole wording is selected.
 * @type {(box: Box) => Span | undefined}
 */
export function presentCondition({ text, spans, from, to }) {
  for (const tags of passages(spans).reverse()) {
    const whole = extent(tags);
    if (tags[0].kind !== "if") continue;
    const branch = tags.findLastIndex(({ start }) => start <= from);
    const [tag, next] = [tags[Math.max(branch, 0)], tags[Math.max(branch, 0) + 1]];
    if (from === to && whole.from < from && from < whole.to) return tag;
    const isInside = !text.slice(from, whole.from).trim() && !text.slice(whole.to, to).trim();
    const isCovered = next && !text.slice(tag.end, from).trim() && !text.slice(to, next.start).trim();
    if (from < to && from < whole.to && whole.from < to && isInside && isCovered) return tag;
  }
}

/**
 * Put two tags around some wording. Whole lines get them on lines of their own. A part of a line takes one of the
 * spaces beside it along, so that a single one is left when it is skipped.
 * @type {(box: Box, opening: string, closing: string, filler?: string) => {edits: Edit[], inside: number, after: number}}
 */
export function wrapped(box, opening, closing, filler = "") {
  const { text } = box;
  let { from, to } = chosenText(box);
  const gap = isAlone(text, { start: from, end: to }) ? "\n" : "";
  if (gap) [from, to] = [lineStart(text, from), lineEnd(text, to)];
  else if (text[to] === " " && startsAfterSpace(box, from)) to++;
  else if (text[from - 1] === " " && from < to) from--;
  const insert = `${opening}${gap}${text.slice(from, to) || filler}${gap}${closing}`;
  const after = from + insert.length;
  return { edits: [{ from, to, insert }], inside: after - closing.length - gap.length, after };
}

/** @type {(box: Box, at: number) => boolean} */
function startsAfterSpace(box, at) {
  const tag = box.spans.find(({ end, passage }) => end === at && passage != null);
  return tag ? startsAfterSpace(box, tag.start) : !box.text.slice(Math.max(at - 1, 0), at).trim();
}

/**
 * Remove from one tag to another, and the line too if that leaves it empty.
 * @type {(text: string, start: number, end: number) => Edit}
 */
export function removal(text, start, end) {
  if (!isAlone(text, { start, end })) return { from: start, to: end };
  const [from, to] = [lineStart(text, start), lineEnd(text, end)];
  return to < text.length ? { from, to: to + 1 } : { from: Math.max(from - 1, 0), to };
}

/** @type {(text: string, tags: Span[]) => Edit[]} */
export const unwrapped = (text, tags) => tags.map(({ start, end }) => removal(text, start, end));

/**
 * Another tag in the place of one, with the same dashes, which eat white space.
 * @type {(text: string, span: Span, tag: string) => Edit}
 */
export function retagged(text, { start, end }, tag) {
  const [before, after] = [text[start + 2], text[end - 3]].map((sign) => (sign === "-" ? "-" : ""));
  return { from: start, to: end, insert: tag.slice(0, 2) + before + tag.slice(2, -2) + after + tag.slice(-2) };
}

/**
 * An empty "Otherwise" to put before the end of a passage, spaced as `wording` is, and where in it to start typing.
 * @type {(wording: string) => {insert: string, caret: number}}
 */
export function otherwiseAfter(wording) {
  const tag = "{% else %}";
  const lines = wording.trimEnd().length < wording.lastIndexOf("\n") + 1;
  if (lines) return { insert: `${tag}\n\n`, caret: tag.length + 1 };
  if (wording.endsWith(" ")) return { insert: `${tag} `, caret: tag.length };
  const space = wording.startsWith(" ") ? " " : "";
  return { insert: tag + space, caret: tag.length + space.length };
}

/**
 * What is left of a typed or pasted change once it spares the tags of each passage that it covers only in part.
 * A passage with no wording goes whole, as soon as one of its tags is deleted.
 * @type {(text: string, spans: Span[], change: Required<Edit>) => Edit[]}
 */
export function sparing(text, spans, change) {
  const { from, to, insert } = change;
  /** @type {Edit[]} */
  const spared = [];
  for (const tags of passages(spans)) {
    const whole = extent(tags);
    if (from === to || (from <= whole.from && whole.to <= to)) continue;
    const chips = tags.filter(({ words }) => words).map((tag) => withLineBreaks(text, tag, change));
    const touched = chips.filter((chip) => chip.from < to && from < chip.to);
    if (touched.length && !insert && to - from <= whole.to - whole.from && isEmpty(text, tags))
      return [{ from: Math.min(from, whole.from), to: Math.max(to, whole.to) }];
    spared.push(...touched);
  }
  /** @type {Edit[]} */
  const left = [{ from, to: from, insert }];
  let at = from;
  for (const chip of spared.sort((one, other) => one.from - other.from)) {
    if (at < chip.from) left.push({ from: at, to: chip.from });
    at = Math.max(at, chip.to);
  }
  return at < to ? [...left, { from: at, to }] : left;
}

/**
 * Wording that is put beside a tag with a line to itself gets a line of its own. `lead` is 1 if a break goes before it.
 * @type {(text: string, spans: Span[], change: Required<Edit>) => Required<Edit> & {lead: number}}
 */
export function offTagLine(text, spans, change) {
  const { from, to, insert } = change;
  const tag = spans.find(({ start, end, passage, words }) => passage != null && words && [start, end].includes(from));
  if (!tag || !insert.trim() || to > tag.end || !isAlone(text, tag)) return { ...change, lead: 0 };
  const before = tag.end === from && !insert.startsWith("\n") ? "\n" : "";
  const after = tag.start === from && !insert.endsWith("\n") ? "\n" : "";
  return { from, to: from, insert: before + insert + after, lead: before.length };
}

/** @type {(text: string, tags: Span[]) => boolean} */
const isEmpty = (text, tags) => tags.slice(1).every((tag, n) => !text.slice(tags[n].end, tag.start).trim());

/**
 * A tag on a line of its own keeps the line breaks that would otherwise join it to some wording.
 * @type {(text: string, tag: Span, change: Required<Edit>) => Edit}
 */
function withLineBreaks(text, tag, { from, to, insert }) {
  if (!isAlone(text, tag)) return { from: tag.start, to: tag.end };
  const [start, end] = [lineStart(text, tag.start), lineEnd(text, tag.end)];
  const joinsBefore = insert !== "" || from > lineStart(text, from);
  const joinsAfter = to < lineEnd(text, to) || to > end + 1;
  return { from: joinsBefore ? start - 1 : start, to: joinsAfter ? end + 1 : end };
}

/**
 * A part of the wording, for the clipboard, without the tags of any passage that it holds only in part.
 * @type {(text: string, spans: Span[], from: number, to: number) => Edit[]}
 */
export function strayTags(text, spans, from, to) {
  const cut = passages(spans).filter((tags) => extent(tags).from < from || to < extent(tags).to);
  const strays = cut.flat().filter(({ start, end, words }) => words && from <= start && end <= to);
  return unwrapped(text, strays).map((edit) => ({
    from: Math.max(edit.from, from) - from,
    to: Math.min(edit.to, to) - from,
  }));
}
