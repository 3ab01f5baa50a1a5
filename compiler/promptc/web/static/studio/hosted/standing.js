// How the author's files stand, at a glance: what is live, what is only hers, and what waits for whom.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { count } from "../../common/words.js";
import { state } from "../state.js";
import { badge } from "../widgets.js";
import { notesView } from "./notes.js";
import { approvers, chooseLines, discardChanges, sendForReview, withdraw } from "./sending.js";
import { hosted, linkToScreen, myReviews, teamStatus } from "./state.js";

/**
 * @import {View} from "../../common/dom.js"
 * @import {Review, Standing} from "./state.js"
 */

/** @type {Record<Standing, [string, string]>} */
const BADGES = {
  clash: ["choose", "error"],
  unsent: ["only yours", "unsaved"],
  returned: ["sent back", "warning"],
  waiting: ["in review", "good"],
};

/**
 * For a row of the list. A file that is live has no badge, and shows how often it is used.
 * @param {string} path
 */
export function rowMarks(path) {
  const standing = hosted.standings.get(path);
  const notes = hosted.feedback.notes.filter((note) => note.path === path).length;
  const uses = hosted.feedback.uses[path];
  return [
    standing ? badge(...BADGES[standing]) : notes > 0 && badge(count(notes, "note"), "warning"),
    uses > 0 && h("span", { class: "count", title: usage(path) }, `${uses.toLocaleString("en")}×`),
  ];
}

/** @param {string} path */
function usage(path) {
  const { uses, days } = hosted.feedback;
  return uses[path] ? `Used ${count(uses[path], "time")} in ${days} days.` : `Not used in ${days} days.`;
}

/** Under the list. */
export function ownChanges() {
  const { unsent, clashes } = teamStatus();
  const returned = myReviews().filter((review) => review.state === "returned").length;
  const waiting = myReviews().length - returned;
  /** @type {(number: number, text: string) => View} */
  const line = (number, text) => number > 0 && h("a", { href: linkToScreen("reviews") }, text);
  return h(
    "div",
    { id: "review" },
    clashes.length > 0 && button(`Choose lines in ${count(clashes.length, "file")}`, chooseLines),
    line(unsent.length, `${count(unsent.length, "change")} that only you have`),
    line(waiting, `${waiting} sent and waiting`),
    line(returned, `${returned} sent back to you`),
    !hosted.standings.size && h("p", { class: "quiet" }, "All that is saved here is live."),
    button("Send for review", sendForReview, { class: unsent.length > 0 && "primary" }),
  );
}

/**
 * Above the open file.
 * @param {import("../state.js").OpenFile} file
 */
export function fileStanding({ path, gone }) {
  const standing = hosted.standings.get(path);
  const review = myReviews().find((each) => each.paths?.includes(path));
  const [text, ...actions] = explained(path, standing, review);
  const remark = review?.state === "returned" && review.remarks.at(-1);
  return (
    (standing || !gone) &&
    h(
      "section",
      { id: "standing", class: standing ?? "live", "aria-label": "Who has this version" },
      h("div", { class: "said" }, h("p", { role: "status" }, text), actions),
      remark && h("blockquote", { dir: "auto" }, h("b", {}, `${remark.name}: `), remark.text),
      notesView(path),
    )
  );
}

/** @type {(path: string, standing?: Standing, review?: Review) => [string, ...View[]]} */
function explained(path, standing, review) {
  if (standing === "clash")
    return ["Somebody published a change to the same lines.", button("Compare and choose", chooseLines)];
  const takeBack = review && button("Withdraw", () => withdraw(review), { class: "plain" });
  if (standing === "unsent") {
    return [
      review ? "You have changed this since you sent it." : "Only you have this version.",
      takeBack,
      button("Discard", () => discardChanges([path]), { class: "plain" }),
      button(review ? "Send again" : "Send for review", () => sendForReview({ path, review })),
    ];
  }
  if (!review) return [liveSentence(path)];
  if (review.state === "returned" || review.clashes) {
    const why = review.clashes ? "The published version has changed since you sent this." : "Sent back to you.";
    return [why, takeBack, button("Send again", () => sendForReview({ review }))];
  }
  const whom = review.state === "pushed" ? "the engineers" : approvers();
  return [`Waits for ${whom}.`, takeBack, h("a", { href: linkToScreen("review", review.number) }, "Open the review")];
}

/** @param {string} path */
function liveSentence(path) {
  const listed = state.files.find((file) => file.path === path);
  if (listed?.draft) return "Published as a draft, so it is in nobody's menu.";
  const live = state.file?.unsaved ? "Live, without what you have not saved." : "Live: colleagues have this version.";
  return listed?.name ? `${live} ${usage(path)}` : live;
}
