"""The order in which the studio works on requests, so that nobody's slow one holds up another's keystroke."""

import asyncio
from collections import defaultdict
from collections.abc import Callable

from starlette.types import ASGIApp, Message, Receive, Scope, Send

REQUESTS_AT_ONCE = 2
"""Of one person. Her others wait."""

_QUICK_AT_ONCE = 2
"""Python runs one thread at a time, and many that alternate all finish late. A second uses the waits for the disk."""
_QUICK_SECONDS = 0.03
"""A request that takes longer goes on beside the others, and lets the next one begin."""


class Turns:
    def __init__(self) -> None:
        self._own: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(REQUESTS_AT_ONCE))
        self._quick = asyncio.Semaphore(_QUICK_AT_ONCE)

    async def run(self, person: str, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        """A turn ends when the answer begins, since a model's answer takes long and costs nothing here."""
        end_own = await _taken(self._own[person])
        end_quick = await _taken(self._quick)
        asyncio.get_running_loop().call_later(_QUICK_SECONDS, end_quick)

        def end() -> None:
            end_quick()
            end_own()

        async def answer(message: Message) -> None:
            end()
            await send(message)

        try:
            await app(scope, receive, answer)
        finally:
            end()


async def _taken(semaphore: asyncio.Semaphore) -> Callable[[], None]:
    """Acquires it, and gives a function that releases it the first time that it is called."""
    await semaphore.acquire()
    is_held = True

    def release() -> None:
        nonlocal is_held
        if is_held:
            is_held = False
            semaphore.release()

    return release
