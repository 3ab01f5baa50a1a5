"""The authors who are at work. Each has the same studio as on a laptop, open on her own copy of a team's catalog."""

import contextvars
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import anyio
import anyio.to_thread

from promptc_runtime import PromptcError
from promptc_runtime.server.people import Person

from ..web.studio.session import OpenCatalog, Session
from .quota import LimitedUnsaved
from .team import Team, disk_problem
from .turns import Queue
from .working_copy import WorkingCopy

T = TypeVar("T")

IDLE_SECONDS = 20 * 60
_RETRY_SECONDS = 3
_TURN_SECONDS = 1


class Desk(OpenCatalog):
    """Only this process writes to her folder, so nothing watches it."""

    def __init__(self, copy: WorkingCopy) -> None:
        self.published = time.time_ns() // 10**6, b""  # a page that is still open knows an earlier desk's numbers
        super().__init__(copy.workspace)
        self.copy = copy
        self.unsaved = LimitedUnsaved(copy.workspace.files.root)
        self.problem = ""
        """Why what is published has not arrived."""
        self._retry_at = 0.0
        self._requests, self._used_at = 0, time.monotonic()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._requests += 1
        try:
            yield
        finally:
            self._requests, self._used_at = self._requests - 1, time.monotonic()

    @property
    def is_idle(self) -> bool:
        return not self._requests and time.monotonic() - self._used_at > IDLE_SECONDS

    async def work(self, action: Callable[[], T]) -> T:
        """Runs something on her working copy, in a thread, and then lets her pages know if files have changed."""
        async with self._lock:
            listing = self.listing
            try:
                return await anyio.to_thread.run_sync(self._work, action)
            finally:
                if self.listing is not listing:
                    await self.publish()

    def _work(self, action: Callable[[], T]) -> T:
        try:
            with self.writing:
                return action()
        finally:
            if self.workspace.files is not self.listing.files:
                self._list()

    @property
    def is_behind(self) -> bool:
        return self.copy.is_behind() and time.monotonic() > self._retry_at

    async def catch_up(self) -> None:
        """Lets in what others have published. If that fails, she can go on with her files as they are."""
        try:
            await self.work(lambda: contextvars.Context().run(self.copy.catch_up))  # her quota does not apply
            self.problem = ""
        except (PromptcError, OSError) as error:
            reason = disk_problem(error) if isinstance(error, OSError) else str(error)
            self.problem = f"What was published last has not reached you yet. {reason}"
            self._retry_at = time.monotonic() + _RETRY_SECONDS


class Visit(Session):
    """One request's session, which also knows who is asking."""

    def __init__(self, desk: Desk, person: Person) -> None:
        super().__init__(desk, desk.unsaved)
        self.desk, self.person, self.copy, self.team = desk, person, desk.copy, desk.copy.team


class Desks:
    def __init__(self) -> None:
        self._open: dict[tuple[str, str], Desk] = {}
        self._opening: defaultdict[tuple[str, str], anyio.Lock] = defaultdict(anyio.Lock)
        self._queue = Queue(1, _TURN_SECONDS)
        """For opening and catching up, which all authors want at once after a start or a release."""

    async def open(self, team: Team, person: Person) -> Desk:
        key = team.name, person.id
        if key not in self._open:
            async with self._opening[key], self._queue.turn():
                if key not in self._open:
                    self._open[key] = await anyio.to_thread.run_sync(lambda: Desk(WorkingCopy(team, person.id)))
        return self._open[key]

    async def catch_up(self, desk: Desk) -> None:
        if desk.is_behind:
            async with self._queue.turn():
                await desk.catch_up()

    def close_idle(self) -> None:
        """Frees the memory of those who have gone. All their work is on the disk."""
        for key, desk in list(self._open.items()):
            if desk.is_idle:
                del self._open[key]
