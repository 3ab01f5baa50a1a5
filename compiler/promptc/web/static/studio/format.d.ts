// The format's rules. The server writes `format.js` from its own, in format_rules.py.

/** Each type of argument, with its name in a menu. */
export const TYPE_LABELS: Record<string, string>;
/** The words that mean yes, in lower case. */
export const YES: string[];
/** The names that templates keep for themselves. */
export const RESERVED: string[];
/** The key that plain text stands for, by where it is written. */
export const SHORT_KEYS: Record<string, string>;
/** The locales that the menu offers. */
export const LOCALES: string[];
/** What `default_from` can name. */
export const CALLER_FACTS: string[];
/** Whether the build could fetch the wording's editor. */
export const HAS_CODEMIRROR: boolean;
