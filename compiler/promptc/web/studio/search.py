"""Searches all that is written in the catalog: wording, titles and names, in files with mistakes too."""

import re
import threading
from contextlib import suppress

from promptc_runtime.words import without_accents

from ...compile import media
from ...source.files import SETTINGS, Files

# These keys are in every prompt, so they would match everywhere.
_KEY = re.compile(r"\n *(?:- )?(?:title|description|arguments|template|messages|user|choices|default|examples|tags):")
_MOST_BYTES = 2**21


class Index:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._files: Files | None = None
        self._texts: dict[str, str] = {}

    def catch_up(self, files: Files) -> dict[str, str]:
        """Only the files that have changed are read again."""
        with self._lock:
            if files is not self._files:
                before = self._files.found if self._files else {}
                self._texts = {SETTINGS: "settings"} | {
                    path: self._texts[path] if before.get(path) == found else _words(files, path)
                    for path, found in files.found.items()
                }
                self._files = files
            return self._texts

    def find(self, files: Files, query: str) -> list[str]:
        """The files that hold every word, whatever the capitals and accents."""
        texts = self.catch_up(files)
        paths = list(texts)
        for word in set(_fold(query).split()):
            paths = [path for path in paths if word in texts[path]]
        return paths


def _words(files: Files, path: str) -> str:
    text = ""
    if media.extension(path) in (*media.TEXT_TYPES, ".jinja", ".j2"):
        with suppress(OSError):
            text = files.peek(path)[:_MOST_BYTES].decode(errors="ignore")
    return _fold(_KEY.sub(" ", f"{'settings' if path == SETTINGS else ''} {path}\n{text}"))


def _fold(text: str) -> str:
    return without_accents(text).casefold()
