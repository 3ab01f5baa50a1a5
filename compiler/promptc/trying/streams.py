"""The chunks of an answer, from a server that may not take all of OpenAI's options.

The SDK's own reader hides the closing `[DONE]`. With some servers that alone tells a whole answer from a lost
connection, so the events are read here.
"""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from promptc_runtime.model import Json

if TYPE_CHECKING:
    from openai import APIError

DONE: Json = {}
"""The last chunk, if the server says that it has sent all. It is known by its identity."""

_Send = Callable[..., Awaitable[Any]]


def blames(error: "APIError", *options: str) -> bool:
    return any(option in str(error.body) for option in options)


async def chunks(send: _Send) -> AsyncGenerator[Json]:
    import openai

    stream = await _started(send)
    if not isinstance(stream, openai.AsyncStream):
        yield stream.to_dict(warnings=False)
        yield DONE
        return
    async with stream, aclosing(_events(stream.response)) as events:
        async for data in events:
            chunk = DONE if data.strip() == b"[DONE]" else json.loads(data)
            if error := chunk.get("error"):
                raise openai.APIError("The answer ended in an error.", stream.response.request, body=error)
            yield chunk


async def _started(send: _Send) -> Any:
    """A stream that ends with the tokens used, or else any stream, or else the whole answer."""
    import openai

    refusals = (openai.BadRequestError, openai.UnprocessableEntityError)
    try:
        return await send(stream=True, stream_options={"include_usage": True})
    except refusals:
        pass  # not every server says which option it does not know
    try:
        return await send(stream=True)
    except refusals as error:
        if not blames(error, "stream"):
            raise
    return await send()


async def _events(response: Any) -> AsyncGenerator[bytes]:
    """The data of each server-sent event."""
    if "json" in response.headers.get("content-type", ""):  # a server that cannot stream
        yield await response.aread()
        yield b"[DONE]"
        return
    data: list[bytes] = []
    async for line in _lines(response):
        if line.startswith(b"data:"):
            data.append(line.removeprefix(b"data:"))
        elif not line:
            if event := b"\n".join(data).strip():
                yield event
            data = []


async def _lines(response: Any) -> AsyncIterator[bytes]:
    """Split as bytes, since text would also be split at a line separator inside an answer. An empty one comes last."""
    rest = b""
    async for piece in response.aiter_bytes():
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            yield line.removesuffix(b"\r")
    yield rest
    yield b""
