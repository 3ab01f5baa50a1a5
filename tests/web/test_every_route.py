"""The same values give the same text, whichever way they come in."""

import json

import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ElicitResult

import promptc
from promptc.compile.examples import sample_values
from promptc.web import filling
from promptc_runtime.flatten import flat_text
from support import ERAS, EXAMPLE
from support.inline import inline
from support.served import LEGACY, ask, async_web, request, serving, web

CATALOG = promptc.load(EXAMPLE)
AWKWARD = ' "Café" costs $500, <b>{{ 1 }}</b> \\n 東京\nand a second line'


@pytest.fixture(scope="module")
def server():
    with serving(EXAMPLE, "--web") as server:
        yield server


def values_for(prompt):
    """For every argument, so that no route can pass by leaving one to its default."""
    arguments = prompt.entry["arguments"]
    free = [a["name"] for a in arguments if a.get("type", "text") == "text" and "choices" not in a]
    last_choices = {a["name"]: a["choices"][-1] for a in arguments if "choices" in a}
    return sample_values([a | {"required": True} for a in arguments]) | dict.fromkeys(free, AWKWARD) | last_choices


async def through_the_apps_form(server, era, name, values):
    """The required values are left out, so that the app has to ask for them."""
    required = {a["name"] for a in CATALOG.find(name).entry["arguments"] if a["required"]}
    asked = set()

    async def fill_in(context, params):
        fields = params.requested_schema["properties"]
        asked.update(fields)
        readers = {"number": float, "boolean": lambda text: text == "yes", "array": lambda text: [text], "string": str}
        return ElicitResult(action="accept", content={n: readers[f["type"]](values[n]) for n, f in fields.items()})

    async with async_web() as http:
        transport = streamable_http_client(f"{server.url}/flat", http_client=http)
        async with Client(transport, mode="legacy" if era == "legacy" else "auto", elicitation_callback=fill_in) as app:
            result = await app.get_prompt(name, {n: value for n, value in values.items() if n not in required})
    assert asked >= required
    return result.messages[0].content.text


@pytest.mark.anyio
@pytest.mark.parametrize("prompt", CATALOG.compiled, ids=lambda prompt: prompt.entry["name"])
async def test_each_example_prompt_gives_one_text_through_every_route(server, prompt):
    name, values = prompt.entry["name"], values_for(prompt)
    form = {"values": filling.held(prompt, values)}
    call = {"name": "prompts_form", "arguments": {"call": "text", "name": name, "body": form}}
    [answer] = ask(server.url, "tools/call", call).json()["result"]["content"]
    rendered = inline("render", EXAMPLE, name, "--json", *(f"{key}={value}" for key, value in values.items()))
    api = web.post(f"{server.root}/api/prompts/{name}", json={"arguments": values, "format": "text"})
    texts = {
        "the page": web.post(f"{server.root}/api/page/text/{name}", json=form).json()["text"],
        "the MCP App": json.loads(answer["text"])["body"]["text"],
        "the API": api.json()["text"],
        **{f"a {era} app's form": await through_the_apps_form(server, era, name, values) for era in ERAS},
    }
    # `render` keeps a PDF whole, where the ways that give one text put its words.
    files = prompt.entry.get("files", ())
    assert json.loads(rendered.stdout) == CATALOG.get(name, values)
    if not any("text" in file for file in files):
        texts["render"] = flat_text(json.loads(rendered.stdout), files)
    assert texts == dict.fromkeys(texts, CATALOG.text(name, values))


def test_the_form_is_listed_for_apps_that_can_show_it_or_cannot_say(server):
    def tools(url, mime_types):
        asked = request("tools/list")
        declared = {"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": mime_types}}}
        asked["json"]["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = declared
        return {tool["name"]: tool["_meta"]["ui"] for tool in web.post(url, **asked).json()["result"]["tools"]}

    listed = tools(server.url, ["text/html;profile=mcp-app"])
    assert listed == {"open_prompts": {"resourceUri": "ui://promptc/prompts"}, "prompts_form": {"visibility": ["app"]}}
    assert tools(server.url, ["text/plain"]) == {}
    with serving(EXAMPLE, "--web", "--stateless") as replica:
        assert "open_prompts" in ask(replica.url, "tools/list", version=LEGACY).text
        assert "open_prompts" not in ask(f"{replica.url}/codex", "tools/list", version=LEGACY).text
