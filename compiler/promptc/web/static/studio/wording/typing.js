// What typing, deleting, cutting and pasting do in the editor. None of them leaves half a passage behind.

import { pastedFiles } from "../attaching.js";
import { shownSpans } from "./chips.js";
import { EditorState, EditorView, Transaction } from "./codemirror.js";
import { offTagLine, sparing, strayTags } from "./passages.js";
import { asWording, noteCopied } from "./pasting.js";
import { edited } from "./spans.js";

/** @import {Edit} from "./spans.js" */

/**
 * What an input method composes is left alone, since any change to it would garble it.
 * @param {any} transaction
 */
function keepPassagesWhole(transaction) {
  const userEvent = transaction.annotation(Transaction.userEvent);
  if (!transaction.docChanged || !userEvent || transaction.isUserEvent("input.type.compose")) return transaction;
  const [text, spans] = [transaction.startState.doc.toString(), shownSpans(transaction.startState)];
  /** @type {Required<Edit>[]} */
  const asked = [];
  /** @type {(from: number, to: number, newFrom: number, newTo: number, insert: unknown) => unknown} */
  const note = (from, to, _newFrom, _newTo, insert) => asked.push({ from, to, insert: String(insert) });
  transaction.changes.iterChanges(note);
  const padded = asked.map((change) => offTagLine(text, spans, change));
  const allowed = padded.flatMap((change) => sparing(text, spans, change));
  const { from, to, insert, lead } = padded[padded.length - 1];
  let caret = from + lead + asked[asked.length - 1].insert.length;
  if (edited(text, allowed) === transaction.newDoc.toString()) return transaction;
  const changes = transaction.startState.changes(allowed);
  if (!insert) caret = changes.mapPos(userEvent === "delete.forward" ? to : from);
  return { changes, selection: { anchor: Math.min(caret, changes.newLength) }, userEvent, scrollIntoView: true };
}

/** @type {(copied: string, state: any) => string} */
function withoutStrayTags(copied, state) {
  const { main } = state.selection;
  const { from, to } = main.empty ? state.doc.lineAt(main.from) : main;
  return noteCopied(edited(copied, strayTags(state.doc.toString(), shownSpans(state), from, to)));
}

/** @type {(event: Event, view: any) => void} */
function deleteSelection(_, view) {
  const { from, to } = view.state.selection.main;
  if (from < to) view.dispatch({ changes: { from, to }, userEvent: "delete.selection" });
}

/**
 * Dictation and some phones' keyboards give a line break as text. After a chip, Chromium would make two of it.
 * @type {(event: InputEvent, view: any) => boolean}
 */
function insertLines({ inputType, data, isComposing }, view) {
  if (inputType !== "insertText" || isComposing || !data?.includes("\n")) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

export const typing = [
  EditorState.transactionFilter.of(keepPassagesWhole),
  EditorView.clipboardInputFilter.of(asWording),
  EditorView.clipboardOutputFilter.of(withoutStrayTags),
  EditorView.domEventObservers({ compositionstart: deleteSelection }),
  // The page attaches files. The editor would put in their text.
  EditorView.domEventHandlers({
    beforeinput: insertLines,
    paste: (/** @type {ClipboardEvent} */ { clipboardData }) => clipboardData && pastedFiles(clipboardData).length > 0,
    drop: (/** @type {DragEvent} */ { dataTransfer }) => Boolean(dataTransfer?.files.length),
  }),
];
