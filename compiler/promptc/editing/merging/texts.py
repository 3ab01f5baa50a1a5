"""Merges two changed versions of one text file: YAML by key, and all else by line."""

from contextlib import suppress
from functools import partial
from typing import Any

from ...source import edits
from ...source.splices import comments_in
from .keys import choose, merge_data
from .lines import Keep, Undecided, merge_lines


def merge_text(path: str, base: str, mine: str, theirs: str, keep: Keep = None) -> str | None:
    """Both people's changes. Where they clash, that part is as `keep` says. Without `keep`, a clash gives None."""
    if mine in (base, theirs):
        return theirs
    if theirs == base:
        return mine
    try:
        if path.lower().endswith((".yaml", ".yml")):
            with suppress(edits.CannotEdit):
                return _merge_yaml(base, mine, theirs, keep)
        if path.lower().endswith((".csv", ".tsv")):
            return merge_lines(base, mine, theirs, partial(_both_rows, keep))
        return merge_lines(base, mine, theirs, partial(choose, keep))
    except Undecided:
        return None


def _both_rows(keep: Keep, base: str, mine: str, theirs: str) -> str:
    """Two people can both add rows at one place in a table, unless two of those rows start with the same cell."""
    if not base and _first_cells(mine).isdisjoint(_first_cells(theirs)):
        return theirs + mine
    return str(choose(keep, base, mine, theirs))


def _first_cells(rows: str) -> set[str]:
    return {row.replace(";", ",").replace("\t", ",").partition(",")[0] for row in rows.splitlines()}


def _merge_yaml(base: str, mine: str, theirs: str, keep: Keep) -> str:
    """The keys decide what the file says. The lines give its layout, wherever they come to the same."""
    wanted = merge_data(edits.tree(base).data(), edits.tree(mine).data(), edits.tree(theirs).data(), keep)
    layouts = [
        merge_lines(base, mine, theirs, partial(choose, keep or "theirs")),
        merge_lines(base, mine, theirs, lambda _, ours, others: others + ours),
        theirs,
    ]
    text = next((layout for layout in layouts if _data(layout) == wanted), None)
    if text is None:
        text = edits.put(next(layout for layout in layouts if _data(layout) is not None), (), wanted)
    return _with_new_comments(text, base, [mine, theirs])


def _data(text: str) -> Any:
    with suppress(edits.CannotEdit):
        return edits.tree(text).data()
    return None


def _with_new_comments(text: str, base: str, sides: list[str]) -> str:
    """A comment that somebody has added is kept, at the top of the file if its own place is gone."""
    known = {*comments_in(edits.tree(base)), *comments_in(edits.tree(text))}
    lost = dict.fromkeys(comment for side in sides for comment in comments_in(edits.tree(side)) if comment not in known)
    return "".join(f"{comment}\n" for comment in lost) + text
