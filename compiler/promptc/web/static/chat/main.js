// Starts the page's search, form and preview inside a chat. Their requests go through the chat app, as calls of a tool.

import { button } from "../common/controls.js";
import { draw, h } from "../common/dom.js";
import { address, ask, quietly } from "../team/api.js";
import { browseView, search } from "../team/browse.js";
import { linkTo, loadPrompt } from "../team/loading.js";
import { focusStart, followed, onKey, show } from "../team/navigation.js";
import { platform } from "../team/platform.js";
import { promptView } from "../team/prompt.js";
import { drawWith, state, update } from "../team/state.js";
import { contentOf, exits } from "./exits.js";
import { askHost, connect } from "./host.js";

const LEAD = "Fill it in here. The AI sees nothing of it until you press Use.";

/** As `data:` addresses, by digest. Null while one is on its way. @type {Map<string, string | null>} */
const media = new Map();

platform.cardsAtATime = 6;

platform.send = async (url, body = {}) => {
  const [call, name = "", digest = ""] = url.slice(address().length).split("/").map(decodeURIComponent);
  const result = await askHost("tools/call", { name: "prompts_form", arguments: { call, name, digest, body } });
  if (state.outage) update({ outage: "" });
  const { text } = result.content[0];
  const answer = result.isError ? { status: 400, body: { error: text } } : JSON.parse(text);
  return new Response(JSON.stringify(answer.body), { status: answer.status });
};

platform.fileAddress = (name, digest) => {
  if (!media.has(digest)) {
    media.set(digest, null);
    contentOf(name, digest).then(
      ({ data, mimeType }) => {
        media.set(digest, `data:${mimeType};base64,${data}`);
        update();
      },
      () => {}, // its name is shown all the same
    );
  }
  return media.get(digest) ?? null;
};

const isPrompt = () => state.path.startsWith("/p/");

/** A chat app may count or confirm each call, so the view asks only when somebody does something. */
const load = quietly(async () => {
  if (!state.catalog) update({ catalog: await ask(address("catalog")) });
  await (isPrompt() ? loadPrompt() : search());
});

function retry() {
  update({ outage: "", outcome: null });
  load();
}

function page() {
  const { outage } = state;
  return [
    outage && h("p", { id: "offline", class: "banner", role: "alert" }, outage, button("Try again", retry)),
    h("main", { key: isPrompt() }, isPrompt() ? promptView(exits) : browseView(LEAD)),
  ];
}

/** The model may name a prompt, or words to search for. @param {Record<string, unknown>} given */
function open({ name, query }) {
  if (typeof query === "string") state.query = query.slice(0, 500);
  show(typeof name === "string" && name ? linkTo(name) : "/", load);
}

addEventListener("keydown", onKey);
addEventListener("click", (event) => {
  const href = followed(event);
  if (href) show(href, load).then(focusStart);
});

drawWith(() => draw(document.body, page()));
update();
connect(document.documentElement.dataset.version ?? "", open).then(load);
