"""Finds and reads a catalog's files without leaving the catalog, and turns text into their bytes."""

import os
import posixpath
from pathlib import Path

from promptc_runtime import PromptcError, limits
from promptc_runtime.model import digest
from promptc_runtime.words import quoted

from ..diagnostics import Edit, fixes
from ..source.files import Files, decode, why_not_portable
from ..source.line_diff import line_edits
from ..source.reader import SAVE_AS_UTF8


class Conflict(PromptcError):
    """The file is no longer the version that the edit started from."""


class Taken(PromptcError):
    """A name or a path belongs to another file, which the message names."""


def conflict(path: str) -> Conflict:
    return Conflict(f"{quoted(path)} was changed by somebody else meanwhile. Try again.")


def taken(path: str) -> Taken:
    return Taken(f"There is a file called {path} already. Choose another name.")


def locate(files: Files, path: str) -> Path:
    """Where `path` is or would be. Links are resolved now, because one may have changed since the scan."""
    known = files.found.get(path)
    if not known and (reason := why_not_portable(path)):
        raise PromptcError(f"{quoted(path)} is not a path inside the catalog that every system allows. {reason}")
    location = os.path.realpath(
        known.location if known else files.root / os.fsdecode(path.encode())
    )  # UTF-8 in any locale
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


def encoded(text: str, before: bytes) -> bytes:
    """`text` as the new content of a file that holds `before`, if both can be edited as text."""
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


def entry(files: Files, path: str) -> Path:
    """The file itself, or the link that stands for it."""
    link = (files.root / path).parent.resolve() / posixpath.basename(path)
    return link if link.is_symlink() and link.is_relative_to(files.root) else locate(files, path)
