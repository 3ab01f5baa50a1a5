// The screens Reviews and Releases.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { listed } from "../../common/words.js";
import * as api from "../api.js";
import { linkTo } from "../paths.js";
import { labelOf, update } from "../state.js";
import { badge } from "../widgets.js";
import { approvers, discardChanges, getBack, sendForReview } from "./sending.js";
import { linkToScreen, teamStatus, when } from "./state.js";

/**
 * @import {View} from "../../common/dom.js"
 * @import {Review, Unsent} from "./state.js"
 * @typedef {{id: string, time: number, author: string, approver: string, sentence: string}} Release
 */

const MOST_LISTED = 100;
const MOST_NAMED = 3;

/** @type {{releases: Release[], has_more: boolean}} */
let known = { releases: [], has_more: false };
/** What was live when those were asked for. */
let knownAt = "";

export function reviewsScreen() {
  const { reviews, unsent, discarded } = teamStatus();
  /** @param {string[]} states */
  const inState = (...states) => reviews.filter((review) => states.includes(review.state)).map(reviewEntry);
  const waiting = inState("waiting", "publishing");
  const all = unsent.map((file) => file.path);
  return [
    h("h2", {}, "Reviews"),
    group(`Waiting for ${approvers()}`, waiting) || h("p", {}, "Nothing waits for a decision."),
    group("Sent back to their authors", inState("returned")),
    group("Approved, and waiting for the engineers", inState("pushed")),
    group(
      "Saved changes that only you have",
      unsent.slice(0, MOST_LISTED).map(unsentEntry),
      h(
        "div",
        { class: "buttons" },
        button("Send for review", sendForReview),
        button(`Discard all ${all.length}`, () => discardChanges(all), { class: "plain", hidden: all.length < 2 }),
      ),
    ),
    group("Changes that you discarded", discarded.toReversed().map(discardedEntry)),
  ];
}

/** @type {(title: string, entries: View[], after?: View) => View} */
function group(title, entries, after) {
  const list = h("ul", { class: "entries" }, entries);
  return entries.length > 0 && h("section", { key: title, "aria-label": title }, h("h3", {}, title), list, after);
}

/** @type {(key: string | number, title: View, about: string, ...more: View[]) => View} */
const entry = (key, title, about, ...more) =>
  h("li", { key }, h("div", {}, title, h("p", { class: "quiet" }, about)), more);

/** @param {Review} review */
function reviewEntry({ number, sentence, author, time, is_mine }) {
  const link = h("a", { href: linkToScreen("review", number), dir: "auto" }, sentence);
  return entry(number, link, `${author}, ${when(time)}`, is_mine && badge("yours", "unsaved"));
}

/** @param {Unsent} file */
function unsentEntry({ path, title, what }) {
  const name = what === "Deleted" ? h("b", {}, title ?? labelOf(path)) : h("a", { href: linkTo(path) }, labelOf(path));
  const discard = button("Discard", () => discardChanges([path]), { class: "plain" });
  return entry(path, name, what, discard);
}

/** @param {{number: number, time: number, paths: string[]}} discarded */
function discardedEntry({ number, time, paths }) {
  const others = paths.length > MOST_NAMED ? [`${paths.length - MOST_NAMED} more`] : [];
  const names = listed([...paths.slice(0, MOST_NAMED).map(labelOf), ...others]);
  const back = button("Get back", () => getBack(number));
  return entry(number, h("b", {}, names), when(time), back);
}

export async function loadReleases(skip = 0) {
  knownAt = teamStatus().release;
  const { releases, has_more } = await api.post("releases", { skip });
  known = { releases: [...known.releases.slice(0, skip), ...releases], has_more };
  update();
}

export function releasesScreen() {
  if (knownAt !== teamStatus().release) loadReleases();
  const { releases, has_more } = known;
  return [
    h("h2", {}, "Releases"),
    h("p", { class: "quiet" }, "Each version that was published, newest first."),
    h("ul", { class: "entries" }, releases.map(releaseEntry)),
    has_more && button("Show older ones", () => loadReleases(releases.length)),
  ];
}

/** @type {(release: Release, place: number) => View} */
function releaseEntry(release, place) {
  const compare = h("a", { href: linkToScreen("release", release.id) }, "Compare or roll back");
  const title = h("b", { dir: "auto" }, release.sentence);
  return entry(release.id, title, byline(release), place ? compare : badge("live", "good"));
}

/** @param {Release} release */
export function byline({ author, approver, time }) {
  return approver ? `${author}, approved by ${approver}, ${when(time)}` : `${author}, ${when(time)}`;
}
