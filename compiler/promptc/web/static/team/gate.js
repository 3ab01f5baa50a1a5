// Signing in and out. The server keeps the proof in a cookie that no script can read.

import { h } from "../common/dom.js";
import { address, ask, Refusal } from "./api.js";
import { hasEntries } from "./drafts.js";
import { state, update } from "./state.js";

/**
 * @import {View} from "../common/dom.js"
 * @import {Ways} from "./state.js"
 */

/** Where a second tab ends up, after it has signed in for one that holds what somebody typed. */
export const SIGNED_IN_AGAIN = "/?again";

/** What the server adds to the address after a sign-in at the provider has failed. */
const FAILURES = new Map([
  ["#refused", "You could not be signed in. Try again, or ask whoever runs this page whether you have access."],
  ["#unavailable", "Your company's sign-in service cannot be reached. Try again in a moment."],
]);

export async function signOut() {
  await ask(address("sign-out"), {});
  location.assign("/");
}

/** Act on a personal link, or on a failed sign-in, and take it out of the address. */
export async function readFragment() {
  const { hash } = location;
  if (!hash) return;
  history.replaceState(history.state, "", location.pathname + location.search);
  if (hash.startsWith("#key=")) await enter(hash);
  else update({ refusal: FAILURES.get(hash) ?? "" });
}

/**
 * Resolves to whether the key was taken.
 * @param {string} typed A key, or the whole of a personal link.
 */
async function enter(typed) {
  update({ refusal: "" });
  try {
    await ask(address("sign-in"), { token: typed.split("#key=").at(-1) });
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    update({ refusal: error.message });
    return false;
  }
}

/** Leave for the path in `/?next=`, which sent somebody here to sign in. Gives whether there was one. */
export function goOn() {
  const next = location.pathname === "/" && new URLSearchParams(location.search).get("next");
  if (!next || !URL.canParse(next, location.origin)) return false;
  const url = new URL(next, location.origin);
  if (url.origin !== location.origin || url.protocol !== location.protocol) return false;
  location.replace(url);
  return true;
}

/** @type {(ways: Ways, onSignedIn: () => unknown) => View} */
export function gateView(ways, onSignedIn) {
  const { provider } = ways;
  const hasTyped = hasEntries() || state.notes.size > 0;
  const to = hasTyped ? SIGNED_IN_AGAIN : location.pathname + location.search;
  const link = {
    class: "button",
    href: `${provider}?${new URLSearchParams({ to })}`,
    target: hasTyped ? "_blank" : "_self",
  };
  const form = (ways.key || ways.token) && keyForm(ways, onSignedIn);
  return h(
    "div",
    { id: "gate" },
    h("h1", {}, state.catalog ? "Sign in again" : "Sign in"),
    h("p", { class: "lead" }, reason(hasTyped)),
    provider ? h("a", { ...link, mounted: focus }, "Sign in with your work account") : form,
    provider && form && h("details", {}, h("summary", {}, `Use a ${ways.key ? "key" : "token"} instead`), form),
    h("p", { role: "alert", class: "failed" }, state.refusal),
  );
}

/** @param {boolean} hasTyped */
function reason(hasTyped) {
  if (hasTyped) return "Your sign-in has ended. What you typed is still here.";
  if (location.pathname === "/allow") return "An app asks for your company's prompts. First say who you are.";
  return "These prompts are for colleagues only.";
}

/** @param {HTMLElement} element */
const focus = (element) => element.focus();

/** @type {(ways: Ways, onSignedIn: () => unknown) => View} */
function keyForm({ key, provider }, onSignedIn) {
  /** @param {SubmitEvent & {target: HTMLFormElement}} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (await enter(event.target.querySelector("input")?.value ?? "")) onSignedIn();
  }
  const input = { id: "token", type: "password", required: true, autocomplete: "current-password" };
  const about = key
    ? "Paste your personal link, or the key in it. Whoever runs this page gives it out."
    : "Whoever runs this page gives it out. You enter it once in each browser.";
  return h(
    "form",
    { class: "field", onsubmit },
    h("label", { for: "token" }, key ? "Key" : "Token"),
    h("input", { ...input, "aria-describedby": "token-about", mounted: !provider && focus }),
    h("small", { id: "token-about" }, about),
    h("button", { class: "primary" }, "Continue"),
  );
}

export const signedInAgainView = () =>
  h(
    "div",
    { id: "gate" },
    h("h1", { tabindex: -1 }, "You are signed in again"),
    h("p", { class: "lead" }, "Close this tab. What you typed is in the one that you came from."),
  );
