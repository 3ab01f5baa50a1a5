// Starts the page, shows what its address asks for, and follows the catalog.

import { button } from "../common/controls.js";
import { draw, h } from "../common/dom.js";
import { address, ask, quietly } from "./api.js";
import { browseView, search } from "./browse.js";
import { connectView, loadApps } from "./connect.js";
import { consentView, loadConsent } from "./consent.js";
import { exits } from "./exits.js";
import { gateView, goOn, readFragment, SIGNED_IN_AGAIN, signedInAgainView, signOut } from "./gate.js";
import { loadPrompt } from "./loading.js";
import { focusStart, followed, onKey, show } from "./navigation.js";
import { platform } from "./platform.js";
import { promptView } from "./prompt.js";
import { drawWith, state, update } from "./state.js";

const POLL_MS = 3000;
const otherTabs = new BroadcastChannel("signed in");

platform.send = (url, body) => fetch(url, body && { method: "POST", body: JSON.stringify(body) });
platform.fileAddress = (name, digest) => address("file", name, digest);
platform.keepAddress = (href) => history.replaceState(null, "", href);

function screen() {
  const { path, prompt } = state;
  if (path.startsWith("/p/")) return { view: () => promptView(exits), load: loadPrompt, title: prompt?.title };
  if (path === "/connect") return { view: connectView, load: loadApps, title: "Connect your app" };
  if (path === "/allow") return { view: consentView, load: loadConsent, title: "Connect an app" };
  if (path + location.search === SIGNED_IN_AGAIN) return { view: signedInAgainView, load: () => {} };
  return { view: browseView, load: search };
}

function page() {
  const { catalog, ways, outage } = state;
  const { view, load, title } = screen();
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
    outage && h("p", { id: "offline", class: "banner", role: "alert" }, `${outage} Trying again…`),
    h("main", { key: load.name }, ways ? gateView(ways, signedIn) : catalog && view()),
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
  if (!wasCutOff && !state.outage && isSame) return;
  if (state.outcome?.isPassing) state.outcome = null;
  update({ catalog, version: catalog.version, ways: null, refusal: "", outage: "" });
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
  if (!document.hidden && (!state.ways || state.outage)) await Promise.allSettled([catchUp()]);
  setTimeout(follow, POLL_MS);
}

/** After the address has changed. */
const arrive = quietly(async () => {
  const { pathname } = location;
  await show(pathname + location.search, () => state.catalog && screen().load());
  if (pathname === location.pathname && document.activeElement?.matches("body, header *")) focusStart();
});

/** A link within the page keeps what was typed. @param {MouseEvent} event */
function onClick(event) {
  const href = followed(event);
  if (!href) return;
  history.pushState(null, "", href);
  arrive();
}

addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("popstate", arrive);
addEventListener("hashchange", () => readFragment().then(signedIn));
history.scrollRestoration = "manual";

drawWith(() => draw(document.body, page()));
arrive();
// Nothing is asked for before a personal link has been read, since the answer could be for whoever was here last.
readFragment().then(() => {
  addEventListener("focus", catchUp);
  otherTabs.onmessage = catchUp;
  setTimeout(follow, POLL_MS);
  return signedIn();
});
