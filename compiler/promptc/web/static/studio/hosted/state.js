// What the page knows of the team, when the studio runs on a host. On a laptop, `hosted.status` stays null.

/**
 * @typedef {{name: string, text: string, time: number}} Remark
 * @typedef {object} Review See `summary` in overview.py.
 * @property {number} number
 * @property {"waiting" | "returned" | "publishing" | "pushed" | "published" | "withdrawn"} state
 * @property {string} author
 * @property {boolean} is_mine
 * @property {string} sentence
 * @property {number} time
 * @property {Remark[]} remarks
 * @property {string} approver
 * @property {string} branch
 * @property {string} link
 * @property {string[]} [paths] Only in the status, and only of her own.
 * @property {boolean} [clashes] Likewise.
 *
 * @typedef {{path: string, title: string | null, what: string, was?: string, chosen: boolean}} Unsent
 * @typedef {object} Status See `status` in overview.py.
 * @property {string} name
 * @property {string} team
 * @property {string[]} teams
 * @property {boolean} may_approve
 * @property {boolean} needs_second_approver
 * @property {string[]} approvers
 * @property {string[]} problems
 * @property {string} release
 * @property {Unsent[]} unsent
 * @property {string[]} clashes
 * @property {Review[]} reviews The open ones.
 * @property {{number: number, time: number, paths: string[]}[]} discarded
 *
 * @typedef {{id: string, time: number, path: string | null, prompt: string, text: string}} Note
 * @typedef {{days: number, uses: Record<string, number>, notes: Note[]}} Feedback
 * @typedef {"clash" | "unsent" | "returned" | "waiting"} Standing
 */

export const hosted = {
  status: /** @type {Status | null} */ (null),
  feedback: /** @type {Feedback} */ ({ days: 0, uses: {}, notes: [] }),
  /** The files of which she has another version than colleagues do. */
  standings: /** @type {Map<string, Standing>} */ (new Map()),
  /** What fills the page in place of the editor. */
  screen: /** @type {{name: string, id: string} | null} */ (null),
};

/** For the parts of the page that exist only on a host. */
export const teamStatus = () => /** @type {Status} */ (hosted.status);

export const myReviews = () => teamStatus().reviews.filter((review) => review.is_mine);

/** @type {(name: string, id?: string | number) => string} */
export const linkToScreen = (name, id) => (id ? `#${name}=${id}` : `#${name}`);

/** @param {number} seconds */
export const when = (seconds) =>
  new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
