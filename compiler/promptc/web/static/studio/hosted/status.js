// Keeps up with the team: what is published, what waits for whom, and what colleagues say.

import * as api from "../api.js";
import { update } from "../state.js";
import { hosted, myReviews } from "./state.js";

const STATUS_MS = 4000;
const PAUSE_MS = 1000;
const LONGEST_MS = 60000;
const FEEDBACK_MS = 30000;

let asked = 0;
let askedAt = 0;

export async function refreshStatus() {
  const number = ++asked;
  askedAt = Date.now();
  const status = await api.post("status");
  if (number !== asked || JSON.stringify(status) === JSON.stringify(hosted.status)) return;
  hosted.status = status;
  hosted.standings = standings(status);
  update();
}

/** @param {import("./state.js").Status} status */
function standings({ unsent, clashes }) {
  /** @type {typeof hosted.standings} */
  const found = new Map();
  for (const { paths = [], state } of myReviews()) {
    for (const path of paths) found.set(path, state === "returned" ? "returned" : "waiting");
  }
  for (const { path } of unsent) found.set(path, "unsent");
  for (const path of clashes) found.set(path, "clash");
  return found;
}

export async function refreshFeedback() {
  hosted.feedback = await api.post("feedback");
  update();
}

/** A failure is not shown here: the wait for the catalog notices it too, and says so. */
export function keepUp() {
  /** @param {() => Promise<void>} refresh */
  const whileShown = (refresh) => () => document.hidden || refresh().catch(() => {});
  // Asking for the status brings in what others have published, which in a large catalog would hold up her typing.
  let typedAt = 0;
  addEventListener("input", () => (typedAt = Date.now()));
  const isTyping = () => Date.now() - typedAt < PAUSE_MS && Date.now() - askedAt < LONGEST_MS;
  setInterval(() => isTyping() || whileShown(refreshStatus)(), STATUS_MS);
  setInterval(whileShown(refreshFeedback), FEEDBACK_MS);
  addEventListener("focus", whileShown(refreshStatus));
  addEventListener("focus", whileShown(refreshFeedback));
  whileShown(refreshFeedback)();
}

/**
 * Ask for something that changes the status.
 * @type {(address: string, body?: object) => Promise<any>}
 */
export async function act(address, body) {
  try {
    return await api.post(address, body);
  } finally {
    await refreshStatus().catch(() => {});
  }
}
