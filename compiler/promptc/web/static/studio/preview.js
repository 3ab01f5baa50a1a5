// The right pane: the form that a colleague will see, and what it sends.

import { button, options } from "../common/controls.js";
import { caveat, copy, length, messages } from "../common/conversation.js";
import { h } from "../common/dom.js";
import { fillForm } from "../common/fill.js";
import { count } from "../common/words.js";
import { mediaAddress } from "./api.js";
import { askingView } from "./asking.js";
import { request, retry } from "./file.js";
import { addExample } from "./form/examples.js";
import { linkTo } from "./paths.js";
import { labelOf, openFile, state, toast, trialOf, update } from "./state.js";
import { badge, tabs } from "./widgets.js";

/** @import {OpenFile, Preview, Trial} from "./state.js" */

/** @param {OpenFile} file */
export function previewPane(file) {
  const { shown, preview, through, kind } = file;
  const until = file.problems.every(({ unwritten }) => unwritten)
    ? "the wording is written"
    : "the mistakes are mended";
  const stale = `The preview ${shown ? "catches up" : "appears"} once ${until}.`;
  return h(
    "aside",
    { id: "preview", "aria-label": "Preview", "aria-busy": state.busy > 0 },
    h("div", { class: "bar" }, h("h2", {}, "Preview"), shown && exampleControls(file, shown)),
    h(
      "div",
      { key: file.path, class: "panel", tabindex: 0 },
      kind !== "prompt" && users(file),
      shown && h("div", { id: "result", class: !preview && "stale" }, result(file, shown)),
      shown && askingView(file.path),
      through && !preview && h("p", { id: "stale" }, stale),
    ),
  );
}

/** @type {(file: OpenFile, shown: Preview) => import("../common/dom.js").View} */
function exampleControls({ path, kind }, { examples, fields }) {
  const { example, values, own } = trialOf(path);
  const [MINE, CHANGED] = ["-1", "changed"];
  const mine = own ? CHANGED : MINE;
  const props = { id: "example", "aria-label": "Fill the form from", value: examples[example] ? example : mine };
  const named = examples.map(({ name }, n) => [String(n), name || `Example ${n + 1}`]);
  if (own) named.push([CHANGED, "An example, changed"]);
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = ({ target }) => retry({ example: Number(target.value), values: own ?? values, own: undefined });
  return [
    examples.length > 0 && h("select", { ...props, onchange }, options([...named, [MINE, "My own values"]])),
    kind === "prompt" &&
      fields.length > 0 &&
      !examples[example] &&
      button("Keep as example", keepExample, { class: "plain" }),
  ];
}

/** @type {(file: OpenFile, shown: Preview) => import("../common/dom.js").View} */
function result({ path }, { title, description, draft, fields, examples, conversation }) {
  const trial = trialOf(path);
  const values = examples[trial.example]?.values ?? trial.values;
  const hasOwn = examples[trial.example] && Object.keys(trial.values).length > 0;
  const own = hasOwn ? trial.values : trial.own;
  return [
    h(
      "div",
      {},
      h("h3", { dir: "auto" }, title, " ", draft && badge("draft: not in menus")),
      h("p", { class: "quiet", dir: "auto" }, description),
    ),
    fields.length > 0 &&
      fillForm(
        "try",
        fields,
        values,
        (name, value) => retry({ example: -1, values: { ...values, [name]: value }, own }),
        conversation.notes,
      ),
    h(
      "div",
      { class: "output-bar" },
      tabs({ messages: "Messages", flat: "As one text" }, state.output, (output) => update({ output })),
      button("Copy", copyText, { class: "plain" }),
    ),
    caveat(conversation),
    state.output === "flat"
      ? h("div", { id: "flat", class: "bubble", dir: "auto" }, conversation.flat)
      : messages(conversation, mediaAddress),
    h("p", { class: "caveat" }, length(conversation)),
  ];
}

const tried = () => request("tried", { trial: trialOf(openFile().path) });

function copyText() {
  const copied = copy(tried().then((answer) => answer.text)).then(() => "Copied.");
  copied.catch((error) => error.message).then(toast);
}

async function keepExample() {
  const example = await addExample((await tried()).values);
  const { values, own } = trialOf(openFile().path);
  retry({ example, values: own ?? values, own: undefined });
  toast("Added under Examples.");
}

/** @param {OpenFile} file */
function users({ users: paths, user_count: total, through }) {
  const items = paths.map((path) => {
    const radio = {
      type: "radio",
      name: "through",
      checked: path === through,
      onchange: () => retry({ through: path, example: 0, values: {}, own: undefined }),
    };
    return h(
      "li",
      {},
      h("label", {}, h("input", radio), labelOf(path)),
      h("a", { href: linkTo(path), "aria-label": `Open ${labelOf(path)}` }, "Open"),
    );
  });
  const first = total > paths.length ? `These are the first ${paths.length}. ` : "";
  return h(
    "section",
    { id: "users", "aria-label": "Used by" },
    h("h3", {}, total ? `Used by ${count(total, "prompt")}` : "No prompt uses this file yet"),
    total > 0 && [h("p", { class: "quiet" }, `${first}Choose one to preview.`), h("ul", {}, items)],
  );
}
