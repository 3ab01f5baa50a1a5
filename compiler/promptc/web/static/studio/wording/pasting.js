// Pasted text is sent as it looks.

const KEYWORDS = "if|elif|else|for|include|set|with|filter|macro|import|from|end\\w+";
const MEANT_AS_TAG = `\\{%-? *raw[^]*?endraw *-?%\\}|\\{\\{-? *[\\p{L}_(][^{}\\n]*\\}\\}|\\{%[-+]? *(?:${KEYWORDS})\\b[^\\n]*?%\\}`;
const BRACES = new RegExp(`(${MEANT_AS_TAG})|\\{+[{%#]`, "gu");

let lastCopied = "";

/**
 * What is copied from one wording keeps its tags in another.
 * @param {string} text
 */
export function noteCopied(text) {
  lastCopied = text;
  return text;
}

/** @param {string} text */
export const asLiteral = (text) => `{% raw %}${text}{% endraw %}`;

/**
 * Braces that are plainly no tag, as in a sample of code, are kept as text. Word's soft breaks become line breaks.
 * @param {string} pasted
 */
export function asWording(pasted) {
  const text = pasted.replace(/\r\n|[\r\v\f\u0085\u2028\u2029]/g, "\n");
  return text === lastCopied ? text : text.replace(BRACES, (braces, tag) => tag ?? asLiteral(braces));
}
