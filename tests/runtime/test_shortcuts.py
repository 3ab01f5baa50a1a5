"""Each test fails when the SDK or pydantic changes under a shortcut, or no longer needs it."""

import json
import subprocess
import sys

import psutil
import pytest
from mcp import Client
from mcp.server import Server

import promptc as library
from promptc_runtime.server.handlers import PromptServer
from promptc_runtime.server.live import Live
from promptc_runtime.server.shortcuts import put_back
from support import DEADLINE, EXAMPLE, PDF, PNG, PROMPTC, write
from support.served import async_web, hello, message, open_session, serving

pytestmark = pytest.mark.anyio

MIB = 1024 * 1024
DEFERRED = """
from promptc_runtime.server.shortcuts import defer_building_models
defer_building_models()
from mcp_types import CreateMessageRequest, Prompt
assert not CreateMessageRequest.__pydantic_complete__
assert Prompt.model_validate({"name": "a"}).name == "a"
"""
COLLECTOR = """
import atexit, gc, runpy, sys
def report():
    print(gc.get_threshold()[0] <= 3000, gc.isenabled(), gc.get_freeze_count() > 0, file=sys.stderr)
atexit.register(report)
runpy.run_module("promptc", run_name="__main__")
"""


def test_a_server_that_has_started_collects_garbage_again():
    command = [sys.executable, "-c", COLLECTOR, "serve", EXAMPLE, "--no-watch"]
    done = subprocess.run(command, input=json.dumps(hello()) + "\n", capture_output=True, text=True, timeout=DEADLINE)
    assert done.stderr.split() == ["True"] * 3


def test_the_models_of_the_sdk_are_built_only_when_they_are_used():
    subprocess.run([sys.executable, "-c", DEFERRED], check=True, timeout=DEADLINE)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_answers_that_go_round_the_sdk_are_the_same_as_those_that_it_checks(tmp_path, mode):
    async def answers(server):
        async with Client(server, mode=mode) as client:
            return [await client.list_prompts(), await client.list_resources(), await client.get_prompt("p")]

    messages = "messages: [user: Hi, image: a.png, resource: a.md, resource: a.pdf, link: 'https://example.com/a']"
    files = {"p.yaml": f"description: d\n{messages}", "a.png": PNG, "a.md": "Text", "a.pdf": PDF}
    live = Live(library.load(write(tmp_path, files)))
    checked = PromptServer(live)
    checked.middleware.remove(put_back)
    prompts, resources, got = expected = await answers(checked)
    assert (len(prompts.prompts), len(resources.resources), len(got.messages)) == (1, 3, 5)
    assert await answers(PromptServer(live)) == expected


def test_opting_out_of_tracing_drops_nothing_else():
    assert [type(item).__name__ for item in Server("plain").middleware] == ["OpenTelemetryMiddleware"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has the SDK's own files")
def test_requests_over_pipes_start_no_thread_and_a_broken_pipe_ends_the_server_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*PROMPTC, "serve", EXAMPLE, "--no-watch"], text=True, **pipes) as server:
        print(json.dumps(hello()), file=server.stdin, flush=True)
        assert "serverInfo" in server.stdout.readline()
        assert psutil.Process(server.pid).num_threads() == 1
        server.stdout.close()
        print(json.dumps(message("prompts/list")), file=server.stdin, flush=True)
        server.stdin.close()
        assert (server.wait(DEADLINE), server.stderr.read()) == (0, "")


async def test_idle_sessions_do_not_hold_their_last_request_or_answer(tmp_path):
    large = "description: d\narguments: {text: Any.}\nmessages:\n  - resource: a.pdf\n  - user: '{{ text }}'\n"
    with serving(write(tmp_path, {"a.yaml": large, "a.pdf": PDF + b"\0" * 6 * MIB})) as server:
        process, used = psutil.Process(server.process.pid), []
        async with async_web() as http:
            for _ in range(15):
                get = message("prompts/get", {"name": "a", "arguments": {"text": "x" * 3 * MIB}})
                reply = await http.post(server.url, json=get, headers=await open_session(http, server.url))
                assert len(reply.content) > 11 * MIB
                await http.get(f"{server.root}/healthz")
                used.append(process.memory_info().rss)
    assert min(used[-3:]) - max(used[:3]) < 20 * MIB
