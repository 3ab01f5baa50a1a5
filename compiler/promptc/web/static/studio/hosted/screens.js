// The header of a hosted studio, and the screens that it leads to.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { sentence } from "../../common/words.js";
import { linkTo } from "../paths.js";
import { state, update } from "../state.js";
import { badge, menu } from "../widgets.js";
import { loadReleases, releasesScreen, reviewsScreen } from "./lists.js";
import { notesScreen } from "./notes.js";
import { loadProposal, proposalScreen } from "./proposal.js";
import { hosted, linkToScreen, teamStatus } from "./state.js";
import { act, refreshFeedback, refreshStatus } from "./status.js";

/**
 * @import {View} from "../../common/dom.js"
 * @type {Record<string, {tab: string, load: (id: string) => Promise<unknown>, view: () => View}>}
 */
const SCREENS = {
  reviews: { tab: "Reviews", load: refreshStatus, view: reviewsScreen },
  review: { tab: "Reviews", load: (id) => loadProposal({ review: Number(id) }), view: proposalScreen },
  releases: { tab: "Releases", load: () => loadReleases(), view: releasesScreen },
  release: { tab: "Releases", load: (release) => loadProposal({ release }), view: proposalScreen },
  notes: { tab: "Notes", load: refreshFeedback, view: notesScreen },
};

/** Shows the screen that the address names, and says whether it names one. */
export function openScreen() {
  // A link that is passed on has its review in the query, since a sign-in on the way would drop what follows a `#`.
  const linked = new URLSearchParams(location.search).get("review");
  if (linked) history.replaceState(null, "", location.pathname + linkToScreen("review", linked));
  const [name, id = ""] = location.hash.slice(1).split("=");
  hosted.screen = Object.hasOwn(SCREENS, name) ? { name, id } : null;
  if (hosted.screen) SCREENS[name].load(id);
  update();
  return Boolean(hosted.screen);
}

/** @param {{name: string, id: string}} screen */
export function screenView({ name, id }) {
  document.title = `${SCREENS[name].tab} · promptc studio`;
  return h("main", { key: `${name} ${id}`, id: "screen", tabindex: -1 }, h("div", {}, SCREENS[name].view()));
}

export function navigation() {
  const { team, teams, reviews, may_approve } = teamStatus();
  const current = hosted.screen ? SCREENS[hosted.screen.name].tab : "Prompts";
  const forMe = reviews.filter(
    ({ state, is_mine }) => (state === "waiting" && may_approve) || (state === "returned" && is_mine),
  );
  /** @type {(title: string, href: string, number?: number) => View} */
  const tab = (title, href, number) =>
    h(
      "a",
      { href, "aria-current": title === current ? "page" : null },
      title,
      number && badge(String(number), "unsaved"),
    );
  return h(
    "nav",
    { id: "tabs", "aria-label": "Studio" },
    teams.length > 1 && menu({ "aria-label": "Team" }, teams, team, (other) => location.assign(`../${other}/`)),
    tab("Prompts", state.file ? linkTo(state.file.path) : "#"),
    tab("Reviews", linkToScreen("reviews"), forMe.length),
    tab("Releases", linkToScreen("releases")),
    tab("Notes", linkToScreen("notes"), hosted.feedback.notes.length),
  );
}

export function account() {
  const connect = { href: "/connect", target: "_blank", title: "How to use these prompts in your AI app" };
  return [
    h("a", { href: "/", target: "_blank" }, "Colleagues' page"),
    h("a", connect, "Connect"),
    button(`Sign out ${teamStatus().name}`, signOut, { class: "plain" }),
  ];
}

async function signOut() {
  await fetch("/api/page/sign-out", { method: "POST" });
  location.assign("/");
}

export function teamProblems() {
  const retry = button("Check again", () => act("check"));
  return teamStatus().problems.map((text) =>
    h("p", { class: "banner", role: "alert" }, h("span", {}, sentence(text)), retry),
  );
}
