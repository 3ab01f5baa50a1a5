// A peer on the TypeScript SDK and Nunjucks, built for speed: the low-level server, templates compiled on first use,
// and no checking of the catalog.
//
//   node server.mjs FOLDER [PROMPTS.json] [--http --port PORT]
//
// With a JSON file of the definitions, its counterpart of a bundle, it parses no YAML.
import { readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { ProtocolError, Server, createMcpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import nunjucks from "nunjucks";

const options = { http: { type: "boolean" }, port: { type: "string" } };
const { values: flags, positionals: [folder, prebuilt] } = parseArgs({ options, allowPositionals: true });

async function readFolder() {
  const { load } = await import("js-yaml");
  const read = (path) => load(readFileSync(join(folder, path), "utf8"));
  const paths = readdirSync(folder, { recursive: true }).filter((p) => p.endsWith(".yaml") && p !== "promptc.yaml");
  const prompts = Object.fromEntries(paths.map((path) => [basename(path, ".yaml"), read(path)]));
  return { variables: read("promptc.yaml").variables, prompts };
}

const { variables, prompts } = prebuilt ? JSON.parse(readFileSync(prebuilt, "utf8")) : await readFolder();
const environment = nunjucks.configure(folder, { autoescape: false, trimBlocks: true });
const templates = new Map();

function render(source, values) {
  if (!templates.has(source)) templates.set(source, nunjucks.compile(source, environment));
  return templates.get(source).render(values).replace(/\n$/, "");
}

function argumentsOf(prompt) {
  return Object.entries(prompt.arguments).map(([name, spec]) =>
    typeof spec === "string" ? { name, description: spec, required: true } : { ...spec, name, required: false },
  );
}

function convert(argument, given) {
  const value = String(given ?? argument.default ?? "");
  if ((argument.required && !value) || argument.choices?.includes(value) === false) {
    throw new ProtocolError(-32602, `Bad argument: ${argument.name}`);
  }
  if (argument.type === "list") return value.split(",").map((item) => item.trim()).filter(Boolean);
  return argument.type === "boolean" ? value === "true" : value;
}

function content(kind, text) {
  if (kind === "image") return { type: kind, data: readFileSync(join(folder, text), "base64"), mimeType: "image/png" };
  if (kind !== "resource") return { type: "text", text };
  const resource = { uri: `library://${text}`, mimeType: "text/markdown", text: readFileSync(join(folder, text), "utf8") };
  return { type: kind, resource };
}

function getPrompt({ params }) {
  const prompt = prompts[params.name];
  if (!prompt) throw new ProtocolError(-32602, `Unknown prompt: ${params.name}`);
  const values = { ...variables };
  for (const argument of argumentsOf(prompt)) values[argument.name] = convert(argument, params.arguments?.[argument.name]);
  const messages = (prompt.messages ?? [{ user: prompt.template }]).flatMap(Object.entries).map(([kind, source]) => ({
    role: kind === "assistant" ? kind : "user",
    content: content(kind, render(source, values)),
  }));
  return { description: prompt.description, messages };
}

const listing = Object.entries(prompts).map(([name, prompt]) => ({
  name,
  title: prompt.title,
  description: prompt.description,
  arguments: argumentsOf(prompt).map(({ name, description, required }) => ({ name, description, required })),
}));

function createServer() {
  const server = new Server({ name: "library", version: "1" }, { capabilities: { prompts: {} } });
  server.setRequestHandler("prompts/list", () => ({ prompts: listing }));
  server.setRequestHandler("prompts/get", getPrompt);
  return server;
}

if (flags.http) {
  const [http, { toNodeHandler }] = await Promise.all([import("node:http"), import("@modelcontextprotocol/node")]);
  http.createServer(toNodeHandler(createMcpHandler(createServer))).listen(Number(flags.port), "127.0.0.1");
} else {
  serveStdio(createServer);
}
