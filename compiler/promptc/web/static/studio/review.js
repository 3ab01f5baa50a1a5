// Send for review, and Get the latest.

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { count, listed, sentence } from "../common/words.js";
import * as api from "./api.js";
import { answer, ask, failure, note, radioInput, tell, textInput } from "./dialogs.js";
import { bothSides, differences } from "./differences.js";
import { labelOf, state, toast } from "./state.js";
import { report, titleAndPath } from "./widgets.js";

/**
 * See review.py.
 * @import {View} from "../common/dom.js"
 * @import {Difference} from "./differences.js"
 * @typedef {{path: string, what: string, chosen: boolean, was?: string}} Changed
 * @typedef {{link: string | null, is_behind: boolean}} Review
 * @typedef {{files: Changed[], before: string, review: Review | null}} Changes
 * @typedef {"mine" | "theirs"} Side
 * @typedef {Record<Side, Difference[]>} Sides
 * @typedef {{path: string, sides: Sides | null, deleted_by: Side | null, their_path: string | null}} Clash
 */

const SEND = "Send for review";
const LATEST = "Get the latest";
const MOST_NAMED = 50;

export const reviewButtons = () =>
  state.about.in_repository && h("div", { id: "review" }, button(SEND, sendForReview), button(LATEST, getLatest));

/** @param {string} text */
const progress = (text) =>
  h("p", { class: "quiet waiting", role: "status" }, h("progress", { "aria-hidden": "true" }), text);

/** For a dialog whose button waits for the shared repository. */
const sending = () => state.dialog?.busy && progress("Sending. On a slow connection this can take a minute or two.");

/**
 * A renamed file is sent under both its names.
 * @type {(files: Changed[], paths: string[]) => string[]}
 */
export const withFormerNames = (files, paths) => [
  ...paths,
  ...files.flatMap(({ path, was }) => (was && paths.includes(path) ? [was] : [])),
];

/**
 * Resolves to nothing if the request failed, which the author is told, or if they closed the dialog meanwhile.
 * @type {(title: string, address: string, body?: object) => Promise<any>}
 */
async function waitFor(title, address, body) {
  tell(title, () => progress("Asking the shared repository…"));
  const waiting = state.dialog;
  try {
    const result = await api.post(address, body);
    return state.dialog === waiting && result;
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    if (state.dialog === waiting) tell(title, () => failure(message));
    else toast(message);
  }
}

/** @type {(request: object) => Promise<any>} */
const send = async (request) => ({ request, ...(await api.post("review-send", request)) });

/** @returns {Promise<unknown>} */
async function sendForReview(afresh = false) {
  /** @type {Changes | undefined} */
  const changes = await waitFor(SEND, "review-changes", { afresh });
  if (!changes) return;
  let sent = await (changes.files.length ? chooseAndSend(changes, afresh) : nothingNew(changes.review));
  while (sent?.clashes) {
    const { request, clashes, is_update } = sent;
    const about = is_update
      ? "Your reviewer changed these lines in your review, and a colleague's accepted change has them too. " +
        "“Mine” is what the review says now, and “theirs” is what was accepted."
      : "Choose whose lines the review gets. Your own files stay as they are.";
    const answered = is_update ? "keep_in_update" : "keep";
    sent = await settle(clashes, about, (keep) => send({ ...request, [answered]: keep }), sending);
  }
  return sent && tell(sent.is_new ? "Sent" : "Added to your review", () => nextStep(sent));
}

/** @type {(changes: Changes, afresh: boolean) => Promise<any>} */
function chooseAndSend({ files, before, review }, afresh) {
  let comparing = Promise.resolve(); // one at a time, since a change to many prompts takes seconds
  /** @param {string[]} paths */
  function choose(paths) {
    answer({ paths, effect: null });
    comparing = comparing.then(() => compare(paths));
  }
  /**
   * @param {string[]} paths
   * @returns {Promise<void>}
   */
  async function compare(paths, is_first_look = true) {
    if (state.dialog?.answers.paths !== paths) return;
    const chosen = { before, paths: withFormerNames(files, paths), is_first_look };
    const effect = await api.post("review-diff", chosen).catch((error) => ({ error: error.message }));
    if (state.dialog?.answers.paths === paths) answer({ effect });
    if (effect.more) await compare(paths, false);
  }
  const asked = ask({
    title: SEND,
    wide: true,
    answers: { paths: [], sentence: "" },
    body: ({ paths, effect }) => [
      textInput("sentence", "In one sentence, what did you change?"),
      h("div", { class: "review" }, fileChoices(files, paths, choose), effectView(effect)),
      unsavedNote(),
      review && openReview(review),
      sending(),
    ],
    actions: { Send: ({ paths, sentence }) => send({ paths: withFormerNames(files, paths), sentence, afresh }) },
  });
  choose(files.filter((file) => file.chosen).map((file) => file.path));
  return asked;
}

/** @param {Review | null} review */
function nothingNew(review) {
  const update = () => send({ paths: [], sentence: "Take in the latest changes" });
  return ask({
    title: "Nothing new to send",
    body: () => [
      note("You have no saved changes that are not handed in."),
      unsavedNote(),
      review?.is_behind && note("You have got the latest since. Update the review, so that it can be accepted."),
      review && openReview(review),
      sending(),
    ],
    actions: review?.is_behind ? { "Update the review": update } : {},
    cancel: "Close",
  });
}

export function unsavedNote() {
  const names = listed(state.drafts.map((path) => `“${labelOf(path)}”`));
  return names && h("p", {}, `What you have not saved in ${names} is not sent.`);
}

/** @type {(text: string, href: string, props?: object) => View} */
const outward = (text, href, props) => h("a", { href, target: "_blank", rel: "noreferrer", ...props }, text);

/** @param {Review} review */
function openReview({ link }) {
  return h(
    "p",
    { class: "under-review" },
    h("span", {}, "What you send is added to ", link ? outward("your open review", link) : "your open review", "."),
    button("Start a new review instead", () => sendForReview(true)),
  );
}

/** @param {{branch: string, link: string | null, is_new: boolean}} sent */
function nextStep({ branch, link, is_new }) {
  if (!link) return h("p", {}, sentence(`Tell your reviewer that it is on the branch \`${branch}\`.`));
  const step = is_new
    ? "One step is left: open the request, and confirm it on that page. Then your reviewer sees it."
    : "Your reviewer sees it in the request that you opened. If you have not opened one yet, do so now.";
  return [h("p", {}, step), outward("Open the request", link, { class: "request" })];
}

/** @type {(files: Changed[], paths: string[], choose: (paths: string[]) => unknown) => View} */
export function fileChoices(files, paths, choose) {
  const chosen = new Set(paths);
  const options = files.map(({ path, what, was }) => {
    const checked = chosen.has(path);
    const onchange = () => choose(checked ? paths.filter((other) => other !== path) : [...paths, path]);
    const box = h("input", { type: "checkbox", checked, onchange });
    return h(
      "label",
      { class: "option" },
      box,
      h("b", {}, labelOf(path)),
      h("span", { class: "quiet" }, was ? `${what}: ${was} to ${path}` : `${what}: ${path}`),
    );
  });
  return h("fieldset", { class: "options" }, h("legend", {}, "Files to send"), options);
}

/** @param {{lines?: string[], mistakes?: string[], error?: string, more?: number} | null} effect */
function effectView(effect) {
  const { lines, mistakes, error, more } = effect ?? {};
  const shown = [
    !effect && note("Comparing…"),
    failure(error),
    mistakes &&
      failure("With only these files, the catalog has mistakes. Choose the files that they need, or mend them."),
    mistakes?.map((mistake) => h("p", {}, sentence(mistake))),
    lines?.filter(Boolean).map(lineView),
    more ? note(`Comparing ${count(more, "more prompt")}…`) : null,
  ];
  const title = "What changes for your colleagues";
  return h(
    "section",
    { "aria-label": title, "aria-busy": !effect || Boolean(more) },
    h("h3", {}, title),
    h("div", { class: "differences", tabindex: 0 }, shown),
  );
}

/**
 * One line of what `promptc diff` prints, where a line's first character tells its kind. What authors wrote is indented.
 * @param {string} line
 */
function lineView(line) {
  const [, kind, indent, text] = /** @type {string[]} */ (line.match(/^(?:([-+ ]) ?)?( *)(.*)$/s));
  if (!kind) return h("h4", {}, sentence(line));
  const shown = indent ? text : sentence(text);
  return h("p", { dir: "auto" }, indent, kind === " " ? shown : h(kind === "+" ? "ins" : "del", {}, shown));
}

async function getLatest() {
  let got = await waitFor(LATEST, "review-latest");
  while (got?.clashes) {
    const about = "All other changes are merged. History keeps your version as it is now.";
    const waiting = () => state.dialog?.busy && progress("Asking the shared repository…");
    got = await settle(got.clashes, about, (keep) => api.post("review-latest", { keep }), waiting);
  }
  if (!got) return;
  /** @type {{changed: string[], broken: string[]}} */
  const { changed, broken } = got;
  const named = listed(broken.slice(0, MOST_NAMED).map((path) => `\`${path}\``));
  tell("You have the latest", () => [
    note(changed.length ? `${count(changed.length, "file")} changed.` : "No file had to change."),
    broken.length > 0 && failure(`There is now a mistake in ${named}. Open each to mend it.`),
    changed.length > 0 && report("Files", changed.slice(0, MOST_NAMED).map(titleAndPath), changed.length),
  ]);
}

/**
 * Ask whose version each clash gets. Resolves to what `retry` gives.
 * @param {Clash[]} clashes
 * @param {string} about
 * @param {(keep: Record<string, Side>) => unknown} retry
 * @param {() => View} [footnote]
 * @returns {Promise<any>}
 */
export function settle(clashes, about, retry, footnote) {
  const options = [
    { key: "theirs", title: "Keep theirs" },
    { key: "mine", title: "Keep mine" },
  ];
  /** @param {Record<string, Side>} answers */
  function go(answers) {
    const open = clashes.find((_, n) => !answers[`keep-${n}`]);
    if (open) throw new Error(`Choose whose lines to keep in “${labelOf(open.path)}”.`);
    return retry(Object.fromEntries(clashes.map(({ path }, n) => [path, answers[`keep-${n}`]])));
  }
  return ask({
    title: "Somebody else changed the same lines",
    wide: true,
    body: () => [
      note(about),
      clashes.map((clash, n) =>
        h(
          "section",
          { class: "clash", "aria-label": clash.path },
          h("h3", {}, labelOf(clash.path)),
          bothSides(sideView(clash, "theirs"), sideView(clash, "mine")),
          radioInput(`keep-${n}`, "Whose lines do you keep?", options),
        ),
      ),
      footnote?.(),
    ],
    actions: { Continue: go },
  });
}

/** @type {(clash: Clash, side: Side) => View} */
function sideView({ path, sides, deleted_by, their_path }, side) {
  if (deleted_by === side) return note("The file was deleted.");
  const moved = their_path && note(`The file is now \`${side === "mine" ? path : their_path}\`.`);
  if (sides) return [moved, differences(sides[side])];
  return moved || note("The file was replaced.");
}
