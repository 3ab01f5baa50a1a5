// What the search, the form and the preview need of their surroundings. The page and the chat each fill this in.

/** @import {View} from "../common/dom.js" */

export const platform = {
  /** Ask the server. It rejects if no answer comes. @type {(url: string, body?: object) => Promise<Response>} */
  send: () => Promise.reject(),
  /** Where a picture or a sound can be shown from, or null until it can. @type {(name: string, digest: string) => string | null} */
  fileAddress: () => null,
  /** Note that what is shown now has this address. @type {(href: string) => void} */
  keepAddress: () => {},
  cardsAtATime: 60,
};
