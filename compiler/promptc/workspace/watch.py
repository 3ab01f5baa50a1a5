"""Says when a folder may have changed. What did change is for a rescan to find out."""

import asyncio
import logging
import os
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from pathlib import Path
from typing import NamedTuple

import anyio
import anyio.from_thread
from watchfiles import Change, awatch

from promptc_runtime.terminal import say

ANYWHERE = ""
"""Among the places that changed, it stands for any that no event has named."""

_QUIET_MS = 20
"""How long a burst of events must pause before it counts as over."""
_POLL_SECONDS = 0.5
_HIDDEN = re.compile(r"[/\\]\.(?!\.)")
"""Kubernetes swaps a link called `..data`, which counts."""

logging.getLogger("watchfiles").setLevel(logging.ERROR)


class _Identity(NamedTuple):
    location: str
    device: int
    number: int
    changed_ns: int
    """A folder made anew can get the old one's number."""


def _identity(folder: Path) -> _Identity | None:
    try:
        info = folder.stat()
    except OSError:
        return None
    return _Identity(os.path.realpath(folder), info.st_dev, info.st_ino, info.st_ctime_ns)


class _Cancelled:
    """Ends the watching thread when its task is cancelled. Else a server would take up to a second to stop."""

    def is_set(self) -> bool:
        try:
            anyio.from_thread.check_cancelled()
        except asyncio.CancelledError:
            return True
        return False

    def set(self) -> None:
        """watchfiles calls this after the thread has ended."""


async def changes(folder: Path, is_due: Callable[[], bool] = bool) -> AsyncIterator[set[str]]:
    """Yields the places that events named. `is_due` is asked every second whether to yield without an event."""
    has_said = False
    while True:
        if before := _identity(folder):
            try:
                async with aclosing(_watch(folder, before, is_due)) as events:
                    async for places in events:
                        yield places
                continue
            except (OSError, RuntimeError) as error:  # a folder cannot be read, or the system has no watches left
                if not has_said and not isinstance(error, FileNotFoundError):
                    say(f"{folder} cannot be watched, so it is checked twice a second. {error}")
                    has_said = True
                yield {ANYWHERE}
        await anyio.sleep(_POLL_SECONDS if before else 0.1)


async def _watch(folder: Path, before: _Identity, is_due: Callable[[], bool]) -> AsyncGenerator[set[str], None]:
    """A watch dies silently when its root is replaced, so this ends then."""
    root, was_removed = before.location, False

    def matters(change: Change, place: str) -> bool:
        nonlocal was_removed
        was_removed |= place == root and change == Change.deleted
        return not _HIDDEN.search(place, len(root))

    events = awatch(
        root,
        watch_filter=matters,
        step=_QUIET_MS,
        debounce=500,
        rust_timeout=1000,
        yield_on_timeout=True,
        stop_event=_Cancelled(),
        ignore_permission_denied=False,  # it would ignore every error, and leave the rest of the folder unwatched
    )
    seen = None  # so that the first pass rescans, for what changed before the watch began
    async with aclosing(events):
        async for found in events:
            now, places = _identity(folder), {place for _, place in found}
            if now != seen or is_due():
                places.add(ANYWHERE)
            if now and places:
                yield places
            if was_removed or not now or now._replace(changed_ns=before.changed_ns) != before:
                return
            seen = now
