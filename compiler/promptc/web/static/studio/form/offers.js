// Words that were typed between double braces, and are no blank yet, can become one.

import { change } from "../file.js";
import { state } from "../state.js";
import { mapping } from "../tree.js";
import { idOf, isName, nameFor, setting, textAt } from "./places.js";

/**
 * Words that cannot be a name become the blank's label, and the wording at `path` gets its name.
 * @type {(words: string, path: import("../tree.js").Path) => Promise<void>}
 */
export function makeBlank(words, path) {
  const name = isName(words) ? words : nameFor(words);
  const place = ["arguments", name];
  state.unfolded.add(idOf(place));
  if (name === words) return change(setting(place, ""));
  const wording = textAt(path).replace(/\{\{([^{}]*)\}\}/g, (tag, inside) =>
    inside.trim() === words ? `{{ ${name} }}` : tag,
  );
  return change(setting(place, mapping({ title: words[0].toUpperCase() + words.slice(1) })), setting(path, wording));
}
