// Fetches the open prompt, and its preview.

import { address, ask, oneAtATime, Refusal, refusalOnly } from "./api.js";
import { draftOf, keepDraft, stampOf, valuesOf } from "./drafts.js";
import { platform } from "./platform.js";
import { state, update } from "./state.js";

/** @param {string} name */
export const linkTo = (name) => `/p/${encodeURIComponent(name)}`;

function linkedName() {
  const name = state.path.slice("/p/".length).replace(/\/$/, "");
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** If the prompt goes while it is open, its form stays, so that nothing typed is lost. */
export async function loadPrompt() {
  const asked = state.path;
  if (!asked.startsWith("/p/")) return;
  const answer = await ask(address("prompt", linkedName())).catch(refusalOnly);
  if (asked !== state.path) return;
  if (answer instanceof Refusal) return update({ absence: answer.message });
  // A link with a former name leads to the present one.
  if (state.prompt) keepDraft(answer, draftOf(state.prompt));
  platform.keepAddress(linkTo(answer.name));
  update({ path: linkTo(answer.name), prompt: answer, version: answer.version, absence: "" });
  preview();
}

export const preview = oneAtATime(async () => {
  const { prompt } = state;
  if (!prompt) return;
  const previewed = stampOf(prompt);
  const answer = await ask(address("preview", prompt.name), { values: valuesOf(prompt) }).catch(refusalOnly);
  const refused = { refusal: answer.message, messages: [], missing: [], samples: [] };
  if (prompt === state.prompt) update({ conversation: answer instanceof Refusal ? refused : answer, previewed });
});
