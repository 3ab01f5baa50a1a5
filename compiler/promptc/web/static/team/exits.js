// The ways to take a prompt away from the page: its text, its files, a link, and a skill.

import { h } from "../common/dom.js";
import { action } from "./actions.js";
import { address, ask, quietly, refusalOnly, request } from "./api.js";
import { copied } from "./clipboard.js";
import { copyButton } from "./finishing.js";
import { linkTo } from "./loading.js";
import { downloads, fileName } from "./prompt.js";
import { update } from "./state.js";
import { tellingView } from "./telling.js";

/** @import {Prompt} from "./state.js" */

/** The names and revisions of the prompts that are known to have a skill. @type {Set<string>} */
const withSkill = new Set();

/** @type {import("./prompt.js").Exits} */
export const exits = {
  buttons: (prompt) => copyButton(prompt, "Copy prompt", { class: "primary", title: "Ctrl+Enter or ⌘Enter" }),
  files: ({ name }, files) =>
    downloads(files, (file) =>
      h("a", { href: address("file", name, file.digest), download: fileName(file) }, fileName(file)),
    ),
  more: sharing,
};

/** @param {Prompt} prompt */
async function downloadSkill(prompt) {
  const response = await request(address("skill", prompt.name));
  const download = response.headers.get("content-disposition")?.split("''")[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return `Upload ${download} as a skill in your chat app's settings.`;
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
    keeping(prompt),
    tellingView(prompt.name),
  );
}

/** A prompt has no skill if that would hold data which the prompt itself never sends. @param {Prompt} prompt */
function keeping(prompt) {
  const key = `${prompt.name} ${prompt.revision}`;
  const mounted = quietly(async () => {
    const answer = await ask(address("has-skill", prompt.name)).catch(refusalOnly);
    if (answer.has_skill) withSkill.add(key);
    update();
  });
  const connect = h("a", { href: "/connect" }, "connect your app");
  const hasSkill = withSkill.has(key);
  const ways = hasSkill ? "Add it to Claude or ChatGPT as a skill, or " : "To have it inside your chat, ";
  return h(
    "div",
    { key, mounted },
    h("p", { class: "quiet" }, ways, connect, "."),
    hasSkill ? action("skill", "Download skill", () => downloadSkill(prompt)) : h("div", { class: "action" }),
  );
}
