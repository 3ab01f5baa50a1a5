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
  const { url, needs_token: needsToken, signs_in: signsIn, apps } = state.connection;
  /** @param {View} connecting */
  const chatApp = (connecting) =>
    needsToken ? NO_PLACE_FOR_A_TOKEN : [!url.startsWith("https:") && NEEDS_TLS, connecting];
  /** @type {Record<string, View>} */
  const steps = {
    Claude: [chatApp(connector(url)), SKILLS],
    ChatGPT: [chatApp(chatGpt(url, signsIn)), SKILLS],
    "Microsoft 365 Copilot": chatApp(copilot(url, signsIn)),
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
  "This app has no place for the key or token that this server wants. Whoever runs it can turn on signing in for apps.",
);

const NEEDS_TLS = h(
  "p",
  { class: "banner" },
  "This app can connect only to an https:// address on the internet. Ask whoever runs this page for one.",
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
    ["Give it this address.", toCopy("address", url)],
    SIGN_IN,
    [ASK, " The prompts are also under the + beside the message box."],
  );

const SIGN_IN = "If a window opens, sign in as you did here, and press Allow.";
const ASK = "In a chat, write “Open our prompts”. Fill one in there, and press Use.";

/** @type {(url: string, signsIn: boolean) => View} */
const chatGpt = (url, signsIn) =>
  list(
    "Add all the prompts, as an app",
    "In ChatGPT's settings, open Apps. If your company's prompts are listed there, connect them, and go to step 4.",
    "Otherwise turn on Developer mode, under Advanced settings. At work, an administrator may have to, and can then publish the app for everybody.",
    [
      `Choose Create app. Give it a name and this address, with ${signsIn ? "OAuth" : "No Authentication"}.`,
      toCopy("address", url),
    ],
    SIGN_IN,
    ["Choose the app under the + beside the message box. ", ASK],
  );

/** @type {(url: string, signsIn: boolean) => View} */
const copilot = (url, signsIn) => [
  list(
    "Use your company's agent",
    "In Copilot's chat, choose the agent for your prompts in the sidebar, or under All agents.",
    ASK,
    ["Let the agent connect. ", SIGN_IN],
  ),
  list(
    "If there is none, somebody in IT makes it once",
    "In VS Code's Microsoft 365 Agents Toolkit, create a Declarative Agent, with Add an Action and Start with an MCP Server.",
    ["Give it this address.", toCopy("address", url)],
    signsIn && "For signing in, choose “OAuth (with dynamic registration)”.",
    [
      "If the toolkit asks for tools, select ",
      h("code", {}, "open_prompts"),
      " and ",
      h("code", {}, "prompts_form"),
      ".",
    ],
    "Choose Provision, and share the agent with your colleagues.",
  ),
];

/** @type {(app: App, needsToken: boolean) => View} */
function byFile({ title, files, next_step: nextStep, command }, needsToken) {
  const additions = files.map(({ path, text }) => [
    ["Add this to ", h("code", {}, path), path.startsWith("~") ? "." : " in your project's folder."],
    toCopy(path, text.trimEnd()),
  ]);
  const token = [
    "Set the environment variable ",
    h("code", {}, "PROMPTC_TOKEN"),
    " to the key or token that you signed in with.",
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
      ", with the key or token that you signed in with.",
    ],
  );
}
