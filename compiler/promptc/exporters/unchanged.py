"""Remembers, in the user's cache, which items an export left up to date. The next one need not make those again."""

import os
from contextlib import suppress
from pathlib import Path

from promptc_runtime.model import digest, encode

from ..workspace import cache
from .items import Plan
from .record import Fingerprints


class Unchanged:
    """An item is known by a stamp: a digest of its source, its record, and the size and times of each of its files."""

    def __init__(self, folder: str, owner: str) -> None:
        self._folder, self._ending = folder, f"cache-{owner}"
        self._before: set[str] = set()
        self._now: list[str] = []
        with suppress(OSError, RuntimeError, ValueError):
            self._before = set(self._path().read_text("ascii").split())

    def stamp(self, plan: Plan, files: Fingerprints) -> str:
        """Empty if the item has to be made each time."""
        if not plan.source or not files:
            return ""
        try:
            found = [os.lstat(f"{self._folder}/{path}") for path in files]
        except (OSError, ValueError):
            return ""
        states = [(each.st_size, each.st_mtime_ns, each.st_ctime_ns, each.st_ino) for each in found]
        return digest(encode([cache.compiler_version(), plan.source, files, states]))[:32]

    def has(self, stamp: str) -> bool:
        return stamp in self._before

    def keep(self, stamp: str) -> None:
        self._now.append(stamp)

    def store(self) -> None:
        """A cache that cannot be written is done without, and one that is cut off only knows less."""
        with suppress(OSError, RuntimeError):
            self._path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path().write_text("\n".join(self._now), "ascii")

    def _path(self) -> Path:
        return cache.path_for(Path(self._folder), self._ending)
