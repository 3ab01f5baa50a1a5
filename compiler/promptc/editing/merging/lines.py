"""Merges two changed versions of a text, line by line."""

from collections.abc import Callable, Iterator
from typing import Literal

from ...diagnostics import Edit, fixes
from ...source.line_diff import line_edits

Side = Literal["mine", "theirs"]
Keep = Side | Literal["base"] | None
"""Whose version a clash gets. With None, a clash raises `Undecided`."""

Resolve = Callable[[str, str, str], str]
"""Gives the lines for a passage that both have changed, from its base version, mine and theirs."""


class Undecided(Exception):
    """Both changed the same part, and nobody has said whose version to keep."""


def merge_lines(base: str, mine: str, theirs: str, resolve: Resolve) -> str:
    if not all(text.endswith("\n") for text in (base, mine, theirs) if text):
        return _merge_open_ended(base, mine, theirs, resolve)
    ours, others = set(line_edits(base, mine)), set(line_edits(base, theirs))
    made = []
    for group in _overlapping(sorted(ours | others)):
        start, end = group[0].start, max(edit.end for edit in group)
        old = base[start:end]
        my_lines, their_lines = (_applied(old, start, side.intersection(group)) for side in (ours, others))
        if my_lines in (old, their_lines):
            made.append(Edit(start, end, their_lines))
        elif their_lines == old:
            made.append(Edit(start, end, my_lines))
        else:
            made.append(Edit(start, end, resolve(old, my_lines, their_lines)))
    return fixes.apply(base, made)


def _merge_open_ended(base: str, mine: str, theirs: str, resolve: Resolve) -> str:
    """Adding a line below a last line that has no line break does not count as changing that line."""
    closed = [text.removesuffix("\n") + "\n" if text else "" for text in (base, mine, theirs)]
    merged = merge_lines(closed[0], closed[1], closed[2], resolve)
    deciding = theirs if mine.endswith("\n") == base.endswith("\n") else mine
    return merged if deciding.endswith("\n") else merged.removesuffix("\n")


def _overlapping(edits: list[Edit]) -> Iterator[list[Edit]]:
    """Groups of edits that change the same lines, or add lines at the same place."""
    group: list[Edit] = []
    end = 0
    for edit in edits:
        if group and edit.start >= end and not group[-1].start == end == edit.end:
            yield group
            group = []
        group.append(edit)
        end = max(end, edit.end)
    if group:
        yield group


def _applied(passage: str, offset: int, edits: set[Edit]) -> str:
    return fixes.apply(passage, (Edit(start - offset, end - offset, text) for start, end, text in edits))
