"""The prompts that earlier imports left in a catalog, and which of this import's prompts each one is."""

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
        """Pair what is left, where both are from one file and have the same key."""
        taken = {match.earlier.path for match in matches.values()}
        waiting: dict[Hashable, Earlier] = {}
        for earlier in catalog:
            if earlier.path not in taken:
                file = former_names.get(earlier.mark.file, earlier.mark.file)
                waiting.setdefault((file, key(earlier.mark)), earlier)
        for definition, mark in new:
            earlier_one = waiting.get((mark.file, key(mark)))
            if mark.source in matches or not earlier_one:
                continue
            if by_place and earlier_one.mark.written and (definition.name or definition.title):
                continue  # with another name and another text, it is another prompt in the same row
            matches[mark.source] = Match(waiting.pop((mark.file, key(mark))), has_changed=True)

    pair_by(lambda mark: (mark.name, mark.origin))
    pair_by(lambda mark: mark.name)
    pair_by(lambda mark: mark.text)
    pair_by(lambda mark: mark.origin, by_place=True)
    return matches
