// All that the page knows, but for what is in its forms, which drafts.js holds.

/**
 * @import {Conversation} from "../common/conversation.js"
 * @import {Field} from "../common/fill.js"
 * @import {Draft} from "./drafts.js"
 * @typedef {{name: string, title: string, description: string, team: string, tags: string[], icon: string | null}} About
 * @typedef {About & {fields: Field[], revision: string}} Prompt
 * @typedef {object} Found See directory.py.
 * @property {About[]} prompts
 * @property {Record<string, About>} pinned
 * @property {number} total
 * @property {[string, string][]} teams
 * @property {string[]} tags
 * @typedef {object} Outcome What came of pressing a button.
 * @property {string} id The button's.
 * @property {string} stamp That of the form which it is about.
 * @property {"waiting" | "done" | "failed"} kind
 * @property {string} text
 * @property {boolean} [isPassing] Whether it failed only because the page was cut off from the server.
 * @property {string} [toCopy]
 * @typedef {{title: string, files: {path: string, text: string}[], next_step: string, command: string}} App
 * @typedef {{key: boolean, token: boolean, provider: string | null}} Ways How one can sign in.
 * @typedef {{app: string, host: string, address: string, is_local: boolean}} Consent See signin/apps.py.
 * @typedef {object} Catalog
 * @property {string} title
 * @property {string} version
 * @property {boolean} is_open
 * @property {{id: string, name: string, department: string}} person
 * @property {boolean} has_studio
 * @property {boolean} takes_notes
 */

export const state = {
  catalog: /** @type {Catalog | null} */ (null),
  /** Of the catalog that what is shown came from. For a while, replicas may have different ones. */
  version: "",
  /** Set while the server wants a sign-in. */
  ways: /** @type {Ways | null} */ (null),
  /** Why the last sign-in failed. */
  refusal: "",
  /** Why the server cannot be used just now. */
  outage: "",
  consent: /** @type {Consent | null} */ (null),
  isDeciding: false,

  /** Of the screen that is shown: `/`, `/p/NAME`, and so on. */
  path: "/",

  query: "",
  team: "",
  tag: "",
  /** How many cards to ask for, if more than at first. */
  most: 0,
  found: /** @type {Found | null} */ (null),

  prompt: /** @type {Prompt | null} */ (null),
  /** Why what the address asks for cannot be had. */
  absence: "",
  /** What Clear took out of the form, until something new is typed. */
  cleared: /** @type {Draft | null} */ (null),
  conversation: /** @type {Conversation | null} */ (null),
  /** The stamp of the form that `conversation` is for. */
  previewed: "",
  /** What is being written to the authors, by the prompt's name. */
  notes: /** @type {Map<string, string>} */ (new Map()),

  connection: /** @type {{url: string, needs_token: boolean, signs_in: boolean, apps: App[]} | null} */ (null),
  app: "",

  outcome: /** @type {Outcome | null} */ (null),
};

let drawPage = () => {};

/** @param {() => void} draw */
export function drawWith(draw) {
  drawPage = draw;
}

/** @param {Partial<typeof state>} [changes] */
export function update(changes) {
  Object.assign(state, changes);
  drawPage();
}
