// The messages that a prompt gives, as the runtime rendered them.

import { h } from "./dom.js";
import { count, listed, sentence, size } from "./words.js";

/**
 * @import {View} from "./dom.js"
 * @typedef {{path: string, digest: string, size: number, mime_type: string}} AttachedFile
 * @typedef {object} Content An MCP block, with a `file` in place of an attachment's data.
 * @property {string} type
 * @property {string} [text]
 * @property {string} [name]
 * @property {string} [uri]
 * @property {string} [description]
 * @property {{uri: string, text?: string}} [resource]
 * @property {AttachedFile} [file]
 * @typedef {object} Conversation What `conversation` in filling.py gives.
 * @property {string} refusal
 * @property {{role: string, content: Content}[]} messages
 * @property {string} flat
 * @property {number} characters
 * @property {number} attached
 * @property {string[]} missing
 * @property {string[]} samples
 * @property {Record<string, import("./fill.js").Note>} [notes]
 * @typedef {(file: AttachedFile) => string | null} Address Where the page can show an attachment from, once it can.
 */

/** @type {Record<string, string>} */
const ROLES = { system: "Instructions", user: "Sent to the AI", assistant: "The AI's reply" };
const SHOWN_BY_BROWSERS = /^image\/(png|jpeg|gif|webp|avif|bmp|svg\+xml)$/;

/** @type {(conversation: Conversation, address: Address) => View} */
export function messages(conversation, address) {
  const bubbles = conversation.messages.map(({ role, content }, n, all) => [
    role !== all[n - 1]?.role && h("p", { class: "role" }, ROLES[role] ?? role),
    bubble(`bubble ${role}`, content, address),
  ]);
  return h("div", { id: "messages" }, bubbles);
}

/**
 * Why there are no messages, or what in them is not the real thing.
 * @param {Conversation} conversation
 */
export function caveat({ refusal, missing, samples }) {
  if (refusal) return h("p", { class: "banner" }, h("span", {}, sentence(refusal)));
  const meanwhile = samples.length ? ` Until then, this is shown with ${listed(samples)}.` : "";
  return missing.length > 0 && h("p", { class: "caveat" }, `Still to fill in: ${listed(missing)}.${meanwhile}`);
}

/** @param {Conversation} conversation */
export function length({ refusal, characters, attached }) {
  return refusal ? "" : count(characters, "character") + (attached ? ` + ${size(attached)}` : "");
}

/**
 * Call this during the click: only then does Safari let a page write to the clipboard.
 * @param {Promise<string>} text
 */
export async function copy(text) {
  const blob = text.then((whole) => new Blob([whole], { type: "text/plain" }));
  await Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
}

/**
 * An image or a sound, if browsers can show its kind.
 * @type {(mimeType: string, src: string, name: string) => View}
 */
export function player(mimeType, src, name) {
  if (mimeType.startsWith("audio/")) return h("audio", { src, controls: true, "aria-label": name });
  return SHOWN_BY_BROWSERS.test(mimeType) && h("img", { src, alt: name });
}

/** @type {(kind: string, content: Content, address: Address) => View} */
function bubble(kind, { type, text, name, uri, description, file, resource }, address) {
  if (type === "text") return h("div", { class: kind, dir: "auto" }, withBlanksMarked(text ?? ""));
  if (type === "resource_link") {
    const details = [name !== uri && uri, description].filter(Boolean).join("\n");
    return h("div", { class: kind }, caption("link", name), h("p", { class: "quiet" }, details));
  }
  const title = caption(resource ? "document" : type, file?.path ?? resource?.uri, file && size(file.size));
  if (resource?.text !== undefined) {
    const content = h("pre", { dir: "auto", tabindex: 0 }, resource.text);
    return h("details", { class: kind, open: !file }, h("summary", {}, title), content);
  }
  const src = file && /^(image|audio)\//.test(file.mime_type) && address(file);
  return h("div", { class: kind }, title, src && player(file.mime_type, src, file.path));
}

/** @param {string} text */
const withBlanksMarked = (text) => text.split(/(⟦[^⟦⟧\n]*⟧)/).map((part, n) => (n % 2 ? h("mark", {}, part) : part));

/** @type {(kind: string, name?: string, detail?: string) => View} */
const caption = (kind, name, detail) => [h("span", { class: "badge" }, kind), name, detail && h("small", {}, detail)];
