// How to get the prompts inside an app.

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { action } from "./actions.js";
import { address, ask } from "./api.js";
import { backLink } from "./browse.js";
import { copied } from "./clipboard.js";
import { state, update } from "./state.js";

/**
 * @import {View} from "../common/dom.js"
 * @import {App} from "./state.js"
 */

export const loadApps = async () => update({ connection: await ask(address("apps"), {}) });

export function connectView() {
  if (!state.connection) return null;
  const { url, needs_token: needsToken, apps } = state.connection;
  /** @type {Record<string, View>} */
  const steps = {
    Claude: needsToken ? [NO_PLACE_FOR_A_TOKEN, SKILLS] : [connector(url), SKILLS],
    ChatGPT: SKILLS,
    ...Object.fromEntries(apps.map((app) => [app.title, byFile(app, needsToken)])),
    "Another app": anyApp(url, needsToken),
  };
  const shown = state.app || "Claude";
  const buttons = Object.keys(steps).map((app) =>
    button(app, () => update({ app, outcome: null }), { "aria-pressed": app === shown }),
  );
  return [
    backLink(),
    h("h1", { tabindex: -1 }, "Connect your app"),
    h(
      "p",
      { class: "lead" },
      "Copying from this page works with any chat, and needs no setup. To skip the copying, choose your app.",
    ),
    h("div", { class: "filter", role: "group", "aria-label": "Your app" }, h("div", {}, buttons)),
    h("section", { key: shown, id: "steps", "aria-label": shown }, steps[shown]),
  ];
}

/** @type {(title: string, ...items: View[]) => View} */
const list = (title, ...items) => [
  h("h2", {}, title),
  h(
    "ol",
    {},
    items.map((item) => item && h("li", {}, item)),
  ),
];

/** @type {(id: string, text: string) => View} */
const toCopy = (id, text) => [h("pre", {}, text), action(id, "Copy", () => copied(text))];

const NO_PLACE_FOR_A_TOKEN = h(
  "p",
  {},
  "Claude's connectors generally have no place for the token that this server wants, so use skills.",
);

const SKILLS = list(
  "Add one prompt, as a skill",
  "Open the prompt here, and choose Download skill.",
  "In the app's settings, find Skills, and upload that file as it is.",
  "Ask for the skill by its name in a chat. It is a copy: download it again when the prompt has changed.",
);

/** @param {string} url */
const connector = (url) =>
  list(
    "Add all the prompts, as a connector",
    "In Claude's settings, open Connectors, and add a custom connector. At work, an administrator may have to.",
    ["Give it this address, and sign in if it asks you to.", toCopy("address", url)],
    "The prompts are now under the + beside the message box.",
  );

/** @type {(app: App, needsToken: boolean) => View} */
function byFile({ title, files, next_step: nextStep, command }, needsToken) {
  const additions = files.map(({ path, text }) => [
    ["Add this to ", h("code", {}, path), path.startsWith("~") ? "." : " in your project's folder."],
    toCopy(path, text.trimEnd()),
  ]);
  const token = [
    "Set the environment variable ",
    h("code", {}, "PROMPTC_TOKEN"),
    " to the token that you entered here.",
  ];
  return [
    list(`Add all the prompts to ${title}`, ...additions, needsToken && token, nextStep),
    h("h2", {}, "If you have promptc"),
    h("p", {}, "This command makes those additions for you."),
    toCopy("command", command),
  ];
}

/** @type {(url: string, needsToken: boolean) => View} */
function anyApp(url, needsToken) {
  return list(
    "Add all the prompts to an app that speaks MCP",
    ["Add a server with this address. Its kind is HTTP, or Streamable HTTP.", toCopy("address", url)],
    needsToken && [
      "Give it the header ",
      h("code", {}, "Authorization: Bearer TOKEN"),
      ", with the token that you entered here.",
    ],
  );
}
