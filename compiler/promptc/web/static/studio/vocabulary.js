// The compiler speaks of a file's keys. These are the form's words for them.

/** @type {Record<string, string>} */
const WORDS = { argument: "blank", variable: "fixed value", partial: "shared text" };

const OPTIONAL = "untick “Must be filled in”";
const KEY = "“Column that names each row”";

/** Keys, with the words around them where a blank could have the same name. */
const PHRASES = Object.entries({
  "`arguments`": "Blanks",
  "`variables`": "Fixed values",
  "Name it under `tables`, saved as `.xlsx` or CSV, and print that table in the text":
    "Save it as `.xlsx` or CSV and add it with “Add a table” instead. “Table value” then puts it into the wording",
  "under `tables`": "under Tables",
  "under `suggestions`": "under Suggestions",
  "`type: boolean`": "the kind “Yes or no”",
  "`type: date`": "the kind “Date”",
  "`type: list`": "the kind “List”",
  "`type: number`": "the kind “Number”",
  "Give it `choices`": "Make it a drop-down",
  "an argument with `choices`": "a drop-down",
  "an argument that has `choices` and is not a list": "a drop-down",
  "give it `required: no`": OPTIONAL,
  "add `required: no`": OPTIONAL,
  "put `required: no` here": `empty this and ${OPTIONAL}`,
  "Put `required: no` in its place, and": `Empty this, ${OPTIONAL}, and put`,
  "Only `default` or `required: no` makes it optional": `To make it optional, ${OPTIONAL}`,
  "Give it a `default`": "Fill in its “If left empty”",
  "`default` is not a template": "“If left empty” is plain text",
  "}}` in the template": "}}` in the wording",
  "with a `when`": "with “Send only if…”",
  "as the `key`": `as the ${KEY}`,
  "a `key`": `a ${KEY}`,
  "write `resource: {file: ..., as: file}`": "choose “The file itself” under “Send as”",
  "Remove `as: text`": "Choose “The file itself” under “Send as”",
  "give it a `name:`": "give it a “Name in apps” under More settings",
});

/** What stands between backticks is the author's, or a key that has no phrase. */
const TERM = new RegExp(`\`[^\`]*\`|\\b(an? )?(?<!environment |loop )(${Object.keys(WORDS).join("|")})(?=s?\\b)`, "gi");

/** @param {string} text One of the compiler's sentences. */
export function inFormsWords(text) {
  if (/\bmacro\b/.test(text)) return text; // a macro's arguments are no blanks
  const rephrased = PHRASES.reduce((said, [theirs, ours]) => said.replaceAll(theirs, ours), text);
  return rephrased.replace(TERM, (found, article, word) => {
    if (!word) return found;
    const said = (article ? "a " : "") + WORDS[word.toLowerCase()];
    return /^[A-Z]/.test(found) ? said[0].toUpperCase() + said.slice(1) : said;
  });
}
