import sys
from contextlib import AsyncExitStack

import anyio
import httpx2
import psutil
import pytest
from mcp import MCPError

import promptc as library
from promptc_runtime.server.auth import Access
from promptc_runtime.server.handlers import PromptServer
from promptc_runtime.server.http import Site
from promptc_runtime.server.live import Live
from support import DEADLINE, ERAS, EXAMPLE, text_of, write
from support.inline import inline
from support.served import (
    HEADERS,
    LEGACY,
    ask,
    async_web,
    client_of,
    hello,
    message,
    next_change,
    notifications,
    open_session,
    prompt,
    release,
    serving,
    web,
)

pytestmark = pytest.mark.anyio

MIB = 1024 * 1024
ECHO = prompt("'{{ text }}'", "arguments: {text: Any text.}\n")
needs_sigterm = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")


@pytest.fixture(scope="module")
def example():
    with serving(EXAMPLE) as server:
        yield server


@pytest.mark.parametrize("era", ERAS)
async def test_both_eras_get_what_the_library_renders(example, era):
    catalog = library.load(EXAMPLE)
    async with client_of(example.url, era) as client:
        assert client.protocol_version == (LEGACY if era == "legacy" else era)
        listed = await client.list_prompts()
        assert [item.model_dump(by_alias=True, exclude_none=True) for item in listed.prompts] == catalog.listing
        result = await client.get_prompt("review_against_guide", {"code": "x = 'é'"})
        assert result.messages == catalog.render("review_against_guide", {"code": "x = 'é'"}).messages
        assert {str(item.uri) for item in (await client.list_resources()).resources} == catalog.files.keys()
    async with client_of(f"{example.url}/flat", era) as client:
        [only] = (await client.get_prompt("review_against_guide", {"code": "x = 1"})).messages
        assert "--- code/guides/python.md ---" in only.content.text


def test_it_listens_on_loopback_and_its_health_tells_nothing(example):
    sockets = psutil.Process(example.process.pid).net_connections()
    assert [item.laddr.ip for item in sockets if item.status == "LISTEN"] == ["127.0.0.1"]
    assert web.get(f"{example.root}/healthz", headers={"host": "10.1.2.3"}).text == "ok\n"
    assert "MCP is at /mcp" in web.get(example.root).text


def test_a_port_in_use_is_an_error_with_a_remedy(example):
    done = inline("serve", EXAMPLE, "--http", "--port", httpx2.URL(example.url).port)
    assert done.returncode == 1
    assert "Try another --port" in done.stderr


def test_lists_may_be_kept_only_when_the_catalog_cannot_change(example):
    def hints(server, method, params=None):
        result = ask(server.url, method, params, headers={"authorization": "Bearer t"}).json()["result"]
        return result["ttlMs"], result["cacheScope"]

    read = {"uri": "promptc://example/code/guides/go.md"}
    with serving(EXAMPLE, "--no-watch", env={"PROMPTC_TOKEN": "t"}) as fixed:
        for asked in (["server/discover"], ["prompts/list"], ["resources/list"], ["resources/read", read]):
            assert hints(example, *asked) == (0, "public")
            assert hints(fixed, *asked) == (60_000, "private")


async def test_4_mib_of_arguments_work_however_json_spells_them_and_more_do_not(tmp_path):
    with serving(write(tmp_path, {"echo.yaml": ECHO})) as server:
        for era in ERAS:
            async with client_of(server.url, era) as client:
                most = "\x01" * 4 * MIB
                assert await text_of(client, "echo", {"text": most}) == most
                for too_much in ("a" * (4 * MIB + 1), "a" * 26 * MIB):
                    with pytest.raises(MCPError, match="larger than 4 MiB") as refusal:
                        await client.get_prompt("echo", {"text": too_much})
                    assert refusal.value.code == -32602
                assert await text_of(client, "echo", {"text": "still here"}) == "still here"


def test_no_argument_value_reaches_an_error_or_the_log(tmp_path):
    files = {"echo.yaml": ECHO, "count.yaml": prompt("'{{ n + 1 }}'", "arguments: {n: {type: number}}\n")}
    gets = [("echo", {"text": ["SECRET"]}), ("echo", "SECRET"), ("echo", {"txt": "SECRET"}), ("count", {"n": "SECRET"})]
    with serving(write(tmp_path, files), "--log-requests", "--tools", "--stateless") as server:
        assert "SECRET" in ask(server.url, "prompts/get", {"name": "echo", "arguments": {"text": "SECRET"}}).text
        replies = []
        for version in ("2026-07-28", LEGACY):
            for name, arguments in gets:
                params = {"name": name, "arguments": arguments}
                replies.append(ask(server.url, "prompts/get", params, version=version))
                assert replies[-1].json()["error"]["code"] == -32602
                call = {"name": "get_prompt", "arguments": params}
                replies.append(ask(server.url, "tools/call", call, version=version))
                assert replies[-1].json()["result"]["isError"]
            headers = HEADERS | {"content-type": "application/json", "mcp-protocol-version": version}
            for body in ('{"SECRET', '["SECRET"]', '{"id": 1, "params": "SECRET"}'):
                replies.append(web.post(f"{server.url}?q=SECRET", content=body, headers=headers))
    assert "The argument `text` must be sent as text" in replies[0].text
    assert "SECRET" not in "".join(reply.text for reply in replies) + server.said
    records = [record for record in server.records() if "method" in record]
    assert [(r["method"], r["name"], r["outcome"]) for r in records[:3]] == [
        ("prompts/get", "echo", "ok"),
        ("prompts/get", "echo", -32602),
        ("tools/call", "get_prompt", "tool-error"),
    ]
    assert (records[-1]["path"], records[-1]["status"]) == ("/mcp", 400)


async def test_200_connected_clients_all_hear_of_an_edit(tmp_path):
    with serving(write(tmp_path, {"a.yaml": prompt("one")})) as server:
        async with async_web() as http, AsyncExitStack() as stack:
            kinds = [(server.url + suffix, era) for suffix in ("", "/flat") for era in ERAS] * 50
            streams = [await stack.enter_async_context(notifications(http, *kind)) for kind in kinds]
            write(tmp_path, {"a.yaml": prompt("two")})
            with anyio.fail_after(DEADLINE):
                for stream in streams:
                    await next_change(stream)
        assert len(streams) == 200


async def test_clients_that_connect_later_get_the_new_title_and_instructions(tmp_path):
    write(tmp_path, {"a.yaml": prompt("one"), "promptc.yaml": "title: Old\ninstructions: Old words.\n"})
    with serving(tmp_path) as server:
        assert "Old words." in ask(server.url, "server/discover").text
        async with async_web() as http, notifications(http, server.url, "legacy") as stream:
            write(tmp_path, {"promptc.yaml": "title: New\ninstructions: New words.\n", "b.yaml": prompt("two")})
            await next_change(stream)
        for era in ERAS:
            async with client_of(server.url, era) as client:
                assert (client.server_info.title, client.instructions) == ("New", "New words.")


@needs_sigterm
async def test_sigterm_ends_open_streams_in_good_order(tmp_path):
    with serving(write(tmp_path, {"a.yaml": prompt("one")})) as server:
        async with (
            async_web() as http,
            notifications(http, server.url, "legacy") as legacy,
            notifications(http, server.url, "modern") as modern,
        ):
            assert await anyio.to_thread.run_sync(server.stop) == 0
            assert [item async for item in legacy] == []
            assert "result" in [item async for item in modern][-1]
    assert len(server.said.splitlines()) == 1


@needs_sigterm
async def test_workers_share_a_port_and_each_follows_the_bundle(tmp_path):
    bundle = release(tmp_path / "team.promptc", {"a.yaml": prompt("one")})
    with serving(bundle, "--workers", 2, env={"PROMPTC_TOKEN": "t"}) as server:
        assert ask(server.url, "prompts/list").status_code == 401
        async with client_of(server.url, "legacy", "t") as client:
            assert not client.server_capabilities.prompts.list_changed
            assert await text_of(client, "a") == "one"
        children = psutil.Process(server.process.pid).children()
        workers = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
        assert len(workers) == 2
        await _until_each_answers(server.url, workers, "one")  # or one that starts late would have nothing to reload
        release(bundle, {"a.yaml": prompt("two")})
        await _until_each_answers(server.url, workers, "two")
        async with async_web(headers={"authorization": "Bearer t"}) as http, notifications(http, server.url, "modern"):
            assert await anyio.to_thread.run_sync(server.stop) == 0
    assert not any(worker.is_running() for worker in workers)
    assert len(server.said.splitlines()) == 3
    assert [record["event"] for record in server.records()] == ["reload", "reload"]


def test_workers_stop_when_their_supervisor_is_killed(tmp_path):
    with serving(write(tmp_path, {"a.yaml": prompt("one")}), "--workers", 2) as server:
        children = psutil.Process(server.process.pid).children()
        server.process.kill()
        if not server.is_gone():
            for child in children:
                child.terminate()
            pytest.fail("The workers are still running.")


async def _until_each_answers(url, workers, text):
    for resting in workers:  # the other one has to answer
        resting.suspend()
        try:
            with anyio.fail_after(DEADLINE):
                while await _fresh_answer(url) != text:
                    await anyio.sleep(0.05)
        finally:
            resting.resume()


async def _fresh_answer(url):
    async with client_of(url, "modern", "t") as client:
        return await text_of(client, "a")


class CountingLive(Live):
    listeners = ever = 0

    def subscribe(self, person, listener):
        unsubscribe = super().subscribe(person, listener)
        self.listeners, self.ever = self.listeners + 1, self.ever + 1

        def leave():
            self.listeners -= 1
            unsubscribe()

        return leave


@pytest.fixture
async def site():
    """In this process, so that its listeners can be counted."""
    live = CountingLive(library.load(EXAMPLE))
    app = Site({"": PromptServer(live)}, Access())
    async with app.running(), async_web(transport=httpx2.ASGITransport(app), base_url="http://localhost") as http:
        yield http, live


async def test_1000_sessions_opened_and_closed_leave_no_listeners_behind(site):
    """This rests on the SDK cancelling a running notification handler when its session ends."""
    http, live = site
    await anyio.wait_all_tasks_blocked()
    tasks = len(anyio.get_running_tasks())
    for _ in range(1000):
        await http.delete("/mcp", headers=await open_session(http, "/mcp"))
    await anyio.wait_all_tasks_blocked()
    assert (live.ever, live.listeners, len(anyio.get_running_tasks())) == (1000, 0, tasks)


async def test_a_repeated_handshake_starts_no_second_relay(site):
    http, live = site
    headers = await open_session(http, "/mcp")
    for again in (message("notifications/initialized"), hello(), message("notifications/initialized"), message("ping")):
        await http.post("/mcp", json=again, headers=headers)
    assert (live.ever, live.listeners) == (1, 1)
    await open_session(http, "/mcp")
    assert live.listeners == 2
