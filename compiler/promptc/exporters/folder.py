"""Brings a folder up to date. Only files that an export wrote, and that nobody has edited since, are changed."""

import os
import posixpath
import stat
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from promptc_runtime import PromptcError

from ..source import disk
from ..workspace.forking import in_turns
from .items import Item, Plan
from .record import Fingerprints, Record, fingerprint
from .unchanged import Unchanged

Word = Literal["written", "unchanged", "removed", "kept", "failed"]

_NO_FILE = "no file"
_BYTES_IN_ONE_WRITE = 64 * 1024
_TEMPORARY = "." + "[0-9a-f]" * 16 + ".tmp"


class Outcome(NamedTuple):
    word: Word
    place: str
    prompt: str = ""
    notes: Sequence[str] = ()
    """Why it was kept or failed, or else what needs attention."""


class _Done(NamedTuple):
    outcome: Outcome
    files: Fingerprints
    """For the record."""
    stamp: str


def update(folder: Path, owner: str, plans: Sequence[Plan], *, dry_run: bool = False) -> Iterator[Outcome]:
    """Remove what `owner` wrote before and no longer plans, and then make and write what is not up to date."""
    with nullcontext() if dry_run else disk.locked(folder):
        record, target = Record(folder, owner), _Folder(folder)
        unchanged = Unchanged(target.path, owner)
        places = dict(record.places)
        gone = sorted({*places, *record.unfinished} - {plan.place for plan in plans})
        waiting = []
        for plan in plans:
            stamp = unchanged.stamp(plan, places.get(plan.place, {}))
            if unchanged.has(stamp) and plan.place not in record.unfinished:
                unchanged.keep(stamp)
                yield Outcome("unchanged", plan.place)
            else:
                waiting.append(plan)

        def carry_out(plan: Plan) -> _Done:
            outcome, files = _Update(target, plan.make(), record).run(dry_run)
            is_current = outcome.word == "unchanged" or (outcome.word == "written" and not dry_run)
            return _Done(outcome, files, unchanged.stamp(plan, files) if is_current else "")

        # Removing comes first and alone, since it takes away folders that writing may need.
        for group in ([Item(place, {}).planned() for place in gone], waiting):
            with closing(in_turns(lambda turn: [*map(carry_out, turn)], group)) as turns:
                for outcome, files, stamp in (done for turn in turns for done in turn):
                    places[outcome.place] = files
                    unchanged.keep(stamp)
                    yield outcome
        if not dry_run:
            record.finish({place: files for place, files in places.items() if files})
        unchanged.store()


class _Folder:
    """Reads and changes files by their paths from the top, and never through a link."""

    def __init__(self, folder: Path) -> None:
        self.path = os.path.realpath(folder)
        # What root writes into a person's folder has to be given to that person, which `disk` does.
        self._is_own = sys.platform == "win32" or (folder.exists() and folder.stat().st_uid == os.geteuid())

    def found(self, path: str) -> str | None:
        """A file's fingerprint. None if nothing is there, and `_NO_FILE` for what is no ordinary file inside."""
        parts = path.split("/")
        if {"", ".", ".."} & {*parts} or "\\" in path or ":" in path:
            return _NO_FILE
        file = self.path
        for n, part in enumerate(parts, 1):
            file = f"{file}/{part}"
            try:
                info = os.lstat(file)
            except FileNotFoundError:
                return None
            is_right_kind = stat.S_ISREG if n == len(parts) else stat.S_ISDIR
            if not is_right_kind(info.st_mode) or _is_junction(info):
                return _NO_FILE
        with open(file, "rb") as stream:
            return fingerprint(stream.read())

    def create(self, path: str, content: bytes) -> bool:
        """False if the name is taken. A small file needs no temporary one, since the journal allows for a kill."""
        file = f"{self.path}/{path}"
        if len(content) > _BYTES_IN_ONE_WRITE or not self._is_own:
            return disk.create(Path(file), content)
        os.makedirs(posixpath.dirname(file), exist_ok=True)
        try:
            with open(file, "xb") as stream:
                stream.write(content)
        except FileExistsError:
            return False
        except OSError:
            disk.remove(Path(file))
            raise
        return True

    def remove(self, path: str) -> None:
        """Its folders go too, unless they hold anything else."""
        disk.remove(Path(self.path, path))
        for parent in Path(path).parents[:-1]:
            with suppress(OSError):
                Path(self.path, parent).rmdir()

    def remove_temporary_files(self, beside: str) -> None:
        for file in Path(self.path, beside).parent.glob(_TEMPORARY):
            disk.remove(file)


def _is_junction(info: os.stat_result) -> bool:
    """Windows' other kind of link, which passes for a folder."""
    return sys.platform == "win32" and info.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT


class _Update:
    """Of one item."""

    def __init__(self, folder: _Folder, item: Item, record: Record) -> None:
        self._folder, self._item, self._record = folder, item, record
        self._ours = record.ours(item.place)
        self._wanted = {path: fingerprint(content) for path, content in sorted(item.files.items())}

    def run(self, dry_run: bool) -> tuple[Outcome, Fingerprints]:
        """What came of it, and which files are ours now."""
        item = self._item
        found = {path: self._folder.found(path) for path in sorted({*self._ours, *self._wanted})}
        if reason := self._obstacle(found):
            # One that is no longer wanted is somebody else's from now on.
            return Outcome("kept", item.place, item.prompt, [reason]), self._still_ours(found) if item.files else {}
        stale = [path for path, now in found.items() if now != self._wanted.get(path)]
        if not dry_run:
            self._change(stale, found)
        return Outcome(self._word(bool(stale)), item.place, item.prompt, item.notes), self._wanted

    def _word(self, is_stale: bool) -> Word:
        if self._item.prompt and not self._item.files:
            return "failed"
        if not is_stale:
            return "unchanged"
        return "written" if self._item.files else "removed"

    def _obstacle(self, found: Mapping[str, str | None]) -> str:
        for path, now in found.items():
            if now == _NO_FILE:
                return f"{path} is behind a link, or something else has its name."
            if now is not None and now != self._wanted.get(path) and now not in self._ours.get(path, ()):
                cause = "has been edited" if path in self._ours else "was not written by this export"
                advice = "Move or delete it, and export again." if self._item.files else "Delete it if it is to go."
                return f"{path} {cause}. {advice}"
        return ""

    def _still_ours(self, found: Mapping[str, str | None]) -> Fingerprints:
        unedited = {path: now for path, now in found.items() if now and now in self._ours.get(path, ())}
        return self._record.places.get(self._item.place, {}) | unedited

    def _change(self, stale: list[str], found: Mapping[str, str | None]) -> None:
        folder, item = self._folder, self._item
        if item.place in self._record.unfinished:
            for path in found:
                folder.remove_temporary_files(beside=path)
        if stale and self._wanted:
            self._record.announce(item.place, self._wanted)
        for path in found.keys() - self._wanted.keys():
            folder.remove(path)
        for path in stale:
            if path not in self._wanted:
                continue
            if found[path]:
                disk.save(Path(folder.path, path), item.files[path])
            elif not folder.create(path, item.files[path]):
                raise PromptcError(f"Something else made {Path(folder.path, path)} just now. Export again.")
