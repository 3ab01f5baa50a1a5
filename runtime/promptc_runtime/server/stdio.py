"""MCP over standard input and output."""

import asyncio
import os
import stat
import sys
from collections.abc import AsyncIterator
from typing import Any

from mcp.server import Server
from mcp.server.stdio import stdio_server


class _Pipes:
    """Standard input and output on the event loop. The SDK's own streams hop threads three times a request."""

    async def connect(self) -> None:
        loop = asyncio.get_running_loop()
        wire_in, wire_out = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
        os.dup2(2, 1)  # a stray print goes to stderr, as it does with the SDK's streams
        self._reader = asyncio.StreamReader(limit=sys.maxsize)
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(self._reader), wire_in)
        transport, protocol = await loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), wire_out
        )
        transport.set_write_buffer_limits(0)  # so that `flush` returns only when everything is written
        self._writer = asyncio.StreamWriter(transport, protocol, None, loop)

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self._reader:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        if self._writer.is_closing():
            raise BrokenPipeError
        self._writer.write(text.encode())

    async def flush(self) -> None:
        await self._writer.drain()


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


async def serve_stdio(server: Server[Any]) -> None:
    """Serve one client, until it goes away."""
    pipes: Any = None
    if _is_pipe(0) and _is_pipe(1):
        pipes = _Pipes()
        await pipes.connect()
    try:
        async with stdio_server(pipes, pipes) as (read, write):
            await server.run(read, write, server.create_initialization_options())
    except* ConnectionError:
        pass
