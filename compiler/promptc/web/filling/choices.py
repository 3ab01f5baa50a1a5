"""Searching an argument's choices, of which a table can give 100,000."""

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from promptc_runtime.model import Argument, Json, SharedChoices
from promptc_runtime.server.search import containing, fold

MOST_LISTED = 50
"""More choices than this are searched, and not shown all at once."""

_MOST_MATCHES = 20
_LONGEST_QUERY = 200
_MOST_WORDS = 6
_LONGEST_WORD = 30
_SHORTEST_START = 4


def is_searched(argument: Argument) -> bool:
    return len(argument.get("choices", ())) > MOST_LISTED


def option(argument: Argument, choice: str) -> Json:
    return {"value": choice, "label": argument.get("labels", {}).get(choice, choice)}


def search(argument: Argument, typed: str) -> Json:
    """The first choices that hold what was typed, and how many do. If none does, those that are spelt most like it."""
    choices = argument["choices"]
    memo = choices.memo if isinstance(choices, SharedChoices) else {}
    if "index" not in memo:
        memo["index"] = _Index(argument)
    numbers, total = memo["index"].search(typed[:_LONGEST_QUERY])
    return {"options": [option(argument, choices[n]) for n in numbers], "total": total}


class _Index:
    def __init__(self, argument: Argument) -> None:
        labels = argument.get("labels", {})
        self._texts = [fold(f"{labels.get(choice, '')} {choice}") for choice in argument["choices"]]
        self._holders: dict[str, list[int]] = defaultdict(list)
        """The numbers of the choices that have each word."""
        for n, text in enumerate(self._texts):
            for word in text.split():
                self._holders[word].append(n)
        self._words = sorted(self._holders)
        self._letters = set("".join(self._words))
        # A form asks again after each keystroke in any of its fields.
        self.search = lru_cache(32)(self._search)

    def _search(self, typed: str) -> tuple[list[int], int]:
        texts, query = self._texts, fold(typed)
        if query.isspace():
            return list(range(_MOST_MATCHES)), len(texts)
        found = containing(texts, typed)
        if not found:
            return self._near(query), 0
        start = query.rstrip()
        first = [n for n in found if texts[n].startswith(start)]
        exact = [n for n in first if texts[n] == query]
        best = dict.fromkeys(exact[:_MOST_MATCHES] + first[:_MOST_MATCHES] + found[:_MOST_MATCHES])
        return list(best)[:_MOST_MATCHES], len(found)

    def _near(self, query: str) -> list[int]:
        """Narrow the choices down by each word, the rarest first, and pass over a word that would leave none."""
        by_word = [self._holders_of_like(word[:_LONGEST_WORD]) for word in query.split()[:_MOST_WORDS]]
        found: set[int] = set()
        for holders in sorted(by_word, key=len):
            found = (found & holders) or found or holders
        return heapq.nsmallest(_MOST_MATCHES, found)

    def _holders_of_like(self, word: str) -> set[int]:
        """The choices with this word, or else with one that is a slip away, or else with one that starts like it."""
        like = [word] if word in self._holders else [w for w in _slips(word, self._letters) if w in self._holders]
        start = word
        while not like and len(start) >= _SHORTEST_START:
            first = bisect_left(self._words, start)
            like = [w for w in self._words[first : first + _MOST_MATCHES] if w.startswith(start)]
            start = start[:-1]
        return {n for w in like for n in self._holders[w]}


def _slips(word: str, letters: set[str]) -> Iterator[str]:
    """The word with one letter left out, swapped with the next, changed or added."""
    for n in range(len(word) + 1):
        before, after = word[:n], word[n:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in letters:
            yield before + letter + after[1:]
            yield before + letter + after
