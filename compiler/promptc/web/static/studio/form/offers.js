// Words that were typed between double braces, and are no blank yet, can become one.

import { change } from "../file.js";
import { state } from "../state.js";
import { mapping } from "../tree.js";
import { idOf, isName, nameFor, setting, textAt } from "./places.js";

const WORDS_IN_BRACES = /\{\{ *(\p{L}[\p{L}\p{M}\p{N} '’_-]*?) *\}\}/gu;

/**
 * The words that a mistake is about, such as `order` or `customer's name`. Empty if it is another kind of mistake.
 * @param {import("../state.js").Problem} problem
 */
export function meantAsBlank({ code, here }) {
  if (!here || !["unknown-variable", "template-syntax", "curly-quotes"].includes(code)) return "";
  if (code === "unknown-variable" && isName(here.word)) return here.word;
  const tags = [...textAt(here.field).matchAll(WORDS_IN_BRACES)];
  // An apostrophe is read as opening a quote, which moves the mistake further on.
  return tags.find(([tag, words]) => !isName(words) && (tag.includes(here.word) || /['’]/.test(words)))?.[1] ?? "";
}

/**
 * Words that cannot be a name become the blank's label, and the wording at `path` gets its name.
 * @type {(words: string, path: import("../tree.js").Path) => Promise<void>}
 */
export function makeBlank(words, path) {
  const name = isName(words) ? words : nameFor(words);
  const place = ["arguments", name];
  state.unfolded.add(idOf(place));
  if (name === words) return change(setting(place, ""));
  const wording = textAt(path).replace(WORDS_IN_BRACES, (tag, found) => (found === words ? `{{ ${name} }}` : tag));
  return change(setting(place, mapping({ title: words[0].toUpperCase() + words.slice(1) })), setting(path, wording));
}
