"""Carries somebody's changes over from the version that they were made to, to a later one."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..editing.merging import Merged, Side, find_renames, merge_files
from .repository import Changes, Repository

Keep = Side | Mapping[str, Side] | None
Contents = Mapping[str, bytes]


@dataclass(frozen=True)
class Rebased:
    """Each version has only the files that either side changed."""

    base: Contents
    mine: Contents
    theirs: Contents
    merged: Merged

    @property
    def for_them(self) -> Changes:
        """What is to change in the later version."""
        return _changes(self.theirs, self.merged.files)

    @property
    def for_me(self) -> Changes:
        """What is to change in the copy that holds the changes."""
        return _changes(self.mine, self.merged.files)

    @property
    def held_back(self) -> Changes:
        """The files that clash, as they were before, under each name that they have had."""
        paths = {clash.path for clash in self.merged.clashes}
        if paths:
            paths |= {old for old, new in find_renames(self.base, self.mine).items() if new in paths}
            paths |= {new for old, new in find_renames(self.base, self.theirs).items() if old in paths}
        return {path: self.base.get(path) for path in paths}


def rebase(repository: Repository, base: str, changes: Changes, onto: str, keep: Keep = None) -> Rebased:
    arrived = repository.changes(base, onto)
    before = repository.read(base, changes.keys() | arrived.keys())
    mine, theirs = _applied(before, changes), _applied(before, arrived)
    return Rebased(before, mine, theirs, merge_files(before, mine, theirs, keep))


def _applied(contents: Contents, changes: Changes) -> Contents:
    return {path: content for path, content in {**contents, **changes}.items() if content is not None}


def _changes(old: Contents, new: Contents) -> Changes:
    return {path: new.get(path) for path in old.keys() | new.keys() if old.get(path) != new.get(path)}
