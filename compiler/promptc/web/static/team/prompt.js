// One prompt: its form, and what that gives.

import { button } from "../common/controls.js";
import { caveat, length, messages } from "../common/conversation.js";
import { h } from "../common/dom.js";
import { fillForm } from "../common/fill.js";
import { size } from "../common/words.js";
import { backLink, badges, icon } from "./browse.js";
import { draftOf, isHabit, keepDraft, stampOf, straysOf, valuesOf } from "./drafts.js";
import { preview } from "./loading.js";
import { platform } from "./platform.js";
import { namesOn, putOn, takeOff } from "./shelf.js";
import { state, update } from "./state.js";

/**
 * @import {AttachedFile, Conversation} from "../common/conversation.js"
 * @import {View} from "../common/dom.js"
 * @import {Field, Value} from "../common/fill.js"
 * @import {Draft, Entry} from "./drafts.js"
 * @import {Prompt} from "./state.js"
 * @typedef {object} Exits How the prompt is taken away, which differs between the page and a chat.
 * @property {(prompt: Prompt) => View} buttons
 * @property {(prompt: Prompt, files: AttachedFile[]) => View} files For those that the text cannot hold.
 * @property {(prompt: Prompt) => View} [more]
 */

/** @type {(prompt: Prompt, draft: Draft, cleared?: Draft | null) => void} */
function replaceDraft(prompt, draft, cleared = null) {
  keepDraft(prompt, draft);
  update({ cleared });
  preview();
}

/** @type {(prompt: Prompt, field: Field, value: Value) => void} */
function enter(prompt, field, value) {
  replaceDraft(prompt, new Map(draftOf(prompt)).set(field.name, { field, value }));
}

/** @param {Exits} exits */
export function promptView(exits) {
  const { prompt, absence, conversation } = state;
  const back = backLink();
  if (!prompt)
    return absence && [back, h("h1", { tabindex: -1 }, "No such prompt"), h("p", { class: "lead" }, absence)];
  return [
    back,
    absence && h("p", { class: "banner", role: "alert" }, absence),
    h("div", { id: "title" }, h("h1", { tabindex: -1, dir: "auto" }, icon(prompt), prompt.title), star(prompt)),
    h("p", { class: "lead", dir: "auto" }, prompt.description),
    badges(prompt),
    h(
      "div",
      { key: prompt.name, id: "work" },
      form(prompt, exits),
      conversation && result(prompt, conversation),
      exits.more?.(prompt),
    ),
  ];
}

/** @param {Prompt} prompt */
function star({ name }) {
  const isOn = namesOn("favourites").includes(name);
  const flip = () => {
    if (isOn) takeOff("favourites", name);
    else putOn("favourites", name);
    update();
  };
  const mark = h("span", { "aria-hidden": true }, isOn ? "★ " : "☆ ");
  return button([mark, "Favourite"], flip, { id: "star", class: "plain", "aria-pressed": isOn });
}

/** @type {(prompt: Prompt, exits: Exits) => View} */
function form(prompt, exits) {
  const { fields } = prompt;
  const files = toAttach(state.conversation);
  /** @type {(name: string, value: Value) => void} */
  const onEnter = (name, value) => enter(prompt, fields[fields.findIndex((field) => field.name === name)], value);
  return h(
    "section",
    { id: "form", "aria-label": "Fill it in" },
    fields.length > 0 ? heading("Fill it in", clearButton(prompt)) : heading("There is nothing to fill in"),
    straysOf(prompt).map((entry) => stray(prompt, entry)),
    fields.length > 0 && fillForm("fill", fields, valuesOf(prompt), onEnter, state.conversation?.notes),
    files.length > 0 && exits.files(prompt, files),
    h("div", { id: "exits" }, exits.buttons(prompt)),
  );
}

/** Clear makes the form ready for the next customer, and so keeps habits. Reset takes those too. @param {Prompt} prompt */
function clearButton(prompt) {
  const draft = draftOf(prompt);
  const { cleared } = state;
  const habits = new Map([...draft].filter(([, entry]) => isHabit(entry)));
  const plain = { class: "plain" };
  const reset = () => replaceDraft(prompt, new Map(), cleared ?? draft);
  const clear = () => replaceDraft(prompt, habits, draft);
  return h(
    "div",
    {},
    habits.size > 0 && button("Reset all", reset, plain),
    cleared
      ? button("Undo", () => replaceDraft(prompt, cleared), plain)
      : button("Clear", clear, { ...plain, disabled: habits.size === draft.size }),
  );
}

/** Asks where something belongs whose field has gone. @type {(prompt: Prompt, entry: Entry) => View} */
function stray(prompt, { field, value }) {
  const text = [value].flat().join("\n");
  const values = valuesOf(prompt);
  const others = new Map(draftOf(prompt));
  others.delete(field.name);
  /** @param {Field} target */
  const moveTo = (target) => {
    const moved = target.type === "list" ? text.split("\n") : text;
    replaceDraft(prompt, others.set(target.name, { field: target, value: moved }));
  };
  const isSwitch = field.type === "boolean";
  const targets = prompt.fields.filter(
    ({ name, type }) => !Object.hasOwn(values, name) && isSwitch === (type === "boolean"),
  );
  return h(
    "div",
    { key: field.name, class: "stray", role: "alert" },
    h("p", {}, `The authors have changed or removed the field “${field.label}”. You had entered:`),
    h("pre", { dir: "auto", tabindex: 0 }, text),
    targets.map((target) => button(`Put it in “${target.label}”`, () => moveTo(target))),
    button("Leave it out", () => replaceDraft(prompt, others), { class: "stray" }),
  );
}

/** @type {(title: string, beside?: View) => View} */
const heading = (title, beside) => h("div", { class: "heading" }, h("h2", {}, title), beside);

/** The attachments that the finished text does not hold. @param {Conversation | null} conversation */
function toAttach(conversation) {
  const contents = conversation?.messages.map((message) => message.content) ?? [];
  const files = contents.flatMap(({ file, resource }) => (file && resource?.text === undefined ? [file] : []));
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

/** @param {AttachedFile} file */
export const fileName = (file) => file.path.split("/").at(-1) ?? "";

/** @type {(files: AttachedFile[], link: (file: AttachedFile) => View) => View} */
export function downloads(files, link) {
  const items = files.map((file) => h("li", {}, link(file), " ", h("small", { class: "quiet" }, size(file.size))));
  const these = files.length > 1 ? "these files, and attach them" : "this file, and attach it";
  return h("div", { id: "downloads" }, h("p", {}, `Download ${these} in your chat:`), h("ul", {}, items));
}

/** @type {(prompt: Prompt, conversation: Conversation) => View} */
function result(prompt, conversation) {
  return h(
    "section",
    { id: "preview", "aria-label": "Preview", "aria-busy": state.previewed !== stampOf(prompt) },
    heading("Preview", h("span", { class: "quiet" }, length(conversation))),
    caveat(conversation),
    messages(conversation, (file) => platform.fileAddress(prompt.name, file.digest)),
  );
}
