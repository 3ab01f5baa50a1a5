// Somebody's favourite and recent prompts. The browser keeps their names, and nothing else.

import { state } from "./state.js";

/** @typedef {"favourites" | "recent"} Shelf */

const MOST = { favourites: 100, recent: 8 };
/** For a browser or a chat that lets the page keep nothing. @type {Map<string, string[]>} */
const inMemory = new Map();

/** @param {Shelf} shelf */
const keyOf = (shelf) => `promptc ${shelf} ${state.catalog?.person.id ?? ""}`;

/** @type {(shelf: Shelf) => string[]} */
export function namesOn(shelf) {
  try {
    return inMemory.get(keyOf(shelf)) ?? JSON.parse(localStorage.getItem(keyOf(shelf)) ?? "[]").map(String);
  } catch {
    return [];
  }
}

/** @type {(shelf: Shelf, names: string[]) => void} */
function keep(shelf, names) {
  const kept = [...new Set(names)].slice(0, MOST[shelf]);
  try {
    localStorage.setItem(keyOf(shelf), JSON.stringify(kept));
  } catch {
    inMemory.set(keyOf(shelf), kept);
  }
}

/** @type {(shelf: Shelf, name: string) => void} */
export const putOn = (shelf, name) => keep(shelf, [name, ...namesOn(shelf)]);

/** @type {(shelf: Shelf, name: string) => void} */
export function takeOff(shelf, name) {
  const others = namesOn(shelf).filter((other) => other !== name);
  keep(shelf, others);
}

/** Follow prompts that have been renamed. @param {Record<string, {name: string}>} byFormerName */
export function rename(byFormerName) {
  for (const shelf of /** @type {Shelf[]} */ (["favourites", "recent"])) {
    const names = namesOn(shelf);
    const present = names.map((name) => (Object.hasOwn(byFormerName, name) ? byFormerName[name].name : name));
    if (String(present) !== String(names)) keep(shelf, present);
  }
}
