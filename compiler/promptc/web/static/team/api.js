// Requests to the server.

import { platform } from "./platform.js";
import { update } from "./state.js";

const ANSWER_MS = 30_000;
const UNREACHABLE = "The server cannot be reached.";

/** Why a request failed, in words for people. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status Or 0, if no answer came. @param {string} [field] At fault. */
  constructor(message, status, field) {
    super(message);
    this.status = status;
    this.field = field;
  }
}

/** @param {string[]} parts */
export const address = (...parts) => `/api/page/${parts.map(encodeURIComponent).join("/")}`;

/**
 * The same result, or a refusal once the time is up.
 * @template T
 * @param {Promise<T>} work
 * @param {number} ms
 * @returns {Promise<T>}
 */
export function within(work, ms) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Refusal("The server did not answer in time.", 504)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** @type {(url: string, body?: object) => Promise<Response>} */
export async function request(url, body) {
  const response = await within(platform.send(url, body), ANSWER_MS).catch(() => null);
  if (response?.ok) return response;
  const answer = await response?.json().catch(() => null);
  if (answer?.ways) update({ ways: answer.ways, outage: "" });
  if (response?.status === 413) throw new Refusal("That is too long. Send less text.", 413);
  if (answer?.error && response && response.status !== 503) {
    throw new Refusal(answer.error, response.status, answer.argument);
  }
  update({ outage: answer?.error ?? UNREACHABLE });
  throw new Refusal(answer?.error ?? UNREACHABLE, 0);
}

/** @type {(url: string, body?: object) => Promise<any>} */
export async function ask(url, body) {
  const response = await request(url, body);
  return within(response.json(), ANSWER_MS).catch(() => {
    update({ outage: UNREACHABLE });
    throw new Refusal(UNREACHABLE, 0);
  });
}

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
