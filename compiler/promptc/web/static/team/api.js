// Requests to the server.

import { update } from "./state.js";

/** Why a request failed, in words for people. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status Or 0, if no answer came. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string[]} parts */
export const address = (...parts) => `/api/page/${parts.map(encodeURIComponent).join("/")}`;

/** @type {(url: string, body?: object) => Promise<Response>} */
export async function request(url, body) {
  const response = await fetch(url, body && { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  if (response?.ok) return response;
  const answer = await response?.json().catch(() => null);
  if (answer?.ways) update({ ways: answer.ways, offline: false });
  if (response?.status === 413) throw new Refusal("That is too long. Send less text.", 413);
  if (answer?.error && response && response.status !== 503) throw new Refusal(answer.error, response.status);
  update({ offline: true });
  throw new Refusal("The server cannot be reached.", 0);
}

/** @type {(url: string, body?: object) => Promise<any>} */
export const ask = async (url, body) => (await request(url, body)).json();

/** For failures that the page shows by itself, at its top. @param {unknown} error */
export const isAboutAccess = (error) => error instanceof Refusal && [0, 401].includes(error.status);

/** For a `catch`: a refusal becomes the result, unless the page shows it by itself. @param {unknown} error */
export function refusalOnly(error) {
  if (error instanceof Refusal && !isAboutAccess(error)) return error;
  throw error;
}

/**
 * The same work, which just ends at such a failure.
 * @param {() => Promise<unknown>} work
 */
export const quietly = (work) => () => work().catch((error) => isAboutAccess(error) || Promise.reject(error));

/**
 * One run at a time, so that answers cannot cross. Calls during a run share the one after it.
 * @param {() => Promise<unknown>} work
 */
export function oneAtATime(work) {
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  let isWaiting = false;
  const run = () => {
    isWaiting = false;
    return quietly(work)();
  };
  return () => {
    if (!isWaiting) last = last.then(run, run);
    isWaiting = true;
    return last;
  };
}
