"""Following a source: a server and the studio both load it again whenever it may have changed."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from pathlib import Path

import anyio
import anyio.to_thread

from ..errors import PromptcError
from ..terminal import crash_report, say

_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 30


class Reloader(ABC):
    def __init__(self) -> None:
        self._lock = anyio.Lock()
        self.failure = ""
        """What was said of the last load, if it failed."""

    @abstractmethod
    def changes(self) -> AsyncIterator[object]:
        """Yields whenever the source may have changed."""

    @abstractmethod
    def load(self) -> bool:
        """Read the source, and say whether it changed. This runs in a thread."""

    @abstractmethod
    async def publish(self) -> None:
        """Make what was loaded known."""

    def consequence(self) -> str:
        return "The last good version is still served."

    async def rescan(self) -> None:
        """When this returns, what is on disk has been published."""
        async with self._lock:
            await self._reload()

    async def _reload(self) -> None:
        if await anyio.to_thread.run_sync(self.load, abandon_on_cancel=True):
            await self.publish()

    async def follow(self) -> None:
        """Until cancelled. A reload that fails is tried again, since a cause such as a lock can pass unannounced."""
        changed = anyio.Semaphore(0)

        async def watch() -> None:
            async for _ in self.changes():
                if not changed.value:
                    changed.release()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watch)
            pause = _FIRST_PAUSE_SECONDS
            while True:
                with anyio.move_on_after(pause if self.failure else None):
                    await changed.acquire()
                said, self.failure = self.failure, await self._failure_to_rescan()
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS) if self.failure == said else _FIRST_PAUSE_SECONDS
                if self.failure and self.failure != said:
                    say(self.failure)

    async def _failure_to_rescan(self) -> str:
        try:
            await self.rescan()
        except Exception as error:  # one odd file must not take a team's server down
            return f"{explained(error)} {self.consequence()}"
        return ""


def file_stamp(path: Path) -> object:
    """Something that changes whenever the file does. One `stat` sees through links, mounts and network drives."""
    try:
        info = path.stat()
    except OSError:
        return None
    return info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns


def explained(error: Exception) -> str:
    return str(error) if isinstance(error, PromptcError) else crash_report("loading", error) + "\n"
