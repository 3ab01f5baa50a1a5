"""MCP over standard input and output."""

import asyncio
import json
import os
import re
import stat
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Self

import anyio
import anyio.to_thread
import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from ..model import adapter
from .wire import MESSAGE_BYTES, too_large

_LAST_ANSWERS_SECONDS = 10
_CHUNK_BYTES = 1 << 18
_END_BYTES = 300
_ID = rb'"id"\s*:\s*(0|-?[1-9]\d*|"[\w.:-]*")'
_MEMBER = rb'"\w+"\s*:\s*"[^"]*"'
_ID_FIRST = re.compile(rb"^\s*\{\s*(?:%b\s*,\s*)*%b" % (_MEMBER, _ID))
_ID_LAST = re.compile(rb"%b\s*(?:,\s*%b\s*)*\}\s*$" % (_ID, _MEMBER))

Read = Callable[[int], Awaitable[bytes]]


class _Pipes:
    """Standard input and output on the event loop. The SDK's own streams hop threads three times a request."""

    async def connect(self) -> None:
        loop = asyncio.get_running_loop()
        wire_in, wire_out = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
        os.dup2(2, 1)  # a stray print goes to stderr, as it does with the SDK's streams
        self._reader = asyncio.StreamReader(limit=_CHUNK_BYTES)
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(self._reader), wire_in)
        transport, protocol = await loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), wire_out
        )
        transport.set_write_buffer_limits(0)  # so that `flush` returns only when everything is written
        self._writer = asyncio.StreamWriter(transport, protocol, None, loop)

    async def read(self, size: int) -> bytes:
        return await self._reader.read(size)

    async def write(self, text: str) -> None:
        self._write(text.encode())

    def _write(self, *parts: bytes) -> None:
        if self._writer.is_closing():
            raise BrokenPipeError
        self._writer.writelines(parts)

    async def flush(self) -> None:
        await self._writer.drain()

    async def deliver(self, item: SessionMessage) -> bool:
        """Straight to bytes, since going through text would copy a large attachment three more times."""
        message = item.message  # by its own type: the SDK's adapter for all four takes three times as long over a list
        try:
            self._write(adapter(type(message)).dump_json(message, by_alias=True, exclude_unset=True), b"\n")
            await self.flush()
        except ConnectionError:
            return False
        return True


class _Stream:
    """One of the SDK's two streams, with the requests that have come in and are not yet answered."""

    def __init__(self, stream: Any, owed: set[types.RequestId | None]) -> None:
        self._stream, self._owed = stream, owed

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


class _Incoming(_Stream):
    """Ends only once the answers are out: the SDK drops those that it owes when its input ends."""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Any:
        try:
            return await self.receive()
        except anyio.EndOfStream:
            raise StopAsyncIteration from None

    async def receive(self) -> Any:
        try:
            item = await self._stream.receive()
        except anyio.EndOfStream:
            await self._answered()
            raise
        match getattr(item, "message", None):
            case types.JSONRPCRequest(id=number, method=method) if method != "subscriptions/listen":
                self._owed.add(number)
            case types.JSONRPCNotification(method="notifications/cancelled", params={"requestId": int(n) | str(n)}):
                self._owed.discard(n)
        return item

    async def _answered(self) -> None:
        with anyio.move_on_after(_LAST_ANSWERS_SECONDS) as patience:
            while count := len(self._owed):
                await anyio.sleep(0.005)
                if len(self._owed) < count:
                    patience.deadline = anyio.current_time() + _LAST_ANSWERS_SECONDS


class _Outgoing(_Stream):
    """Writes to a pipe at once. The SDK's stream hands each answer to another task first."""

    def __init__(self, stream: Any, owed: set[types.RequestId | None], pipes: _Pipes | None) -> None:
        super().__init__(stream, owed)
        self._pipes = pipes

    async def send(self, item: SessionMessage) -> None:
        if not (self._pipes and await self._pipes.deliver(item)):
            await self._stream.send(item)  # if the pipe is broken, this ends the server
        self._owed.discard(getattr(item.message, "id", None))


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


def _read_in_thread() -> Read:
    """As the SDK does, it moves the input off descriptor 0: on Windows, a read that waits there blocks imports."""
    wire = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return lambda size: anyio.to_thread.run_sync(os.read, wire, size)


async def _lines(read: Read, refuse: Callable[[bytes], Awaitable[None]]) -> AsyncIterator[str]:
    """Of a line past the limit only the two ends are kept, for `refuse`."""
    line, is_cut = bytearray(), False
    while chunk := await read(_CHUNK_BYTES):
        *ends, rest = chunk.split(b"\n") if b"\n" in chunk else [chunk]  # `in` is many times quicker than `split`
        for end in ends:
            line += end
            if is_cut:
                await refuse(bytes(line))
            else:
                yield line.decode(errors="replace")
            line, is_cut = bytearray(), False
        line += rest
        if len(line) > MESSAGE_BYTES:
            line, is_cut = line[:_END_BYTES] + line[-_END_BYTES:], True
    if is_cut:
        await refuse(bytes(line))
    elif line:
        yield line.decode(errors="replace")


def _refusal(line: bytes) -> SessionMessage:
    """Without its request's id, a client would wait on. Clients put that before the parameters, or after them."""
    found = _ID_FIRST.search(line[:_END_BYTES]) or _ID_LAST.search(line[-_END_BYTES:])
    return SessionMessage(types.JSONRPCError.model_validate(too_large(json.loads(found[1]) if found else None)))


async def serve_stdio(server: Server[Any]) -> None:
    """Serve one client, until it goes away."""
    pipes: Any = None
    if _is_pipe(0) and _is_pipe(1):
        pipes = _Pipes()
        await pipes.connect()
    lines: Any = _lines(pipes.read if pipes else _read_in_thread(), lambda line: write.send(_refusal(line)))
    try:
        async with stdio_server(lines, pipes) as (read, write):
            owed: set[types.RequestId | None] = set()
            streams = _Incoming(read, owed), _Outgoing(write, owed, pipes)
            await server.run(*streams, server.create_initialization_options())
    except* ConnectionError:
        pass
