// A chat app made of the reference host, `AppBridge`, and the TypeScript SDK's client. It stands on the server's origin.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

/** What the specification has a host allow a view that declares nothing. */
const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; media-src 'self' data:; connect-src 'none'";

/** All that has reached the model. */
globalThis.heard = [];

globalThis.openPrompts = async ({ key, input, capabilities, context }) => {
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  const client = new Client({ name: "chat", version: "1" }, { capabilities: { extensions } });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", location.href), { requestInit }));
  const tool = (await client.listTools()).tools.find(({ name }) => name === "open_prompts");
  const [view] = (await client.readResource({ uri: tool._meta.ui.resourceUri })).contents;

  const frame = document.body.appendChild(document.createElement("iframe"));
  Object.assign(frame, { title: "Prompts", sandbox: "allow-scripts", width: 720 });
  const options = { hostContext: context };
  const bridge = new AppBridge(client, { name: "chat", version: "1" }, { serverTools: {}, ...capabilities }, options);
  bridge.onmessage = async ({ content }) => {
    if (!globalThis.isRefusing) globalThis.heard.push(content);
    return { isError: Boolean(globalThis.isRefusing) };
  };
  bridge.onsizechange = ({ height }) => Object.assign(frame, { height });
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: input });
    const result = await client.callTool({ name: tool.name, arguments: input });
    globalThis.heard.push(result.content);
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = view.text.replace("<title>", `<meta http-equiv="Content-Security-Policy" content="${POLICY}"><title>`);
  globalThis.bridge = bridge;
};
