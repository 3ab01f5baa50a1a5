"""Comparing the words that people type, and putting them in sentences."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

_ACCENTS = re.compile("[\u0300-\u036f]")


def without_accents(text: str) -> str:
    """`é` as `e`, and wide or joined letters as plain ones. Other scripts keep the marks that they are spelt with."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def closest(word: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The known word that `word` is most likely a slip for."""
    folded = {name.casefold(): name for name in known}
    matches = difflib.get_close_matches(word[:200].casefold(), folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None


def quoted(word: str) -> str:
    return f"`{word[:77]}...`" if len(word) > 80 else f"`{word}`"


def listed(words: Iterable[str], last: str = "or", most: int = 20) -> str:
    """Words for a sentence: "`a`, `b` or `c`"."""
    every = list(words)
    shown = [quoted(word) for word in every[:most]]
    if len(every) > most:
        shown.append(f"{len(every) - most} more")
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
