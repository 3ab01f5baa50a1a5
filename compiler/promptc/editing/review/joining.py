"""Joins two versions of a repository, file by file and within a file by lines. No conflict marker is ever written."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from promptc_runtime import PromptcError

from ...source.files import decode
from .. import merging, storage
from .repository import Entry, Repository, Tree, differing, overlaid

Side = Literal["mine", "theirs"]


class Clash(NamedTuple):
    path: str
    """As the catalog calls it."""
    texts: tuple[str, str, str] | None
    """Before, mine and theirs, where a file that is not there is empty. None if one is not text."""
    deleted_by: Side | None


class Clashes(PromptcError):
    def __init__(self, clashes: list[Clash]) -> None:
        super().__init__("Somebody else changed the same lines.")
        self.clashes = clashes


def join(repository: Repository, base: Tree, mine: Tree, theirs: Tree, keep: Side | Mapping[str, Side]) -> Tree:
    """`keep` says who wins a clash, in all files or by file. Those that it leaves open raise `Clashes`."""
    changed = differing(base, mine)
    joined, clashes = overlaid(theirs, mine, changed), []
    for path in changed:
        if theirs.get(path) in (base.get(path), mine.get(path)):
            continue
        name, entries = repository.name_of(path), (base.get(path), mine.get(path), theirs.get(path))
        outcome = _join_file(repository, name, entries, keep if isinstance(keep, str) else keep.get(name))
        if isinstance(outcome, Clash):
            clashes.append(outcome)
        elif outcome:
            joined[path] = outcome
        else:
            joined.pop(path, None)
    if clashes:
        raise Clashes(clashes)
    return joined


def _join_file(
    repository: Repository, name: str, entries: tuple[Entry | None, ...], winner: Side | None
) -> Entry | Clash | None:
    _, mine, theirs = entries
    contents = [content for entry in entries if (content := _text_in(repository, entry)) is not None]
    texts = (decode(contents[0]), decode(contents[1]), decode(contents[2])) if len(contents) == 3 else None
    if mine and theirs and texts and (text := _join_lines(*texts, winner)) is not None:
        content = storage.in_style_of(contents[2], text)
        return Entry(theirs.mode, repository.text("hash-object", "-w", "--stdin", given=content))
    if winner:
        return mine if winner == "mine" else theirs
    return Clash(name, texts, "mine" if not mine else "theirs" if not theirs else None)


def _join_lines(base: str, mine: str, theirs: str, winner: Side | None) -> str | None:
    if not winner:
        return merging.merge(base, mine, theirs)
    return merging.overrule(base, mine, theirs) if winner == "mine" else merging.overrule(base, theirs, mine)


def _text_in(repository: Repository, entry: Entry | None) -> bytes | None:
    """None for what cannot be joined by lines: a link, a submodule, a pointer of Git LFS, or other than text."""
    if entry and not entry.mode.startswith("100"):
        return None
    content = repository.content(entry)
    return None if storage.why_read_only(content) or content.startswith(b"version https://git-lfs") else content
