// Follows the lines of a list while it is typed in, so that an overwritten line can be told from a new one.

/**
 * @typedef {object} TypedList
 * @property {string} id Its field's.
 * @property {string[]} items As they were when the typing began.
 * @property {string[]} lines As they are now, empty ones too.
 * @property {(string | null)[]} origins The item that each line was. Null for a line that is new.
 */

/** @type {(id: string, items: string[]) => TypedList} */
export const typedList = (id, items) => ({ id, items, lines: items, origins: items });

/**
 * The list after one more keystroke or paste. If that adds or removes lines, those that it touches count as new,
 * unless they read as an item did that no other line stands for.
 * @type {(list: TypedList, lines: string[]) => TypedList}
 */
export function withLines(list, lines) {
  const old = list.lines;
  if (lines.length === old.length) return { ...list, lines };
  const most = Math.min(old.length, lines.length);
  let above = 0;
  while (above < most && old[above] === lines[above]) above++;
  let below = 0;
  while (above + below < most && old.at(-1 - below) === lines.at(-1 - below)) below++;
  const [first, last] = [list.origins.slice(0, above), list.origins.slice(old.length - below)];
  const free = list.items.filter((item) => !first.includes(item) && !last.includes(item));
  const touched = lines.slice(above, lines.length - below).map((line) => (free.includes(line) ? line : null));
  return { ...list, lines, origins: [...first, ...touched, ...last] };
}

/**
 * What each of the present items was before the typing. A new one stands for itself.
 * @param {TypedList} list
 */
export function formerItems({ lines, origins }) {
  const filled = [...lines.keys()].filter((n) => lines[n].trim());
  return filled.map((n) => origins[n] ?? lines[n].trim());
}
