"""MCP over standard input and output."""

from typing import Any, Self

import anyio
import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from .shortcuts import Pipes

_LAST_ANSWERS_SECONDS = 10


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
    def __init__(self, stream: Any, owed: set[types.RequestId | None], pipes: Pipes | None) -> None:
        super().__init__(stream, owed)
        self._pipes = pipes

    async def send(self, item: SessionMessage) -> None:
        if not (self._pipes and await self._pipes.deliver(item)):
            await self._stream.send(item)  # if the pipe is broken, this ends the server
        self._owed.discard(getattr(item.message, "id", None))


async def serve_stdio(server: Server[Any]) -> None:
    """Serve one client, until it goes away."""
    pipes: Any = None
    if Pipes.are_possible():
        pipes = Pipes()
        await pipes.connect()
    try:
        async with stdio_server(pipes, pipes) as (read, write):
            owed: set[types.RequestId | None] = set()
            streams = _Incoming(read, owed), _Outgoing(write, owed, pipes)
            await server.run(*streams, server.create_initialization_options())
    except* ConnectionError:
        pass
