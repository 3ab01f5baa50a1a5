// The dialogs for shared text, and for a note that is not sent.

import { h } from "../../common/dom.js";
import { ask, checkInput, linesInput, note, selectInput } from "../dialogs.js";
import { baseName, folderOf, linkTo } from "../paths.js";
import { openFile, state } from "../state.js";
import { including, quoted } from "./names.js";

/** @import {Answers} from "../dialogs.js" */

/**
 * The file that a path in the open file names: the one beside it, or else the one in the top folder.
 * @param {string} typed
 */
export function fileNamed(typed) {
  const places = [`${folderOf(openFile().path)}/${typed}`, typed].map((place) => place.replace(/^\//, ""));
  return places.find((place) => state.labels.has(place));
}

/**
 * Resolves to the tag, or to "" if the present one is to be removed.
 * @type {(made?: {path: string, verbatim: boolean}) => Promise<string | undefined>}
 */
export function askForSharedText(made) {
  const texts = state.files.filter(({ path }) => /\.(md|txt|jinja|j2)$/i.test(path) && path !== openFile().path);
  const { shared = [], others = [] } = Object.groupBy(texts, ({ path }) =>
    /(^|\/)_/.test(path) ? "shared" : "others",
  );
  const present = made && fileNamed(made.path);
  /** @type {(file: {path: string}) => string[]} */
  const option = ({ path }) => [
    made && path === present ? made.path : `/${path}`,
    folderOf(path) ? `${baseName(path)}, in ${folderOf(path)}` : path,
  ];
  const options = including([...shared, ...others].map(option), made?.path, made?.path);
  /** @param {Answers} answers */
  const body = (answers) => [
    options.length > 0 && [
      selectInput("path", "Text", options),
      checkInput("verbatim", "Exactly as it is", "For a sample or a form, in which nothing is to be filled in."),
    ],
    present && answers.path === made.path && h("a", { href: linkTo(present), onclick: close }, "Open it, to change it"),
    note("To write a new one, click New prompt and choose Shared text."),
  ];
  const close = () => state.dialog?.close();
  /** @param {Answers} answers */
  const tag = ({ path, verbatim }) =>
    verbatim ? `{{ verbatim(${quoted(path)}) | trim }}` : `{% include ${quoted(path)} %}`;
  const actions = made ? { OK: tag, Remove: () => "" } : options.length > 0 && { "Put in": tag };
  return ask({ title: "Shared text", answers: { ...made }, body, actions: /** @type {{}} */ (actions || {}) });
}

/**
 * Resolves to the tag, or to "" if the present one is to be removed.
 * @type {(made?: {note: string}) => Promise<string | undefined>}
 */
export function askForNote(made) {
  /** @param {Answers} answers */
  const OK = ({ note: words = "" }) => words.trim() && `{# ${words.trim().replaceAll("#}", "# }")} #}`;
  return ask({
    title: "Note",
    answers: { ...made },
    body: () => linesInput("note", "For other authors. The AI does not get it."),
    actions: { OK, ...(made && { Remove: () => "" }) },
  });
}
