"""The shipped nginx configuration, with a real nginx in front of two replicas."""

from collections import Counter

import anyio
import pytest

from support import DEADLINE, write
from support.inline import inline
from support.outside import program
from support.served import (
    LEGACY,
    MODERN,
    ask,
    async_web,
    next_change,
    nginx,
    notifications,
    release,
    request,
    serving,
    web,
)

pytestmark = pytest.mark.anyio

HEADERS = {"host": "prompts.example.com", "authorization": "Bearer t"}
PROMPT = """
description: {0}
arguments: {{text: Any text.}}
messages:
  - resource: guide.md
  - user: "{{% include '_part.md' %}}"
  - user: "{{{{ text }}}}"
"""


def build(bundle, version):
    files = {"a.yaml": PROMPT.format(version), "guide.md": version, "_part.md": version}
    return release(bundle, files)


def test_two_teams_are_served_through_the_api_while_a_token_is_replaced_and_a_replica_stops(tmp_path):
    program("nginx")
    teams = [f"{team}={build(tmp_path / f'{team}.promptc', team)}" for team in ("support", "eng")]
    options = [*teams, "--stateless", "--allow-host", "prompts.example.com", "--log-requests"]

    def text(name, token):
        headers = HEADERS | {"authorization": f"Bearer {token}"}
        asked = {"arguments": {"text": "x"}, "format": "text"}
        return web.post(f"{url.removesuffix('/mcp')}/api/prompts/{name}", json=asked, headers=headers).json()["text"]

    with (
        serving(*options, env={"PROMPTC_TOKEN": "t"}) as first,
        serving(*options, env={"PROMPTC_TOKEN": "new", "PROMPTC_OLD_TOKEN": "t"}) as second,
        nginx(tmp_path / "nginx", (first, second)) as url,
    ):
        for team in ("support", "support", "eng", "eng"):
            assert text(f"{team}.a", "t").endswith(f"{team}\n\nx")
        large = web.post(url.replace("/mcp", "/api/prompts/eng.a"), content=b" " * 26 * 2**20, headers=HEADERS)
        assert (large.status_code, large.json()) == (
            400,
            {"error": "The arguments are larger than 4 MiB. Send less text."},
        )
        first.stop()
        assert text("eng.a", "new") == text("eng.a", "t")
    logs = write(tmp_path, {"1.log": first.said, "2.log": second.said})
    assert all("api/get" in replica.said for replica in (first, second))
    assert inline("usage", logs / "1.log", logs / "2.log").stdout.split()[2:6] == ["eng.a", "4", "support.a", "2"]


async def test_no_request_fails_or_mixes_versions_while_the_bundle_is_replaced_and_a_replica_stops(tmp_path):
    program("nginx")
    bundle = build(tmp_path / "team.promptc", "one")
    options = [bundle, "--stateless", "--allow-host", "prompts.example.com", "--log-requests"]
    answers = Counter()

    async def keep_asking(http, version):
        asking = request("prompts/get", {"name": "a", "arguments": {"text": "x"}}, version=version)
        while True:
            reply = await http.post(url, **asking)
            assert reply.status_code == 200, reply.text
            result = reply.json()["result"]
            guide, part, _ = (message["content"] for message in result["messages"])
            assert guide["resource"]["text"] == part["text"] == result["description"]
            answers[part["text"]] += 1

    async def answered(version):
        enough = answers[version] + 100
        while answers[version] < enough:
            await anyio.sleep(0.01)

    with (
        serving(*options, env={"PROMPTC_TOKEN": "t"}) as first,
        serving(*options, env={"PROMPTC_TOKEN": "t"}) as second,
        nginx(tmp_path / "nginx", (first, second)) as url,
    ):
        assert ask(url, "prompts/list").status_code == 401
        assert ask(url, "prompts/list", headers=HEADERS | {"host": "other.example.com"}).status_code == 421
        for size, words in ((4, '"result"'), (5, '"code":-32602')):
            large = {"name": "a", "arguments": {"text": "\x01" * size * 2**20}}
            assert words in ask(url, "prompts/get", large, headers=HEADERS).text[:100]
        with anyio.fail_after(2 * DEADLINE):
            async with async_web(headers=HEADERS) as http, anyio.create_task_group() as clients:
                for version in (LEGACY, MODERN) * 4:
                    clients.start_soon(keep_asking, http, version)
                await answered("one")
                async with notifications(http, url, "modern") as stream:
                    await anyio.to_thread.run_sync(build, bundle, "two")
                    await next_change(stream)
                await answered("two")
                assert await anyio.to_thread.run_sync(first.stop) == 0
                await answered("two")
                clients.cancel_scope.cancel()
    assert min(replica.said.count("prompts/get") for replica in (first, second)) > 50
