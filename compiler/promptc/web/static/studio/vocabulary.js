// The compiler speaks of a file's keys. These are the form's words for them.

/** @type {Record<string, string>} */
const WORDS = { argument: "blank", variable: "fixed value", partial: "shared text" };

/** @type {Record<string, string>} */
const KEYS = {
  "`arguments`": "Blanks",
  "`variables`": "Fixed values",
  "`type: boolean`": "the kind “Yes or no”",
  "`type: date`": "the kind “Date”",
  "`type: list`": "the kind “List”",
  "`type: number`": "the kind “Number”",
};

/** What stands between backticks is the author's, or else a key. */
const TERM = new RegExp(`\`[^\`]*\`|\\b(an? )?(?<!environment |loop )(${Object.keys(WORDS).join("|")})(?=s?\\b)`, "gi");

/** @param {string} text One of the compiler's sentences. */
export function inFormsWords(text) {
  if (/\bmacro\b/.test(text)) return text; // a macro's arguments are no blanks
  return text.replace(TERM, (found, article, word) => {
    if (!word) return KEYS[found] ?? found;
    const said = (article ? "a " : "") + WORDS[word.toLowerCase()];
    return /^[A-Z]/.test(found) ? said[0].toUpperCase() + said.slice(1) : said;
  });
}
