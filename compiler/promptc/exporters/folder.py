"""Brings a folder up to date. Only files that an export wrote, and that nobody has edited since, are changed.

A hidden record in the folder holds their digests.
"""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from promptc_runtime import PromptcError
from promptc_runtime.model import digest

from ..source import disk
from .items import Item, json_file

_Record = dict[str, dict[str, str]]
"""For each item's place, the digests of its files."""
_NO_FILE = "no file"


class Outcome(NamedTuple):
    word: Literal["written", "unchanged", "removed", "kept", "failed"]
    item: Item
    reason: str = ""


def update(folder: Path, owner: str, items: Sequence[Item], *, dry_run: bool = False) -> Iterator[Outcome]:
    """Each `owner` has its own record, so that several exports can share a folder."""
    record_file = folder / f".promptc-{owner}.json"
    with nullcontext() if dry_run else disk.locked(folder):
        before = _read_record(record_file)
        record = dict(before)
        real = os.path.realpath(folder)
        gone = [Item(place, {}) for place in sorted(before.keys() - {item.place for item in items})]
        try:
            for item in (*gone, *items):
                yield _Update(real, item, record).run(dry_run)
        finally:  # what was written before a disk filled up is ours too
            if record != before and not dry_run:
                disk.save(record_file, json_file(dict(sorted(record.items()))))


def _read_record(path: Path) -> _Record:
    try:
        return TypeAdapter(_Record).validate_json(path.read_bytes()) if path.exists() else {}
    except ValidationError:
        raise PromptcError(
            f"{path} is damaged, perhaps by a merge. Delete it and the files that were exported, and export again."
        ) from None


def _fingerprint(content: bytes) -> str:
    """git changes line ends on Windows, and that is no edit."""
    return digest(content.replace(b"\r\n", b"\n"))


def _found(folder: str, path: str) -> str | None:
    """A file's fingerprint. None if nothing is there, and `_NO_FILE` for what is no ordinary file inside the folder."""
    file = os.path.join(folder, path)
    real = os.path.normcase(os.path.realpath(file))
    if real != os.path.normcase(file) or not real.startswith(os.path.normcase(os.path.join(folder, ""))):
        return _NO_FILE
    try:
        if not stat.S_ISREG(os.lstat(file).st_mode):
            return _NO_FILE
    except FileNotFoundError:
        return None
    except NotADirectoryError:
        return _NO_FILE
    with open(file, "rb") as stream:
        return _fingerprint(stream.read())


class _Update:
    """Of one item."""

    def __init__(self, folder: str, item: Item, record: _Record) -> None:
        self._folder, self._item, self._record = folder, item, record
        self._ours = record.get(item.place, {})
        self._wanted = {path: _fingerprint(content) for path, content in sorted(item.files.items())}

    def run(self, dry_run: bool) -> Outcome:
        item = self._item
        found = {path: _found(self._folder, path) for path in sorted({*self._ours, *self._wanted})}
        if reason := self._obstacle(found):
            if not item.files:  # it is somebody else's from now on
                self._record.pop(item.place, None)
            return Outcome("kept", item, reason)
        stale = [path for path, now in found.items() if now != self._wanted.get(path)]
        if not dry_run:
            self._change(stale, found)
        if item.files:
            return Outcome("written" if stale else "unchanged", item)
        return Outcome("failed" if item.prompt else "removed" if stale else "unchanged", item)

    def _obstacle(self, found: Mapping[str, str | None]) -> str:
        for path, now in found.items():
            if now == _NO_FILE:
                return f"{path} is behind a link, or something else has its name."
            if now is not None and now not in (self._ours.get(path), self._wanted.get(path)):
                cause = "has been edited" if path in self._ours else "was not written by this export"
                advice = "Move or delete it, and export again." if self._item.files else "Delete it if it is to go."
                return f"{path} {cause}. {advice}"
        return ""

    def _change(self, stale: list[str], found: Mapping[str, str | None]) -> None:
        for path in stale:
            file = Path(self._folder, path)
            if path not in self._wanted:
                self._remove(file)
            elif found[path]:
                disk.save(file, self._item.files[path])
            elif not disk.create(file, self._item.files[path]):
                raise PromptcError(f"Something else made {file} just now. Export again.")
        if self._wanted:
            self._record[self._item.place] = self._wanted
        else:
            self._record.pop(self._item.place, None)

    def _remove(self, file: Path) -> None:
        disk.remove(file)
        with suppress(OSError):  # a folder that holds anything else stays
            for parent in file.relative_to(self._folder).parents[:-1]:
                Path(self._folder, parent).rmdir()
