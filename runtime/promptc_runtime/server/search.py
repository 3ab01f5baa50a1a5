"""The one search: of the tools, the colleagues' page and the studio. It works in any script.

Capitals, accents and punctuation do not count. Words in quotes must stand together.
"""

import heapq
import math
import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ..model import Entry
from ..words import without_accents

_APOSTROPHES = "'‘’ʼ"
_PUNCTUATION = string.punctuation + "“”„«»‹›–—‐…·•¿¡、。「」『』【】《》،؛؟।"
_PLAIN = str.maketrans(dict.fromkeys(_PUNCTUATION, " ") | dict.fromkeys(_APOSTROPHES, ""))
_QUOTE = re.compile('["“”„«»]')
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+)"
)
"""Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean: no space marks where a word ends."""
_CHARACTERS_RANKED = 2000
_MOST_TERMS = 64


def fold(text: str) -> str:
    """The text as it is searched: plain words, with one space on each side of each."""
    words = without_accents(text).casefold().translate(_PLAIN).split()
    return f" {' '.join(words)} "


def containing(texts: Sequence[str], query: str) -> list[int]:
    """The numbers of the folded texts that hold all of the query. Part of a word is enough."""
    phrases, rest = _split(query)
    terms = {fold(part).strip() for part in (*phrases, *rest.split())} - {""}
    found = list(range(len(texts))) if terms else []
    for term in terms:
        found = [n for n in found if term in texts[n]]
    return found


class Index:
    """Ranks prompts by the words in their names, titles, tags and descriptions."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._by_name = {entry["name"].casefold(): n for n, entry in enumerate(entries)}
        self._fields = {
            2: [_field(entry["description"]) for entry in entries],
            3: [_field(*entry.get("tags", ()), *entry.get("aliases", ())) for entry in entries],
            4: [_field(entry.get("title", "")) for entry in entries],
            5: [_field(entry["name"]) for entry in entries],
        }
        """Each field of every prompt, by its weight."""

    def search(self, query: str, most: int) -> tuple[list[Entry], int]:
        """The best matches, and how many there are in all. A blank query matches everything."""
        if not query.strip():
            return list(self._entries[:most]), len(self._entries)
        scores: dict[int, float] = defaultdict(float)
        for term in list(dict.fromkeys(_terms(query)))[:_MOST_TERMS]:
            matches = self._matches(term)
            rarity = math.log(1 + len(self._entries) / (len(matches) or 1))
            for n, weight in matches.items():
                scores[n] += weight * rarity
        if (named := self._by_name.get(query.strip().casefold())) is not None:
            scores[named] = math.inf
        best = heapq.nsmallest(most, scores, key=lambda n: (-scores[n], len(self._entries[n]["name"]), n))
        return [self._entries[n] for n in best], len(scores)

    def with_part(self, query: str) -> list[Entry]:
        """The prompts whose title or name holds all of the query, if only in the middle of a word."""
        texts = [title + name for title, name in zip(self._fields[4], self._fields[5], strict=True)]
        return [self._entries[n] for n in containing(texts, query)]

    def _matches(self, term: str) -> dict[int, float]:
        """Each prompt that has the term, with the weight of its best place."""
        matches: dict[int, float] = {}
        for weight, texts in self._fields.items():
            found: Sequence[int] = range(len(texts))
            for form, likeness in _forms(term):
                found = [n for n in found if form in texts[n]]
                score = weight * likeness
                matches.update({n: score for n in found if score > matches.get(n, 0)})
        return matches


@lru_cache(maxsize=1 << 16)
def _field(*texts: str) -> str:
    """Kept, because each release, and each set of teams, has an index of its own."""
    return _spaced(" ".join(texts)[:_CHARACTERS_RANKED])


def _spaced(text: str) -> str:
    """Folded, with a space wherever a script that has no spaces begins or ends."""
    folded = fold(text)
    return folded if folded.isascii() else _UNSPACED.sub(r" \1 ", folded)


def _split(query: str) -> tuple[list[str], str]:
    """The phrases in quotes, and the rest."""
    parts = _QUOTE.split(query[:_CHARACTERS_RANKED])
    return parts[1::2], " ".join(parts[::2])


def _terms(query: str) -> Iterator[str]:
    """The phrases and the words. Text that has no spaces gives each pair of characters, and each character."""
    phrases, rest = _split(query)
    yield from filter(None, (_spaced(phrase).strip() for phrase in phrases))
    for word in _spaced(rest).split():
        if _UNSPACED.match(word):
            yield from (word[n : n + 2] for n in range(len(word) - 1))
            yield from word
        else:
            yield word


def _forms(term: str) -> list[tuple[str, float]]:
    """What to look for, each part of the next, and how much it counts. `summar` finds `summary` for `summarize`."""
    if _UNSPACED.match(term):
        return [(term, 1)]
    if len(term) <= 2 or " " in term:
        return [(f" {term} ", 1)]
    stem = term[: max(4, len(term) - 3)]
    return [(f" {stem}", 0.5), (f" {term}", 0.7), (f" {term} ", 1)]
