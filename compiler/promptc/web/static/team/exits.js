// The ways to take a prompt away from the page: its text, its files, a link, and a skill.

import { h } from "../common/dom.js";
import { action } from "./actions.js";
import { address, request } from "./api.js";
import { copied } from "./clipboard.js";
import { copyButton } from "./finishing.js";
import { linkTo } from "./loading.js";
import { downloads, fileName } from "./prompt.js";
import { tellingView } from "./telling.js";

/** @import {Prompt} from "./state.js" */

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
