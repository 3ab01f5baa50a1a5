// Draws a wording's tags as chips, tints its passages and underlines its mistakes. The text below stays as it is.

import { Decoration, EditorView, StateEffect, StateField, WidgetType } from "./codemirror.js";
import { isAlone, passages } from "./spans.js";

/**
 * @import {Span} from "./spans.js"
 * @typedef {{start: number, end: number, severity: string, message: string}} Mistake
 * @typedef {{spans: Span[], mistakes: Mistake[], showTags: boolean}} Meaning
 */

/** Sets some or all of the `Meaning`, for the text as the same transaction leaves it. */
export const setMeaning = StateEffect.define();

/** The studio's last answer, moved along with what has been typed since. A tag that is typed in loses its meaning. */
export const meaning = StateField.define({
  create: () => ({ spans: [], mistakes: [], showTags: false }),
  /** @type {(before: Meaning, transaction: any) => Meaning} */
  update(before, { changes, docChanged, effects }) {
    let next = before;
    if (docChanged)
      next = { ...before, spans: moved(before.spans, changes), mistakes: moved(before.mistakes, changes) };
    for (const effect of effects) if (effect.is(setMeaning)) next = { ...next, ...effect.value };
    return next;
  },
});

/** @type {<T extends {start: number, end: number}>(spans: T[], changes: any) => T[]} */
export function moved(spans, changes) {
  /** @type {number[][]} */
  const changed = [];
  changes.iterChangedRanges((/** @type {number} */ from, /** @type {number} */ to) => changed.push([from, to]));
  return spans
    .filter(({ start, end }) => !changed.some(([from, to]) => from < end && start < to))
    .map((span) => ({ ...span, start: changes.mapPos(span.start, 1), end: changes.mapPos(span.end, -1) }));
}

/**
 * The spans, of which those that show as they are have no words. So has one that is being typed.
 * @type {(state: any) => Span[]}
 */
export function shownSpans(state) {
  /** @type {Meaning} */
  const { spans, showTags } = state.field(meaning);
  const { head } = state.selection.main;
  return spans.map((span) => (showTags || (span.start < head && head < span.end) ? { ...span, words: "" } : span));
}

class Chip extends WidgetType {
  /** @param {{words: string, classes: string, hint: string}} looks */
  constructor(looks) {
    super();
    this.looks = looks;
  }

  /** @param {Chip} other */
  eq({ looks }) {
    return looks.words === this.looks.words && looks.classes === this.looks.classes && looks.hint === this.looks.hint;
  }

  toDOM() {
    const { words, classes, hint } = this.looks;
    const chip = Object.assign(document.createElement("span"), { className: classes, textContent: words });
    if (hint) Object.assign(chip, { title: hint, role: "button" });
    return chip;
  }

  ignoreEvent() {
    return false;
  }
}

/** @type {(span: Span, mistakes: Mistake[], head?: Span) => any} */
function chip({ kind, start, end, words, skipped }, mistakes, head) {
  const mistake = mistakes.find((other) => other.start < end && start < other.end);
  const classes = [kind === "literal" ? "" : "chip", kind, head && `of-${head.kind}`, mistake?.severity];
  let hint = kind === "literal" || head?.kind === "raw" ? "" : "Click to change or remove";
  if (skipped) hint = `Not sent with the preview's values. ${hint}`;
  const looks = { words, classes: classes.filter(Boolean).join(" "), hint: mistake?.message ?? hint };
  return Decoration.replace({ widget: new Chip(looks) }).range(start, end);
}

/** @type {(doc: any, text: string, tags: Span[], depth: number) => any[]} */
function tints(doc, text, tags, depth) {
  const [head, end] = [tags[0], tags[tags.length - 1]];
  const found = [];
  for (const [n, tag] of tags.slice(0, -1).entries()) {
    const { start } = tags[n + 1];
    if (tag.skipped && tag.end < start) found.push(Decoration.mark({ class: "skipped" }).range(tag.end, start));
  }
  if (!isAlone(text, head) || !isAlone(text, end))
    return [...found, Decoration.mark({ class: `inline of-${head.kind}` }).range(head.start, end.end)];
  const line = Decoration.line({ class: `passage of-${head.kind} depth-${Math.min(depth, 3)}` });
  for (let n = doc.lineAt(head.start).number; n <= doc.lineAt(end.end).number; n++)
    found.push(line.range(doc.line(n).from));
  return found;
}

/** @param {any} state */
function draw(state) {
  const [text, spans] = [state.doc.toString(), shownSpans(state)];
  /** @type {Meaning} */
  const { mistakes } = state.field(meaning);
  const [chips, marks] = /** @type {any[][]} */ ([[], []]);
  /** @type {Map<Span, Span>} */
  const heads = new Map();
  /** @type {number[]} */
  let openUntil = [];
  for (const tags of passages(spans)) {
    openUntil = [...openUntil.filter((end) => end > tags[0].start), tags[tags.length - 1].end];
    for (const tint of tints(state.doc, text, tags, openUntil.length)) marks.push(tint);
    for (const tag of tags) heads.set(tag, tags[0]);
  }
  for (const span of spans) {
    if (span.words) chips.push(chip(span, mistakes, heads.get(span)));
    else marks.push(Decoration.mark({ class: "tag" }).range(span.start, span.end));
  }
  for (const { start, end, severity, message } of mistakes) {
    const mark = Decoration.mark({ class: `mistake ${severity}`, attributes: { title: message } });
    if (start < end) marks.push(mark.range(start, end));
  }
  return { chips: Decoration.set(chips, true), marks: Decoration.set(marks, true) };
}

const drawing = StateField.define({
  create: draw,
  /** @type {(before: unknown, transaction: any) => unknown} */
  update: (before, { state, startState, selection }) =>
    selection || state.field(meaning) !== startState.field(meaning) ? draw(state) : before,
});

export const chips = [
  meaning,
  drawing,
  EditorView.decorations.from(drawing, (/** @type {any} */ drawn) => drawn.chips),
  EditorView.decorations.from(drawing, (/** @type {any} */ drawn) => drawn.marks),
  EditorView.atomicRanges.of((/** @type {any} */ view) => view.state.field(drawing).chips),
];
