"""A client cannot tell a compiled prompt from one that was written with `@mcp.prompt()`."""

import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.prompts import Prompt

import promptc as compiler
import promptc_runtime
from support import ERAS, PDF, PNG, ROOT, WAV, connect, handwritten, text_of, write
from support.inline import inline

pytestmark = pytest.mark.anyio

FILES = {
    "plain.yaml": "template: Say hello.",
    "review.yaml": """
title: Code review
description: Review code.
icon: icon.png
meta: {owner: platform}
arguments:
  code: The code.
  language: {default: python}
template: |
  Review this {{ language }} code:

  {{ code }}
""",
    "debug.yaml": """
description: A conversation.
arguments: {error: {}}
messages:
  - user: "I see: {{ error }}"
  - assistant: What have you tried?
  - user: Nothing.
""",
    "documents.yaml": """
description: Documents.
messages:
  - resource: {file: style.md, uri: "style://python"}
  - {resource: form.pdf, role: assistant}
""",
    "media.yaml": """
description: Media.
messages:
  - image: icon.png
  - audio: sound.wav
  - link: {uri: "https://example.com/a", name: Handbook, description: How., mime_type: text/html}
""",
    "style.md": "# Style\n",
    "form.pdf": PDF,
    "icon.png": PNG,
    "sound.wav": WAV,
}
REQUESTS = [
    ("plain", {}),
    ("review", {"code": " x < 1 & {{ y }}\r\n"}),
    ("review", {"code": "x", "language": "go"}),
    ("debug", {"error": "拒否"}),
    ("documents", {}),
    ("media", {}),
]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("parity") / "team", FILES)
    assert inline("build", folder, cwd=folder.parent).returncode == 0
    return {"folder": folder, "bundle": folder.parent / "dist/team.promptc"}


async def everything(client):
    listed = {prompt.name: prompt for prompt in (await client.list_prompts()).prompts}
    results = [await client.get_prompt(name, arguments) for name, arguments in REQUESTS]
    return listed, [(result.description, result.messages) for result in results]


@pytest.mark.parametrize("era", ERAS)
async def test_the_server_answers_as_the_handwritten_one_does(sources, era):
    by_hand = StdioServerParameters(command=sys.executable, args=["-m", handwritten.__name__], cwd=ROOT / "tests")
    async with Client(by_hand, mode="legacy" if era == "legacy" else "auto") as theirs:
        for source in sources.values():
            async with connect(source, era=era) as ours:
                assert ours.protocol_version == theirs.protocol_version == {"legacy": "2025-11-25"}.get(era, era)
                assert await everything(ours) == await everything(theirs)


async def test_prompt_objects_list_and_render_as_from_function_does(sources):
    ours = {prompt.name: prompt for prompt in promptc_runtime.load(sources["bundle"]).prompts()}
    for name, arguments in REQUESTS:
        given = ours[name]
        theirs = Prompt.from_function(
            getattr(handwritten, name),
            title=given.title,
            description=given.description,
            icons=given.icons,
            meta=given.meta,
        )
        assert given.model_dump() == theirs.model_dump()
        assert await given.render(arguments, None) == await theirs.render(arguments, None)


async def test_a_catalog_joins_an_existing_server(sources):
    server = MCPServer("mine")
    compiler.load(sources["folder"]).add_to(server)
    async with Client(server) as ours, Client(handwritten.server) as theirs:
        assert await everything(ours) == await everything(theirs)
        assert (await ours.read_resource("style://python")).contents[0].text == "# Style\n"
        with pytest.raises(MCPError, match="has no argument `tone`") as refusal:
            await ours.get_prompt("plain", {"tone": "x"})
        assert refusal.value.code == -32602


async def test_awkward_argument_names_work_on_an_existing_server(tmp_path):
    names = ["from", "name", "catalog", "context", "_x", "model_config"]
    template = " ".join(f"{{{{ {name} }}}}" for name in names)
    write(tmp_path, {"p.yaml": f"arguments: {{{', '.join(f'{name}: x' for name in names)}}}\ntemplate: A {template}"})
    compiler.load(tmp_path).add_to(server := MCPServer("mine"))
    async with Client(server) as client:
        assert await text_of(client, "p", {name: name for name in names}) == f"A {' '.join(names)}"


async def test_a_taken_name_is_an_error_and_adds_nothing(sources):
    server = MCPServer("mine")
    server.prompt(name="review")(lambda: "mine")
    with pytest.raises(promptc_runtime.PromptcError, match="already has `review`"):
        compiler.load(sources["bundle"]).add_to(server)
    assert [prompt.name for prompt in await server.list_prompts()] == ["review"]
    assert await server.list_resources() == []
