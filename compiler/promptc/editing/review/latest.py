"""Moves the person's branch up to the team's, and carries the catalog's changes along."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from promptc_runtime import PromptcError

from ...source import disk, git
from ...source.files import Files, why_not_portable
from ..change import Change, locked
from ..merging import Side
from .repository import ASK, Repository, Tree, differing, overlaid
from .standing import Standing
from .trees import merge_trees


def get_latest(standing: Standing, keep: Mapping[str, Side]) -> list[str]:
    """Returns the catalog's files that changed."""
    repository = standing.repository
    if standing.base == standing.latest:
        return []
    if not repository.branch:
        raise PromptcError(f"This folder is set to one fixed version, and not to a branch. {ASK}")
    if standing.base != repository.head:
        raise PromptcError(f"This folder has commits of its own, which have to be joined with git itself. {ASK}")
    head, latest = repository.read(repository.head), repository.read(standing.latest)
    # With the incoming files in the index, git accepts those that an interrupted attempt has written already.
    with locked(repository.catalog), repository.scratch_index(set(differing(head, latest))) as index:
        saved = repository.read_index(index)
        mine = repository.with_catalog(head, saved)
        merged, moves = merge_trees(repository, standing.start, mine, latest, keep)
        staged = ("read-tree", "-m", "-i", repository.head, standing.latest)
        _check_ignored(repository, merged.keys() - mine.keys(), saved)
        repository.look_up("update-index", "-q", "--refresh", index=index)
        _check(repository, staged, None)
        plain = [path for path in differing(mine, merged) if _is_plain(repository, path, mine, merged)]
        change = _catalog_change(repository, merged, plain, moves)
        _check(repository, _switch(repository, mine, merged), index)  # after the change has noted what is on disk
        _update_the_rest(repository, mine, overlaid(merged, mine, plain), index)
        change.commit(precious={*map(repository.name_of, differing(head, mine))})
        repository.run(*staged)
        _move_branch(repository, standing.latest)
    return [repository.name_of(path) for path in differing(mine, merged) if repository.is_catalogs(path)]


def _switch(repository: Repository, old: Tree, new: Tree) -> tuple[str, ...]:
    """The command that takes the files from one tree to another. It refuses to touch one that differs from both."""
    return "read-tree", "-m", "-u", "--no-recurse-submodules", repository.write(old), repository.write(new)


def _is_plain(repository: Repository, path: str, mine: Tree, merged: Tree) -> bool:
    """Whether it is an ordinary file of the catalog. Links, new programs and the like are left to git."""
    before = mine[path].mode if path in mine else "100644"
    is_ordinary = before.startswith("100") and (path not in merged or merged[path].mode == before)
    return is_ordinary and repository.is_catalogs(path) and not why_not_portable(repository.name_of(path))


def _catalog_change(repository: Repository, merged: Tree, paths: list[str], moves: Mapping[str, str]) -> Change:
    try:
        contents = repository.checked_out(merged, [path for path in paths if path in merged])
    except git.GitError as error:
        raise PromptcError(f"The new files could not be unpacked, so nothing was changed. {error}") from None
    change = Change(Files(repository.catalog))
    change.update({repository.name_of(path): contents.get(path) for path in paths}, moves)
    return change


def _update_the_rest(repository: Repository, old: Tree, new: Tree, index: Path) -> None:
    """git writes these files in place. If it fails, they are put back, so that none is left half written."""
    if not (paths := differing(old, new)):
        return
    try:
        repository.run(*_switch(repository, old, new), index=index)
    except git.GitError as error:
        known = repository.read_index(index)
        with suppress(OSError, git.GitError):
            for path in set(paths) - known.keys():
                disk.remove(repository.top / path)
            listed = "".join(f"{path}\0" for path in paths if path in known)
            repository.run("checkout-index", "--force", "-z", "--stdin", given=os.fsencode(listed), index=index)
        advice = "Not every file could be replaced. Close any that is open in another program, and try again."
        raise PromptcError(f"{advice} {error}") from None


def _check_ignored(repository: Repository, arriving: Iterable[str], saved: Tree) -> None:
    """git would overwrite a file that it is told to ignore."""
    known = {path.casefold() for path in saved}
    for path in arriving:
        if path.casefold() not in known and os.path.isfile(repository.top / path):
            raise _in_the_way(path)


def _check(repository: Repository, command: tuple[str, ...], index: Path | None) -> None:
    try:
        repository.run(*command, "--dry-run", index=index)
    except git.GitError as error:
        if "index.lock" in error.said:
            raise PromptcError("Another program is using this repository. Try again in a moment.") from None
        path = error.said.partition("'")[2].rpartition("'")[0]
        raise _in_the_way(path) if path else error from None


def _in_the_way(path: str) -> PromptcError:
    return PromptcError(f"Your work on `{path}` would be overwritten, so nothing was changed. {ASK}")


def _move_branch(repository: Repository, commit: str) -> None:
    repository.run("update-ref", "-m", "promptc: get the latest", "HEAD", commit, repository.head)
    if repository.is_on("core.sparseCheckout"):  # or what arrived outside its folders would count as deleted
        repository.run("sparse-checkout", "reapply")
    repository.look_up("update-index", "-q", "--refresh")
