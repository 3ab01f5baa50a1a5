// Reading and changing one place in the open file.

import { change } from "../file.js";
import { RESERVED, SHORT_KEYS, YES } from "../format.js";
import { openFile, state } from "../state.js";
import { find, mapping } from "../tree.js";

/** @import {Change, Data, Path} from "../tree.js" */

/**
 * Plain text may stand for a mapping with one key. This is that key, for the mapping at `path`.
 * @param {Path} path
 */
function shortKey(path) {
  if (path.length === 2 && typeof path[1] === "string") return SHORT_KEYS[path[0]];
  return path[0] === "messages" ? SHORT_KEYS[path[path.length - 1]] : undefined;
}

/**
 * Where the value at `path` is written, which for a short form is one step up.
 * @param {Path} path
 */
export function written(path) {
  const parent = path.slice(0, -1);
  return shortKey(parent) === path.at(-1) && typeof find(openFile().tree, parent) === "string" ? parent : path;
}

/** @param {Path} path */
export const get = (path) => find(openFile().tree, written(path));

/** @param {Path} path */
export function textAt(path) {
  const value = get(path);
  return typeof value === "string" ? value : "";
}

/**
 * The keys of a mapping, or the indexes of a list.
 * @param {Path} path
 */
export function stepsAt(path) {
  const value = get(path);
  return typeof value === "object" ? [...value.keys()] : [];
}

/** @param {Path} path */
export const isYes = (path) => YES.includes(textAt(path).normalize("NFKC").trim().toLowerCase());

/** @param {Path} path */
export const idOf = (path) => `at-${path.map((step) => encodeURIComponent(step)).join("-")}`;

/** @type {(path: Path, value: Data) => Change} */
export function setting(path, value) {
  const parent = path.slice(0, -1);
  const [short, words] = [shortKey(parent), get(parent)];
  if (!short || typeof words !== "string" || short === path.at(-1)) return { op: "set", path: written(path), value };
  return {
    op: "set",
    path: parent,
    value: mapping({ ...(words && { [short]: words }), [String(path.at(-1))]: value }),
  };
}

/**
 * What is left empty stays, unless it is one of the file's own keys.
 * @type {(path: Path) => Change[]}
 */
export function removing(path) {
  const parent = path.slice(0, -1);
  if (get(path) === undefined || written(path) !== path) return [];
  if (stepsAt(parent).length > 1 || !parent.length) return [{ op: "remove", path }];
  return parent.length === 1
    ? removing(parent)
    : [{ op: "set", path: parent, value: Array.isArray(get(parent)) ? [] : new Map() }];
}

/** @type {(path: Path, value: Data) => Promise<void>} */
export const set = (path, value) => change(setting(path, value));

/** @param {Path} path */
export const unset = (path) => change(...removing(path));

/** @type {(path: Path, value: Data, index?: number) => Promise<void>} */
export function insert(path, value, index = stepsAt(path).length) {
  state.unfolded.add(idOf([...path, index]));
  return stepsAt(path).length ? change({ op: "insert", path: [...path, index], value }) : set(path, [value]);
}

/** Every name that the wording can use already. */
export function takenNames() {
  const { blanks, variables, tables } = openFile().scope;
  const own = ["arguments", "variables", "tables"].flatMap((key) => stepsAt([key]));
  const known = [...blanks, ...tables].map(({ name }) => name);
  return ["today", ...own, ...known, ...variables.map((name) => name.split(".")[0])];
}

/**
 * A name that templates can write, close to `words` and not among `taken`.
 * @type {(words: string, taken: unknown[]) => string}
 */
export function nameFrom(words, taken) {
  const plain =
    words
      .normalize("NFKC")
      .replace(/\P{XID_Continue}+/gu, " ")
      .trim()
      .replaceAll(" ", "_") || "value";
  const name = RESERVED.includes(plain) || !/^[\p{XID_Start}_]/u.test(plain) ? `the_${plain}` : plain;
  let free = name;
  for (let n = 2; taken.includes(free); n++) free = `${name}_${n}`;
  return free;
}

/** @param {string} word */
export const isName = (word) => nameFrom(word, []) === word;

/** @param {string} title */
export const nameFor = (title) =>
  nameFrom(title.toLowerCase().replace(/['’]/g, "").split(/\s+/, 4).join(" "), takenNames());
