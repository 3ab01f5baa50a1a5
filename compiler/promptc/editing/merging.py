"""Joins two people's changes to one text."""

from itertools import pairwise

from ..diagnostics import Edit, fixes
from ..source.line_diff import line_edits


def merge(base: str, mine: str, theirs: str) -> str | None:
    """None if both changed the same line, or added different lines at the same place."""
    edits = sorted({*line_edits(base, mine), *line_edits(base, theirs)})
    return None if any(_clash(first, second) for first, second in pairwise(edits)) else fixes.apply(base, edits)


def overrule(base: str, winner: str, loser: str) -> str:
    """Both people's changes, less those of `loser` that clash with one of `winner`."""
    kept = line_edits(base, winner)
    others = (edit for edit in line_edits(base, loser) if not any(_clash(*sorted((edit, each))) for each in kept))
    return fixes.apply(base, sorted({*kept, *others}))


def _clash(first: Edit, second: Edit) -> bool:
    return first.end > second.start or first.start == first.end == second.start == second.end
