// Going from one screen to another, and the keys that work on all of them.

import { state, update } from "./state.js";

/** Where the list was left: the link that was followed, and how far down the window it stood. */
let place = { id: "", top: 0 };

/** The link that was clicked, unless the browser is to open it by itself. @param {MouseEvent} event */
export function followed(event) {
  const link = /** @type {Element} */ (event.target).closest("a");
  const isModified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || link.download || link.target || isModified) return null;
  event.preventDefault();
  const href = link.getAttribute("href") ?? "/";
  if (state.path === "/") place = { id: link.id, top: link.getBoundingClientRect().top };
  // "All prompts" means all. Only the browser's own Back leads to the last search's matches.
  if (state.query && href.split("?")[0] === "/") {
    Object.assign(state, { query: "", found: null, most: 0 });
    place = { id: "", top: 0 };
  }
  return href;
}

/** Show the screen at this address. `load` fetches what it needs. @type {(href: string, load: () => unknown) => Promise<void>} */
export async function show(href, load) {
  const [path, query] = href.split("?");
  const filters = new URLSearchParams(query);
  if (path === "/") Object.assign(state, { team: filters.get("team") ?? "", tag: filters.get("tag") ?? "" });
  update({ path, prompt: null, absence: "", cleared: null, conversation: null, outcome: null });
  scrollTo(0, 0);
  returnToPlace();
  const scrolled = scrollY;
  await load();
  if (path === "/" && state.path === "/" && scrolled === scrollY) returnToPlace();
}

function returnToPlace() {
  const link = state.path === "/" && document.getElementById(place.id);
  if (link) scrollBy(0, link.getBoundingClientRect().top - place.top);
}

/** On a touch screen, focus in a field would cover half the page with a keyboard. */
export function focusStart() {
  const field =
    !matchMedia("(pointer: coarse)").matches && document.querySelector("#search, #fill :is(textarea, input, select)");
  const start = (state.path === "/" && document.getElementById(place.id)) || field || document.querySelector("h1");
  if (start instanceof HTMLElement) start.focus({ preventScroll: true });
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const isTyping = /** @type {Element} */ (event.target).matches("input, textarea, select");
  const finish = document.querySelector("#exits .primary");
  const search = document.getElementById("search");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && finish instanceof HTMLElement) {
    event.preventDefault();
    finish.click();
  } else if (event.key === "/" && !isTyping && search instanceof HTMLInputElement) {
    event.preventDefault();
    search.focus();
    search.select();
  }
}
