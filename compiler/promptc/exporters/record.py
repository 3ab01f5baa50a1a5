"""Which files in a folder an export wrote.

A hidden record holds their digests, and is written when the export ends. Until then each file is noted in a journal
before it is written, so that an export which is killed leaves nothing that the next one does not know.
"""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from promptc_runtime import PromptcError
from promptc_runtime.model import digest, encode

from ..source import disk
from .items import json_file

Fingerprints = dict[str, str]
"""By each file's path."""


def fingerprint(content: bytes) -> str:
    """git changes line ends on Windows, and that is no edit."""
    return digest(content.replace(b"\r\n", b"\n"))


class Record:
    """Each `owner` has its own, so that several exports can share a folder."""

    def __init__(self, folder: Path, owner: str) -> None:
        self._file, self._journal = folder / f".promptc-{owner}.json", folder / f".promptc-{owner}.unfinished"
        self.places = _read(self._file)
        """The files of each item."""
        self.unfinished: dict[str, list[Fingerprints]] = defaultdict(list)
        """What earlier exports were about to write when they were stopped."""
        with suppress(FileNotFoundError):
            for line in self._journal.read_bytes().split(b"\n"):
                with suppress(ValueError, TypeError):  # one that was cut off was not acted on
                    place, files = json.loads(line)
                    self.unfinished[str(place)].append(dict(files))

    def ours(self, place: str) -> dict[str, set[str]]:
        """The fingerprints that each file of an item may have, if nobody has edited it."""
        known = {path: {found} for path, found in self.places.get(place, {}).items()}
        for files in self.unfinished.get(place, ()):
            for path, found in files.items():
                known.setdefault(path, {fingerprint(b"")}).add(found)  # a new file is empty at first
        return known

    def announce(self, place: str, files: Fingerprints) -> None:
        """Call this before writing. Each line is one write, so several processes can add theirs."""
        with open(self._journal, "ab", buffering=0) as stream:
            line = b"\n" + encode([place, files])
            if stream.write(line) != len(line):
                raise PromptcError(f"There is no room to write {self._journal}.")

    def finish(self, places: Mapping[str, Fingerprints]) -> None:
        if places != self.places:
            disk.save(self._file, json_file(dict(sorted(places.items()))))
        if os.path.lexists(self._journal):
            disk.remove(self._journal)


def _read(path: Path) -> dict[str, Fingerprints]:
    try:
        return TypeAdapter(dict[str, Fingerprints]).validate_json(path.read_bytes()) if path.exists() else {}
    except ValidationError:
        raise PromptcError(
            f"{path} is damaged, perhaps by a merge. Delete it and the files that were exported, and export again."
        ) from None
