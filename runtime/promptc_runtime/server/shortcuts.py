"""Every place where the server reaches round the SDK, or into pydantic or the collector. Each is worth a tenth.

| Shortcut | Without it |
|---|---|
| `defer_building_models` | A launch takes 1.12 to 1.14 times the CPU time. |
| `collect_seldom`, `collect_while_serving` | A launch takes up to 1.1 times the CPU time, and a request 1.07. |
| `set_aside` and `put_back` | `prompts/list` of 1,000 prompts takes 4.2 times the CPU time. |
| `opt_out_of_idle_tracing`, and messages set aside | `prompts/get` takes 1.07 and 1.04 times, or 1.11 for both. |
| `Pipes` | `prompts/get` over stdio takes 2.2 times the CPU time, or 1.13 to 1.2 times without only `deliver`. |
| `deliver` writes bytes | A 15 MB attachment over stdio takes 2.3 times as long. |
| `forget_afterwards` | 15 idle sessions that each got a 6 MB attachment leave a server at 297 MB, and not 77. |

`tests/runtime/test_shortcuts.py` fails when a library changes under one. The SDK is not imported here, since the first
must come before it.
"""

from __future__ import annotations

import asyncio
import gc
import os
import stat
import sys
from collections.abc import AsyncIterator
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from ..model import adapter

if TYPE_CHECKING:
    from mcp.server import CallNext, HandlerResult, Server
    from mcp.shared.message import SessionMessage

    from ..model import Json
    from .live import Context

AFTERWARDS = "promptc.afterwards"
"""In an ASGI scope, the functions to call once the answer is sent."""

_FIRST_WITHOUT_SESSIONS = "2026-07-28"
_OBJECTS_BETWEEN_COLLECTIONS_AT_START = 500_000
_THRESHOLDS_WHILE_SERVING = 3000, 3, 3
"""The first is above what the requests under way hold. The others keep full collections about as frequent as usual."""

_aside: ContextVar[Json | None] = ContextVar("aside", default=None)


def defer_building_models() -> None:
    """Build each pydantic model when it is first used. Of the SDK's hundreds, a server uses a few dozen."""
    BaseModel.model_config["defer_build"] = True


def collect_seldom() -> None:
    """Nearly all that a server makes while it starts stays in use, so looking for garbage then is wasted."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS_AT_START)


def collect_while_serving() -> None:
    """Call this once the server has started. What it has made so far is not looked at again."""
    gc.freeze()
    gc.set_threshold(*_THRESHOLDS_WHILE_SERVING)


def opt_out_of_idle_tracing(server: Server[Any]) -> None:
    """Drop the SDK's spans, in the way that it documents, if nobody collects them."""
    from opentelemetry import trace

    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        server.middleware.clear()


def set_aside(key: str, items: list[Json]) -> Json:
    """Give a result without its list of items, which the SDK would check and copy again for every request."""
    aside = _aside.get()
    if aside is None:
        return {key: items}
    aside[key] = items
    return {key: []}


async def put_back(ctx: Context, call_next: CallNext) -> HandlerResult:
    """A middleware that puts what was `set_aside` into the answer, once the SDK has made that."""
    aside: Json = {}
    _aside.set(aside)
    result: Any = await call_next(ctx)
    if aside:
        result.update(aside)
    return result  # type: ignore[no-any-return]


async def forget_afterwards(ctx: Context, call_next: CallNext) -> HandlerResult:
    """A middleware that empties a request and its answer once that is sent. A session holds both until its next."""
    if not ctx.request or ctx.request_id is None or ctx.protocol_version >= _FIRST_WITHOUT_SESSIONS:
        return await call_next(ctx)
    result: Any = {}
    try:
        result = await call_next(ctx)
        return result  # type: ignore[no-any-return]
    finally:
        ctx.request.scope.get(AFTERWARDS, []).append(partial(_forget, ctx, result))


def _forget(ctx: Context, result: Json) -> None:
    assert ctx.request
    ctx.request._body = b""
    arguments = (ctx.params or {}).get("arguments")
    for part in (arguments, result.get("messages"), result.get("contents"), result.get("content")):
        if isinstance(part, dict | list):
            part.clear()


class Pipes:
    """Standard input and output on the event loop, as the files that the SDK's transport takes.

    Its own files hop threads three times a request.
    """

    @staticmethod
    def are_possible() -> bool:
        if sys.platform == "win32":
            return False
        modes = [os.fstat(descriptor).st_mode for descriptor in (0, 1)]
        return all(stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) for mode in modes)

    async def connect(self) -> None:
        loop = asyncio.get_running_loop()
        wire_in, wire_out = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
        os.dup2(2, 1)  # a stray print goes to stderr, as it does with the SDK's files
        self._reader = asyncio.StreamReader(limit=sys.maxsize)
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(self._reader), wire_in)
        transport, protocol = await loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), wire_out
        )
        transport.set_write_buffer_limits(0)  # so that `flush` returns only when everything is written
        self._writer = asyncio.StreamWriter(transport, protocol, None, loop)

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await self._reader.readline():
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._write(text.encode())

    def _write(self, *parts: bytes) -> None:
        if self._writer.is_closing():
            raise BrokenPipeError
        self._writer.writelines(parts)

    async def flush(self) -> None:
        await self._writer.drain()

    async def deliver(self, item: SessionMessage) -> bool:
        """Write a message at once. False if the pipe is broken.

        The SDK would hand it to another task first, and copy a large attachment three more times by way of a text.
        """
        try:
            self._write(adapter(type(item.message)).dump_json(item.message, by_alias=True, exclude_unset=True), b"\n")
            await self.flush()
        except ConnectionError:
            return False
        return True
