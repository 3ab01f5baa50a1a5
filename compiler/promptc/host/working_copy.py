"""One author's own copy of a team's catalog, and how it stands to what is published and to her reviews.

Its base is the tree that her changes were made to. That is the published one, except that a file in which she has to
choose between her lines and another's stays as it was until she has.
"""

import shutil
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from ..editing import storage
from ..editing.change import Change
from ..editing.merging import Clash, find_renames
from ..source import disk, journal
from ..source.files import Files
from ..workspace import Workspace
from . import folders
from .home import key_of
from .rebasing import Keep, rebase
from .repository import EMPTY, Changes, Repository
from .reviews import OPEN, Review
from .team import Team


class Outline(NamedTuple):
    """A review, carried over to her base, without its files' content."""

    fingerprints: dict[str, str | None]
    clashes: bool


class WorkingCopy:
    """It is for one thread at a time, and nothing else may write to its folder meanwhile."""

    def __init__(self, team: Team, person: str) -> None:
        """Opens her copy, or makes it."""
        self.team, self.person = team, person
        self._reference = f"refs/authors/{key_of(person)}"
        self.clashes: list[Clash] = []
        self._merged_with: tuple[str, Files | None] = ("", None)
        """The published tree that arrived last, and her files after that."""
        self._known_changes: tuple[Files | None, str, list[str]] = (None, "", [])
        self._known_renames: tuple[list[str], dict[str, str]] = ([], {})
        folder = team.home.working_copy(team.name, person)
        self.base = team.repository.look_up(self._reference) or EMPTY
        if not folder.exists():
            self._make()
        journal.recover(folder)
        self.workspace = Workspace(folder, like=team.release.workspace)
        self.workspace.refresh()

    def _make(self) -> None:
        """The folder gets its name last, so that one which a crash left half made is never taken for her work."""
        team, tree = self.team, self.team.release.tree
        folder = team.home.working_copy(team.name, self.person)
        unfinished = folder.with_name(f".{folder.name}")
        shutil.rmtree(unfinished, ignore_errors=True)
        try:
            folders.fill(unfinished, team.repository.files(tree))
            self._set_base(tree)
            disk.rename(unfinished, folder)
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)

    def reviews(self) -> list[Review]:
        """Those of her changes that are still open."""
        return [review for review in self._records() if review.state in OPEN]

    def _records(self) -> list[Review]:
        return [review for review in self.team.reviews if review.person == self.person and review.is_in_working_copy]

    def changed(self) -> list[str]:
        """The files that she has saved, and that are not published."""
        files, base, paths = self._known_changes
        if files is not self.workspace.files or base != self.base:
            files = self.workspace.files
            paths = folders.differing(files, self.team.repository.digests(self.base))
            self._known_changes = files, self.base, paths
        return paths

    def read(self, paths: Collection[str]) -> Changes:
        return {path: storage.read(self.workspace.files, path) for path in paths}

    def sent(self, review: Review) -> Changes:
        """What a review changes in her base."""
        repository = self.team.repository
        return rebase(repository, review.base, repository.changes(review.base, review.tree), self.base, "mine").for_them

    def outline(self, review: Review) -> Outline:
        return _outline(self.team.repository, review.base, review.tree, self.base)

    def unsent(self) -> list[str]:
        """The files that she has saved, and that are neither published nor, as they are now, in a review."""
        paths = set(self.changed())
        for review in self.reviews():
            for path, fingerprint in self.outline(review).fingerprints.items():
                if self.workspace.files.fingerprint(path) == fingerprint:
                    paths.discard(path)
                else:
                    paths.add(path)
        return sorted(paths)

    def renames(self) -> Mapping[str, str]:
        """The old path of each file that she has renamed, by its new one."""
        paths, found = self.changed(), self.workspace.files.found
        if self._known_renames[0] is not paths:
            gone = self.team.repository.read(self.base, [path for path in paths if path not in found])
            new = [path for path in paths if gone and path not in self.team.repository.digests(self.base)]
            contents = {path: content or b"" for path, content in self.read(new).items()}
            self._known_renames = paths, {new: old for old, new in find_renames(gone, contents).items()}
        return self._known_renames[1]

    def chosen(self, paths: Collection[str]) -> set[str]:
        """Those of `paths` that are unsent. A renamed file counts under both its names."""
        renames = self.renames()
        return {*paths, *(renames[path] for path in paths if path in renames)} & set(self.unsent())

    def is_behind(self) -> bool:
        """Whether `catch_up` may have something to do."""
        tree, files = self._merged_with
        if self.clashes and files is not self.workspace.files:  # she may have typed the other's lines herself
            return True
        return tree != self.team.release.tree or any(review.state == "published" for review in self._records())

    def catch_up(self, keep: Keep = None) -> None:
        """Merges what has been published into her files. `keep` says whose lines to take where they clash."""
        repository = self.team.repository
        for review in self._records():
            if review.state == "published":
                # What she has typed since builds on what she sent, and must not clash with it.
                self._set_base(repository.with_changes(self.base, self.sent(review)))
                self.team.reviews.update(review, is_in_working_copy=False)
        release, clashes = self.team.release, []
        if self.base != release.tree:
            # What is about to be replaced is read from the disk, which a save reaches before the workspace.
            mine = self.read({*self.changed(), *repository.differing(self.base, release.tree)})
            rebased = rebase(repository, self.base, mine, release.tree, keep)
            self.workspace.share(release.workspace)
            self.write(rebased.for_me, rebased.merged.moves)
            # After a crash before this line, the same changes arrive again, and are found to be there.
            self._set_base(repository.with_changes(release.tree, rebased.held_back))
            clashes = rebased.merged.clashes
        self.clashes, self._merged_with = clashes, (release.tree, self.workspace.files)

    def write(self, changes: Changes, moves: Mapping[str, str] | None = None) -> None:
        """History keeps the files that are replaced. Of very many, it keeps those that she had changed."""
        change = Change(self.workspace.files)
        change.update(changes, moves)
        change.commit(precious=set(self.changed()))
        self.workspace.refresh(changed=changes.keys())

    def _set_base(self, tree: str) -> None:
        self.team.repository.point(self._reference, tree)
        self.base = tree


@lru_cache(maxsize=1000)  # each open page asks every few seconds
def _outline(repository: Repository, base: str, tree: str, onto: str) -> Outline:
    changes = repository.changes(base, tree)
    rebased = rebase(repository, base, changes, onto)
    if clashes := bool(rebased.merged.clashes):
        rebased = rebase(repository, base, changes, onto, "mine")
    return Outline({path: storage.version(content) for path, content in rebased.for_them.items()}, clashes)
