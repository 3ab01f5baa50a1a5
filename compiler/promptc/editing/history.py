"""Earlier versions of a catalog's files, in a hidden folder that git ignores.

Each file has a key. `KEY.path` holds its path, and `KEY.NANOSECONDS.WHY` one version, byte for byte. A version from
before the file was moved ends in the key that it had then. A path's key is its digest; a deleted file's is random.
"""

import os
import re
import secrets
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from promptc_runtime import PromptcError, limits
from promptc_runtime.model import digest

from ..source import disk

FOLDER = ".history"
MOST_PER_FILE = 200
MOST_VERSIONS = 10_000
MOST_BYTES = 500 * limits.MIB
LARGEST_FILE = 100 * limits.MIB
"""A larger one would crowd out all other versions."""

Why = Literal["found", "saved", "deleted", "unsaved"]
"""`found` was on disk before a save. `unsaved` is text that was given up, or that lost a conflict."""

_VERSION = re.compile(r"([0-9a-f]{24})\.(\d+)\.(found|saved|deleted|unsaved)(?:\.([0-9a-f]{24}))?")
_TRASH = ".trash"
"""Where release 0.1.0 moved a deleted file, as `NANOSECONDS-NAME`."""


class Version(NamedTuple):
    id: str
    path: str
    time_ns: int
    why: str


class _Stored(NamedTuple):
    """The parts of a version's name."""

    id: str
    key: str
    time_ns: int
    why: str
    former_key: str

    def at(self, path: str) -> Version:
        return Version(self.id, path, self.time_ns, self.why)


def key_of(path: str) -> str:
    return digest(path.encode())[:24]


class History:
    def __init__(self, root: Path) -> None:
        self._root, self.folder = root, root / FOLDER
        if self.folder.is_symlink():
            raise PromptcError(f"`{FOLDER}` is a link, so no earlier version can be kept in it. Remove the link.")

    def make_folder(self) -> None:
        if not (self.folder / ".gitignore").exists():
            disk.create(self.folder / ".gitignore", b"*\n")

    def keep_unsaved(self, path: str, text: str) -> None:
        """Keep text that is given up. Only its owner may read it."""
        self.add(path, text.encode(), "unsaved", 0o600)
        self.prune()

    def add(self, path: str, content: bytes, why: Why, mode: int) -> str:
        """Add a version, unless it is the latest already, and return its id. Call `prune` after the last."""
        time_ns = time.time_ns()
        if earlier := self._stored(key_of(path)):
            latest = earlier[0]
            if latest.why in (why, "saved") and not latest.former_key and self._holds(latest.id, content):
                return latest.id
            time_ns = max(time_ns, latest.time_ns + 1)
        name = f"{self._name(key_of(path), path)}.{time_ns}.{why}"
        disk.create(self.folder / name, content, mode | 0o600)
        return name

    def versions(self, path: str) -> list[Version]:
        """Newest first."""
        return [stored.at(path) for stored in self._stored(key_of(path))]

    def read(self, id: str) -> bytes:
        with suppress(FileNotFoundError):
            if _VERSION.fullmatch(id):
                return (self.folder / id).read_bytes()
            if any(version.id == id for version in self._trashed()):
                return (self._root / _TRASH / id).read_bytes()
        raise PromptcError("That version is no longer kept.")

    def former_path(self, id: str) -> str:
        """Where the file was when it had this version. Empty if it has not moved since."""
        stored = _parse(id)
        return self._path(stored.former_key) if stored and stored.former_key else ""

    def deleted(self) -> list[Version]:
        """The last version of each file that is gone, newest first."""
        last = {stored.key: stored for stored in reversed(self._stored()) if stored.why != "unsaved"}
        gone = self._trashed()
        for key, stored in last.items():
            path = self._path(key)
            if path and (key != key_of(path) or not os.path.lexists(self._root / path)):
                gone.append(stored.at(path))
        return sorted(gone, key=lambda version: -version.time_ns)

    def mark_deleted(self, path: str, id: str) -> None:
        """The file has just been deleted, and `id` is its last version."""
        key, time_ns, _ = id.split(".")
        disk.rename(self.folder / id, self.folder / f"{key}.{max(time.time_ns(), int(time_ns))}.deleted")
        self._retire(path)

    def mark_created(self, path: str) -> None:
        """Release 0.2.0 left a deleted file's versions under its path, where they must not pass for the new file's."""
        if (versions := self.versions(path)) and versions[0].why == "deleted":
            self._retire(path)

    def follow(self, path: str, target: str) -> None:
        """A file's versions go with it when it is renamed."""
        if self.versions(path):
            self._retire(target)
            self._rekey(key_of(path), self._name(key_of(target), target), is_moved=True)

    def bring_back(self, version: Version, path: str) -> None:
        """One of the deleted files is now at `path`, and has its versions there."""
        if version.why == "trashed":
            disk.remove(self._root / _TRASH / version.id)
            return
        kept = (stored for stored in self._stored() if (stored.time_ns, stored.why) == (version.time_ns, version.why))
        if (stored := next(kept, None)) and stored.key != key_of(path):
            self._rekey(stored.key, self._name(key_of(path), path), is_moved=path != version.path)

    def prune(self) -> None:
        """Drop what is past the limits. The oldest go first, but each file's last version only after all others."""
        seen, ranked = Counter[str](), []
        for stored in self._stored():
            seen[stored.key] += 1
            ranked.append((seen[stored.key], stored))
        total, thinned = 0, set[str]()
        for number, (place, stored) in enumerate(sorted(ranked, key=lambda pair: pair[0] > 1)):
            file = self.folder / stored.id
            with suppress(FileNotFoundError):  # another studio was quicker
                size = file.stat().st_size
                if place <= MOST_PER_FILE and number < MOST_VERSIONS and total + size <= MOST_BYTES:
                    total += size
                else:
                    disk.remove(file)
                    thinned |= {stored.key, stored.former_key}
        if thinned:
            self._forget_paths(thinned)

    def _holds(self, id: str, content: bytes) -> bool:
        with suppress(OSError):  # it may be another user's
            return (self.folder / id).read_bytes() == content
        return False

    def _forget_paths(self, keys: set[str]) -> None:
        """Remove the record of each of these keys that no version, and no draft of release 0.2.0, needs."""
        for key in keys - {key for stored in self._stored() for key in (stored.key, stored.former_key)}:
            if not (self.folder / f"{key}.draft").exists():
                disk.remove(self.folder / f"{key}.path")

    def _retire(self, path: str) -> None:
        """Part a file's versions from its path, so that it stays among the deleted when another takes its place."""
        if any(version.why != "unsaved" for version in self.versions(path)):
            self._rekey(key_of(path), self._name(secrets.token_hex(12), path), is_moved=False)

    def _rekey(self, key: str, new_key: str, *, is_moved: bool) -> None:
        for stored in self._stored(key):
            parts = [new_key, str(stored.time_ns), stored.why]
            if is_moved or stored.former_key:
                parts.append(stored.former_key or key)
            disk.rename(self.folder / stored.id, self.folder / ".".join(parts))

    def _stored(self, key: str = "") -> list[_Stored]:
        """All versions, or those under one key. Newest first."""
        names = os.listdir(self.folder) if self.folder.is_dir() else []
        parsed = (_parse(name) for name in names if name.startswith(key))
        return sorted(filter(None, parsed), key=lambda stored: -stored.time_ns)

    def _trashed(self) -> list[Version]:
        trash = self._root / _TRASH
        files = [] if trash.is_symlink() else trash.glob("*-*")
        named = (re.fullmatch(r"(\d+)-(.+)", file.name) for file in files if file.is_file() and not file.is_symlink())
        return [Version(match[0], match[2], int(match[1]), "trashed") for match in named if match]

    def _path(self, key: str) -> str:
        with suppress(FileNotFoundError):
            return (self.folder / f"{key}.path").read_text("utf-8")
        return ""

    def _name(self, key: str, path: str) -> str:
        """Record which path a key stands for. Returns the key."""
        if not (self.folder / f"{key}.path").exists():
            self.make_folder()
            disk.create(self.folder / f"{key}.path", path.encode())
        return key


def _parse(name: str) -> _Stored | None:
    match = _VERSION.fullmatch(name)
    return _Stored(name, match[1], int(match[2]), match[3], match[4] or "") if match else None
