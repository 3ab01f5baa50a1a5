// The list of prompts. The server searches, so ten thousand prompts cost a browser no more than sixty.

import { button, options } from "../common/controls.js";
import { h } from "../common/dom.js";
import { count } from "../common/words.js";
import { address, ask, oneAtATime } from "./api.js";
import { linkTo } from "./loading.js";
import { platform } from "./platform.js";
import { namesOn, rename } from "./shelf.js";
import { state, update } from "./state.js";

/**
 * @import {View} from "../common/dom.js"
 * @import {About, Found} from "./state.js"
 */

const MOST_CHIPS = 12;

/** The team and the tag are in it, to be shared. */
function listAddress() {
  const filters = Object.entries({ team: state.team, tag: state.tag }).filter(([, value]) => value);
  return filters.length ? `/?${new URLSearchParams(filters)}` : "/";
}

export const search = oneAtATime(async () => {
  const { query, team, tag, most } = state;
  const pinned = [...namesOn("favourites"), ...namesOn("recent")];
  const found = await ask(address("search"), { query, team, tag, most: most || platform.cardsAtATime, pinned });
  rename(found.pinned);
  update({ found, version: found.version });
});

/** @param {string} query */
function type(query) {
  update({ query, most: 0 });
  search();
}

/** @param {{team?: string, tag?: string}} changes */
function narrow(changes) {
  Object.assign(state, changes);
  platform.keepAddress(listAddress());
  type(state.query);
}

const cards = () => [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".card"))];

async function showMore() {
  const shown = cards().length;
  state.most = shown + platform.cardsAtATime;
  await search();
  cards()[shown]?.focus();
}

/** @param {KeyboardEvent} event */
async function onSearchKey(event) {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  await search();
  const [first, second] = cards();
  if (event.key === "Enter" && !second) first?.click();
  else first?.focus();
}

/** @param {KeyboardEvent & {currentTarget: HTMLElement, target: HTMLElement}} event */
function onCardKey(event) {
  const columns = getComputedStyle(event.currentTarget).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const all = cards();
  (all[Math.min(all.indexOf(event.target) + step, all.length - 1)] ?? document.getElementById("search"))?.focus();
}

export function browseView(lead = "Fill it in, copy it, and paste it into your AI chat.") {
  const box = { id: "search", type: "search", placeholder: "Search", "aria-label": "Search", autocomplete: "off" };
  return [
    h("h1", { tabindex: -1 }, "Find a prompt"),
    h("p", { class: "lead" }, lead),
    h("input", {
      ...box,
      maxlength: 500,
      dir: "auto",
      value: state.query,
      oninput: (event) => type(event.target.value),
      onkeydown: onSearchKey,
    }),
    state.found && results(state.found),
  ];
}

/** @param {Found} found */
function results({ prompts, pinned, total, teams, tags }) {
  const tag = tags.find((known) => known.toLowerCase() === state.tag.toLowerCase()) ?? state.tag;
  /** @type {[string, string][]} */
  const tagOptions = [...new Set([...tags, tag])].filter(Boolean).map((name) => [name, name]);
  const isNarrowed = Boolean(state.query || tag || state.team);
  const tagged = tag && ` tagged ${tag}`;
  const nothing = isNarrowed ? "No prompt matches." : "There are no prompts here yet.";
  const showAll = () => {
    state.query = "";
    narrow({ team: "", tag: "" });
    document.getElementById("search")?.focus();
  };
  return [
    !state.query && [shelf("Favourites", namesOn("favourites"), pinned), shelf("Recent", namesOn("recent"), pinned)],
    chips("Team", teams, state.team, (team) => narrow({ team, tag: "" })),
    chips("Tag", tagOptions, tag, (name) => narrow({ tag: name })),
    h("p", { id: "total", role: "status", class: "quiet" }, total ? count(total, "prompt") + tagged : nothing),
    !total && isNarrowed && button("Show all prompts", showAll),
    h("ul", { id: "cards", onkeydown: onCardKey }, prompts.map(card)),
    total > prompts.length && button("Show more", showMore, { id: "more" }),
  ];
}

/**
 * A prompt that has gone, or that this person may no longer use, is not shown.
 * @type {(label: string, names: string[], pinned: Record<string, About>) => View}
 */
function shelf(label, names, pinned) {
  const known = new Map(Object.values(pinned).map((about) => [about.name, about]));
  const links = names
    .flatMap((name) => known.get(name) ?? [])
    .map(({ name, title, team }) =>
      h("a", { key: name, id: `${label}-${name}`, href: linkTo(name), title: team, dir: "auto" }, title),
    );
  const group = { class: "filter", role: "group", "aria-label": label };
  return links.length > 0 && h("div", group, h("span", { class: "quiet" }, label), h("div", {}, links));
}

/** @type {(label: string, choices: [string, string][], current: string, choose: (value: string) => void) => View} */
function chips(label, choices, current, choose) {
  if (!choices.length) return null;
  /** @param {[string, string]} option */
  const chip = ([value, text]) => button(text, () => choose(value), { key: value, "aria-pressed": value === current });
  const rest = choices.slice(MOST_CHIPS).sort((a, b) => a[1].localeCompare(b[1]));
  const value = rest.some(([name]) => name === current) ? current : "";
  const menu = h(
    "select",
    { "aria-label": `More ${label.toLowerCase()}s`, value, onchange: (event) => choose(event.target.value) },
    options([["", "More…"], ...rest]),
  );
  const group = { class: "filter", role: "group", "aria-label": label };
  const shown = [chip(["", "All"]), choices.slice(0, MOST_CHIPS).map(chip), rest.length > 0 && menu];
  return h("div", group, h("span", { class: "quiet" }, label), h("div", {}, shown));
}

/** @param {About} about */
function card(about) {
  return h(
    "li",
    { key: about.name },
    h(
      "a",
      { id: `card-${about.name}`, class: "card", href: linkTo(about.name) },
      h("h2", { dir: "auto" }, icon(about), about.title),
      h("p", { class: "quiet", dir: "auto" }, about.description),
      badges(about),
    ),
  );
}

export const backLink = () => h("a", { id: "back", href: listAddress() }, "All prompts");

/** @param {About} about */
export function icon({ name, icon: digest }) {
  const src = digest && platform.fileAddress(name, digest);
  return src && h("img", { class: "icon", src, alt: "" });
}

/** @param {About} about */
export function badges({ team, tags }) {
  const others = tags.map((tag) => h("span", { class: "badge" }, tag));
  return h("div", { class: "badges" }, team && h("span", { class: "badge team" }, team), others);
}
