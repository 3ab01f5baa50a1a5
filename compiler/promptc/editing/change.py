"""A change to a catalog: a set of files that is written whole or not at all, and never over somebody else's work."""

import os
import posixpath
import stat
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from promptc_runtime import PromptcError, limits
from promptc_runtime.words import quoted

from ..source import disk, journal
from ..source.files import Files, decode, folders_of
from . import history, storage
from .history import History
from .unsaved import Unsaved

_MOST_KEPT = 100
"""The versions of more files than this, all at once, would crowd the rest out of History."""

before_commit: ContextVar[Callable[[Mapping[str, bytes | None]], None]] = ContextVar("check", default=lambda _: None)
"""Is shown what each change would write, and can refuse it by raising. A server keeps its quota with it."""


class Change:
    """Collects what is to be written, and then `commit` writes it.

    It notes the version of each file when it first reads or touches it, and fails if that file has changed since.
    """

    def __init__(self, files: Files) -> None:
        self.files = files
        self._written: dict[str, bytes] = {}
        self._deleted: set[str] = set()
        self.moves: dict[str, str] = {}
        """Where each file goes, by the path that it has now. The other methods also take the path that it has now."""
        self._seen: dict[str, bytes | None] = {}
        self._named: list[str] = []

    def read(self, path: str) -> bytes | None:
        """The file's content, with what this change has written to it. None if there is no such file."""
        if path not in self._seen:
            self._seen[path] = storage.read(self.files, path)
        if path in self._deleted:
            return None
        return self._written.get(path, self._seen[path])

    def read_text(self, path: str) -> str:
        """A file that is not there counts as empty, and one that is not text is refused."""
        content = self.read(path) or b""
        if reason := storage.why_read_only(content):
            raise PromptcError(f"{quoted(path)} cannot be changed. {reason}")
        return decode(content)

    def expect(self, path: str, version: str | None) -> None:
        """Fail unless the file is at the `storage.version` that the caller has seen."""
        self.read(path)
        if storage.version(self._seen[path]) != version:
            raise storage.conflict(path)

    def write(self, path: str, content: str | bytes) -> None:
        """Replace or add a file. Text gets the line ends and the byte-order mark that the file has."""
        before = self.read(path)
        self._written[path] = storage.encoded(content, before or b"") if isinstance(content, str) else content
        self._deleted.discard(path)

    def create(self, path: str, content: str | bytes) -> None:
        """Add a file. It raises `storage.Taken` if there is one."""
        if self.read(path) is not None:
            raise storage.taken(path)
        self.write(path, content)
        self._named.append(path)

    def delete(self, path: str) -> None:
        self._check_there(path)
        self._written.pop(path, None)
        self._deleted.add(path)

    def move(self, path: str, target: str) -> None:
        """Give a file another path. Its history and everybody's unsaved changes to it go along."""
        self._check_there(path)
        if target != path:
            self.moves[path] = target
            self._named.append(target)

    def update(self, contents: Mapping[str, bytes | None], moves: Mapping[str, str] | None = None) -> None:
        """Make these paths hold this content, or nothing. `moves` says which of them are one file under two names."""
        gone = {path.casefold(): path for path, content in contents.items() if content is None}
        respelt = {gone[path.casefold()]: path for path in contents.keys() - gone.values() if path.casefold() in gone}
        origins = {}
        for path, target in {**(moves or {}), **respelt}.items():
            is_moved = path in contents and contents[path] is None and contents.get(target) is not None
            if is_moved and self.read(path) is not None and not self._is_another(target, path):
                self.moves[path] = target
                origins[target] = path
        for path, content in contents.items():
            if content is not None:
                self.write(origins.get(path, path), content)
            elif path not in self.moves and self.read(path) is not None:
                self.delete(path)

    def outcome(self) -> dict[str, bytes | None]:
        """What each path that changes will hold, as `Workspace.with_changes` takes it."""
        gone: dict[str, bytes | None] = dict.fromkeys([*self._deleted, *self.moves])
        return gone | {self.moves.get(path, path): self.read(path) for path in [*self._replaced(), *self.moves]}

    def commit(self, *, keeps_history: bool = True, precious: Container[str] = ()) -> None:
        """Write it all, or raise and leave the catalog as it was.

        History keeps each file as it was. Of a change to very many files, it keeps only the `precious` ones.
        """
        root = self.files.root
        before_commit.get()(self.outcome())
        with locked(root):
            self._check_unchanged()
            self._check_writable()
            self._check_free()
            self._check_spelling()
            touched = [path for path in [*self._replaced(), *self._deleted] if self._seen[path] is not None]
            kept = [path for path in touched if keeps_history and (len(touched) <= _MOST_KEPT or path in precious)]
            modes = {path: stat.S_IMODE(storage.locate(self.files, path).stat().st_mode) for path in kept}
            ids = {path: History(root).add(path, self._whole(path), "found", modes[path]) for path in kept}
            self._write()
            if keeps_history or self.moves:
                with suppress(OSError):  # the change is made, and the next one keeps whatever it finds
                    self._record(ids, modes)

    def _replaced(self) -> list[str]:
        return [path for path, content in self._written.items() if content != self._seen[path]]

    def _check_there(self, path: str) -> None:
        if self.read(path) is None:
            raise PromptcError(f"There is no file {quoted(path)}.")

    def _is_another(self, target: str, path: str) -> bool:
        """Whether a file other than `path` is at `target`. On some systems, other capitals lead to the same file."""
        if target.casefold() == path.casefold():
            return target in self.files.found
        return os.path.lexists(storage.locate(self.files, target))

    def _check_unchanged(self) -> None:
        for path, content in self._seen.items():
            if storage.read(self.files, path) != content:
                raise storage.taken(path) if content is None else storage.conflict(path)

    def _check_writable(self) -> None:
        for path in self._replaced():
            if self._seen[path] is not None:
                disk.check_writable(storage.locate(self.files, path), quoted(path))

    def _check_free(self) -> None:
        for path in self._written:
            if self._seen[path] is None and os.path.lexists(storage.locate(self.files, path)):
                raise storage.taken(path)
        for path, target in self.moves.items():
            if self._is_another(target, path):
                raise storage.taken(target)

    def _check_spelling(self) -> None:
        """No new name may differ from another only in capitals, which macOS and Windows cannot tell apart."""
        if not self._named:
            return
        staying = self.files.found.keys() - self._deleted - self.moves.keys() - set(self._named)
        names = {path.casefold() for path in staying}
        folders = folders_of(self.files.found)
        spellings = {folder.casefold(): folder for folder in folders}
        for path in self._named:
            if path.casefold() in names:
                raise storage.taken(path)
            names.add(path.casefold())
            for folder in folders_of([path]) - folders:
                if (twin := spellings.setdefault(folder.casefold(), folder)) != folder:
                    raise storage.Taken(f"There is a folder called {twin} already. Spell it with the same capitals.")

    def _whole(self, path: str) -> bytes:
        """A file's content, which `read` cuts off if it is too large to use."""
        location = storage.locate(self.files, path)
        if location.stat().st_size > history.LARGEST_FILE:
            raise PromptcError(
                f"{quoted(path)} is larger than {history.LARGEST_FILE // limits.MIB} MiB, so it could not be brought "
                "back. Nothing was changed. If it can go for good, delete it from the folder yourself."
            )
        return location.read_bytes()

    def _write(self) -> None:
        files = self.files
        contents = {storage.locate(files, path): self._written[path] for path in self._replaced()}
        removals = [storage.entry(files, path) for path in self._deleted if self._seen[path] is not None]
        moves = {storage.entry(files, path): self._destination(path) for path in self.moves}
        if len(contents) == 1 and not removals and not moves:
            disk.save(*contents.popitem())
        elif contents or removals or moves:
            journal.write_all(files.root, contents, moves, removals)
        for place in moves:
            disk.remove_empty_folders(place.parent, files.root)

    def _destination(self, path: str) -> Path:
        origin, target = storage.entry(self.files, path), self.moves[path]
        folder = storage.locate(self.files, target).parent
        if origin.is_symlink() and origin.parent != folder:
            raise PromptcError(f"{quoted(path)} is a link, which would break in another folder.")
        return folder / os.fsdecode(posixpath.basename(target).encode())

    def _record(self, ids: Mapping[str, str], modes: Mapping[str, int]) -> None:
        kept = History(self.files.root)
        for path in self._deleted & ids.keys():
            kept.mark_deleted(path, ids[path])
        for path in self._written:
            if self._seen[path] is None:
                kept.mark_created(path)
        for path, target in self.moves.items():
            kept.follow(path, target)
            for person in Unsaved(self.files.root).everybody():
                with suppress(OSError):  # another user of the computer follows the file when they next open it
                    person.follow(path, target)
        for path in self._written.keys() & ids.keys():
            kept.add(self.moves.get(path, path), self._written[path], "saved", modes[path])
        kept.prune()


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Keeps promptc's other threads and processes from changing a catalog, from a first look until a commit.

    It starts by taking back any change that a kill has interrupted.
    """
    with disk.locked(root):
        journal.recover(root)
        yield


def create(files: Files, path: str, content: str | bytes) -> None:
    """Add one file."""
    change = Change(files)
    change.create(path, content)
    change.commit()


def save(files: Files, path: str, content: str | bytes, base: str | None) -> None:
    """Write one file if it is still at the version `base`, or is gone."""
    change = Change(files)
    if change.read(path) is not None:
        change.expect(path, base)
    change.write(path, content)
    change.commit()


def delete(files: Files, path: str) -> None:
    """Delete one file. `History.deleted` then lists it."""
    change = Change(files)
    change.delete(path)
    change.commit()
