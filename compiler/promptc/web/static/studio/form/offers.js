// Words that were typed or pasted between double braces, and are no blank yet. One question covers all of them.

import { button } from "../../common/controls.js";
import { listed, sentence } from "../../common/words.js";
import { change, settled } from "../file.js";
import { openFile, state } from "../state.js";
import { mapping } from "../tree.js";
import { asLiteral } from "../wording/pasting.js";
import { edited, extent, passages, spansOf } from "../wording/spans.js";
import { idOf, isName, nameFor, nameFrom, setting, textAt } from "./places.js";

/**
 * @import {Path} from "../tree.js"
 * @typedef {{from: number, to: number, words: string}} Unknown
 */

const WORDS_IN_BRACES = /\{\{ *(\p{L}[\p{L}\p{M}\p{N} _'’./-]*?) *\}\}/gu;
const MOST_NAMED = 8;

/** @type {(text: string) => Unknown[]} */
function unknowns(text) {
  const spans = spansOf(text) ?? [];
  const raw = passages(spans).filter(([{ kind }]) => kind === "raw");
  const taken = [...raw, ...spans.filter(({ is_unknown }) => !is_unknown).map((span) => [span])].map(extent);
  return [...text.matchAll(WORDS_IN_BRACES)]
    .map((found) => ({ from: found.index, to: found.index + found[0].length, words: found[1] }))
    .filter(({ from }) => !taken.some((other) => other.from <= from && from < other.to));
}

/** @param {string} words */
const folded = (words) => words.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/**
 * The blank that these words name, but for capitals and spaces.
 * @param {string} words
 */
const blankCalled = (words) =>
  openFile().scope.blanks.find(({ name, label }) => [name, label].map(folded).includes(folded(words)));

/**
 * What to say about the wording at `path`, and the buttons. Undefined if it has no such words.
 * @param {Path} path
 */
export function blankOffer(path) {
  const all = [...new Set(unknowns(textAt(path)).map(({ words }) => words))];
  if (!all.length) return;
  const keep = button(all.length > 1 ? "Keep them as text" : "Keep it as text", () => keepAsText(path));
  const make = (/** @type {string} */ label) => button(sentence(label), () => makeBlanks(path));
  if (all.length > 1) {
    const names = all.slice(0, MOST_NAMED).map((words) => `\`${words}\``);
    if (all.length > MOST_NAMED) names.push(`${all.length - MOST_NAMED} more`);
    return {
      message: `${listed(names)} are not blanks yet.`,
      first: make("Make them blanks"),
      last: keep,
      hasOtherFixes: false,
    };
  }
  const known = blankCalled(all[0]);
  const first = make(known ? `Use the blank “${known.label}”` : `Make \`${all[0]}\` a blank`);
  return { message: `\`${all[0]}\` is not a blank yet.`, first, last: keep, hasOtherFixes: !known };
}

/**
 * Words that cannot be a name become the blank's label, and the wording gets its name.
 * @param {Path} path
 */
async function makeBlanks(path) {
  await settled();
  const [text, changes] = [textAt(path), /** @type {import("../tree.js").Change[]} */ ([])];
  /** @type {Map<string, string>} */
  const added = new Map();
  /** @param {string} words */
  function add(words) {
    const name = isName(words) ? words : nameFrom(nameFor(words), [...added.values()]);
    const title = words[0].toUpperCase() + words.slice(1);
    changes.push(setting(["arguments", name], name === words ? "" : mapping({ title })));
    added.set(folded(words), name);
    return name;
  }
  const edits = unknowns(text).map(({ from, to, words }) => {
    const name = blankCalled(words)?.name ?? added.get(folded(words)) ?? add(words);
    return { from, to, insert: `{{ ${name} }}` };
  });
  if (added.size === 1) state.unfolded.add(idOf(["arguments", ...added.values()]));
  await change(...changes, setting(path, edited(text, edits)));
}

/** @param {Path} path */
async function keepAsText(path) {
  await settled();
  const text = textAt(path);
  const edits = unknowns(text).map(({ from, to }) => ({ from, to, insert: asLiteral(text.slice(from, to)) }));
  await change(setting(path, edited(text, edits)));
}

/**
 * Have the braces that open a mistake sent as they are.
 * @param {import("../state.js").Problem} problem
 */
export async function keepBraces({ message }) {
  await settled();
  const here = openFile().problems.find((other) => other.message === message)?.here;
  if (!here?.within) return;
  const [path, [start]] = [here.field, here.within];
  const text = path.length ? textAt(path) : openFile().text;
  const braces = [...text.matchAll(/\{+[{%]/g)].findLast(({ index }) => index <= start);
  if (!braces) return;
  const value = edited(text, [
    { from: braces.index, to: braces.index + braces[0].length, insert: asLiteral(braces[0]) },
  ]);
  await change(path.length ? setting(path, value) : { op: "text", value });
}
