// What an author does with her saved changes: send, withdraw, discard, get back, and choose between two people's lines.

import { button } from "../../common/controls.js";
import { copy } from "../../common/conversation.js";
import { h } from "../../common/dom.js";
import { listed } from "../../common/words.js";
import * as api from "../api.js";
import { answer, ask, failure, note, tell, textInput } from "../dialogs.js";
import { settled } from "../file.js";
import { fileChoices, settle, unsavedNote } from "../review.js";
import { saveFirst } from "../saving.js";
import { labelOf, state, toast } from "../state.js";
import { comparisonView } from "./comparison.js";
import { hosted, myReviews, teamStatus } from "./state.js";
import { act, refreshStatus } from "./status.js";

/** @import {Review} from "./state.js" */

/** Who decides on her reviews, for a sentence. */
export function approvers() {
  const { approvers: names, name, needs_second_approver } = teamStatus();
  const others = needs_second_approver ? names.filter((other) => other !== name) : names;
  if (!others.length || others.length > 3) return "an approver";
  return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(others);
}

/**
 * @param {{path?: string, review?: Review}} [from] The file or the review whose button was pressed.
 * @returns {Promise<unknown>}
 */
export async function sendForReview({ path, review } = {}) {
  await settled();
  if (!hosted.screen && !(await saveFirst("Send without them"))) return;
  await refreshStatus();
  const { unsent } = teamStatus();
  if (!unsent.length && !review) {
    return tell("Nothing to send", () => [note("All that you have saved is published or sent."), unsavedNote()]);
  }
  const ticked = unsent.filter((file) => file.path === path || (review?.paths?.includes(file.path) ?? file.chosen));
  const sent = await chooseAndSend(
    ticked.map((file) => file.path),
    review,
  );
  return sent && showLink(sent.number);
}

/** @type {(ticked: string[], review?: Review) => Promise<any>} */
function chooseAndSend(ticked, review) {
  const { unsent } = teamStatus();
  const number = review?.number;
  /** @param {string[]} paths */
  const replaced = (paths) =>
    myReviews().filter((each) => each.number === number || each.paths?.some((path) => paths.includes(path)));
  let comparing = Promise.resolve(); // one at a time, since a change to many prompts takes seconds
  /** @param {string[]} paths */
  function choose(paths) {
    answer({ paths, effect: null });
    comparing = comparing.then(() => compare(paths));
  }
  /** @param {string[]} paths */
  async function compare(paths) {
    if (state.dialog?.answers.paths !== paths) return;
    const effect = await api.post("send-preview", { paths, number }).catch((error) => ({ error: error.message }));
    if (state.dialog?.answers.paths === paths) answer({ effect });
  }
  const asked = ask({
    title: "Send for review",
    wide: true,
    answers: { paths: [], sentence: replaced(ticked)[0]?.sentence ?? "" },
    body: ({ paths, effect }) => [
      textInput("sentence", "In one sentence, what did you change?"),
      h("div", { class: "sending" }, unsent.length > 0 && fileChoices(unsent, paths, choose), effectView(effect)),
      unsavedNote(),
      replacedNote(replaced(paths)),
    ],
    actions: { Send: ({ paths, sentence }) => act("send", { paths, sentence, number }) },
  });
  choose(ticked);
  return asked;
}

/** @param {any} effect A comparison, or an error, or null while it is worked out. */
function effectView(effect) {
  const props = {
    class: "effect",
    tabindex: 0,
    "aria-label": "What changes for your colleagues",
    "aria-busy": !effect,
  };
  if (!effect) return h("section", props, note("Comparing…"));
  return h("section", props, failure(effect.error) || comparisonView(effect));
}

/** @param {Review[]} reviews */
function replacedNote(reviews) {
  const names = listed(reviews.map((review) => `“${review.sentence}”`));
  return names && h("p", {}, `This updates what you sent as ${names}.`);
}

/** @param {number} number */
export function showLink(number) {
  const link = new URL(`?review=${number}`, location.href).href;
  const copyLink = () => copy(Promise.resolve(link)).then(() => answer({ isCopied: true }));
  return ask({
    title: "Sent for review",
    cancel: "Close",
    body: ({ isCopied }) => [
      h("p", {}, `It waits for ${approvers()}, under Reviews. Nobody is sent a message, so pass this link on:`),
      h(
        "div",
        { class: "link" },
        h("input", { type: "text", readonly: true, value: link, "aria-label": "Link to the review" }),
        button(isCopied ? "Copied" : "Copy", copyLink),
      ),
    ],
  });
}

/** @param {Review} review */
export async function withdraw({ number }) {
  await act("withdraw", { number });
  toast("Withdrawn. Your changes are still yours, and you can send them again.");
}

/** @param {string[]} paths */
export async function discardChanges(paths) {
  await settled();
  const what = paths.length === 1 ? `to “${labelOf(paths[0])}” ` : "";
  const { number } = await act("discard-changes", { paths });
  toast(`Your changes ${what}are discarded. You can get them back under Reviews.`, () => getBack(number));
}

/** @param {number} number */
export async function getBack(number) {
  let got = await act("get-back", { number });
  while (got?.clashes.length) {
    const about = "These lines have changed since you discarded yours. “Mine” is what you discarded.";
    got = await settle(got.clashes, about, (keep) => act("get-back", { number, keep }));
  }
  if (got) toast("You have your changes back.");
}

export async function chooseLines() {
  let { clashes } = await act("keep");
  while (clashes?.length) {
    const about = "Their change is published. All other lines are joined, and History keeps your version as it is now.";
    clashes = (await settle(clashes, about, (keep) => act("keep", { keep })))?.clashes;
  }
}
