// The wording's editor: CodeMirror in a shadow root, because the page's policy forbids the styles that it adds.

import { beginStep } from "../steps.js";
import { putNamed, putNewBlank, reopen } from "./actions.js";
import { chips, meaning, moved, setMeaning, shownSpans } from "./chips.js";
import {
  Annotation,
  acceptCompletion,
  autocompletion,
  Compartment,
  EditorState,
  EditorView,
  insertNewline,
  keymap,
  placeholder,
  standardKeymap,
  Transaction,
} from "./codemirror.js";
import { blankNamed, canAddBlank, values } from "./names.js";
import { inOrder, loopsAt, spansOf } from "./spans.js";
import { typing } from "./typing.js";

/**
 * @import {Edit, Span} from "./spans.js"
 * @import {Shown} from "../form/wording.js"
 */

const styles = new CSSStyleSheet();
styles.replaceSync(await (await fetch(new URL("editor.css", import.meta.url))).text());

/** Marks a change that came from the file, and so need not go back to it. */
const fromFile = Annotation.define();
const settings = new Compartment();
/** While what is typed fits this, the offers are narrowed at once, so that a quick Enter finds them. */
const START_OF_A_LABEL = /^(?! )[\p{L}\p{N}_' ]*$/u;
const KEYS_HINT = "To change a chip, put the cursor beside it and press Control and Enter.";

export class Editor {
  /**
   * @param {HTMLElement} host
   * @param {Shown} shown
   */
  constructor(host, shown) {
    this.shown = shown;
    const root = host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [styles];
    const extensions = [
      EditorState.lineSeparator.of("\n"), // any other kind of line break stays the character that it is
      EditorView.lineWrapping,
      EditorView.perLineTextDirection.of(true),
      placeholder("Type or paste the wording here"),
      settings.of([]),
      chips,
      typing,
      autocompletion({
        override: [(/** @type {any} */ context) => this.offers(context)],
        icons: false,
        activateOnTypingDelay: 0,
        interactionDelay: 0,
      }),
      keymap.of([
        { key: "Mod-Enter", run: () => this.reopenAt(this.view.state.selection.main) },
        { key: "Enter", run: insertNewline, shift: insertNewline },
        { key: "Tab", run: acceptCompletion },
        ...standardKeymap,
      ]),
      EditorView.domEventHandlers({ click: (/** @type {MouseEvent} */ event) => this.click(event) }),
      EditorView.updateListener.of((/** @type {any} */ update) => this.changed(update)),
    ];
    this.view = new EditorView({ root, parent: root, doc: shown.text, extensions });
    host.focus = () => this.view.focus();
    this.show(shown, true);
  }

  get text() {
    return String(this.view.state.doc);
  }

  get selection() {
    const { from, to } = this.view.state.selection.main;
    return { from, to };
  }

  /**
   * Catch up with the page.
   * @param {Shown} shown
   */
  show(shown, isFirst = false) {
    const { text, label, isDisabled, showTags, mistakes } = shown;
    const [before, { state }, spans] = [this.shown, this.view, spansOf(text)];
    this.shown = shown;
    const effects = [];
    if (isFirst || label !== before.label || isDisabled !== before.isDisabled) effects.push(configured(shown));
    const now = state.field(meaning);
    if (spans && spans !== now.spans) effects.push(setMeaning.of({ spans, mistakes }));
    if (showTags !== now.showTags) effects.push(setMeaning.of({ showTags }));
    const changes = difference(this.text, text);
    if (!changes && !effects.length) return;
    let selection;
    if (changes || showTags !== now.showTags) {
      const head = state.changes(changes).mapPos(state.selection.main.head);
      const at = changes && shown.isFollowed ? changes.from + changes.insert.length : head;
      selection = { anchor: spans?.find(({ start, end }) => start < at && at < end)?.end ?? at };
    }
    const scrollIntoView = Boolean(changes && shown.isFollowed);
    this.view.dispatch({ changes, selection, effects, scrollIntoView, annotations: fromFile.of(true) });
  }

  /** @param {any} update */
  changed({ docChanged, transactions }) {
    const last = transactions.findLast((/** @type {any} */ transaction) => transaction.docChanged);
    if (!docChanged || last.annotation(fromFile)) return;
    const how = last.annotation(Transaction.userEvent);
    const isComposing = last.isUserEvent("input.type.compose") && how !== "input.type.compose.start";
    if (last.isUserEvent("input.type") || how === "input") beginStep(`${this.shown.id} typing`, isComposing);
    else if (how === "delete.backward" || how === "delete.forward") beginStep(`${this.shown.id} deleting`);
    else if (how) beginStep();
    this.shown.enter(this.text);
  }

  /**
   * Until the studio has said what the new tags mean, they show as empty chips.
   * @type {(edits: Edit[], caret?: number) => void}
   */
  edit(edits, caret) {
    const { state } = this.view;
    const changes = state.changes(inOrder(edits));
    const spans = moved(/** @type {Span[]} */ (state.field(meaning).spans), changes);
    /** @type {(from: number, to: number, at: number, end: number, insert: unknown) => void} */
    function addChips(_from, _to, at, _end, insert) {
      for (const { 0: tag, index } of String(insert).matchAll(/\{[{%#].*?[}%#]\}/gs))
        spans.push({ kind: "waiting", start: at + index, end: at + index + tag.length, words: "…" });
    }
    changes.iterChanges(addChips);
    spans.sort((one, other) => one.start - other.start);
    const anchor = caret ?? changes.mapPos(Math.max(...edits.map(({ to }) => to)), 1);
    this.view.focus();
    this.view.dispatch({ changes, selection: { anchor }, effects: setMeaning.of({ spans }), scrollIntoView: true });
  }

  /** @type {(from: number, to: number) => void} */
  select(from, to) {
    const chip = shownSpans(this.view.state).find(({ start, end, words }) => words && start < to && from < end);
    const selection = { anchor: Math.min(from, chip?.start ?? from), head: Math.max(to, chip?.end ?? to) };
    this.view.focus();
    this.view.dispatch({ selection, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  }

  destroy() {
    this.view.destroy();
  }

  /** @param {MouseEvent} event */
  click({ target, shiftKey }) {
    if (shiftKey || !(target instanceof Element) || !target.matches(".chip")) return false;
    const from = this.view.posAtDOM(target);
    return this.reopenAt({ from, to: from + 1 });
  }

  /**
   * Opens the dialog of the chip that is selected, or else of the one beside the caret.
   * @param {{from: number, to: number}} place
   */
  reopenAt({ from, to }) {
    this.shown.run(async (box) => {
      const near = box.spans.filter(({ start, end, kind }) => start <= to && from <= end && kind !== "literal");
      const span = near.find(({ start, end }) => start < to && from < end) ?? near[0];
      if (span) await reopen(box, span);
    });
    return true;
  }

  /**
   * The blanks, once two braces have been typed.
   * @param {any} context
   */
  offers(context) {
    const typed = context.matchBefore(/\{\{ ?[\p{L}\p{N}_' ]*/u);
    /** @type {Span[]} */
    const spans = context.state.field(meaning).spans;
    const at = context.pos;
    if (!typed || spans.some(({ start, end }) => start <= typed.from && at < end)) return null;
    /** @type {(action: (box: import("./spans.js").Box) => Promise<void>) => () => void} */
    const replacing = (action) => () => {
      const { head } = this.view.state.selection.main;
      this.view.dispatch({ changes: { from: typed.from, to: head } });
      this.shown.run(action);
    };
    const options = values(loopsAt({ spans, loops: this.shown.loops }, at)).map(({ key, title }) => ({
      label: title,
      boost: blankNamed(key) ? 1 : 0,
      apply: replacing((box) => putNamed(box, key)),
    }));
    if (canAddBlank()) options.push({ label: "New blank…", boost: -1, apply: replacing(putNewBlank) });
    return { from: typed.from + (typed.text[2] === " " ? 3 : 2), options, validFor: START_OF_A_LABEL };
  }
}

/** @param {Shown} shown */
function configured({ label, isDisabled }) {
  const attributes = { "aria-label": label, "aria-description": KEYS_HINT, "aria-disabled": String(isDisabled) };
  return settings.reconfigure([
    EditorView.editable.of(!isDisabled),
    EditorView.contentAttributes.of({ ...attributes, spellcheck: "true", autocorrect: "on", dir: "auto" }),
  ]);
}

/**
 * The one edit that makes `wanted` of `text`, if they differ.
 * @type {(text: string, wanted: string) => Required<Edit> | undefined}
 */
function difference(text, wanted) {
  if (text === wanted) return;
  const shorter = Math.min(text.length, wanted.length);
  let [from, kept] = [0, 0];
  while (from < shorter && text[from] === wanted[from]) from++;
  while (kept < shorter - from && text.at(-1 - kept) === wanted.at(-1 - kept)) kept++;
  return { from, to: text.length - kept, insert: wanted.slice(from, wanted.length - kept) };
}
