// Talks to the chat app that shows this view, by the MCP Apps protocol: JSON-RPC over `postMessage`.

/**
 * @typedef {object} Context The part of the host's context that this view follows.
 * @property {string} [theme]
 * @property {{variables?: Record<string, string | undefined>}} [styles]
 * @property {Record<string, number>} [safeAreaInsets]
 */

const PROTOCOL = "2026-01-26";
const NO_SUCH_METHOD = -32601;
/** Our variables, and the host's that take their place. Accents stay ours, since their shades belong together. */
const VARIABLES = {
  "--paper": "--color-background-primary",
  "--raised": "--color-background-primary",
  "--shade": "--color-background-primary",
  "--ink": "--color-text-primary",
  "--quiet": "--color-text-secondary",
  "--edge": "--color-border-primary",
  "--line": "--color-border-secondary",
  "--font": "--font-sans",
};

/** What the host can do. Known once `connect` has resolved. @type {{message?: {image?: object}, downloadFile?: object}} */
export const capabilities = {};

/** By request id. @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
const waiting = new Map();
/** @type {Record<string, (params: any) => unknown>} */
const listeners = { "ui/notifications/host-context-changed": follow };
let lastId = 0;

/** The host's origin is not known to a view, and only the parent window gets the message. @param {object} message */
const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/** @type {(method: string, params: object) => Promise<any>} */
export function askHost(method, params) {
  lastId += 1;
  const id = lastId;
  return new Promise((resolve, reject) => {
    waiting.set(id, { resolve, reject });
    post({ id, method, params });
  });
}

/** @param {MessageEvent} event */
function onMessage({ source, data }) {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (!method) {
    if (error) waiting.get(id)?.reject(new Error(error.message));
    else waiting.get(id)?.resolve(result);
    waiting.delete(id);
  } else if (id === undefined) {
    if (Object.hasOwn(listeners, method)) listeners[method](params);
  } else if (method === "ping" || method === "ui/resource-teardown") {
    post({ id, result: {} });
  } else {
    post({ id, error: { code: NO_SUCH_METHOD, message: "Method not found" } });
  }
}

/** A change names only what has changed. @param {Context} context */
function follow({ theme, styles, safeAreaInsets }) {
  const { style } = document.documentElement;
  if (theme) style.colorScheme = theme;
  for (const [ours, theirs] of styles?.variables ? Object.entries(VARIABLES) : []) {
    style.setProperty(ours, styles?.variables?.[theirs] ?? null);
  }
  for (const [side, pixels] of Object.entries(safeAreaInsets ?? {})) {
    document.body.style.setProperty(`padding-${side}`, `${pixels}px`);
  }
}

/** A host that gives less than this lets the view scroll. */
function reportHeight() {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  post({ method: "ui/notifications/size-changed", params: { height } });
}

/** @type {(version: string, onToolInput: (given: Record<string, unknown>) => unknown) => Promise<void>} */
export async function connect(version, onToolInput) {
  listeners["ui/notifications/tool-input"] = (params) => onToolInput(params?.arguments ?? {});
  addEventListener("message", onMessage);
  const hello = { protocolVersion: PROTOCOL, appInfo: { name: "promptc", version }, appCapabilities: {} };
  const { hostCapabilities, hostContext } = await askHost("ui/initialize", hello);
  Object.assign(capabilities, hostCapabilities);
  follow(hostContext ?? {});
  post({ method: "ui/notifications/initialized", params: {} });
  new ResizeObserver(reportHeight).observe(document.body);
}
