"""Reads and writes a catalog's files, without leaving the catalog or losing anybody's work."""

import os
import posixpath
from pathlib import Path

from promptc_runtime import PromptcError, limits
from promptc_runtime.model import digest
from promptc_runtime.words import quoted

from ..diagnostics import Edit, fixes
from ..source import disk
from ..source.files import Files, decode, folders_of, why_not_portable
from ..source.line_diff import line_edits
from ..source.reader import SAVE_AS_UTF8
from .history import History


class Conflict(PromptcError):
    """The file is no longer the version that the edit started from."""


class Taken(PromptcError):
    """A name or a path belongs to another file, which the message names."""


def locate(files: Files, path: str) -> Path:
    """Where `path` is or would be. Links are resolved now, because one may have changed since the scan."""
    known = files.found.get(path)
    if not known and (reason := why_not_portable(path)):
        raise PromptcError(f"{quoted(path)} is not a path inside the catalog that every system allows. {reason}")
    location = os.path.realpath(known.location if known else files.root / path)
    if reason := files.refusal(location):
        raise PromptcError(f"{quoted(path)} {reason}.")
    return Path(location)


def read(files: Files, path: str) -> bytes | None:
    """None if there is no such file. One that is too large to use is cut off just past the limit."""
    location = locate(files, path)
    if not location.is_file():
        return None
    with location.open("rb") as stream:
        return stream.read(min(location.stat().st_size, limits.ATTACHMENT_BYTES) + 1)


def version(content: bytes | None) -> str | None:
    return None if content is None else digest(content)


def why_read_only(content: bytes) -> str:
    """Empty if the content can be edited as text and written back unharmed."""
    if len(content) > limits.SOURCE_BYTES:
        return f"This file is larger than {limits.SOURCE_BYTES // limits.MIB} MiB, so it cannot be edited here."
    try:
        if "\0" not in decode(content):
            return ""
    except UnicodeDecodeError:
        pass
    return f"This file is not UTF-8 text, so it cannot be edited here. If it is meant as text: {SAVE_AS_UTF8}"


def as_text(content: bytes | None) -> str | None:
    """None if there is no content, or none that can be edited."""
    return None if content is None or why_read_only(content) else decode(content)


def save(files: Files, path: str, content: str | bytes, base: str | None) -> str | None:
    """Write if the file is still at the version `base`, or is gone. Both versions are kept. Returns the new one."""
    with disk.locked(files.root):
        before = read(files, path)
        if before is not None and version(before) != base:
            raise Conflict(f"{quoted(path)} was changed by somebody else meanwhile.")
        content = _encoded(content, before or b"") if isinstance(content, str) else content
        if content != before:
            history = History(files.root)
            if before is not None:
                history.keep(path, locate(files, path).read_bytes(), "found")
            disk.save(locate(files, path), content)
            history.keep(path, content, "saved")
    return version(content)


def _encoded(text: str, before: bytes) -> bytes:
    if reason := why_read_only(before):
        raise PromptcError(reason)
    content = in_style_of(before, text)
    if why_read_only(content):
        most = limits.SOURCE_BYTES // limits.MIB
        raise PromptcError(f"This text is larger than {most} MiB or holds a null character, so it was not saved.")
    return content


def in_style_of(content: bytes, text: str) -> bytes:
    """`text`, with the byte-order mark of `content`, and with each unchanged line's own ending."""
    old = decode(content)
    if b"\r" in content:
        by_line = fixes.apply_to_file(content, line_edits(old, text))
        if decode(by_line) == text:  # or a lone CR has met the LF of a new blank line
            return by_line
    return fixes.apply_to_file(content, [Edit(0, len(old), text)])


def is_taken(files: Files, path: str) -> bool:
    """Capitals do not count, because macOS and Windows would take the two for one file."""
    return os.path.lexists(locate(files, path)) or path.casefold() in map(str.casefold, files.found)


def _taken(path: str) -> Taken:
    return Taken(f"There is a file called {path} already. Choose another name.")


def check_free(files: Files, path: str) -> None:
    if is_taken(files, path):
        raise _taken(path)
    folders = folders_of(files.found)
    for new in folders_of([path]) - folders:
        if twin := next((folder for folder in folders if folder.casefold() == new.casefold()), None):
            raise Taken(f"There is a folder called {twin} already. Spell it with the same capitals.")


def create(files: Files, path: str, content: bytes) -> None:
    check_free(files, path)
    if not disk.create(locate(files, path), content):  # another program was quicker
        raise _taken(path)


def move(files: Files, path: str, target: str) -> None:
    origin, destination = _entry(files, path), locate(files, target)
    if path.casefold() != target.casefold() or target in files.found:  # a file may get other capitals
        check_free(files, target)
    if origin.is_symlink() and origin.parent.resolve() != destination.parent:
        raise PromptcError(f"{quoted(path)} is a link, which would break in another folder.")
    disk.rename(origin, destination.with_name(posixpath.basename(target)))
    History(files.root).follow(path, target)


def discard(files: Files, path: str) -> str:
    """Delete a file. Returns the id of the version from which it can be restored."""
    with disk.locked(files.root):
        origin = _entry(files, path)
        kept = History(files.root).keep(path, origin.read_bytes(), "deleted")
        disk.remove(origin)
    return kept


def _entry(files: Files, path: str) -> Path:
    """The file itself, or the link that stands for it."""
    location = locate(files, path)
    if not location.is_file():
        raise PromptcError(f"There is no file {quoted(path)}.")
    link = files.root / path
    return link if link.is_symlink() and link.parent.resolve().is_relative_to(files.root) else location
