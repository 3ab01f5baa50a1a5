"""A PDF as plain text, within limits."""

import json
import re
import subprocess
import sys
import zlib
from contextlib import suppress

from promptc_runtime.limits import MIB

from ..characters import UNKNOWN_SYMBOL, without_private_codes
from ..errors import DocumentError, NoTextError, too_long
from ..result import PICTURE_MARK, Text, Unread
from . import extract
from .extract import Page, Word
from .grid import lay_out

MOST_UNPACKED = 50 * MIB
MOST_SECONDS = 120

_UNKNOWN = "\ufffd"


def read(data: bytes) -> Text:
    pages = _extracted(data)
    if not any(page.words for page in pages):
        help = "Use the document that it was made from, or have a program recognize its text (OCR)."
        raise NoTextError("has no text in it, as when its pages are scanned pictures", help)
    texts = (_page_text(page, number) for number, page in enumerate(pages, 1))
    text = "\n\n".join(filter(None, texts)) + "\n"
    unread: list[Unread] = []
    if any(page.pictures for page in pages):
        unread.append("pictures")
    if _UNKNOWN in text or UNKNOWN_SYMBOL in text:
        unread.append("symbols")
    return Text(text, "text/plain", unread, [n for n, page in enumerate(pages, 1) if page.has_unseen_text])


def _extracted(data: bytes) -> list[Page]:
    _check_size(data)
    program = [sys.executable, "-P", extract.__file__]
    try:
        done = subprocess.run(program, input=data, capture_output=True, check=True, timeout=MOST_SECONDS)
    except subprocess.SubprocessError:
        help = "Export it as a PDF again, or split it."
        raise NoTextError("takes more time or memory to read than the limit", help) from None
    match pages := json.loads(done.stdout):
        case "locked":
            raise DocumentError("is locked with a password", "Save a copy without the password.")
        case "damaged":
            raise DocumentError("is damaged, or is not a PDF", "Save or export it as a PDF again.")
        case "long":
            raise too_long(f"{extract.MOST_PAGES} pages")
    return [Page([_cleaned(Word(*word)) for word in words], *rest) for words, *rest in pages]


def _check_size(data: bytes) -> None:
    """For the systems that cannot limit a process's memory. Pictures do not count."""
    left = MOST_UNPACKED
    for stream in re.finditer(rb"(?s)stream\r?\n(?=x)(.*?)(?:endstream|\Z)", data):
        if b"/Image" not in data[max(0, stream.start() - 500) : stream.start()].rpartition(b" obj")[2]:
            with suppress(zlib.error):
                left -= len(zlib.decompressobj().decompress(stream[1], left + 1))
        if left < 0:
            raise too_long(f"{MOST_UNPACKED // MIB} MiB of text, fonts and drawings")


def _page_text(page: Page, number: int) -> str:
    if not page.words:
        return f"[Page {number} is a picture, so its text is left out.]" if page.pictures else ""
    start = min(word.left for word in page.words)
    marks = [
        Word(PICTURE_MARK, max(left, start), right, (bottom + top) / 2, 10)
        for left, bottom, right, top in page.pictures
    ]
    return lay_out(page.words + marks)


def _cleaned(word: Word) -> Word:
    """PDFium gives a mark of its own for a hyphen that ends a line, and on some systems a letter in two halves."""
    if word.text.isascii() and word.text.isprintable():
        return word
    text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = without_private_codes(re.sub("[\x02\ufffe\xad]", "-", text), word.font)
    return word._replace(text=re.sub("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff]", _UNKNOWN, text))
