"""Each app's form, on the wire. `tests/connect/test_real_apps.py` runs the apps themselves."""

from contextlib import AsyncExitStack

import pytest
from mcp import Client, MCPError

import promptc
from promptc.connect import CLIENTS
from promptc_runtime.server import apps
from promptc_runtime.server.handlers import PromptServer
from promptc_runtime.server.live import Live
from support import ERAS, PDF, connect, text_of, write
from support.served import LEGACY, MODERN, ask, client_of, serving

pytestmark = pytest.mark.anyio

FILES = {
    "review.yaml": "description: d\naliases: [check]\narguments:\n  code: c\n  language: {default: any}\n"
    "template: 'Review {{ language }}: {{ code }}'\n",
    "linked.yaml": "description: d\nmessages:\n  - user: Read\n  - link: https://example.com/a\n",
    "terms.yaml": "description: d\nmessages:\n  - resource: terms.pdf\n",
    "terms.pdf": PDF,
}
CUT = {"code": "fix", "language": "the", "...": "login"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("team"), FILES)


@pytest.fixture(scope="module")
def server(folder):
    with serving(folder) as server:
        yield server


def hook(line, name="review"):
    return {"name": "typed_line", "arguments": {"name": f"mcp__team__{name}", "line": line}}


async def is_refused_as_cut(client, name="review", words=CUT):
    with pytest.raises(MCPError, match=r'cut your text(?s:.*)code="\.\.\."') as refusal:
        await client.get_prompt(name, words)
    return refusal.value.code == -32602


def test_every_app_that_connect_takes_has_a_form():
    assert apps.APPS.keys() == CLIENTS.keys()


@pytest.mark.parametrize("era", ERAS)
async def test_a_line_fills_in_only_the_one_request_that_it_was_typed_for(folder, era):
    async with connect(folder, "--for", "claude-code", era=era) as client:
        assert (await client.call_tool(**hook("fix the login  bug"))).content == []
        assert await text_of(client, "review", CUT) == "Review any: fix the login  bug"
        assert await is_refused_as_cut(client)
        await client.call_tool(**hook("fix the login bug"))
        assert await is_refused_as_cut(client, "check")
        await client.call_tool(**hook("fix the other bug"))
        assert await is_refused_as_cut(client)
        await client.call_tool(**hook("fix the login bug"))
        assert await text_of(client, "review", {"code": "fix"}) == "Review any: fix"


@pytest.mark.parametrize("limit", ["_LINE_SECONDS", "_MOST_WAITING_CHARACTERS"])
async def test_a_line_that_is_too_old_or_finds_no_room_is_not_used(folder, monkeypatch, limit):
    live = Live(promptc.load(folder))
    form = apps.ClaudeCode(live)
    async with Client(PromptServer(live, form=form, tools=form.tools())) as client:
        await client.call_tool(**hook("fix the login bug"))
        assert await text_of(client, "review", CUT) == "Review any: fix the login bug"
        monkeypatch.setattr(apps, limit, 0)
        await client.call_tool(**hook("fix the login bug"))
        assert await is_refused_as_cut(client)


async def test_on_a_team_server_each_person_gets_only_their_own_line(server):
    async with AsyncExitStack() as stack:
        ann, bob, eve = [await stack.enter_async_context(client_of(f"{server.url}/claude-code", MODERN)) for _ in "abe"]
        await ann.call_tool(**hook("fix the login of Ann"))
        await bob.call_tool(**hook("fix the login of Bob"))
        assert await is_refused_as_cut(eve)
        assert await text_of(ann, "review", CUT) == "Review any: fix the login of Ann"
        assert await text_of(bob, "review", CUT) == "Review any: fix the login of Bob"


def test_a_session_that_the_server_did_not_begin_holds_no_line(folder, server):
    with serving(folder, "--stateless") as stateless:
        for asked, version in ((server, MODERN), (stateless, LEGACY), (stateless, MODERN)):
            url, sender = f"{asked.url}/claude-code", {"version": version, "headers": {"mcp-session-id": "same"}}
            assert not ask(url, "tools/call", hook("fix the login of Ann"), **sender).json()["result"]["isError"]
            assert "cut your text" in ask(url, "prompts/get", {"name": "review", "arguments": CUT}, **sender).text


async def test_another_app_that_names_its_arguments_can_use_the_entry_of_claude_code(server):
    async with client_of(f"{server.url}/claude-code", MODERN) as client:
        assert await text_of(client, "review", {"language": "go", "code": "x := 1"}) == "Review go: x := 1"


async def test_vs_code_gets_a_link_as_text(server):
    async with client_of(f"{server.url}/vscode", MODERN) as client:
        assert await text_of(client, "linked") == "Read\n\nLink: <https://example.com/a>"


@pytest.mark.parametrize(("app", "prompts"), [("codex", 4), ("opencode", 0)])
async def test_apps_without_a_usable_menu_get_tools_with_no_option(server, app, prompts):
    async with client_of(f"{server.url}/{app}", MODERN) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["search_prompts", "get_prompt"]
        assert len((await client.list_prompts()).prompts) == prompts
        [block] = (await client.call_tool("get_prompt", {"name": "terms"})).content
        assert "Say who you are." in block.text
