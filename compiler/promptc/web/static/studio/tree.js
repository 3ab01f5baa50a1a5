// A file's YAML as data, and changes to it. The studio makes each change to the text. It is made to the data here
// as well, so that the form need not wait.

/**
 * @typedef {string | Items | Mapping} Data
 * @typedef {Data[]} Items
 * @typedef {Map<string, Data>} Mapping
 * @typedef {(string | number)[]} Path
 * @typedef {{op: "set" | "insert", path: Path, value: Data}
 *   | {op: "remove", path: Path}
 *   | {op: "move", path: Path, to: number}
 *   | {op: "rename", path: Path, name: string}} ChangeAt
 * @typedef {ChangeAt | {op: "text", value: string} | {op: "as_messages"}
 *   | {op: "revert", since: string, value: string}} Change See changes.py.
 */

/** @param {Record<string, Data>} pairs */
export const mapping = (pairs) => new Map(Object.entries(pairs));

/** @type {(data: Data | null | undefined, path: Path) => Data | undefined} */
export function find(data, path) {
  let found = data ?? undefined;
  for (const step of path) {
    if (found instanceof Map) found = found.get(String(step));
    else found = Array.isArray(found) && typeof step === "number" ? found[step] : undefined;
  }
  return found;
}

/** @type {(data: Data, change: Exclude<Change, {op: "text" | "revert"}>) => Data} */
export function changed(data, change) {
  if (change.op !== "as_messages") return changedAt(data, change, 0);
  const value = [mapping({ user: find(data, ["template"]) ?? "" })];
  return changed(changed(data, { op: "remove", path: ["template"] }), { op: "set", path: ["messages"], value });
}

/** @type {(data: Data | undefined, change: ChangeAt, depth: number) => Data} */
function changedAt(data, change, depth) {
  const step = change.path[depth];
  const keys = data instanceof Map ? [...data.keys()] : [];
  const values = typeof data === "object" ? [...data.values()] : [];
  const known = typeof step === "number" ? step : keys.indexOf(step);
  const at = known < 0 ? keys.push(String(step)) - 1 : known;

  if (depth < change.path.length - 1) values[at] = changedAt(values[at], change, depth + 1);
  else if (change.op === "set") values[at] = change.value;
  else if (change.op === "insert") values.splice(at, 0, change.value);
  else if (change.op === "rename" && typeof step === "number") values[at] = change.name;
  else if (change.op === "rename") keys[at] = change.name;
  else {
    const [key, value] = [keys.splice(at, 1), values.splice(at, 1)];
    if (change.op === "move") {
      keys.splice(change.to, 0, ...key);
      values.splice(change.to, 0, ...value);
    }
  }
  return typeof step === "number" ? values : new Map(keys.map((key, n) => [key, values[n]]));
}
