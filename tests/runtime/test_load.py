"""Slow renderings, large messages and clients that stall."""

import json
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import anyio
import pytest

from support import DEADLINE, EXAMPLE, PROMPTC, write
from support.served import (
    ask,
    async_web,
    hello,
    message,
    open_session,
    piped,
    prompt,
    request,
    serving,
    web,
)

pytestmark = pytest.mark.anyio

MIB = 1024 * 1024
LOOPS = "{% for a in range(n) %}{% for b in range(n) %}{% if a * b < 0 %}x{% endif %}{% endfor %}{% endfor %}Done"
FILES = {"slow.yaml": prompt(f"'{LOOPS}'", "arguments: {n: {type: number, default: 1}}\n"), "quick.yaml": prompt("Hi")}
ENDLESS = {"name": "slow", "arguments": {"n": "9000"}}


def send(server, path, json_body, headers, *, withheld=0):
    """A connection on which a request has been sent, but for the last bytes."""
    body, address = json.dumps(json_body).encode(), urlsplit(server.url)
    head = headers | {
        "host": address.netloc,
        "content-type": "application/json",
        "content-length": len(body) + withheld,
    }
    connection = socket.create_connection((address.hostname, address.port), DEADLINE)
    lines = "".join(f"{key}: {value}\r\n" for key, value in head.items())
    connection.sendall(f"POST {path} HTTP/1.1\r\n{lines}\r\n".encode() + body)
    return connection


async def test_others_are_answered_during_slow_renderings_which_stop_when_their_clients_leave(tmp_path):
    with serving(write(tmp_path, FILES), "--log-requests") as server:
        assert "Done" in ask(server.url, "prompts/get", {"name": "slow"}).text
        async with async_web() as http:
            session = await open_session(http, server.url)
        waiting = []
        for number in range(4):
            waiting += [
                send(server, "/mcp", message("prompts/get", ENDLESS, number), session),
                send(server, "/mcp", *request("prompts/get", ENDLESS).values()),
                send(server, "/api/prompts/slow", {"arguments": ENDLESS["arguments"]}, {}),
            ]
        assert web.get(f"{server.root}/healthz").text == "ok\n"
        assert "Hi" in ask(server.url, "prompts/get", {"name": "quick"}).text
        for connection in waiting:
            connection.close()
        for _ in range(1 + len(waiting)):
            server.says('"prompt": "slow"')
    outcomes = [record["outcome"] for record in server.records() if record.get("prompt") == "slow"]
    assert outcomes.count("cancelled") >= 10  # on a slow machine, the first ones may reach their limit


def test_a_rendering_that_moved_to_a_thread_gives_its_text_or_its_error(tmp_path):
    gets = [
        message("prompts/get", params, n) for n, params in ((2, ENDLESS), (3, ENDLESS | {"arguments": {"n": "60"}}))
    ]
    answers = {answer["id"]: answer for answer in piped(write(tmp_path, FILES), messages=[hello(), *gets])}
    assert "could not be rendered" in answers[2]["error"]["message"]
    assert answers[3]["result"]["messages"][0]["content"]["text"] == "Done"


@pytest.mark.parametrize("is_pipe", [True, False])
def test_a_huge_line_is_refused_and_the_next_is_answered(tmp_path, is_pipe):
    params = {"name": "review_code", "arguments": {"code": "x" * 26 * MIB}}
    messages = [hello(), message("prompts/get", params, 2), message("ping", number=4)]
    lines = "\r\n".join(map(json.dumps, messages)).encode()
    with open(write(tmp_path, {"input": lines}) / "input", "rb") as file:
        given = {"input": lines} if is_pipe else {"stdin": file}
        done = subprocess.run([*PROMPTC, "serve", EXAMPLE], capture_output=True, timeout=DEADLINE, check=True, **given)
    answers = {answer["id"]: answer for answer in map(json.loads, done.stdout.splitlines())}
    assert answers[2]["error"] == {"code": -32602, "message": "The arguments are larger than 4 MiB. Send less text."}
    assert answers[4]["result"] == {}


def test_a_cursor_that_the_server_never_gave_is_refused():
    lists = ["prompts/list", "resources/list", "resources/templates/list", "tools/list"]
    asked = [message(method, {"cursor": "junk"}, method) for method in lists]
    answers = piped(EXAMPLE, "--tools", messages=[hello(), *asked, message("prompts/list", {"cursor": ""}, "blank")])
    answers = {answer["id"]: answer for answer in answers}
    assert [answers[method]["error"]["code"] for method in lists] == [-32602] * 4
    assert answers["blank"]["result"]["prompts"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
async def test_sigterm_with_a_stalled_request_ends_without_a_traceback():
    with serving(EXAMPLE) as server:
        paths = ("/mcp", "/api/prompts/review_code")
        stalled = [send(server, path, *request("prompts/list").values(), withheld=10) for path in paths]
        web.get(f"{server.root}/healthz")
        assert await anyio.to_thread.run_sync(server.stop) == 0
        for connection in stalled:
            with connection:
                assert connection.recv(100).startswith(b"HTTP/1.1 503")
    assert "Traceback" not in server.said
