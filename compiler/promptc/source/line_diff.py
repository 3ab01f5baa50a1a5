"""The one diff, in time that grows in step with its input. It is always right, and the shortest for short texts."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from ..diagnostics import Edit

_SHORT = 120
"""How many lines difflib is given at once. Its time grows with their square, or worse."""
_RUNS = (8, 3, 1)
"""How many equal lines in a row show that two texts are in step again. Each is tried on what the last left over."""


class Gap(NamedTuple):
    """Lines `old` to `old_end` give way to lines `new` to `new_end`."""

    old: int
    old_end: int
    new: int
    new_end: int


def line_edits(old: str, new: str) -> list[Edit]:
    """The changes to whole lines that turn `old` into `new`."""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    starts = [0, *accumulate(map(len, before))]
    return [
        Edit(starts[gap.old], starts[gap.old_end], "".join(after[gap.new : gap.new_end])) for gap in gaps(before, after)
    ]


def gaps(old: Sequence[str], new: Sequence[str]) -> Iterator[Gap]:
    """Where two lists of lines, or of words, differ."""
    return _gaps(old, new, Gap(0, len(old), 0, len(new)), _RUNS)


def _gaps(old: Sequence[str], new: Sequence[str], within: Gap, runs: Sequence[int]) -> Iterator[Gap]:
    i, i_end, j, j_end = within
    while i < i_end and j < j_end and old[i_end - 1] == new[j_end - 1]:
        i_end, j_end = i_end - 1, j_end - 1
    while i < i_end or j < j_end:
        if i < i_end and j < j_end and old[i] == new[j]:
            i, j = i + 1, j + 1
        elif i == i_end or j == j_end or not runs:
            yield Gap(i, i_end, j, j_end)
            return
        elif max(i_end - i, j_end - j) <= _SHORT:
            steps = SequenceMatcher(None, old[i:i_end], new[j:j_end], autojunk=False).get_opcodes()
            yield from (Gap(i + a, i + b, j + c, j + d) for kind, a, b, c, d in steps if kind != "equal")
            return
        else:
            gap = _until_in_step(old, new, Gap(i, i_end, j, j_end), runs[0])
            yield from _gaps(old, new, gap, runs[1:])
            i, j = gap.old_end, gap.new_end


def _until_in_step(old: Sequence[str], new: Sequence[str], within: Gap, run: int) -> Gap:
    """Look ahead in both texts at the same pace, so that the work done is never more than the lines passed."""
    i, i_end, j, j_end = within
    in_old: dict[tuple[str, ...], int] = {}
    in_new: dict[tuple[str, ...], int] = {}
    for ahead in range(max(i_end - i, j_end - j) - run + 1):
        a, b = i + ahead, j + ahead
        mine, theirs = tuple(old[a : min(a + run, i_end)]), tuple(new[b : min(b + run, j_end)])
        if mine == theirs and i_end - i == j_end - j:
            return Gap(i, a, j, b)
        in_old.setdefault(mine, a)
        in_new.setdefault(theirs, b)
        found = [Gap(i, a, j, in_new[mine])] if len(mine) == run and mine in in_new else []
        found += [Gap(i, in_old[theirs], j, b)] if len(theirs) == run and theirs in in_old else []
        if found:
            return min(found, key=lambda gap: abs((i_end - gap.old_end) - (j_end - gap.new_end)))
    return within
