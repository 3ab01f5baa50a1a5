"""Takes work in order, so that nobody's slow request holds up another's keystroke.

Python runs one thread at a time, and many that alternate all finish late.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from starlette.types import ASGIApp, Message, Receive, Scope, Send

REQUESTS_AT_ONCE = 2
"""Of one person. Her others wait."""

_QUICK_AT_ONCE = 2
"""The second uses the first one's waits for the disk."""
_QUICK_SECONDS = 0.03


class Queue:
    """Lets a few in at a time. One that takes longer than `seconds` goes on, and lets the next one in."""

    def __init__(self, at_once: int, seconds: float | None = None) -> None:
        self._places, self._seconds = asyncio.Semaphore(at_once), seconds

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[Callable[[], None]]:
        """Gives a function that ends the turn early."""
        await self._places.acquire()
        is_over = False

        def end() -> None:
            nonlocal is_over
            if not is_over:
                is_over = True
                self._places.release()

        if self._seconds:
            asyncio.get_running_loop().call_later(self._seconds, end)
        try:
            yield end
        finally:
            end()


class Requests:
    def __init__(self) -> None:
        self._own: defaultdict[str, Queue] = defaultdict(lambda: Queue(REQUESTS_AT_ONCE))
        self._all = Queue(_QUICK_AT_ONCE, _QUICK_SECONDS)

    async def run(self, person: str, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        """A turn ends when the answer begins, since a model's answer takes long and costs nothing here."""
        async with self._own[person].turn() as end_own, self._all.turn() as end:

            async def answer(message: Message) -> None:
                end()
                end_own()
                await send(message)

            await app(scope, receive, answer)
