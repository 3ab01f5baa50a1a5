// The ways to take a prompt away inside a chat: into the conversation, or by the clipboard.

import { h } from "../common/dom.js";
import { listed } from "../common/words.js";
import { action } from "../team/actions.js";
import { address, ask, Refusal, within } from "../team/api.js";
import { stampOf } from "../team/drafts.js";
import { checkIsStill, copyButton, finish } from "../team/finishing.js";
import { downloads, fileName } from "../team/prompt.js";
import { askHost, capabilities } from "./host.js";

/**
 * @import {AttachedFile} from "../common/conversation.js"
 * @import {View} from "../common/dom.js"
 * @import {Prompt} from "../team/state.js"
 */

const HOST_MS = 60_000;
const READ_BY_MODELS = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** @param {AttachedFile} file */
const goesAlong = (file) => Boolean(capabilities.message?.image) && READ_BY_MODELS.includes(file.mime_type);

/** In base 64. @type {(name: string, digest: string) => Promise<{data: string, mimeType: string}>} */
export const contentOf = (name, digest) => ask(address("file", name, digest));

/** Refuses with `problem` unless the host says that it has done it. @type {(method: string, params: object, problem: string) => Promise<void>} */
async function tellHost(method, params, problem) {
  const answer = await within(askHost(method, params), HOST_MS).catch(() => ({ isError: true }));
  if (answer?.isError) throw new Refusal(problem, 400);
}

/** This is the only place from which anything reaches the model. @param {Prompt} prompt */
async function use(prompt) {
  const stamp = stampOf(prompt);
  const { text, files } = await finish(prompt);
  const pictures = await Promise.all(files.filter(goesAlong).map((file) => contentOf(prompt.name, file.digest)));
  checkIsStill(stamp);
  const content = [{ type: "text", text }, ...pictures.map((picture) => ({ type: "image", ...picture }))];
  await tellHost("ui/message", { role: "user", content }, "Your app did not take the prompt. Copy it instead.");
  const left = files.filter((file) => !goesAlong(file)).map(fileName);
  const attach = left.length ? ` Attach ${listed(left)} yourself.` : "";
  return `Handed to your chat.${attach} If it waits in the message box, send it. If you do not see it, use Copy.`;
}

/** @type {(prompt: Prompt, file: AttachedFile) => Promise<string>} */
async function download({ name }, file) {
  const { data, mimeType } = await contentOf(name, file.digest);
  const resource = { uri: `file:///${encodeURIComponent(fileName(file))}`, mimeType, blob: data };
  await tellHost("ui/download-file", { contents: [{ type: "resource", resource }] }, "It was not downloaded.");
  return "";
}

/** @type {(prompt: Prompt, files: AttachedFile[]) => View} */
function filesView(prompt, files) {
  const left = files.filter((file) => !goesAlong(file));
  if (!left.length) return h("p", { id: "downloads" }, `Use also sends ${listed(files.map(fileName))}. Copy does not.`);
  if (!capabilities.downloadFile) {
    const names = listed(left.map(fileName));
    return h("p", { id: "downloads" }, `This app cannot take ${names} from here. Download it on the prompts' page.`);
  }
  return downloads(left, (file) => action(`file-${file.digest}`, fileName(file), () => download(prompt, file)));
}

/** @type {import("../team/prompt.js").Exits} */
export const exits = {
  buttons: (prompt) => [
    action("use", "Use", () => use(prompt), { class: "primary", title: "Ctrl+Enter or ⌘Enter" }, "Sending…"),
    copyButton(prompt, "Copy"),
  ],
  files: filesView,
};
