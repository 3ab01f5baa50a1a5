"""What the tests share: folders from dicts, the real command, and a real client."""

import json
import math
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import platformdirs
import pytest
from mcp import Client, StdioServerParameters
from mcp.shared import subscriptions as events

from promptc.source.disk import retrying
from promptc.source.writer import literal

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "catalog"
PNG = (EXAMPLE / "code/icon.png").read_bytes()
WAV = (EXAMPLE / "support/voicemail.wav").read_bytes()
PDF = (EXAMPLE / "support/checklist.pdf").read_bytes()

PROMPTC = [sys.executable, "-m", "promptc"]
ERAS = ["legacy", "2026-07-28"]
DEADLINE = 90 if sys.platform == "win32" else 30
"""Seconds. Only a test that is about to fail waits this long. Processes start slowly under Wine."""

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="needs links")


def write(folder, files):
    """Make files from `{path: text or bytes}`, to the byte."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        retrying(path.write_bytes, content if isinstance(content, bytes) else content.encode())
    return folder


def move_home(monkeypatch, folder):
    """So that `connect` cannot reach the settings of the person who runs the tests."""
    for name in ("XDG_CONFIG_HOME", "CODEX_HOME", "PROMPTC_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("WIN_PD_OVERRIDE_APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder / ".config"))
    assert platformdirs.user_config_path(roaming=True).is_relative_to(folder), "This needs a newer platformdirs."


def promptc(*args, env=None, **options):
    """Run the real command."""
    command = [*PROMPTC, *map(str, args)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=120, env=os.environ | (env or {}), **options
    )


def diagnostics(folder, *options):
    return json.loads(promptc("check", ".", "--format", "json", *options, cwd=folder).stdout)["diagnostics"]


def stdio(*args):
    """How a client starts `promptc serve`."""
    return StdioServerParameters(
        command=PROMPTC[0], args=[*PROMPTC[1:], "serve", *map(str, args)], env=dict(os.environ)
    )


def connect(*args, era="2026-07-28"):
    return Client(stdio(*args), mode="legacy" if era == "legacy" else "auto", cache=None, read_timeout_seconds=DEADLINE)


async def text_of(client, name, arguments=None):
    result = await client.get_prompt(name, arguments)
    return "\n\n".join(message.content.text for message in result.messages if message.content.type == "text")


class Listener:
    """A client of either era, and the notifications it has had: `prompts`, `resources` or a resource's URI."""

    def __init__(self):
        self._send, self._receive = anyio.create_memory_object_stream(math.inf)
        self.client = None

    def hear(self, what):
        self._send.send_nowait(what)

    async def heard(self, what="prompts"):
        with anyio.fail_after(DEADLINE):
            while await self._receive.receive() != what:
                pass

    async def until(self, condition):
        """Wait for the change of prompts after which `await condition()` holds."""
        with anyio.fail_after(DEADLINE):
            await self.heard()
            while not await condition():
                await self.heard()


@asynccontextmanager
async def listening(server, era, uris=()):
    """`server` is whatever `mcp.Client` takes."""
    listener = Listener()

    async def on_message(message):
        match getattr(message, "method", "").split("/"):
            case ["notifications", kind, "list_changed"]:
                listener.hear(kind)
            case ["notifications", "resources", "updated"]:
                listener.hear(message.params.uri)

    async def relay(subscription):
        kinds = {events.PromptsListChanged: "prompts", events.ResourcesListChanged: "resources"}
        async for event in subscription:
            listener.hear(kinds.get(type(event)) or event.uri)

    options = {"mode": "legacy", "message_handler": on_message} if era == "legacy" else {}
    async with Client(server, cache=None, read_timeout_seconds=DEADLINE, **options) as listener.client:
        if era == "legacy":
            for uri in uris:
                await listener.client.subscribe_resource(uri)
            await listener.client.list_prompts()
            yield listener
            return
        wanted = {"prompts_list_changed": True, "resources_list_changed": True, "resource_subscriptions": list(uris)}
        async with listener.client.listen(**wanted) as subscription, anyio.create_task_group() as tasks:
            tasks.start_soon(relay, subscription)
            yield listener
            tasks.cancel_scope.cancel()


def literal_template(text):
    """A whole template that gives exactly `text`."""
    return literal(text) + ("\n" if "\n" in text else "")
