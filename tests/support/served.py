"""A real `promptc serve --http` on loopback, and ways to talk to it."""

import json
import os
import queue
import socket
import subprocess
import tempfile
import threading
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

import promptc as library
from promptc_runtime.bundle import write_bundle
from support import DEADLINE, PROMPTC, ROOT, write
from support.outside import program

LEGACY, MODERN = "2025-11-25", "2026-07-28"
HEADERS = {"accept": "application/json, text/event-stream"}
WHO = {"name": "test", "version": "1"}


def prompt(text, more=""):
    return f"description: d\n{more}template: {text}\n"


def release(bundle, files, label=None):
    """Write a bundle of these files, and put it in place by a rename."""
    with tempfile.TemporaryDirectory() as folder:
        catalog = library.load(write(Path(folder) / "catalog", files))
        with open(new := bundle.with_suffix(".new"), "wb") as stream:
            write_bundle(stream, catalog.info | ({"label": label} if label else {}), catalog.compiled)
    return new.replace(bundle)


class Server:
    def __init__(self, process):
        self.process, self.said, self._lines = process, "", queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stderr:
            self.said += line
            self._lines.put(line)
        self._lines.put(None)

    def says(self, words):
        while (line := self._lines.get(timeout=DEADLINE)) is not None:
            if words in line:
                return line
        raise AssertionError(f"The server stopped: {self.said}")

    def records(self):
        """The lines of JSON that it has logged."""
        return [json.loads(line) for line in self.said.splitlines() if line.startswith("{")]

    def is_gone(self):
        """Whether every process that shares its stderr ends within the deadline."""
        self._reader.join(DEADLINE)
        return not self._reader.is_alive()

    def stop(self):
        """Its exit status. `said` is then complete."""
        self.process.terminate()
        try:
            status = self.process.wait(DEADLINE)
        finally:
            self.process.kill()
        self._reader.join(DEADLINE)
        return status


@contextmanager
def serving(*args, env=None, cwd=None):
    command = [*PROMPTC, "serve", *map(str, args), "--http", "--port", "0"]
    env = {key: value for key, value in os.environ.items() if key not in ("PROMPTC_TOKEN", "PROMPTC_OLD_TOKEN")} | (
        env or {}
    )
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", env=env, cwd=cwd) as process:
        server = Server(process)
        try:
            server.url = server.says("Serving ").split()[-1]
            server.root = server.url.removesuffix("/mcp")
            assert web.get(f"{server.root}/healthz").status_code == 200
            yield server
        finally:
            server.stop()


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def nginx(home, replicas, address=None):
    """The shipped configuration, in front of two servers. Gives the address of /mcp."""
    address = address or free_address()
    shipped = (ROOT / "deploy/nginx.conf").read_text().replace("127.0.0.1:8080", address)
    for port, replica in zip((8001, 8002), replicas, strict=True):
        shipped = shipped.replace(f"127.0.0.1:{port} ", f"{urlsplit(replica.url).netloc} ")
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    user = "user root;" if os.geteuid() == 0 else ""  # its workers must be able to enter the test's folder
    write(
        home, {"nginx.conf": f"{user} daemon off; pid pid; events {{}} http {{ access_log off; {spools}\n{shipped}}}"}
    )
    with subprocess.Popen([program("nginx"), "-p", home, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            while process.poll() is None:
                with suppress(httpx2.ConnectError):
                    assert web.get(f"http://{address}/healthz").status_code == 200
                    break
            yield f"http://{address}/mcp"
        finally:
            process.terminate()


web = httpx2.Client(timeout=DEADLINE, trust_env=False, verify=False)
"""Plain HTTP on loopback only, so no certificates are loaded."""


def async_web(**options):
    limits = httpx2.Limits(max_connections=None)
    return httpx2.AsyncClient(timeout=DEADLINE, trust_env=False, verify=False, limits=limits, **options)


@asynccontextmanager
async def client_of(url, era, token=None):
    async with async_web(headers={"authorization": f"Bearer {token}"} if token else {}) as http:
        mode = "legacy" if era == "legacy" else "auto"
        async with Client(streamable_http_client(url, http_client=http), mode=mode, cache=None) as client:
            yield client


def message(method, params=None, number=1):
    identity = {} if method.startswith("notifications/") else {"id": number}
    return {"jsonrpc": "2.0", **identity, "method": method, "params": params or {}}


def hello(version=LEGACY):
    return message("initialize", {"protocolVersion": version, "capabilities": {}, "clientInfo": WHO})


def request(method, params=None, *, version=MODERN, headers=None):
    """Keywords for an HTTP POST that needs no session."""
    params, own = dict(params or {}), {"mcp-protocol-version": version}
    if version == MODERN:
        envelope = {"protocolVersion": version, "clientInfo": WHO, "clientCapabilities": {}}
        params["_meta"] = {f"io.modelcontextprotocol/{key}": value for key, value in envelope.items()}
        own["mcp-method"] = method
        if name := params.get("name") or params.get("uri"):
            own["mcp-name"] = name
    return {"json": message(method, params), "headers": HEADERS | own | (headers or {})}


def ask(url, method, params=None, **options):
    return web.post(url, **request(method, params, **options))


async def open_session(http, url, greeting=None):
    """The headers of a new legacy session."""
    reply = await http.post(url, json=greeting or hello(), headers=HEADERS)
    headers = HEADERS | {"mcp-session-id": reply.headers["mcp-session-id"], "mcp-protocol-version": LEGACY}
    await http.post(url, json=message("notifications/initialized"), headers=headers)
    await http.post(url, json=message("ping"), headers=headers)
    return headers


@asynccontextmanager
async def notifications(http, url, era):
    """The messages of an open stream. Unlike the SDK's client, this knows when a legacy stream is open."""
    if era == "legacy":
        stream = http.stream("GET", url, headers=await open_session(http, url))
    else:
        listen = request("subscriptions/listen", {"notifications": {"promptsListChanged": True}})
        stream = http.stream("POST", url, **listen)
    async with stream as response:
        assert response.status_code == 200
        yield (json.loads(line[5:]) async for line in response.aiter_lines() if line.startswith("data:"))


async def next_change(messages):
    async for item in messages:
        if item.get("method") == "notifications/prompts/list_changed":
            return
    raise AssertionError("The stream ended.")


def piped(*args, messages):
    """Everything that a stdio server answers to a client that writes and then closes."""
    lines = "".join(json.dumps(item) + "\n" for item in messages)
    command = [*PROMPTC, "serve", *map(str, args)]
    done = subprocess.run(command, input=lines, capture_output=True, encoding="utf-8", timeout=DEADLINE, check=True)
    return [json.loads(line) for line in done.stdout.split("\n") if line]
