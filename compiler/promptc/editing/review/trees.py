"""Gives the merge what it needs of three versions of a repository, and makes a fourth of its result."""

from collections.abc import Mapping
from typing import NamedTuple

from promptc_runtime import PromptcError

from ..merging import Clash, Side, find_renames, merge_files
from .repository import Entry, Repository, Tree, differing, overlaid


class Clashes(PromptcError):
    def __init__(self, clashes: list[Clash]) -> None:
        super().__init__("Somebody else changed the same lines.")
        self.clashes = clashes


class MergedTree(NamedTuple):
    tree: Tree
    moves: dict[str, str]
    """My files that have another name now, as the catalog calls them."""


def merge_trees(
    repository: Repository, base: Tree, mine: Tree, theirs: Tree, keep: Side | Mapping[str, Side]
) -> MergedTree:
    """`keep` says who wins a clash, in all files or by file. Those that it leaves open raise `Clashes`."""
    changed = differing(base, mine)
    if all(theirs.get(path) == base.get(path) for path in changed):
        return MergedTree(overlaid(theirs, mine, changed), {})
    paths = set(changed)
    if any(path in base and path not in theirs for path in changed):  # they may have renamed it
        paths |= base.keys() ^ theirs.keys()
    names = {_name(repository, path): path for path in paths}
    trees = base, mine, theirs
    contents = repository.contents({tree[path] for tree in trees for path in paths if path in tree})
    old, ours, others = ({name: contents[tree[path]] for name, path in names.items() if path in tree} for tree in trees)
    merged = merge_files(old, ours, others, keep)
    if merged.clashes:
        raise Clashes(merged.clashes)
    result = {path: entry for path, entry in theirs.items() if path not in paths}
    oids = {content: entry.oid for entry, content in contents.items()}
    for name, content in merged.files.items():
        path = names[name]
        oid = oids.get(content) or repository.text("hash-object", "-w", "--stdin", given=content)
        result[path] = Entry(_mode(oid, base.get(path), mine.get(path), theirs.get(path)), oid)
    return MergedTree(result, merged.moves)


def renames_between(repository: Repository, before: Tree, after: Tree) -> dict[str, str]:
    """The new name of each of the catalog's files that was renamed, by its old one."""
    gone, new = before.keys() - after.keys(), after.keys() - before.keys()
    if not gone or not new:
        return {}
    contents = repository.contents({*map(before.__getitem__, gone), *map(after.__getitem__, new)})
    return find_renames(
        {_name(repository, path): contents[before[path]] for path in gone},
        {_name(repository, path): contents[after[path]] for path in new},
    )


def _name(repository: Repository, path: str) -> str:
    """What the catalog calls the file. One outside the catalog starts with `/`."""
    return repository.name_of(path) if path.startswith(repository.prefix) else f"/{path}"


def _mode(oid: str, base: Entry | None, mine: Entry | None, theirs: Entry | None) -> str:
    """Whether the merged file is a link, a program or a plain file: as on the side whose content it has."""
    sides = [entry for entry in ((theirs, mine) if mine == base else (mine, theirs)) if entry]
    return next((entry for entry in sides if entry.oid == oid), sides[0]).mode
