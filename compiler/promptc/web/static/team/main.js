// Starts the page, shows what its address asks for, and follows the catalog.

import { button } from "../common/controls.js";
import { draw, h } from "../common/dom.js";
import { address, ask, quietly } from "./api.js";
import { browseView, search } from "./browse.js";
import { connectView, loadApps } from "./connect.js";
import { consentView, loadConsent } from "./consent.js";
import { gateView, goOn, readFragment, SIGNED_IN_AGAIN, signedInAgainView, signOut } from "./gate.js";
import { loadPrompt, promptView } from "./prompt.js";
import { drawWith, state, update } from "./state.js";

const POLL_MS = 3000;
const otherTabs = new BroadcastChannel("signed in");

function screen() {
  const { pathname, search: filters } = location;
  if (pathname.startsWith("/p/")) return { view: promptView, load: loadPrompt, title: state.prompt?.title };
  if (pathname === "/connect") return { view: connectView, load: loadApps, title: "Connect your app" };
  if (pathname === "/allow") return { view: consentView, load: loadConsent, title: "Connect an app" };
  if (pathname + filters === SIGNED_IN_AGAIN) return { view: signedInAgainView, load: () => {} };
  return { view: browseView, load: search };
}

function page() {
  const { catalog, ways, offline } = state;
  const { view, title } = screen();
  const name = catalog?.title ?? "Prompts";
  document.title = title ? `${title} · ${name}` : name;
  const home = h(
    "a",
    { id: "home", href: "/" },
    h("img", { src: "/static/common/icon.svg", alt: "" }),
    h("b", {}, name),
  );
  return [
    h("header", {}, home, catalog && !ways && menu(catalog)),
    offline && h("p", { id: "offline", class: "banner", role: "alert" }, "The server cannot be reached. Trying again…"),
    h("main", { key: view.name }, ways ? gateView(ways, signedIn) : catalog && view()),
  ];
}

/** @param {import("./state.js").Catalog} catalog */
function menu({ person, is_open: isOpen, has_studio: hasStudio }) {
  return h(
    "nav",
    {},
    hasStudio && h("a", { href: "/studio", target: "_self" }, "Studio"),
    h("a", { href: "/connect" }, "Connect your app"),
    h("span", { id: "person", class: "quiet", title: person.id }, person.name || person.id),
    !isOpen && button("Sign out", quietly(signOut), { class: "plain" }),
  );
}

/** Load again what is shown, if the catalog has changed or the page has been cut off from it. */
const catchUp = quietly(async () => {
  const catalog = await ask(address("catalog"));
  if (goOn()) return;
  const wasCutOff = !state.catalog || state.ways;
  const isSame = catalog.version === state.version && JSON.stringify(catalog) === JSON.stringify(state.catalog);
  if (!wasCutOff && !state.offline && isSame) return;
  update({ catalog, version: catalog.version, ways: null, refusal: "", offline: false });
  await screen().load();
  if (wasCutOff) focusStart();
});

/** Show the page to whoever has just signed in, here and in tabs that wait for that. A wrong key stays refused. */
async function signedIn() {
  if (state.ways && state.refusal) return;
  otherTabs.postMessage(0);
  await catchUp();
}

async function follow() {
  if (!document.hidden && (!state.ways || state.offline)) await Promise.allSettled([catchUp()]);
  setTimeout(follow, POLL_MS);
}

/** After the address has changed. */
const arrive = quietly(async () => {
  const { pathname } = location;
  update({ prompt: null, absence: "", cleared: null, conversation: null, outcome: null });
  scrollTo(0, history.state?.scrolled ?? 0);
  await screen().load();
  if (pathname === location.pathname && document.activeElement?.matches("body, header *")) focusStart();
});

/** On a touch screen, focus in a field would cover half the page with a keyboard. */
function focusStart() {
  const field =
    !matchMedia("(pointer: coarse)").matches && document.querySelector("#search, #fill :is(textarea, input, select)");
  const start = document.getElementById(history.state?.focused) || field || document.querySelector("h1");
  if (start instanceof HTMLElement) start.focus({ preventScroll: true });
}

/** A link within the page keeps what was typed. @param {MouseEvent} event */
function onClick(event) {
  const link = /** @type {Element} */ (event.target).closest("a");
  if (!link || link.download || link.target || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const list = location.pathname === "/" ? `/${location.search}` : history.state?.list;
  history.replaceState({ ...history.state, scrolled: scrollY, focused: link.id }, "");
  history.pushState({ list }, "", link.href);
  arrive();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isTyping = /** @type {Element} */ (event.target).matches("input, textarea, select");
  const isCopy = event.key === "Enter" && (event.ctrlKey || event.metaKey);
  const target = document.getElementById(isCopy ? "copy" : event.key === "/" && !isTyping ? "search" : "");
  if (!target) return;
  event.preventDefault();
  if (isCopy) target.click();
  else target.focus();
}

addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("popstate", arrive);
addEventListener("hashchange", () => readFragment().then(signedIn));
history.scrollRestoration = "manual";

drawWith(() => draw(document.body, page()));
update();
// Nothing is asked for before a personal link has been read, since the answer could be for whoever was here last.
readFragment().then(() => {
  addEventListener("focus", catchUp);
  otherTabs.onmessage = catchUp;
  setTimeout(follow, POLL_MS);
  return signedIn();
});
