// What earlier versions of the open file are called, and which of them the model can be asked about.

import { request } from "./file.js";
import { state, update } from "./state.js";

/** @typedef {{id: string, time: number, why: string, what: string}} Version See versions.py. */

export const ALWAYS_THERE = [
  ["", "Nothing"],
  ["saved", "The saved version"],
];

/** @param {number} seconds */
export const when = (seconds) =>
  new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/**
 * A version that was found on disk has the time of the save that replaced it.
 * @param {Version} version
 */
export const dated = ({ time, why }) => `${why === "found" ? "Before " : ""}${when(time)}`;

/** Call this again whenever the history may have grown. */
export async function listVersions() {
  const { asking } = state;
  if (!asking) return;
  /** @type {{versions: Version[]}} */
  const { versions } = await request("versions");
  asking.versions = [...ALWAYS_THERE, ...versions.map((version) => [version.id, dated(version)])];
  update();
}
