// One prompt: its form, what that gives, and the ways to take it away.

import { button } from "../common/controls.js";
import { caveat, length, messages } from "../common/conversation.js";
import { h } from "../common/dom.js";
import { fillForm } from "../common/fill.js";
import { size } from "../common/words.js";
import { action, copied } from "./actions.js";
import { address, ask, oneAtATime, Refusal, refusalOnly, request } from "./api.js";
import { backLink, badges, icon, linkTo } from "./browse.js";
import { state, update } from "./state.js";
import { tellingView } from "./telling.js";

/**
 * @import {AttachedFile, Conversation} from "../common/conversation.js"
 * @import {View} from "../common/dom.js"
 * @import {Values} from "../common/fill.js"
 * @import {Prompt} from "./state.js"
 */

/** @param {Prompt} prompt */
const valuesOf = ({ name }) => state.values.get(name) ?? {};
/** @param {AttachedFile} file */
const fileName = (file) => file.path.split("/").at(-1);

function linkedName() {
  const name = location.pathname.slice("/p/".length).replace(/\/$/, "");
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** If the prompt goes while it is open, its form stays, so that nothing typed is lost. */
export async function loadPrompt() {
  const asked = location.pathname;
  const answer = await ask(address("prompt", linkedName())).catch(refusalOnly);
  if (asked !== location.pathname) return;
  if (answer instanceof Refusal) return update({ absence: answer.message });
  // A link with a former name leads to the present one.
  if (state.prompt) state.values.set(answer.name, valuesOf(state.prompt));
  history.replaceState(history.state, "", linkTo(answer.name));
  update({ prompt: answer, version: answer.version, absence: "" });
  preview();
}

const preview = oneAtATime(async () => {
  const { prompt } = state;
  if (!prompt) return;
  const answer = await ask(address("preview", prompt.name), { values: valuesOf(prompt) }).catch(refusalOnly);
  const refused = { refusal: answer.message, messages: [], missing: [], samples: [] };
  if (prompt === state.prompt) update({ conversation: answer instanceof Refusal ? refused : answer });
});

/** @type {(prompt: Prompt, values: Values, cleared?: Values | null) => void} */
function enter(prompt, values, cleared = null) {
  state.values.set(prompt.name, values);
  update({ cleared, outcome: null });
  preview();
}

/** @param {Prompt} prompt */
async function copyPrompt(prompt) {
  const text = ask(address("text", prompt.name), { values: valuesOf(prompt) }).then((answer) => answer.text);
  try {
    await copied(text);
  } catch (error) {
    const missing = prompt.fields.find((field) => state.conversation?.missing.includes(field.label));
    if (missing) focusField(`fill-${missing.name}`);
    throw error;
  }
  const files = toAttach(state.conversation).length;
  return `Copied. Paste it into your chat${files ? `, and attach the ${files > 1 ? "files" : "file"}` : ""}.`;
}

/** @param {string} id */
function focusField(id) {
  const control = document.getElementById(id);
  (control?.querySelector("input") ?? control)?.focus();
}

/** @param {Prompt} prompt */
async function downloadSkill(prompt) {
  const response = await request(address("skill", prompt.name));
  const download = response.headers.get("content-disposition")?.split("''")[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return `Upload ${download} as a skill in your chat app's settings.`;
}

/** The attachments that the copied text does not hold. @param {Conversation | null} conversation */
function toAttach(conversation) {
  const contents = conversation?.messages.map((message) => message.content) ?? [];
  const files = contents.flatMap(({ file, resource }) => (file && resource?.text === undefined ? [file] : []));
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

export function promptView() {
  const { prompt, absence, conversation } = state;
  const back = backLink();
  if (!prompt)
    return absence && [back, h("h1", { tabindex: -1 }, "No such prompt"), h("p", { class: "lead" }, absence)];
  return [
    back,
    absence && h("p", { class: "banner", role: "alert" }, absence),
    h("h1", { tabindex: -1, dir: "auto" }, icon(prompt), prompt.title),
    h("p", { class: "lead", dir: "auto" }, prompt.description),
    badges(prompt),
    h(
      "div",
      { key: prompt.name, id: "work" },
      form(prompt),
      conversation && result(prompt, conversation),
      sharing(prompt),
    ),
  ];
}

/** @param {Prompt} prompt */
function form(prompt) {
  const values = valuesOf(prompt);
  const { cleared } = state;
  const clear = cleared
    ? button("Undo", () => enter(prompt, cleared), { class: "plain" })
    : button("Clear", () => enter(prompt, {}, values), { class: "plain", disabled: !Object.keys(values).length });
  return h(
    "section",
    { id: "form", "aria-label": "Fill it in" },
    prompt.fields.length > 0
      ? [
          heading("Fill it in", clear),
          fillForm(
            "fill",
            prompt.fields,
            values,
            (name, value) => enter(prompt, { ...values, [name]: value }),
            state.conversation?.notes,
          ),
        ]
      : heading("There is nothing to fill in"),
    downloads(prompt),
    action("copy", "Copy prompt", () => copyPrompt(prompt), { class: "primary", title: "Ctrl+Enter or ⌘Enter" }),
  );
}

/** @type {(title: string, beside?: View) => View} */
const heading = (title, beside) => h("div", { class: "heading" }, h("h2", {}, title), beside);

/** @param {Prompt} prompt */
function downloads({ name }) {
  const links = toAttach(state.conversation).map((file) => {
    const link = h("a", { href: address("file", name, file.digest), download: fileName(file) }, fileName(file));
    return h("li", {}, link, " ", h("small", { class: "quiet" }, size(file.size)));
  });
  const these = links.length > 1 ? "these files, and attach them" : "this file, and attach it";
  return (
    links.length > 0 && h("div", { id: "downloads" }, h("p", {}, `Download ${these} in your chat:`), h("ul", {}, links))
  );
}

/** @type {(prompt: Prompt, conversation: Conversation) => View} */
function result({ name }, conversation) {
  return h(
    "section",
    { id: "preview", "aria-label": "Preview" },
    heading("Preview", h("span", { class: "quiet" }, length(conversation))),
    caveat(conversation),
    messages(conversation, (file) => address("file", name, file.digest)),
  );
}

/** @param {Prompt} prompt */
function sharing(prompt) {
  return h(
    "section",
    { id: "sharing", "aria-label": "Share or keep it" },
    h("h2", {}, "Share it"),
    h("p", { class: "quiet" }, "The link holds nothing that you typed."),
    action("link", "Copy link", () => copied(location.origin + linkTo(prompt.name))),
    h("h2", {}, "Use it often?"),
    h(
      "p",
      { class: "quiet" },
      "Add it to Claude or ChatGPT as a skill, or ",
      h("a", { href: "/connect" }, "connect your app"),
      ".",
    ),
    action("skill", "Download skill", () => downloadSkill(prompt)),
    tellingView(prompt.name),
  );
}
