"""The prompts that earlier imports left in a catalog, and which of this import's prompts each one is."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from .. import marks
from ..definition import Definition
from ..marks import Mark


class Earlier(NamedTuple):
    path: str
    content: bytes
    mark: Mark


class Match(NamedTuple):
    earlier: Earlier
    has_changed: bool
    """Whether the source now says something else."""


def pair(prompts: Iterable[tuple[Definition, Mark]], catalog: list[Earlier]) -> dict[str, Match]:
    """The earlier prompt for each of `prompts` that has one, by the `source` of its mark."""
    by_source = {earlier.mark.source: earlier for earlier in catalog}
    matches: dict[str, Match] = {}
    new: list[tuple[Definition, Mark]] = []
    former_names: dict[str, str] = {}  # a sheet that is downloaded again gets another name, but shares rows
    for definition, mark in prompts if catalog else ():
        if earlier := by_source.get(mark.source) or by_source.get(marks.of_wording(definition)):
            matches[mark.source] = Match(earlier, has_changed=False)
            former_names[earlier.mark.file] = mark.file
        else:
            new.append((definition, mark))

    def pair_by(key: Callable[[Mark], Hashable], *, by_place: bool = False) -> None:
        """Pair what is left, where both are from one file and have the same key. Namesakes are paired in order."""
        taken = {match.earlier.path for match in matches.values()}
        before: dict[Hashable, list[Earlier]] = defaultdict(list)
        for earlier in sorted(catalog, key=_position):
            if earlier.path not in taken:
                before[former_names.get(earlier.mark.file, earlier.mark.file), key(earlier.mark)].append(earlier)
        now: dict[Hashable, dict[str, Definition]] = defaultdict(dict)
        for definition, mark in new:
            if mark.source not in matches:
                now[mark.file, key(mark)][mark.source] = definition
        for shared, definitions in now.items():
            places = {earlier.mark.origin for earlier in before[shared]}
            if not len(definitions) == len(before[shared]) == len(places):
                continue  # their order does not tell which is which
            for (source, definition), earlier in zip(definitions.items(), before[shared], strict=True):
                # With another name and another text, it is another prompt in the same row.
                if not (by_place and earlier.mark.written and (definition.name or definition.title)):
                    matches[source] = Match(earlier, has_changed=True)

    pair_by(lambda mark: (mark.name, mark.text))
    pair_by(lambda mark: mark.name)
    pair_by(lambda mark: mark.text)
    pair_by(lambda mark: (mark.name, mark.origin))
    pair_by(lambda mark: mark.origin, by_place=True)
    return matches


def _position(earlier: Earlier) -> list[int]:
    """The numbers of its row or line."""
    return [int(number) for number in re.findall(r"\d{1,9}", earlier.mark.origin)]
