"""Paths as authors write them, and reading the files they name."""

import posixpath
import re
import unicodedata
from typing import NamedTuple

from promptc_runtime import limits
from promptc_runtime.words import closest, quoted

from ..diagnostics import Findings, Fix, Source, Span
from .conflicts import report_conflict
from .files import Content, Files, decode

SAVE_AS_UTF8 = 'Save it again as plain text with the encoding "UTF-8", which is a choice in the "Save as" window.'
FETCH_FROM_LFS = "Install Git LFS and run `git lfs pull`, or keep the file in git without LFS."

_NOT_TEXT = {
    **dict.fromkeys(
        (".xlsx", ".xlsm", ".xls", ".ods"),
        "Name an xlsx file under `tables`, and write the table's name between `{{` and `}}`.",
    ),
    **dict.fromkeys((".docx", ".pdf"), 'Put its text in with `{{ verbatim("…") }}`, or attach it as a `resource`.'),
    **dict.fromkeys((".doc", ".odt", ".pages", ".pptx", ".ppt"), "Save it as a `.docx` or a PDF, and attach that."),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".webp"), "Attach it under `messages`, as an `image`."),
    **dict.fromkeys((".wav", ".mp3", ".m4a", ".ogg"), "Attach it under `messages`, as `audio`."),
    ".zip": "Unpack it, and name a text file from it.",
}


def is_lfs_pointer(data: bytes) -> bool:
    """Whether these are the few lines that a checkout without Git LFS has in a file's place."""
    lines = data[:1024].splitlines()
    is_pointer = len(data) < 1024 and data.startswith(b"version https://git-lfs.github.com/spec/")
    return is_pointer and any(line.startswith(b"oid sha256:") for line in lines)


class Mention(NamedTuple):
    """A place that names a file."""

    span: Span
    typed: str
    path: str

    @property
    def is_included(self) -> bool:
        """Whether the file is read as a template, and not attached or quoted."""
        source, start, _ = self.span
        return bool(re.search(r"\b(?:include|import|from)\s*\S{0,2}$", source.text[source.line_start(start) : start]))


class Reader:
    """Reads for one prompt, reports what cannot be read, and notes each file and setting that the result needs."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.found = Findings()
        self.reads: dict[str, str | None] = {}
        self.uses: dict[str, str | None] = {}
        self.mentions: list[Mention] = []

    def resolve(self, typed: str, span: Span) -> str | None:
        """The file that `typed` names, looked up beside the file that holds `span` and at the root."""
        path = unicodedata.normalize("NFC", re.sub(r"[\\/]+", "/", typed.strip()))
        folders = [""] if path.startswith("/") else [posixpath.dirname(span.source.path), ""]
        places = dict.fromkeys(posixpath.normpath(posixpath.join(folder, path.lstrip("/"))) for folder in folders)
        inside = [place for place in places if not place.startswith("../") and place != ".."]
        if re.match(r"https?://", typed.strip()):
            help = "A `link` message sends the address. To send what is there, save it into the catalog folder."
            self.found.error("forbidden-path", span, "This is a web address, and promptc fetches nothing.", help)
            return None
        if not inside or re.match(r"[A-Za-z]:/|~/|\w+://", typed.strip().replace("\\", "/")):
            copies = [other for other in self.files.found if posixpath.basename(other) == posixpath.basename(path)]
            self._forbid(span, f"{quoted(typed)} is outside the catalog.", self._naming(copies[:3], typed, span))
            return None
        if path.strip("./") and re.search(r"(?:^|/)\.", inside[0]):
            self._forbid(span, f"{quoted(typed)} is hidden, since part of its path starts with a dot.")
            return None
        hits = [place for place in inside if place in self.files.found]
        self.reads.update({place: self.files.fingerprint(place) for place in inside if place not in hits[:1]})
        if len({self.files.found[hit].location for hit in hits}) > 1:
            self.reads[hits[0]] = self.files.fingerprint(hits[0])
            message = f"{quoted(typed)} could mean `{hits[0]}` or `{hits[1]}`."
            self.found.error("ambiguous-path", span, message, f"Write `/{hits[0]}` or `/{hits[1]}`.")
            return None
        if not hits:
            self._missing(typed, inside, span)
            return None
        self.mentions.append(Mention(span, typed, hits[0]))
        return hits[0]

    def _forbid(self, span: Span, message: str, offer: list[Fix] | None = None) -> None:
        help = "Copy the file into the catalog folder, and name the copy."
        self.found.error("forbidden-path", span, message, help, offer)

    def _naming(self, paths: list[str], typed: str, span: Span) -> list[Fix]:
        """A fix for each path that can take the place of `typed`, whatever quotes are round it."""
        start = span.text.find(typed)
        place = span.source.span(span.start + start, span.start + start + len(typed))
        plain = [path for path in paths if typed and start >= 0 and re.fullmatch(r"\w[\w ./()-]*", path)]
        self.reads.update({path: self.files.fingerprint(path) for path in plain})
        top = "/" if "/" in span.source.path else ""
        return [place.fix(f"Write `{top}{path}`", top + path, sure=False) for path in plain]

    def _missing(self, typed: str, places: list[str], span: Span) -> None:
        for path, reason in self.files.refused.items():
            if any(place == path or (path.endswith("/") and place.startswith(path)) for place in places):
                return self._forbid(span, f"`{path}` {reason}.")
        name = posixpath.basename(places[0]).casefold()
        others = self.files.materials
        namesakes = [path for path in others if posixpath.basename(path).casefold().startswith(name)]
        guess = (
            closest(places[0], namesakes[:200], 0)
            or closest(places[-1], others[:200])
            or closest(places[0], others[:200])
        )
        help = "Files are looked for beside this one, and in the catalog's top folder."
        if guess:
            by_case = guess.casefold() in map(str.casefold, places)
            help = f"Did you mean `{guess}`?" + (" Capital and small letters must match." if by_case else "")
        if re.search(r"\.[A-Za-z]{2,4}(?:[,;]| and| &) ?\S.*\.\w+$", typed[:500]):
            guess, help = None, "Name one file at a time, each on a line of its own."
        offer = self._naming([guess] if guess else [], typed, span)
        return self.found.error("missing-file", span, f"There is no file {quoted(typed)}.", help, offer)

    def read(self, path: str, span: Span, limit: int, *, keep: bool = True) -> Content | None:
        try:
            content = self.files.read(path, keep=keep) if path in self.files.found else None
            problem = self.files.refused.get(path)
        except OSError as error:
            content, problem = None, f"cannot be read: {error.strerror}"
        self.reads[path] = content.digest if content else problem
        if content is None:
            help = "Put a copy in its place that anyone may read, or start its name with `_` to leave it out."
            self.found.error("unreadable-file", span, f"`{path}` {problem}.", help)
        elif len(content.data) > limit:
            message = f"`{path}` is larger than the limit of {limit // limits.MIB} MiB."
            self.found.error("too-large", span, message, "Make it smaller, or split it into several files.")
            return None
        elif is_lfs_pointer(content.data):
            message = f"`{path}` is a Git LFS pointer, not the file itself."
            self.found.error("unreadable-file", span, message, FETCH_FROM_LFS)
            return None
        return content

    def source(self, path: str, span: Span | None = None) -> Source | None:
        """The text of a prompt file, or of the partial that is named at `span`."""
        content = self.read(path, span or Source(path, "").span(), limits.SOURCE_BYTES, keep=span is not None)
        if content and span and (advice := _NOT_TEXT.get(posixpath.splitext(path)[1].lower())):
            self.found.error(
                "wrong-media", span, f"`{path}` is not a text file, so it cannot stand in the text.", advice
            )
            return None
        return None if content is None else self.text(path, content.data)

    def text(self, path: str, content: bytes) -> Source | None:
        try:
            text = decode(content)
            if "\0" not in text[:2]:  # or it is UTF-16 without a byte-order mark
                return None if report_conflict(self.found, source := Source(path, text)) else source
            start = 0
        except UnicodeDecodeError as error:
            start = len(decode(error.object[: error.start]))
        shown = Source(path, decode(content.decode(errors="replace").encode()) if start else "")
        self.found.error(
            "not-utf8", shown.span(start, start + 1), f"`{path}` is not saved as UTF-8 text.", SAVE_AS_UTF8
        )
        return None
