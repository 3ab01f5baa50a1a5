// All that the page knows. What people type is held here and nowhere else, so it goes when the tab does.

/**
 * @import {Conversation} from "../common/conversation.js"
 * @import {Field, Values} from "../common/fill.js"
 * @typedef {{name: string, title: string, description: string, team: string, tags: string[], icon: string | null}} About
 * @typedef {About & {fields: Field[]}} Prompt
 * @typedef {{prompts: About[], total: number, teams: [string, string][], tags: string[]}} Found See directory.py.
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

export const CARDS_AT_A_TIME = 60;

export const state = {
  catalog: /** @type {Catalog | null} */ (null),
  /** Of the catalog that what is shown came from. For a while, replicas may have different ones. */
  version: "",
  /** Set while the server wants a sign-in. */
  ways: /** @type {Ways | null} */ (null),
  /** Why the last sign-in failed. */
  refusal: "",
  offline: false,
  consent: /** @type {Consent | null} */ (null),
  isDeciding: false,

  query: "",
  most: CARDS_AT_A_TIME,
  found: /** @type {Found | null} */ (null),

  prompt: /** @type {Prompt | null} */ (null),
  /** Why what the address asks for cannot be had. */
  absence: "",
  /** By the prompt's name. */
  values: /** @type {Map<string, Values>} */ (new Map()),
  /** What Clear took out of the form, until something new is typed. */
  cleared: /** @type {Values | null} */ (null),
  conversation: /** @type {Conversation | null} */ (null),
  /** What is being written to the authors, by the prompt's name. */
  notes: /** @type {Map<string, string>} */ (new Map()),

  connection: /** @type {{url: string, needs_token: boolean, apps: App[]} | null} */ (null),
  app: "",

  /** What came of the last press of a button, which shows beside the one with this id. */
  outcome: /** @type {{id: string, text: string, failed?: boolean, toCopy?: string} | null} */ (null),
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
