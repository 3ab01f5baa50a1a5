"""Finds prompts by the words in their names, titles, tags and descriptions, in any script."""

import heapq
import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..model import Entry
from ..words import without_accents

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
"""Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean: no space marks where a word ends."""
_WORD = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_CHARACTERS_READ = 2000
_MOST_TERMS = 64


class Index:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._by_name = {entry["name"].casefold(): n for n, entry in enumerate(entries)}
        self._weights: dict[str, dict[int, int]] = defaultdict(dict)
        for n, entry in enumerate(entries):
            for weight, text in _fields(entry):
                for word in _words(text):
                    self._weights[word][n] = weight
        self._vocabulary = sorted(self._weights)

    def search(self, query: str, most: int) -> tuple[list[Entry], int]:
        """The best matches, and how many there are in all. A blank query matches everything."""
        if not query.strip():
            return list(self._entries[:most]), len(self._entries)
        scores: dict[int, float] = defaultdict(float)
        for term in list(dict.fromkeys(_words(query)))[:_MOST_TERMS]:
            matches = self._matches(term)
            rarity = math.log(1 + len(self._entries) / (len(matches) or 1))
            for n, weight in matches.items():
                scores[n] += weight * rarity
        if (named := self._by_name.get(query.strip().casefold())) is not None:
            scores[named] = math.inf
        best = heapq.nsmallest(most, scores, key=lambda n: (-scores[n], len(self._entries[n]["name"]), n))
        return [self._entries[n] for n in best], len(scores)

    def _matches(self, term: str) -> dict[int, float]:
        """A word that shares only its start with the term counts for less: `summary` for `summarize`."""
        stem = term[: max(4, len(term) - 3)]
        end = stem + ("\U0010ffff" if len(term) > 2 else "\0")
        matches: dict[int, float] = {}
        for word in self._vocabulary[bisect_left(self._vocabulary, stem) : bisect_left(self._vocabulary, end)]:
            likeness = 1 if word == term else 0.7 if word.startswith(term) or term.startswith(word) else 0.4
            for n, weight in self._weights[word].items():
                if weight * likeness > matches.get(n, 0):
                    matches[n] = weight * likeness
        return matches


def _fields(entry: Entry) -> list[tuple[int, str]]:
    """Lightest first, so that a word's best place is the one that is kept."""
    return [
        (2, entry["description"]),
        (3, " ".join((*entry.get("tags", ()), *entry.get("aliases", ())))),
        (4, entry.get("title", "")),
        (5, entry["name"]),
    ]


def _words(text: str) -> Iterator[str]:
    """Without case or accents. Text that has no spaces gives each character and each pair."""
    for run, word in _WORD.findall(without_accents(text[:_CHARACTERS_READ]).casefold()):
        if word:
            yield word
        else:
            yield from (run[n : n + 2] for n in range(len(run) - 1))
            yield from run
