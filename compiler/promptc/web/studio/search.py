"""Searches all that is written in the catalog: wording, titles and names, in files with mistakes too."""

import re
import threading
from contextlib import suppress
from weakref import WeakValueDictionary

from promptc_runtime.server.search import containing, fold

from ...compile import media
from ...source.files import SETTINGS, Files

# These keys are in every prompt, so they would match everywhere.
_KEY = re.compile(r"\n *(?:- )?(?:title|description|arguments|template|messages|user|choices|default|examples|tags):")
_MOST_BYTES = 2**21


class _Words:
    """One version of one file, folded for the search."""

    __slots__ = ("__weakref__", "text")

    def __init__(self, path: str, content: bytes) -> None:
        label = "settings" if path == SETTINGS else ""
        text = content[:_MOST_BYTES].decode(errors="ignore")
        self.text = fold(_KEY.sub(" ", f"{label} {path}\n{text}"))


_known: WeakValueDictionary[tuple[str, str | None], _Words] = WeakValueDictionary()
"""By path and fingerprint, so that authors who have the same version of a file share its words."""


class Index:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._files: Files | None = None
        self._words: dict[str, _Words] = {}

    def catch_up(self, files: Files) -> dict[str, _Words]:
        """Read the files that have changed."""
        with self._lock:
            if files is not self._files:
                self._words = {path: _words(files, path) for path in (SETTINGS, *files.found)}
                self._files = files
            return self._words

    def find(self, files: Files, query: str) -> list[str]:
        words = self.catch_up(files)
        paths = list(words)
        return [paths[n] for n in containing([each.text for each in words.values()], query)]


def _words(files: Files, path: str) -> _Words:
    is_text = path in files.found and media.extension(path) in (*media.TEXT_TYPES, ".jinja", ".j2")
    key = path, files.fingerprint(path) if is_text else None
    if words := _known.get(key):
        return words
    content = b""
    if is_text:
        with suppress(OSError):
            content = files.peek(path)
    return _known.setdefault(key, _Words(path, content))
