// Requests to the studio. Their addresses are relative, which is how they carry the token.

/** The studio's answer that it will not do something, in words for the author. */
export class Refusal extends Error {}

/** No answer came. */
export class Offline extends Refusal {}

/** The studio failed, which may pass or may happen each time. */
export class Fault extends Refusal {}

// A mapping travels as its pairs, because an object would put keys such as `2` and `1` in another order.
/** @type {(key: string, value: any) => unknown} */
const pack = (_, value) => (value instanceof Map ? { "=": [...value] } : value);
/** @type {(value: any) => any} */
export const unpack = (value) => {
  if (Array.isArray(value)) return value.map(unpack);
  return value?.["="] ? new Map(value["="].map(unpack)) : value;
};

const STOPPED = "The studio cannot be reached.";

/** Where nobody signs in, this tells one browser's unsaved work from another's. Its tabs share it. */
function browserName() {
  const name = String(crypto.getRandomValues(new Uint32Array(3)));
  try {
    if (!localStorage.getItem("browser")) localStorage.setItem("browser", name);
    return localStorage.getItem("browser") ?? name;
  } catch {
    return "without storage";
  }
}

const headers = { "X-Browser": browserName() };

/** @type {(address: string, options?: RequestInit) => Promise<Response>} */
async function respond(address, options) {
  const response = await fetch(`api/${address}`, { headers, ...options }).catch(() => null);
  if (response?.ok) return response;
  if (response?.status === 401) location.reload(); // to sign in again
  const reason = (await response?.json().catch(() => null))?.error;
  if (response?.status === 503) throw new Offline(reason ?? STOPPED);
  if (reason && response?.status !== 401) throw new Refusal(reason);
  throw response?.status === 500 ? new Fault("Something went wrong in the studio.") : new Offline(STOPPED);
}

/**
 * An answer with no content means that there is no news yet, so the request is made again.
 * @type {(address: string, options?: RequestInit) => Promise<any>}
 */
async function request(address, options) {
  const response = await respond(address, options);
  if (response.status === 204) return request(address, options);
  return response.json().catch(() => Promise.reject(new Offline(STOPPED)));
}

/**
 * For an answer that comes as lines of JSON.
 * @type {(address: string, body: object, signal: AbortSignal, onLine: (line: any) => void) => Promise<void>}
 */
export async function stream(address, body, signal, onLine) {
  const response = await respond(address, { method: "POST", body: JSON.stringify(body), signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) onLine(JSON.parse(line));
  }
}

/** @type {(address: string, signal?: AbortSignal) => Promise<any>} */
export const get = (address, signal) => request(address, { signal });

/** @type {(address: string, body?: object) => Promise<any>} */
export const post = (address, body = {}) => request(address, { method: "POST", body: JSON.stringify(body, pack) });

/** @type {(address: string, file: File, parameters: Record<string, string>) => Promise<any>} */
export async function upload(address, file, parameters) {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    throw new Refusal(`\`${file.name}\` cannot be read. If it is a folder, drop the files in it.`);
  }
  return request(`${address}?${new URLSearchParams({ name: file.name, ...parameters })}`, {
    method: "POST",
    body: file,
  });
}

/**
 * The digest makes it a new address when the file changes.
 * @param {{path: string, digest: string}} file
 */
export const mediaAddress = ({ path, digest }) => `api/media?${new URLSearchParams({ path, digest })}`;
