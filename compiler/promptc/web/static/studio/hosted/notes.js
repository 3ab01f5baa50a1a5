// The notes that colleagues leave with Tell the authors.

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { count } from "../../common/words.js";
import * as api from "../api.js";
import { linkTo } from "../paths.js";
import { labelOf, toast } from "../state.js";
import { hosted, when } from "./state.js";
import { refreshFeedback } from "./status.js";

/** @import {Note} from "./state.js" */

/**
 * Beside one prompt.
 * @param {string} path
 */
export function notesView(path) {
  const notes = hosted.feedback.notes.filter((note) => note.path === path);
  const summary = h("summary", {}, `${count(notes.length, "note")} from colleagues`);
  return notes.length > 0 && h("details", { key: path, open: true }, summary, h("ul", {}, notes.map(noteView)));
}

export function notesScreen() {
  const { notes } = hosted.feedback;
  /** @param {Note} note */
  const about = ({ path, prompt }) => (path ? h("a", { href: linkTo(path) }, labelOf(path)) : h("b", {}, prompt));
  return [
    h("h2", {}, "Notes from colleagues"),
    h("p", { class: "quiet" }, "Colleagues leave these with Tell the authors, on a prompt's page. They carry no name."),
    notes.length
      ? h(
          "ul",
          { class: "entries" },
          notes.map((note) => noteView(note, about(note))),
        )
      : h("p", {}, "There are no open notes."),
  ];
}

/** @type {(note: Note, about?: any) => import("../../common/dom.js").View} */
function noteView({ id, text, time }, about) {
  return h(
    "li",
    { key: id, class: "feedback" },
    h("div", {}, about, h("p", { dir: "auto" }, text), h("small", { class: "quiet" }, when(time))),
    button("Done", () => markAsDone(id), { title: "Take this note away, for all authors" }),
  );
}

/** @param {string} id */
async function markAsDone(id) {
  /** @param {boolean} is_done */
  const mark = (is_done) => api.post("note", { id, is_done }).then(refreshFeedback);
  await mark(true);
  toast("The note is marked as done.", () => mark(false));
}
