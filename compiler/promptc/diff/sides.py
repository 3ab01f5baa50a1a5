"""From what was typed for OLD and NEW to two compiled catalogs."""

import os
import re
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import promptc_runtime
from promptc_runtime import Catalog, PromptcError
from promptc_runtime.words import count

from ..compile.pipeline import compile_settings
from ..compile.unit import Unit
from ..diagnostics import Diagnostic
from ..source.files import SETTINGS
from ..source.git import GitError, top_of
from ..workspace import Progress, Workspace
from ..workspace.loading import BuildError
from . import git

_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_IN_GIT = re.compile(r"((?:[^:{]|\{[^}]*\})++):(.*)", re.DOTALL)
"""A colon between braces, as in `main@{10:30}`, is part of the revision."""


class NotFound(PromptcError):
    """What was typed is no folder, bundle or path in git."""


@dataclass
class Side:
    catalog: Catalog
    is_named: bool = True
    """False if the catalog's name is merely its folder's."""
    units: dict[str, Unit] = field(default_factory=dict)
    errors: list[Diagnostic] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """Sentences on what is missing from `catalog`."""
    workspace: Workspace | None = None
    """If it is a folder that stays on the disk."""


def read_sides(old: str, new: str, progress: Progress = iter) -> tuple[Side, Side]:
    """The new side must have no errors. The old one may, or the change that mends them could not be reviewed."""
    with tempfile.TemporaryDirectory(prefix="promptc-") as scratch:
        after = _read(new, Path(scratch, "new"), None, progress)
        if after.errors:
            raise BuildError(after.errors, new)
        before = _read(old, Path(scratch, "old"), after, progress)
    if before.errors:
        errors = count(len(before.errors), "error")
        before.unread.append(f"{old} has {errors}. A prompt that had one cannot be compared, and is shown whole.")
    return before, after


def read_old(typed: str, progress: Progress = iter) -> Side:
    with tempfile.TemporaryDirectory(prefix="promptc-") as scratch:
        return _read(typed, Path(scratch), None, progress)


def read_tree(repository: Path, tree: str, name: str, reusable: dict[str, Unit]) -> Side:
    """A catalog that is a tree in git, as if it were in a folder called `name`. It may have errors."""
    with tempfile.TemporaryDirectory(prefix="promptc-") as scratch:
        item = git.Item(repository / name, tree, is_folder=True)
        return _read_folder(git.Repository(repository), item, Path(scratch, name), reusable, iter)


def _read(typed: str, scratch: Path, other: Side | None, progress: Progress) -> Side:
    """What `other` has compiled is not compiled again."""
    reusable = other.units if other else {}
    if os.path.isdir(typed):
        workspace = Workspace(typed, cached="all")
        return replace(_compile(workspace, reusable, progress), workspace=workspace)
    if os.path.exists(typed):
        return Side(promptc_runtime.load(typed))
    if _DRIVE.match(typed) or not (named := _IN_GIT.fullmatch(typed)):
        raise NotFound(f"There is no folder or bundle called {typed}. For a folder in git, write REVISION:path.")
    revision, path = named.groups()
    try:
        repository = git.Repository(Path.cwd())
    except GitError as error:
        if top_of(Path.cwd()):
            raise
        raise PromptcError(f"`{typed}` is a version in git, but this folder is in no git repository.") from error
    if not (item := repository.find(revision, path)):
        raise NotFound(f"There is no {path} in `{revision}`.")
    if not item.oid:
        note = f"There is no {path} in {revision}, so it counts as empty."
        return Side(Catalog({"name": ""}, ()), is_named=False, notes=[note])
    copy = scratch / item.place.name
    if item.is_folder and other and other.workspace and not other.workspace.files.refused:
        changes = repository.differences(item, other.workspace.files)
        if changes is not None:
            return side_of(other.workspace.with_changes(changes, name=item.place.name))
    if item.is_folder:
        return _read_folder(repository, item, copy, reusable, progress)
    repository.copy(item, copy)
    return Side(_bundle(copy, typed))


def _read_folder(
    repository: git.Repository, item: git.Item, copy: Path, reusable: dict[str, Unit], progress: Progress
) -> Side:
    lacking = repository.copy(item, copy)
    side = _compile(Workspace(copy), reusable, progress)
    side.unread += (f"This clone lacks the submodule {path}. {git.FETCH_SUBMODULES}" for path in lacking)
    return side


def _bundle(copy: Path, typed: str) -> Catalog:
    try:
        return promptc_runtime.load(copy)
    except PromptcError as error:
        raise PromptcError(str(error).replace(str(copy), typed)) from error


def _compile(workspace: Workspace, reusable: dict[str, Unit], progress: Progress) -> Side:
    # A workspace checks each unit against the content of the files it came from, so the other side's serve too.
    workspace.units = reusable | workspace.units
    workspace.refresh(progress)
    return side_of(workspace)


def side_of(workspace: Workspace) -> Side:
    return Side(workspace.catalog, _is_named(workspace), workspace.units, workspace.errors())


def _is_named(workspace: Workspace) -> bool:
    if SETTINGS not in workspace.files.found:
        return False
    if workspace.catalog.info["name"] != workspace.name:
        return True
    return bool(compile_settings(workspace.files, "", None)[0].info["name"])
