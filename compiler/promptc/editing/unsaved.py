"""Text that is typed and not yet saved. Each person has a folder of their own for it, in `.history/unsaved`."""

import getpass
import json
import os
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from promptc_runtime.model import encode

from ..source import disk
from .history import History, key_of


class Draft(NamedTuple):
    text: str
    base: str | None
    """The file's text when the typing began. None if there was no file."""


class Unsaved:
    """One person's drafts, at most one for each file."""

    def __init__(self, root: Path, owner: str = "author") -> None:
        self._history = History(root)
        self._all = self._history.folder / "unsaved"
        self._root, self._folder = root, self._all / owner
        self._paths: dict[str, str] = {}
        self._claim = ExitStack()

    def get(self, path: str) -> Draft | None:
        with suppress(FileNotFoundError, ValueError):
            _, text, base = json.loads(self._file(path).read_bytes())
            return Draft(text, base)
        return None

    def check_room(self, path: str, draft: Draft) -> None:
        """Raises if newly typed text may not be kept. On a person's own computer there is no limit."""

    def put(self, path: str, draft: Draft) -> None:
        self._history.make_folder()
        with disk.locked(self._all):
            disk.save(self._file(path), encode([path, *draft]), mode=0o600)

    def drop(self, path: str) -> None:
        disk.remove(self._file(path))

    def set_aside(self, path: str) -> None:
        """Give up a draft. History keeps it."""
        if draft := self.get(path):
            self._history.keep_unsaved(path, draft.text)
            self.drop(path)

    def paths(self) -> list[str]:
        """The files that have a draft."""
        names = [name for name in _names(self._folder) if name.endswith(".draft")]
        for name in set(names) - self._paths.keys():
            with suppress(FileNotFoundError, ValueError):
                self._paths[name] = json.loads((self._folder / name).read_bytes())[0]
        return sorted(self._paths[name] for name in names if name in self._paths)

    def follow(self, path: str, target: str) -> None:
        """A draft goes with its file when that is renamed."""
        if not self._file(path).exists():
            return
        with disk.locked(self._all):
            if draft := self.get(path):
                self.set_aside(target)
                self.put(target, draft)
                self.drop(path)

    def everybody(self) -> "list[Unsaved]":
        """All who have had drafts in this catalog. Whoever typed last comes first."""
        folders = [self._all / name for name in _names(self._all)]
        folders.sort(key=lambda folder: -folder.stat().st_mtime_ns)
        return [Unsaved(self._root, folder.name) for folder in folders]

    @classmethod
    def claim(cls, root: Path, browser: str) -> "Unsaved":
        """The drafts for a browser on this computer, where nobody signs in. They are its own until the process ends.

        The next start may be on another port, where a browser has another name. So one that has no drafts takes over
        those that the same user of the computer left in a studio that has ended.
        """
        user = key_of(_user())[:8]
        own = cls(root, f"{user}-{key_of(browser)}")
        with suppress(OSError):  # a catalog that cannot be written can still be looked at
            own._history.make_folder()
            with disk.locked(own._all):
                candidates = (cls(root, f"{user}-{key_of(browser)}-{number}") for number in count(1))
                own = next(candidate for candidate in candidates if candidate._lock())
                own._take_from_release_0_2()
                for other in own.everybody():
                    if other._folder.name.startswith(user) and other._lock():
                        own._take_over(other)
        return own

    def _lock(self) -> bool:
        """False if a studio that is running has these drafts."""
        with suppress(BlockingIOError):
            self._claim = disk.lock(self._folder, wait=False)
            return True
        return False

    def _take_over(self, other: "Unsaved") -> None:
        with other._claim:
            for path in [] if self.paths() else other.paths():
                disk.rename(other._file(path), self._file(path))
            with suppress(OSError):  # it stays for as long as it has drafts
                other._folder.rmdir()

    def _take_from_release_0_2(self) -> None:
        """That release kept everybody's drafts together, as `KEY.draft` beside the versions."""
        for file in self._history.folder.glob("*.draft"):
            with suppress(FileNotFoundError, ValueError):
                path = file.with_suffix(".path").read_text("utf-8")
                draft = Draft(*json.loads(file.read_bytes()))
                self.set_aside(path)
                self.put(path, draft)
                disk.remove(file)

    def _file(self, path: str) -> Path:
        return self._folder / f"{key_of(path)}.draft"


def _names(folder: Path) -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return [name for name in os.listdir(folder) if not name.startswith(".")]
    return []


def _user() -> str:
    with suppress(OSError, KeyError, ImportError):  # an account in a container may have no name
        return getpass.getuser()
    return ""
