// The places of mistakes in a wording.

import { idOf } from "../form/places.js";
import { openFile } from "../state.js";
import { problemInForm } from "../vocabulary.js";
import { editors } from "./editors.js";

/**
 * @import {Problem} from "../state.js"
 * @import {Path} from "../tree.js"
 */

/** @type {(path: Path, length: number) => import("./chips.js").Mistake[]} */
export function mistakesIn(path, length) {
  const problems = openFile().problems.filter(({ here }) => here?.within && idOf(here.field) === idOf(path));
  return problems.map((problem) => {
    const [start, end] = (problem.here?.within ?? []).map((at) => Math.min(at, length));
    return { start, end, severity: problem.severity, message: problemInForm(problem).message.replaceAll("`", "") };
  });
}

/**
 * Select a mistake in its wording. False if it is in none.
 * @param {Problem} problem
 */
export function selectMistake({ here }) {
  const host = here?.within && document.getElementById(idOf(here.field));
  if (!host || !here.within) return false;
  const [editor, [start, end]] = [editors.get(host), here.within];
  if (editor) editor.select(start, end);
  else if (host instanceof HTMLTextAreaElement) host.setSelectionRange(start, end);
  host.focus();
  return true;
}
