// What can be done to a whole file or to the catalog. A refusal that is not caught here is shown by main.js.

import { h } from "../common/dom.js";
import { count, sentence } from "../common/words.js";
import * as api from "./api.js";
import { ask, checkInput, note, radioInput, tell, textInput } from "./dialogs.js";
import { open, refresh, request } from "./file.js";
import { textAt } from "./form/places.js";
import { undelete } from "./history.js";
import { hosted } from "./hosted/state.js";
import { firstPath, folders, forget, reveal } from "./list.js";
import { baseName, folderOf, stem } from "./paths.js";
import { saveFirst } from "./saving.js";
import { labelOf, openFile, state, toast, update } from "./state.js";
import { affectedPrompts } from "./widgets.js";

/** @param {{path: string} | undefined} answer */
async function goTo(answer) {
  if (!answer) return;
  await open(answer.path);
  update({ pane: "edit" });
  reveal(answer.path);
}

/** @param {string} label */
const nameAndFolder = (label) =>
  h("div", { class: "pair" }, textInput("name", label), textInput("folder", "Folder", folders()));

/** As it is typed, which the list shows only once it is saved. */
const promptTitle = () => textAt(["title"]) || labelOf(openFile().path);

export async function create() {
  const { starters } = state.about;
  const folder = state.file?.kind === "prompt" ? folderOf(state.file.path) : "";
  /** @param {import("./dialogs.js").Answers} answers */
  async function Create(answers) {
    await goTo(await api.post("new", answers));
    return true;
  }
  const made = await ask({
    title: "New prompt",
    answers: { name: "", folder, starter: starters[0].key },
    body: () => [nameAndFolder("Title"), radioInput("starter", "Start from", starters)],
    actions: { Create },
  });
  if (made) /** @type {HTMLElement | null} */ (document.querySelector("#editor :is(textarea, .wording)"))?.focus();
}

export async function duplicate() {
  const copy = await ask({
    title: "Duplicate",
    answers: { name: `${promptTitle()} (copy)` },
    body: () => textInput("name", "Title of the copy"),
    actions: { Duplicate: (answers) => request("duplicate", answers) },
  });
  await goTo(copy);
}

export async function rename() {
  const { path, kind } = openFile();
  const isPrompt = kind === "prompt";
  if (!(await saveFirst())) return;
  const old = isPrompt ? promptTitle() : baseName(path);
  const renamed = await ask({
    title: "Rename or move",
    answers: { name: old, folder: folderOf(path), keep_alias: true },
    body: () => [
      nameAndFolder(isPrompt ? "Title" : "Name"),
      isPrompt
        ? checkInput(
            "keep_alias",
            "Keep the old name working",
            `Colleagues who know it as \`${stem(path)}\` still find it.`,
          )
        : note("The prompts that use this file are changed to match."),
    ],
    // A file that is only moved keeps its name, whatever its title.
    actions: {
      Rename: ({ name, ...rest }) => request("rename", { ...rest, name: name === old ? null : name }),
    },
  });
  if (renamed) await refresh(); // follows the file, whether or not the folder's notice has come yet
  await goTo(renamed);
}

export async function remove() {
  const { path } = openFile();
  const label = labelOf(path);
  const affected = await request("affected", { deleted: true });
  const deleted = await ask({
    title: `Delete “${label}”?`,
    body: () => [
      affected.total > 0 && [
        h("p", {}, `It is used by ${count(affected.total, "prompt")}:`),
        affectedPrompts(affected),
      ],
      note("You can bring it back from Deleted files."),
    ],
    actions: { Delete: () => request("delete") },
  });
  if (!deleted) return;
  forget(path);
  await goTo({ path: firstPath() });
  toast(`Deleted “${label}”.`, () => undelete(deleted, label));
}

export async function connect() {
  const { clients } = state.about;
  const done = await ask({
    title: "Use these prompts in an app",
    answers: { client: "" },
    body: () => [
      note("You do this once. From then on, the app gets whatever you save here."),
      radioInput("client", "App", clients),
    ],
    actions: { Connect: (answers) => api.post("connect", answers) },
  });
  if (!done) return;
  /** @type {{sentences: string[], summary?: string, entry?: string}} */
  const { sentences, summary, entry } = done;
  await tell(done.is_connected ? "Connected" : "Not connected", () => [
    sentences.map((text) => h("p", {}, sentence(text))),
    summary && h("details", {}, h("summary", { class: "quiet" }, "What was changed"), note(summary)),
    entry && h("pre", {}, entry),
  ]);
}

/** Each has a term and its text, and may have another text for a hosted studio. */
const HELP = [
  ["Wording", "What the AI is sent. Type or paste it as you would an email."],
  [
    "Blanks",
    "What a colleague fills in. In the wording, a green chip stands for their answer. Click any chip to change or remove it.",
  ],
  [
    "Only if…",
    "Select a passage and click this, and it is sent only after the answer that you choose. Click its heading to change or remove that.",
  ],
  ["Shared text", "A passage that many prompts use, such as your tone of voice. Make one with New prompt."],
  ["Tables and files", "Drop a price list, a policy or a picture on the page. The AI gets what you attach each time."],
  [
    "Saving",
    "Colleagues get a change when you save it. Unsaved changes are kept too, and History has every earlier version.",
    "What you save is yours alone. Colleagues get it once you send it for review, and an approver publishes it. History has every earlier version.",
  ],
  [
    "Keys",
    "`Ctrl+S` saves, `Ctrl+K` searches, `Ctrl+Z` undoes and `Ctrl+Shift+Z` redoes. `Ctrl+Enter` opens the chip beside the cursor. On a Mac, hold `⌘` for Ctrl.",
  ],
];

export function help() {
  const entries = HELP.map(([term, text, onHost = text]) => [
    h("dt", {}, term),
    h("dd", {}, sentence(hosted.status ? onHost : text)),
  ]);
  return tell("Help", () => h("dl", {}, entries));
}
