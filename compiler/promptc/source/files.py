"""The files of a catalog folder: which there are, and what is in them."""

import copy
import errno
import os
import posixpath
import re
import stat
import sys
import time
import unicodedata
from collections.abc import Container, Iterable, Mapping, Set
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from promptc_runtime import limits
from promptc_runtime.model import digest

from .settling import LONGEST_SAVE_SECONDS, SettledReader

SETTINGS = "promptc.yaml"

WINDOWS_DEVICE = re.compile(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")

_BAD_NAME = re.compile(r'^$|^[. ]|[. ]$|[\x00-\x1f<>:"\\|?*]')
_NEVER_A_PROMPT = re.compile(r"(?:^|/)(?:[_.]|~\$)")
_SAVED_AS_SOMETHING_ELSE = re.compile(r"\.ya?ml(\.(txt|rtf|docx?|md|odt|html?)|\s+)$", re.IGNORECASE)
_SYNC_COPY = re.compile(
    r"(.+?)(?: \(\d+\)| \([^/()]*(?i:conflict)[^/]*\)"
    r"|[._ -](?:sync-conflict|conflict(?=-\d))[^/]*|-(?:DESKTOP|LAPTOP)-[A-Z\d-]+"
    r"|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+)(\.ya?ml)"
)
_CTIME_IS_CREATION = _HAS_JUNCTIONS = os.name == "nt"
_CLOCK_GRAIN_NS = 2_000_000_000
_MOST_NESTED_LINKS = 100
"""Links to folders that are reached through other such links. Folders that link to each other make millions."""


def is_prompt(path: str) -> bool:
    return path.lower().endswith((".yaml", ".yml")) and path != SETTINGS and not _NEVER_A_PROMPT.search(path)


def original_of(path: str) -> str | None:
    """The file that `path` is named like a sync tool's or a merge tool's copy of."""
    copied = _SYNC_COPY.fullmatch(path)
    return copied[1] + copied[2] if copied else None


def is_misnamed_prompt(path: str) -> bool:
    return bool(_SAVED_AS_SOMETHING_ELSE.search(path)) and not _NEVER_A_PROMPT.search(path)


@lru_cache(maxsize=1 << 16)  # each scan asks it of every file
def _is_meant_as_prompt(path: str) -> bool:
    return is_prompt(path) or is_misnamed_prompt(path)


def why_not_portable(path: str) -> str:
    """Empty if a file at `path` is visible, and allowed on every system that a catalog is shared with."""
    for part in path.split("/"):
        if device := WINDOWS_DEVICE.match(part):
            return f"Windows keeps the name `{device[0]}` for itself."
        if _BAD_NAME.search(part):
            return 'A name cannot be empty, start or end with a dot or a space, or hold any of < > : " \\ | ? *'
    return ""


def folders_of(paths: Iterable[str]) -> set[str]:
    parents = set(map(posixpath.dirname, paths))
    return {parent[: end.start()] for parent in parents if parent for end in re.finditer("/|$", parent)}


def portable_name(name: str) -> str:
    """A file name that is the same on every system and in every locale."""
    return name if name.isascii() else unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def decode(content: bytes) -> str:
    """UTF-8 text without its byte-order mark and with `\\n` line ends."""
    text = content.decode("utf-8-sig")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


class _Found(NamedTuple):
    location: str
    changed_ns: int = 0
    written_ns: int = 0
    number: int = 0
    size: int = 0


def _stamped(location: str, info: os.stat_result) -> _Found:
    changed_ns = info.st_mtime_ns if _CTIME_IS_CREATION else info.st_ctime_ns
    return _Found(location, changed_ns, info.st_mtime_ns, info.st_ino, info.st_size)


class Content(NamedTuple):
    data: bytes
    digest: str
    memo: dict[str, Any]
    """What was worked out from the data, so that the prompts which share a file share that too."""


class Files:
    """What one scan saw. Paths are relative to the root, with `/`, and looked up to the letter."""

    def __init__(self, root: Path, previous: "Files | None" = None, touched: Container[str] = ()) -> None:
        """Scan `root`. A file keeps its digest from `previous` unless it has new dates, or its place is `touched`."""
        self.root = Path(os.path.realpath(root))
        self.found: dict[str, _Found] = {}
        self.refused: dict[str, str] = {}
        """Links that lead out or to something hidden, and folders that cannot be read, each with the reason."""
        self._overlays: dict[str, Content] = {}
        self.saves: SettledReader = SettledReader(previous.saves if previous else None)
        self._linked_prefix, self._nested_links = "/", 0
        self._settled = time.time_ns() - _CLOCK_GRAIN_NS
        self._scan(str(self.root), "", (str(self.root),))
        self._digests = previous._still_true(self.found, touched) if previous else {}
        kept = previous._kept.copy() if previous else {}
        self._kept: dict[str, Content] = {path: content for path, content in kept.items() if path in self._digests}

    def _still_true(self, now: dict[str, _Found], touched: Container[str]) -> dict[str, str]:
        # A file written just before a scan can be written again within the same tick of the file system's clock.
        return {
            path: known
            for path, known in self._digests.copy().items()
            if (found := self.found.get(path))
            and found == now.get(path)
            and found.changed_ns < self._settled
            and found.location not in touched
        }

    def rewritten(self, places: Set[str]) -> "Files | None":
        """These files once `places` were written, without a scan. None unless each place was a file, and still is."""
        paths = {path: found.location for path, found in self.found.items() if found.location in places}
        if not paths or places != set(paths.values()):
            return None
        other = self._with_new_stamps(paths, SettledReader(self.saves))
        return other if other and other.found.keys() >= paths.keys() else None

    def changed(self, paths: Iterable[str]) -> "Files | None":
        """These files once the caller has written or removed `paths`, without a scan. None if a link is involved."""
        locations = {path: str(self.root / path) for path in paths}
        if any(os.path.realpath(location) != location for location in locations.values()):
            return None
        return self._with_new_stamps(locations, SettledReader(None))

    def _with_new_stamps(self, locations: Mapping[str, str], saves: SettledReader) -> "Files | None":
        other = copy.copy(self)
        other.found, other._digests, other._kept = self.found.copy(), self._digests.copy(), self._kept.copy()
        other.saves = saves
        vars(other).pop("materials", None)
        for path, location in locations.items():
            other._digests.pop(path, None)
            other._kept.pop(path, None)
            try:
                info = os.lstat(location)
            except FileNotFoundError:
                other.found.pop(path, None)
                continue
            except OSError:
                return None
            if not stat.S_ISREG(info.st_mode):
                return None
            other.found[path] = _stamped(location, info)
        return other

    def _scan(self, folder: str, prefix: str, inside: tuple[str, ...]) -> None:
        with os.scandir(folder) as entries:
            visible = [entry for entry in entries if not entry.name.startswith(".")]
        for entry in visible:
            path, location = sys.intern(prefix + portable_name(entry.name)), entry.path
            try:
                if entry.is_symlink() or (_HAS_JUNCTIONS and not entry.is_file()):
                    location = os.path.realpath(location)
                    if reason := self.refusal(location):
                        self.refused[path + "/" if entry.is_dir() else path] = reason
                        continue
                info = entry.stat()
                if stat.S_ISREG(info.st_mode):
                    self.found[path] = _stamped(location, info)
                elif stat.S_ISDIR(info.st_mode) and location not in inside:
                    self._enter(location, path + "/", inside, is_link=location != entry.path)
            except OSError as error:
                if os.path.lexists(entry.path):
                    self.refused[path + "/" if os.path.isdir(location) else path] = f"cannot be read: {error.strerror}"

    def _enter(self, folder: str, prefix: str, inside: tuple[str, ...], *, is_link: bool) -> None:
        if is_link and prefix.startswith(self._linked_prefix):
            self._nested_links += 1
            if self._nested_links > _MOST_NESTED_LINKS:
                raise OSError(errno.ELOOP, "too many folders here link to each other")
        elif is_link:
            self._linked_prefix = prefix
        self._scan(folder, prefix, (*inside, folder))

    def refusal(self, location: str) -> str:
        """Why a place on disk, with links resolved, is not the catalog's to use. Empty if it is."""
        try:
            parts = Path(location).relative_to(self.root).parts
        except ValueError:
            return "is a link that leads out of the catalog"
        # Kubernetes mounts a folder as links into `..data`, which is not a hidden file in the sense meant here.
        if any(part[0] == "." and part[:2] != ".." for part in parts):
            return "is a link to a hidden file"
        return ""

    def prompts(self) -> list[str]:
        """Every path that holds prompts or is meant to, so that none is skipped in silence."""
        folders = (path for path in self.refused if path.endswith("/") and not _NEVER_A_PROMPT.search(path))
        return sorted((*filter(_is_meant_as_prompt, (*self.found, *self.refused)), *folders))

    @cached_property
    def materials(self) -> list[str]:
        """The files that are no YAML, among which to look for one that an author may have meant."""
        return [path for path in self.found if not path.endswith(".yaml")]

    def with_overlays(self, overlays: Mapping[str, bytes | None]) -> "Files":
        """The same files as they would be once this content is saved. None stands for a file that is deleted."""
        other = copy.copy(self)
        other.found, other._overlays = self.found.copy(), self._overlays.copy()
        for path, data in overlays.items():
            if data is None:
                other.found.pop(path, None)
                other._overlays.pop(path, None)
            else:
                other.found.setdefault(path, _Found(str(self.root / path)))
                other._overlays[path] = Content(data, digest(data), {})
        vars(other).pop("materials", None)
        return other

    def peek(self, path: str) -> bytes:
        """A file's content, cut off just past the largest limit."""
        if path in self._overlays:
            return self._overlays[path].data
        found, most = self.found[path], limits.ATTACHMENT_BYTES
        with open(found.location, "rb", buffering=0) as stream:
            return stream.read(most + 1) if found.size > most else stream.readall()

    def read(self, path: str, *, keep: bool = False) -> Content:
        """What is kept is read once, for all who ask, until the file changes."""
        if path in self._overlays:
            return self._overlays[path]
        found = self.found[path]
        if path in self._kept:
            return self._kept[path]
        is_old = not self.saves.is_rescan and found.written_ns < self._settled - LONGEST_SAVE_SECONDS * 10**9
        data = self.peek(path) if is_old else self.saves.read(path, found.location, self.peek)
        content = Content(data, sys.intern(digest(data)), {})
        self._digests[path] = content.digest
        if keep:
            self._kept[path] = content
        return content

    def fingerprint(self, path: str) -> str | None:
        """Changes whenever what is at `path` does. None if nothing is there."""
        if path not in self.found:
            return self.refused.get(path)
        if path in self._digests and path not in self._overlays:
            return self._digests[path]
        try:
            return self.read(path).digest
        except OSError as error:
            return f"cannot be read: {error.strerror}"
