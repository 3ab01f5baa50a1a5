// The tests that a condition can make, as Jinja in which `A` is the blank, and `B` and `C` are what it is compared with.

/**
 * @import {Field} from "../../common/fill.js"
 * @typedef {Pick<Field, "name" | "label" | "type" | "required" | "choices">} Subject
 * @typedef {{joint: string, clauses: {subject: string, test: string, values: string[]}[]}} Condition
 */

const PRESENCE = { A: "is filled in", "not A": "is left empty" };
const GIVEN = { "A is defined": "is filled in", "A is undefined": "is left empty" };
const EQUALITY = { "A == B": "is", "A != B": "is not" };
const ITEMS = { "B in A": "includes", "B not in A": "does not include" };
const WORDS = {
  "A | lower == B": "is",
  "A | lower != B": "is not",
  "B in A | lower": "includes",
  "B not in A | lower": "does not include",
};
const AMOUNTS = {
  "A > B": "is more than",
  "A >= B": "is at least",
  "A < B": "is less than",
  "A <= B": "is at most",
  "B <= A <= C": "is from … to …",
};
const DATES = {
  "A > B": "is after",
  "A >= B": "is on or after",
  "A < B": "is before",
  "A <= B": "is on or before",
  "B <= A <= C": "is from … to …",
  "A < today": "is before today",
  "A > today": "is after today",
};

/** @type {Record<string, string>} */
export const ALL_TESTS = { ...PRESENCE, ...GIVEN, ...EQUALITY, ...ITEMS, ...WORDS, ...DATES, ...AMOUNTS };

/** @type {(subject: Subject) => Record<string, string>} */
export function testsFor({ type, choices, required }) {
  const presence = required ? {} : PRESENCE;
  if (type === "boolean") return { A: "is yes", "not A": "is no" };
  if (type === "list") return { ...ITEMS, ...presence };
  if (choices) return { ...EQUALITY, ...presence };
  if (type === "text") return { ...presence, ...WORDS };
  return { ...(type === "date" ? DATES : AMOUNTS), ...EQUALITY, ...(!required && GIVEN) };
}

/** @param {Condition} condition */
export const isKnownCondition = ({ clauses }) => clauses.every(({ test }) => Object.hasOwn(ALL_TESTS, test));
