// The editors on the page, each by the element that holds it. This loads without CodeMirror.

/** @type {Map<Element, import("./editor.js").Editor>} */
export const editors = new Map();
