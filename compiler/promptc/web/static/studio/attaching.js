// Brings files from the author's computer into the catalog, as attachments or tables.

import { count } from "../common/words.js";
import * as api from "./api.js";
import { ask, note, pick, tell } from "./dialogs.js";
import { inTurn, refresh } from "./file.js";
import { addAttachment, addTable } from "./form/adding.js";
import { importPrompts } from "./importing.js";
import { isTable } from "./paths.js";
import { labelOf, openFile, state, toast } from "./state.js";
import { affectedPrompts, chooseFiles } from "./widgets.js";

/**
 * @typedef {{path: string, kind: string, typed: string, key?: string}} Stored What `upload` in uploads.py gives.
 * @typedef {"attachment" | "table"} Use
 */

const USES = [
  {
    key: "table",
    title: "A table to look things up in",
    about: "Such as a price list. The wording can use its values.",
  },
  { key: "attachment", title: "An attachment", about: "The AI gets the whole file each time." },
  { key: "import", title: "Prompts to import", about: "Each row becomes a new prompt." },
];

/**
 * Word and Outlook put a picture of the copied text beside the text itself.
 * @param {DataTransfer} clipboard
 */
export function pastedFiles(clipboard) {
  const isRichText = clipboard.getData("text/plain").trim() && clipboard.types.includes("text/html");
  return isRichText ? [] : [...clipboard.files];
}

/**
 * For files that were dropped or pasted.
 * @type {(files: File[], wasPasted?: boolean) => Promise<void>}
 */
export async function addFiles(files, wasPasted) {
  const { kind, path } = openFile();
  if (kind !== "prompt" && kind !== "settings") return replace(files[0]);
  await each(files, async (file) => {
    const options = USES.filter(({ key }) => key !== "attachment" || kind === "prompt");
    const use = isTable(file.name) ? await pick(`What is ${file.name}?`, "", options) : "attachment";
    if (use === "import") await importPrompts([file]);
    else if (use === "attachment" && kind === "settings")
      throw new api.Refusal("Open a prompt first, to attach a file to it.");
    else if (use) await add(path, file, /** @type {Use} */ (use), wasPasted && isScreenshot(file) ? "both" : "ask");
  });
}

/**
 * A browser gives each pasted picture the same name, which does not make it a newer version of the last.
 * @param {File} file
 */
const isScreenshot = ({ name }) => name === "image.png";

/** Put files beside the open prompt, without attaching them. No file is replaced. */
export async function addToCatalog() {
  const { path } = openFile();
  for (const file of await chooseFiles("", true)) {
    const { taken } = await inTurn(() => api.upload("upload", file, { path, use: "attachment", if_taken: "ask" }));
    if (taken) toast(`The catalog has another \`${taken}\` already. Open that one to replace it.`);
  }
}

/** @param {Use} use */
export async function chooseAndAdd(use) {
  const { path } = openFile();
  await each(await chooseFiles(use === "table" ? ".csv,.tsv,.xlsx" : "", true), (file) => add(path, file, use));
}

/**
 * One file that is refused does not stop the others.
 * @type {(files: File[], handle: (file: File) => Promise<void>) => Promise<void>}
 */
async function each(files, handle) {
  const refusals = /** @type {string[]} */ ([]);
  for (const file of files) await handle(file).catch((error) => refusals.push(`\`${file.name}\`: ${error.message}`));
  if (refusals.length) await tell("Not added", () => refusals.map(note));
}

/** @type {(path: string, file: File, use: Use, ifTaken?: string) => Promise<void>} */
async function add(path, file, use, ifTaken = "ask") {
  if (openFile().tree === null) throw new api.Refusal("Mend the mistakes in this file first.");
  const stored = await store(file, { path, use }, ifTaken, true);
  if (!stored) return;
  if (state.file?.path !== path)
    throw new api.Refusal(`It is in the catalog, but “${labelOf(path)}” is no longer open.`);
  if (!stored.is_used) await (use === "table" ? addTable(stored) : addAttachment(stored));
  const outcome = stored.replaced ? "was replaced" : stored.is_used ? "is in use here already" : "was added";
  toast(`\`${stored.path}\` ${outcome}.`);
}

/** @type {(file: File, parameters: Record<string, string>, ifTaken: string, mayKeepBoth: boolean) => Promise<any>} */
async function store(file, parameters, ifTaken, mayKeepBoth) {
  /** @param {string} choice */
  const send = (choice) => inTurn(() => api.upload("upload", file, { ...parameters, if_taken: choice }));
  const first = await send(ifTaken);
  if (!first.taken) return first;
  const { taken, affected } = first;
  return ask({
    title: mayKeepBoth ? "Replace, or keep both?" : "Replace this file?",
    body: () => [
      note(`\`${file.name}\` would take the place of \`${taken}\`, which History keeps.`),
      affected.total > 0 && [note(`That changes ${count(affected.total, "prompt")}:`), affectedPrompts(affected)],
    ],
    actions: { Replace: () => send("replace"), ...(mayKeepBoth && { "Keep both": () => send("both") }) },
  });
}

/** @type {(file: File | undefined, path?: string) => Promise<void>} */
async function replace(file, path = openFile().path) {
  const stored = file && (await store(file, { path, use: "replacement" }, "ask", false));
  if (!stored) return;
  await refresh();
  toast(stored.replaced ? `Replaced \`${stored.path}\`.` : "That file is the same as this one.");
}

/** @param {string} path */
export const replaceFile = async (path) => replace((await chooseFiles(""))[0], path);
export const replaceOpenFile = () => replaceFile(openFile().path);
