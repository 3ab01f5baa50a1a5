// The parts of CodeMirror that the editor uses. A build puts it in static/codemirror: see codemirror/fetch.py.

/** @param {string} name */
const load = (name) => import(`../../codemirror/codemirror-${name}.js`);

export const [
  { Annotation, Compartment, EditorState, StateEffect, StateField, Transaction },
  { Decoration, EditorView, keymap, placeholder, WidgetType },
  { insertNewline, standardKeymap },
  { acceptCompletion, autocompletion },
] = await Promise.all(["state", "view", "commands", "autocomplete"].map(load));
