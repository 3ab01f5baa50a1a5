// Asks whether an app may use the prompts in the person's name.

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { address, ask, quietly, Refusal, refusalOnly } from "./api.js";
import { state, update } from "./state.js";

const request = () => new URLSearchParams(location.search).get("request") ?? "";

export async function loadConsent() {
  const answer = await ask(address("consent"), { request: request() }).catch(refusalOnly);
  update(answer instanceof Refusal ? { absence: answer.message } : { consent: answer });
}

/** @param {boolean} isAllowed */
async function decide(isAllowed) {
  if (state.isDeciding) return;
  update({ isDeciding: true });
  try {
    const answer = await ask(address("allow"), { request: request(), is_allowed: isAllowed }).catch(refusalOnly);
    if (answer instanceof Refusal) return update({ absence: answer.message });
    // An app on this computer may take the answer without the browser leaving the page.
    update({ absence: "Your answer has gone to the app. You can close this tab." });
    location.replace(answer.location);
  } finally {
    update({ isDeciding: false });
  }
}

export function consentView() {
  const { consent, absence, catalog } = state;
  if (absence) return h("div", { id: "gate" }, h("h1", { tabindex: -1 }, "Connect an app"), lead(absence));
  if (!consent) return null;
  const who = catalog?.person.id || catalog?.person.name;
  const app = h("bdi", {}, consent.app ? `“${consent.app}”` : "an app");
  return h(
    "div",
    { id: "gate" },
    h("h1", { tabindex: -1 }, "Allow ", app, " to use your prompts?"),
    lead("It will find and use the prompts of your teams", who && [", as ", h("b", {}, who)], "."),
    h(
      "div",
      { id: "returns" },
      h(
        "p",
        {},
        "Your answer goes to ",
        h("b", {}, consent.is_local ? "a program on this computer" : consent.host),
        ".",
      ),
      h("small", { class: "quiet" }, consent.address),
    ),
    lead("An app chooses its own name. Allow it only if you have just connected it yourself, and know that address."),
    h(
      "div",
      { id: "answers" },
      button("Deny", quietly(decide.bind(null, false))),
      button("Allow", quietly(decide.bind(null, true)), { class: "primary" }),
    ),
  );
}

/** @param {import("../common/dom.js").View[]} parts */
const lead = (...parts) => h("p", { class: "lead" }, parts);
