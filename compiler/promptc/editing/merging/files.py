"""Merges two changed versions of a set of files. A change follows a file that the other side has renamed."""

from collections.abc import Mapping
from typing import NamedTuple

from ...source.files import SETTINGS, decode
from .. import storage
from .lines import Side
from .renames import find_renames
from .texts import merge_text

Contents = Mapping[str, bytes]


class Clash(NamedTuple):
    path: str
    """The file's path on my side, if it has one there. `keep` goes by this."""
    texts: tuple[str, str, str] | None = None
    """The merged text with the parts that clash as they were before, as mine, and as theirs. None if it is no text."""
    deleted_by: Side | None = None
    their_path: str | None = None
    """Where they have put it, if both have moved it."""


class Merged(NamedTuple):
    files: dict[str, bytes]
    """A file that is not here is deleted. One that still has a clash is as I have it."""
    clashes: list[Clash]
    moves: dict[str, str]
    """My files that have another path in `files`."""


def merge_files(
    base: Contents, mine: Contents, theirs: Contents, keep: Side | Mapping[str, Side] | None = None
) -> Merged:
    """Merge what both have changed since `base`. A file that is the same in all three can be left out of all three.

    `keep` says whose version the parts that clash get, in every file or by file.
    """
    my_moves, their_moves = find_renames(base, mine), find_renames(base, theirs)
    my_moves, their_moves = _unopposed(my_moves, their_moves, theirs), _unopposed(their_moves, my_moves, mine)
    merged = Merged({}, [], {})
    for path in sorted({*base, *mine, *theirs} - {*my_moves.values(), *their_moves.values()}):
        my_path, their_path = my_moves.get(path, path), their_moves.get(path, path)
        winner = keep.get(my_path) if isinstance(keep, Mapping) else keep
        outcome = _merge_file(my_path, base.get(path), mine.get(my_path), theirs.get(their_path), winner)
        target = their_path if my_path == path else my_path
        if len({path, my_path, their_path}) == 3:
            if not winner:
                outcome = (outcome if isinstance(outcome, Clash) else Clash(my_path))._replace(their_path=their_path)
            elif winner == "theirs":
                target = their_path
        if isinstance(outcome, Clash):
            merged.clashes.append(outcome)
            outcome, target = mine.get(my_path), my_path
        if outcome is not None:
            merged.files[target] = outcome
            if target != my_path and my_path in mine:
                merged.moves[my_path] = target
    return merged


def _unopposed(moves: dict[str, str], other_moves: dict[str, str], other: Contents) -> dict[str, str]:
    """The renames that do not lead to where the other side has put another file."""
    return {path: to for path, to in moves.items() if to not in other or other_moves.get(path) == to}


def _merge_file(
    path: str, base: bytes | None, mine: bytes | None, theirs: bytes | None, winner: Side | None
) -> bytes | Clash | None:
    if mine in (base, theirs):
        return theirs
    if theirs == base:
        return mine
    texts = None
    if all(map(_is_text, (base, mine, theirs))):
        texts = decode(base or b""), decode(mine or b""), decode(theirs or b"")
    # Two new files of one name are two things, and no two versions of one. Only the settings are always the same thing.
    if texts and mine is not None and theirs is not None and (base is not None or path.endswith(SETTINGS)):
        if (text := merge_text(path, *texts, winner)) is not None:
            return storage.in_style_of(theirs, text)
        return Clash(path, clashing_texts(path, *texts))
    if winner:
        return mine if winner == "mine" else theirs
    if mine is None:
        return Clash(path, texts, deleted_by="mine")
    if theirs is None:
        return Clash(path, texts, deleted_by="theirs")
    return Clash(path, texts)


def clashing_texts(path: str, base: str, mine: str, theirs: str) -> tuple[str, str, str]:
    """Three merged texts that differ only where the changes clash: as it was before, as mine, and as theirs."""
    before = merge_text(path, base, mine, theirs, "base")
    with_mine = merge_text(path, base, mine, theirs, "mine")
    with_theirs = merge_text(path, base, mine, theirs, "theirs")
    return before or "", with_mine or "", with_theirs or ""


def _is_text(content: bytes | None) -> bool:
    """A pointer of Git LFS looks like text, but stands for a file that is none."""
    return content is None or not (storage.why_read_only(content) or content.startswith(b"version https://git-lfs"))
