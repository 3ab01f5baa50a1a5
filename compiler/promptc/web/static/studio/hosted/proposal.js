// One review, or one earlier release, compared with what colleagues have now, and the decision on it.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { listed, sentence } from "../../common/words.js";
import * as api from "../api.js";
import { ask, linesInput, note } from "../dialogs.js";
import { labelOf, toast, update } from "../state.js";
import { comparisonView } from "./comparison.js";
import { byline } from "./lists.js";
import { approvers, sendForReview, showLink, withdraw } from "./sending.js";
import { hosted, linkToScreen, teamStatus, when } from "./state.js";
import { act, refreshStatus } from "./status.js";
import { beginTrial, trialView } from "./trial.js";

/**
 * @import {View} from "../../common/dom.js"
 * @import {Comparison, File} from "./comparison.js"
 * @import {Release} from "./lists.js"
 * @import {Review} from "./state.js"
 * @typedef {{review: number} | {release: string}} Subject
 * @typedef {object} Proposal See `show` in proposals.py.
 * @property {Review} [review]
 * @property {Release} [release]
 * @property {Comparison} [comparison] A review that is closed has none.
 * @property {string} version
 * @property {string} against The release that it is compared with.
 * @property {string[]} clashes
 * @property {string} refusal Why this person cannot publish it.
 */

/** @type {{subject: Subject, proposal: Proposal | null, error: string, isDeciding: boolean}} */
let shown = { subject: { review: 0 }, proposal: null, error: "", isDeciding: false };

/** @param {Subject} subject */
export async function loadProposal(subject) {
  /** @type {typeof shown} */
  const loading = { subject, proposal: null, error: "", isDeciding: false };
  shown = loading;
  update();
  try {
    const proposal = await api.post("proposal", subject);
    await refreshStatus();
    loading.proposal = proposal;
    if (shown === loading) beginTrial(subject, proposal.comparison?.prompts ?? []);
  } catch (error) {
    loading.error = /** @type {Error} */ (error).message;
  }
  update();
}

export function proposalScreen() {
  const { subject, proposal, error } = shown;
  const [list, title] = "review" in subject ? ["reviews", "All reviews"] : ["releases", "All releases"];
  const back = h("a", { href: linkToScreen(list), class: "back" }, title);
  if (!proposal) return [back, h("p", { role: error ? "alert" : "status" }, sentence(error || "Comparing…"))];
  const { review, release, comparison } = proposal;
  return [
    back,
    review && reviewHeading(review),
    release && releaseHeading(release),
    decision(proposal),
    comparison && [comparisonView(comparison, { open, media }), trialView(media)],
  ];
}

/** @type {(path: string, side: string) => string} */
function media(path, side) {
  const subject = Object.entries(shown.subject).map(([key, value]) => [key, String(value)]);
  return `api/proposal-media?${new URLSearchParams([...subject, ["path", path], ["side", side]])}`;
}

/** @param {File} file */
async function open(file) {
  Object.assign(file, await api.post("proposal-file", { ...shown.subject, path: file.path, was: file.was }));
  update();
}

/** @param {Review} review */
function reviewHeading({ sentence: what, author, time, remarks }) {
  return h(
    "header",
    {},
    h("h2", { dir: "auto" }, what),
    h("p", { class: "quiet" }, `Sent by ${author}, ${when(time)}`),
    remarks.map(({ name, text }) => h("blockquote", { dir: "auto" }, h("b", {}, `${name}: `), text)),
  );
}

/** @param {Release} release */
function releaseHeading(release) {
  return h(
    "header",
    {},
    h("h2", { dir: "auto" }, `Going back to “${release.sentence}”`),
    h("p", { class: "quiet" }, byline(release)),
  );
}

/**
 * Why what is on the page is out of date. It is never replaced unasked, since that could happen just before a click.
 * @param {Proposal} proposal
 */
function whatChanged({ review, comparison, against }) {
  const { reviews, release } = teamStatus();
  const now = review && reviews.find((each) => each.number === review.number);
  if (!comparison || shown.isDeciding) return "";
  if (review && now?.state !== review.state) return "This review was decided on or withdrawn while you read it.";
  if (review && now?.time !== review.time) return "The author changed this review while you read it.";
  return against === release ? "" : "Something else was published while you read this.";
}

/** @param {Proposal} proposal */
function decision(proposal) {
  const changed = whatChanged(proposal);
  const again = button("Show it as it is now", () => loadProposal(shown.subject), { class: "primary" });
  const [text, ...actions] = changed ? [changed, again] : choices(proposal);
  return h(
    "section",
    { id: "decision", class: changed && "changed", "aria-label": "Decision", "aria-busy": shown.isDeciding },
    h("p", { role: "status" }, sentence(shown.isDeciding ? "One moment…" : text)),
    h("fieldset", { class: "buttons", disabled: shown.isDeciding }, actions),
    shown.error && h("p", { role: "alert" }, sentence(shown.error)),
  );
}

/** @type {(proposal: Proposal) => [string, ...View[]]} */
function choices(proposal) {
  const { review, refusal, version } = proposal;
  const obstacle = obstacleTo(proposal) || refusal;
  /** @type {(label: string, address: string) => View} */
  const publishing = (label, address) =>
    !refusal && button(label, () => publish(address, version), { class: "primary", disabled: Boolean(obstacle) });
  if (!review) {
    const about = "This makes a new release. Nobody loses work that they have not published.";
    return [obstacle || about, publishing("Roll back", "roll-back")];
  }
  if (review.state !== "waiting") return [outcome(review), pullRequest(review), ownChoices(review)];
  const sendBack = teamStatus().may_approve && !review.is_mine && button("Ask for changes", askForChanges);
  const text = teamStatus().may_approve ? "Colleagues get exactly what you see here." : `Waits for ${approvers()}.`;
  return [obstacle || text, ownChoices(review), sendBack, publishing("Approve and publish", "approve")];
}

/** @param {Proposal} proposal */
function obstacleTo({ clashes, comparison }) {
  const names = listed(clashes.map((path) => `“${labelOf(path)}”`));
  if (names)
    return `Somebody has published a change to the same lines of ${names}. Its author must choose, and send it again.`;
  if (comparison?.mistakes.length) return "With what is published now, this has mistakes.";
  return comparison?.files.length ? "" : "Colleagues have exactly this already.";
}

/** @param {Review} review */
function outcome({ state, approver, author }) {
  if (state === "published") return `Published. ${approver} approved it.`;
  if (state === "returned") return `Sent back to ${author}.`;
  if (state === "withdrawn") return "This review was withdrawn.";
  if (state === "publishing") return "This is being published.";
  return `${approver} approved it. The team's repository is protected, so it waits there for the engineers.`;
}

/** @param {Review} review */
function pullRequest({ state, link, branch }) {
  if (state !== "pushed") return null;
  if (link) return h("a", { href: link, target: "_blank", rel: "noreferrer" }, "Ask them to take it over");
  return h("span", {}, sentence(`Tell them its name there: \`${branch}\``));
}

/** @param {Review} shownReview */
function ownChoices({ number }) {
  const review = teamStatus().reviews.find((each) => each.number === number && each.is_mine);
  /** @param {() => Promise<unknown>} action */
  const thenReload = (action) => () => action().then(() => loadProposal({ review: number }));
  if (!review) return null;
  const needsSending = review.state === "returned" || review.clashes;
  return [
    button(
      "Withdraw",
      thenReload(() => withdraw(review)),
    ),
    needsSending &&
      button(
        "Send again",
        thenReload(() => sendForReview({ review })),
      ),
    !needsSending && review.state === "waiting" && button("Get the link", () => showLink(number)),
  ];
}

/** @type {(address: string, version: string) => Promise<void>} */
async function publish(address, version) {
  const deciding = Object.assign(shown, { isDeciding: true, error: "" });
  update();
  try {
    const { number, state } = await act(address, { ...deciding.subject, version });
    if (state === "published") toast("Published. Colleagues have it now.");
    if (shown !== deciding || !hosted.screen) return;
    if ("review" in deciding.subject) await loadProposal(deciding.subject);
    else location.assign(state === "published" ? linkToScreen("releases") : linkToScreen("review", number));
  } catch (error) {
    Object.assign(deciding, { isDeciding: false, error: /** @type {Error} */ (error).message });
    update();
  }
}

async function askForChanges() {
  const { subject } = shown;
  const sent = await ask({
    title: "Ask for changes",
    body: () => [linesInput("text", "What should change?"), note("The author sees this beside the prompt.")],
    actions: { "Send back": ({ text = "" }) => act("ask-for-changes", { ...subject, text }) },
  });
  if (sent) await loadProposal(subject);
}
