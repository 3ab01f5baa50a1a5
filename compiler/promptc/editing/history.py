"""Earlier versions of a catalog's files, and text that is not saved yet, in a hidden folder that git ignores.

Each name in the folder starts with a key for the file's path: `KEY.path` holds the path, `KEY.draft` the unsaved text,
and `KEY.NANOSECONDS.WHY` one version, byte for byte.
"""

import json
import os
import re
import secrets
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from promptc_runtime import PromptcError, limits
from promptc_runtime.model import digest, encode

from ..source import disk

FOLDER = ".history"
MOST_PER_FILE = 200
MOST_VERSIONS = 10_000
MOST_BYTES = 500 * limits.MIB
LARGEST_FILE = 100 * limits.MIB
"""A larger one would crowd out all other versions."""

Why = Literal["found", "saved", "deleted", "unsaved"]
"""`found` was on disk before a save. `unsaved` is text that was given up, or that lost a conflict."""

_VERSION = re.compile(r"([0-9a-f]{24})\.(\d+)\.(found|saved|deleted|unsaved)")
_TRASH = ".trash"
"""Where release 0.1.0 moved a deleted file, as `NANOSECONDS-NAME`."""


class Version(NamedTuple):
    id: str
    path: str
    time_ns: int
    why: str


class Draft(NamedTuple):
    text: str
    base: str | None
    """The file's text when the typing began. None if there was no file."""


class History:
    def __init__(self, root: Path) -> None:
        self._root, self._folder = root, root / FOLDER
        if self._folder.is_symlink():
            raise PromptcError(f"`{FOLDER}` is a link, so no earlier version can be kept in it. Remove the link.")

    def keep(self, path: str, content: bytes, why: Why, mode: int = 0o600) -> str:
        """Add a version, unless it is the latest already, and return its id. `mode` says who may read the copy."""
        earlier = self.versions(path)
        if earlier and earlier[0].why in (why, "saved") and self.read(earlier[0].id) == content:
            return earlier[0].id
        name = f"{self._prepare(path)}.{max(time.time_ns(), earlier[0].time_ns + 1 if earlier else 0)}.{why}"
        disk.create(self._folder / name, content, mode)
        return name

    def versions(self, path: str) -> list[Version]:
        """Newest first."""
        return [Version(match[0], path, int(match[2]), match[3]) for match in self._stored(_key(path))]

    def retire(self, path: str) -> None:
        """Part a file's versions from its path, so that it stays among the deleted if another file takes its place."""
        if self.versions(path):
            key = secrets.token_hex(12)
            disk.rename(self._folder / f"{self._prepare(path)}.path", self._folder / f"{key}.path")
            self._rekey(_key(path), key)

    def retire_if_deleted(self, path: str) -> None:
        """Release 0.2.0 left a deleted file's versions under its path."""
        if (versions := self.versions(path)) and versions[0].why == "deleted":
            self.retire(path)

    def mark_deleted(self, id: str) -> None:
        """The file whose last version this is has just been deleted."""
        key, time_ns, _ = id.split(".")
        disk.rename(self._folder / id, self._folder / f"{key}.{max(time.time_ns(), int(time_ns))}.deleted")
        self.retire(self._path(key))

    def bring_back(self, version: Version, path: str) -> None:
        """One of the deleted files is at `path` again, and has its versions there."""
        if version.why == "trashed":
            disk.remove(self._root / _TRASH / version.id)
        elif (key := version.id.partition(".")[0]) != _key(path):
            self._rekey(key, self._prepare(path))

    def read(self, id: str) -> bytes:
        with suppress(FileNotFoundError):
            if _VERSION.fullmatch(id):
                return (self._folder / id).read_bytes()
            if any(version.id == id for version in self._trashed()):
                return (self._root / _TRASH / id).read_bytes()
        raise PromptcError("That version is no longer kept.")

    def deleted(self) -> list[Version]:
        """The last version of each file that is gone, newest first."""
        last = {match[1]: match for match in reversed(self._stored()) if match[3] != "unsaved"}
        gone = []
        for key, match in last.items():
            path = self._path(key)
            if path and (key != _key(path) or not os.path.lexists(self._root / path)):
                gone.append(Version(match[0], path, int(match[2]), match[3]))
        return sorted((*gone, *self._trashed()), key=lambda version: -version.time_ns)

    def follow(self, path: str, target: str) -> None:
        """A file's versions and draft go with it when it is renamed."""
        for name in self._names():
            if name.startswith(_key(path)) and not name.endswith(".path"):
                disk.rename(self._folder / name, self._folder / name.replace(_key(path), self._prepare(target)))

    def draft(self, path: str) -> Draft | None:
        with suppress(FileNotFoundError, ValueError):
            return Draft(*json.loads((self._folder / f"{_key(path)}.draft").read_bytes()))
        return None

    def put_draft(self, path: str, draft: Draft) -> None:
        disk.save(self._folder / f"{self._prepare(path)}.draft", encode(draft))

    def drop_draft(self, path: str) -> None:
        disk.remove(self._folder / f"{_key(path)}.draft")

    def draft_paths(self) -> list[str]:
        return sorted(self._path(name.removesuffix(".draft")) for name in self._names() if name.endswith(".draft"))

    def _names(self) -> list[str]:
        return os.listdir(self._folder) if self._folder.is_dir() else []

    def _stored(self, key: str = "") -> list[re.Match[str]]:
        """The names of all versions, or of those under one key. Newest first."""
        matches = (_VERSION.fullmatch(name) for name in self._names() if name.startswith(key))
        return sorted(filter(None, matches), key=lambda match: -int(match[2]))

    def _rekey(self, key: str, other: str) -> None:
        for match in self._stored(key):
            disk.rename(self._folder / match[0], self._folder / f"{other}.{match[2]}.{match[3]}")

    def _trashed(self) -> list[Version]:
        trash = self._root / _TRASH
        files = [] if trash.is_symlink() else trash.glob("*-*")
        named = (re.fullmatch(r"(\d+)-(.+)", file.name) for file in files if file.is_file() and not file.is_symlink())
        return [Version(match[0], match[2], int(match[1]), "trashed") for match in named if match]

    def _path(self, key: str) -> str:
        with suppress(FileNotFoundError):
            return (self._folder / f"{key}.path").read_text("utf-8")
        return ""

    def _prepare(self, path: str) -> str:
        if not (record := self._folder / f"{_key(path)}.path").exists():
            disk.create(self._folder / ".gitignore", b"*\n")
            disk.create(record, path.encode())
        return record.stem

    def prune(self) -> None:
        """Drop what is past the limits. The oldest go first, but each file's last version only after all others."""
        seen, ranked = Counter[str](), []
        for match in self._stored():
            seen[match[1]] += 1
            ranked.append((seen[match[1]], match))
        size = 0
        for number, (place, match) in enumerate(sorted(ranked, key=lambda pair: pair[0] > 1)):
            file = self._folder / match[0]
            size += file.stat().st_size
            if place > MOST_PER_FILE or number >= MOST_VERSIONS or size > MOST_BYTES:
                size -= file.stat().st_size
                disk.remove(file)
                if place == 1 and not (self._folder / f"{match[1]}.draft").exists():
                    disk.remove(self._folder / f"{match[1]}.path")


def _key(path: str) -> str:
    return digest(path.encode())[:24]
