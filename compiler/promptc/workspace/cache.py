"""Compiled prompts kept between runs, in the user's cache folder.

A workspace checks each against the content of the files that it came from, so the cache never passes old wording off as
new. A broken file keeps its last good version here, which is how a server that starts meanwhile can serve that.

A cache file is a bundle with one more member, which lists what each prompt was compiled from. There are two: the
whole catalog, and the few prompts that have changed since that was written.
"""

import os
import tempfile
import time
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
from pydantic_core import from_json

import promptc_runtime
from promptc_runtime import model
from promptc_runtime.bundle import MANIFEST, read_content, write_bundle

from ..compile.unit import SettingsUnit, Unit

_INDEX = "units.json"
_KEEP_SECONDS = 30 * 24 * 3600
_MOST_RECENT = 200
"""With more changed prompts than this, the whole catalog is written again."""


class _Stored(NamedTuple):
    shared: SettingsUnit | None
    units: dict[str, Unit]
    gone: list[str]


class _OwnBlobs(Mapping[str, bytes]):
    """Lists only one prompt's part of a cache file's content, so that a bundle gets no draft or older version."""

    __slots__ = ("_blobs", "_keys")

    def __init__(self, blobs: Mapping[str, bytes], keys: list[str]) -> None:
        self._blobs, self._keys = blobs, keys

    def __getitem__(self, key: str) -> bytes:
        return self._blobs[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        whole, recent = self._read("cache"), self._read("recent")
        self._whole = whole.units if whole else {}
        self.shared: SettingsUnit | None = None
        self.units: dict[str, Unit] = {}
        """Each file's latest good version."""
        for stored in filter(None, (whole, recent)):
            self.shared = stored.shared
            self.units |= stored.units
            for path in stored.gone:
                self.units.pop(path, None)

    def store(self, shared: SettingsUnit, units: Mapping[str, Unit]) -> None:
        """Keep these good versions in place of all others. A cache that cannot be written is done without."""
        self.units = dict(units)
        recent = [unit for path, unit in units.items() if self._whole.get(path) is not unit]
        with suppress(OSError, RuntimeError):  # the second is for a user who has no home folder
            if self._whole and len(recent) <= _MOST_RECENT:
                _write(self._path("recent"), shared, recent, gone=self._whole.keys() - units.keys())
            else:
                self._path("recent").unlink(missing_ok=True)
                _write(self._path("cache"), shared, units.values(), gone=())
                self._whole = self.units
                _remove_unused(self._path("cache").parent)

    def _path(self, ending: str) -> Path:
        return path_for(self._folder, ending)

    def _read(self, ending: str) -> _Stored | None:
        try:
            with zipfile.ZipFile(self._path(ending)) as archive:
                index = from_json(archive.read(_INDEX))
                if index["compiler"] != compiler_version():
                    return None
                manifest = from_json(archive.read(MANIFEST))
                blobs = read_content(archive, manifest)
            units = [_unit(row, entry, blobs) for row, entry in zip(index["units"], manifest["prompts"], strict=True)]
            shared = index["settings"] and SettingsUnit(manifest["server"], *index["settings"])
            return _Stored(shared, {unit.path: unit for unit in units}, index["gone"])
        except Exception:  # whatever is wrong with it, compiling afresh gives the right answer
            return None


def path_for(folder: Path, ending: str) -> Path:
    """A cache file about `folder`. One whose ending starts with `cache` is removed once it has long been unused."""
    home = os.environ.get("PROMPTC_CACHE_DIR") or platformdirs.user_cache_dir("promptc", appauthor=False)
    return Path(home, f"{model.digest(os.fsencode(folder))[:32]}.{ending}")


@cache
def compiler_version() -> str:
    """promptc's version, and its own files' dates, since every commit installed from git has the same version."""
    packages = (Path(__file__).parent.parent, Path(promptc_runtime.__file__).parent)
    stamps = sorted(file.stat().st_mtime_ns for package in packages for file in package.rglob("*.py"))
    return model.digest(model.encode([promptc_runtime.__version__, stamps]))


def _unit(row: list[Any], entry: model.Entry, blobs: Mapping[str, bytes]) -> Unit:
    path, reads, uses, draft, warned, keys = row
    return Unit(
        path,
        entry["name"],
        reads,
        uses,
        prompt=model.Prompt(entry, _OwnBlobs(blobs, keys)),
        aliases=entry.get("aliases", ()),
        draft=draft,
        tags=entry.get("tags", ()),
        title=entry.get("title", ""),
        warned=warned,
    )


def _write(path: Path, shared: SettingsUnit, units: Collection[Unit], gone: Collection[str]) -> None:
    """Write a file that only its owner can read. It is not flushed to the disk, since a damaged one is ignored."""
    prompts, rows = [], []
    for unit in units:
        assert unit.prompt
        prompts.append(unit.prompt)
        rows.append([unit.path, unit.reads, unit.uses, unit.draft, unit.warned, list(unit.prompt.blobs)])
    settings = None if shared.diagnostics else [shared.reads, shared.provides]
    index = {"compiler": compiler_version(), "settings": settings, "units": rows, "gone": list(gone)}
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(prefix=f"{path.name}.", dir=path.parent)
    try:
        with open(descriptor, "w+b") as stream:
            write_bundle(stream, shared.info, prompts)
            with zipfile.ZipFile(stream, "a") as archive:
                archive.writestr(_INDEX, model.encode(index))
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def _remove_unused(home: Path) -> None:
    for ending in ("cache*", "recent*"):
        for file in home.glob("[0-9a-f]" * 32 + "." + ending):
            if file.stat().st_mtime < time.time() - _KEEP_SECONDS:
                file.unlink()
