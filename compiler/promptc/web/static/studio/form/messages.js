// The wording: one text, or a list of messages and attachments.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { chooseAndAdd, replaceFile } from "../attaching.js";
import { pick } from "../dialogs.js";
import { change } from "../file.js";
import { problemsLeft } from "../problems.js";
import { openFile, state } from "../state.js";
import { mapping } from "../tree.js";
import { menu } from "../widgets.js";
import { valuesOf } from "../wording/names.js";
import { fileNamed } from "../wording/shared.js";
import { addMessage } from "./adding.js";
import { card, grid, menuField, onlyInYaml, otherKeys, sectionHeader, textField, unfit } from "./controls.js";
import { get, idOf, set, stepsAt, textAt, written } from "./places.js";
import { askForChosenFile, changeCondition, chosenFileRule, conditionRule, loopsAround, repeatRule } from "./rules.js";
import { tagsSwitch, whyPlain, wordingBox } from "./wording.js";

/**
 * @import {View} from "../../common/dom.js"
 * @import {Data, Path} from "../tree.js"
 */

const SPEAKERS = [
  { key: "user", title: "Sent to the AI", about: "More wording, as if your colleague had typed it." },
  {
    key: "assistant",
    title: "The AI's reply",
    about: "A model answer, which shows the AI what a good one looks like.",
  },
  { key: "system", title: "Instructions", about: "How the AI is to behave throughout." },
];
/** @type {Record<string, string>} */
const OTHERS = { resource: "Document", image: "Picture", audio: "Sound", link: "Link", for: "Repeated messages" };

export function wording() {
  const hasList = get(["messages"]) !== undefined;
  return h(
    "section",
    { "aria-label": "Wording" },
    sectionHeader("Wording", "What the AI is sent.", tagsSwitch()),
    whyPlain(),
    (!hasList || get(["template"]) !== undefined) && h("div", { class: "card" }, template(["template"], "Wording")),
    hasList && list(["messages"]),
    h(
      "div",
      { class: "adders" },
      button("Attach a file", () => chooseAndAdd("attachment")),
      button("Add a message…", () => askForMessage(["messages"])),
    ),
  );
}

/**
 * A template loses its last line break, so the box does not show that one.
 * @type {(path: Path, label: string) => View}
 */
function template(path, label) {
  if (typeof get(path) === "object") return unfit(path, "This");
  const whole = textAt(path);
  /** @param {string} text */
  const enter = (text) => set(path, text && (text.includes("\n") || whole.endsWith("\n")) ? `${text}\n` : text);
  return [wordingBox(path, label, whole.replace(/\n$/, ""), enter, loopsAround(path)), problemsLeft(path)];
}

/** @param {Path} path */
function list(path) {
  if (get(path) && !Array.isArray(get(path))) return unfit(path, "The list of messages");
  return [stepsAt(path).map((n) => message([...path, n])), problemsLeft(path)];
}

/** @type {(path: Path) => View} */
function message(path) {
  const keys = stepsAt(path).map(String);
  const kind = keys.find((key) => Object.hasOwn(OTHERS, key) || SPEAKERS.some((speaker) => speaker.key === key));
  const numbers = path.filter((step) => typeof step === "number").map((n) => n + 1);
  const name = `message ${numbers.join(".")}`;
  if (!kind)
    return card(path, name, h("b", {}, "Message"), onlyInYaml("The form cannot tell what kind of message this is."));
  const place = [...path, kind];
  const when = [...path, "when"];
  const speakers = SPEAKERS.map(({ key, title }) => [key, title]);
  const heading = OTHERS[kind]
    ? h("b", {}, OTHERS[kind])
    : menu({ "aria-label": `Who says ${name}` }, speakers, kind, (to) =>
        change({ op: "rename", path: place, name: to }),
      );
  const addCondition = () => changeCondition(when);
  const [hasCondition, hasRole] = [keys.includes("when"), keys.includes("role")];
  const body = [
    hasCondition && conditionRule(when),
    OTHERS[kind] ? details(path, kind) : template(place, `Wording of ${name}`),
    hasRole && grid(senderField([...path, "role"])),
    otherKeys(path, [kind, "when", "role", "messages"]),
  ];
  return card(path, name, [heading, !hasCondition && button("Send only if…", addCondition, { class: "plain" })], body);
}

/**
 * The colleague is the sender whether the file says `user` or nothing.
 * @param {Path} path
 */
function senderField(path) {
  const colleague = [textAt(path) === "user" ? "user" : "", "Your colleague"];
  return menuField(path, "Sent by", [colleague, ["assistant", "The AI"]]);
}

/** @type {(path: Path, kind: string) => View} */
function details(path, kind) {
  const place = [...path, kind];
  if (kind === "for") {
    const inner = [...path, "messages"];
    return [
      repeatRule(place),
      h(
        "div",
        { class: "nested" },
        list(inner),
        button("Add a message…", () => askForMessage(inner)),
      ),
    ];
  }
  if (kind === "link") {
    const uri = [...place, "uri"];
    const hasTags = /\{[{%]/.test(textAt(uri)) && state.typed?.id !== idOf(uri);
    const address = !hasTags && textField(uri, "Address", { wide: true, keep: true, placeholder: "https://" });
    return [
      hasTags && template(written(uri), "Address"),
      grid(address, textField([...place, "name"], "Name"), textField([...place, "description"], "What is there")),
      otherKeys(place, ["uri", "name", "description"]),
    ];
  }
  if (kind !== "resource") return attachedFile(place);
  if (get([...place, "text"]) !== undefined) {
    return [
      template([...place, "text"], "Text of the document"),
      grid(textField([...place, "uri"], "Address")),
      otherKeys(place, ["text", "uri"]),
    ];
  }
  const forms = [
    ["", "Whatever suits the app"],
    ["text", "Its text"],
    ["file", "The file itself"],
  ];
  const hasForms =
    /\.(pdf|(doc|xls|ppt)x?|od[tsp])$/i.test(textAt([...place, "file"])) || get([...place, "as"]) !== undefined;
  return [
    attachedFile([...place, "file"]),
    hasForms && grid(menuField([...place, "as"], "Send as", forms)),
    otherKeys(place, ["file", "as"]),
  ];
}

/** @param {Path} path */
const attachedFile = (path) => chosenFileRule(path, () => fileField(path)) ?? grid(fileField(path));

/** @param {Path} path */
export function fileField(path) {
  const found = fileNamed(textAt(path));
  return h(
    "div",
    { class: "line" },
    textField(path, "File", { keep: true }),
    found && button("Replace…", () => replaceFile(found)),
  );
}

/** @param {Path} path */
async function askForMessage(path) {
  const { tables, blanks } = openFile().scope;
  const loops = [
    ...tables.map(({ name }) => ({
      key: `row in ${name}`,
      title: `Messages for each row of ${name}`,
      about: "Such as a question and its model answer.",
    })),
    ...blanks
      .filter(({ type }) => type === "list")
      .map(({ name, label }) => ({ key: `item in ${name}`, title: `Messages for each item of ${label}` })),
  ];
  const key = await pick("Add a message", "", [
    ...SPEAKERS,
    { key: "link", title: "Link", about: "An address that the app may open." },
    {
      key: "resource",
      title: "A file that is in the catalog",
      about: "Such as a policy that other prompts attach too.",
    },
    { key: "chosen", title: "A file that depends on a blank", about: "Such as the policy of the chosen region." },
    { key: "document", title: "A document made of wording", about: "Such as a pasted log, sent as an attachment." },
    ...loops,
  ]);
  if (key === "chosen") return attach(path, await askForChosenFile());
  if (key === "document")
    return addMessage(path, mapping({ resource: mapping({ text: "", uri: "text://document" }) }), true);
  if (key === "resource") return attachFromCatalog(path);
  if (key?.includes(" in ")) return addMessage(path, loop(key), true);
  if (key) await addMessage(path, mapping({ [key]: "" }), false, key === "system" ? 0 : undefined);
}

/**
 * A table's first two columns are a first guess at a question and its answer.
 * @param {string} each
 */
function loop(each) {
  const [item, source] = each.split(" in ");
  const texts = valuesOf({ item, source })
    .slice(0, 2)
    .map(({ key }) => `{{ ${key} }}`);
  return mapping({ for: each, messages: texts.map((text, n) => mapping({ [n ? "assistant" : "user"]: text })) });
}

/** @param {Path} list */
async function attachFromCatalog(list) {
  const files = state.files.filter(({ path }) => !/\.ya?ml$/i.test(path));
  const path = await pick(
    "Attach a file from the catalog",
    "",
    files.map((file) => ({ key: file.path, title: file.label, about: file.folder })),
  );
  await attach(list, path && `/${path}`);
}

/** @type {(list: Path, path: string | undefined) => Promise<void>} */
async function attach(list, path) {
  if (!path) return;
  const kind = /\.(png|jpe?g|gif|webp)$/i.test(path)
    ? "image"
    : /\.(wav|mp3|ogg|flac|m4a)$/i.test(path)
      ? "audio"
      : "resource";
  await addMessage(list, mapping({ [kind]: path }), true);
}
