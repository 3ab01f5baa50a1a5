// Adds a message, an attachment or a table to the open file.

import { change } from "../file.js";
import { stem } from "../paths.js";
import { state } from "../state.js";
import { mapping } from "../tree.js";
import { get, idOf, insert, nameFrom, set, stepsAt, takenNames } from "./places.js";

/** @import {Data, Path} from "../tree.js" */

/** @param {import("../attaching.js").Stored} stored */
export function addTable({ typed, key }) {
  const path = ["tables", nameFrom(stem(typed).toLowerCase(), takenNames())];
  state.unfolded.add(idOf(path));
  return set(path, mapping({ file: typed, ...(key && { key }) }));
}

/** @param {{kind: string, typed: string}} stored */
export const addAttachment = ({ kind, typed }) => addMessage(["messages"], mapping({ [kind]: typed }), true);

/**
 * A single text first becomes a list of one message. What gives background goes before the closing request.
 * @type {(path: Path, message: Data, isBackground: boolean, index?: number) => Promise<void>}
 */
export function addMessage(path, message, isBackground, index) {
  if (get(["template"]) !== undefined && get(["messages"]) === undefined) change({ op: "as_messages" });
  const { length } = stepsAt(path);
  const endsInRequest = get([...path, length - 1, "user"]) !== undefined;
  return insert(path, message, index ?? (isBackground && endsInRequest ? length - 1 : length));
}
