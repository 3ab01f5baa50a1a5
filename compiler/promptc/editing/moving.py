"""Moves a file, and rewrites the paths that would otherwise lead nowhere."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from promptc_runtime import PromptcError
from promptc_runtime.words import quoted

from ..compile.pipeline import compile_settings
from ..diagnostics import Edit, Source, fixes
from ..source.files import SETTINGS, Files, is_prompt
from ..source.reader import Mention
from ..workspace import Workspace
from . import storage
from .change import Change
from .meaning import check_catalog


def move_file(workspace: Workspace, path: str, target: str) -> None:
    """For shared text, an attachment or a table."""
    if SETTINGS in (path, target) or is_prompt(target):
        raise PromptcError(f"{quoted(target)} would be read as a prompt or as settings. Start its name with `_`.")
    if set(target) & set("{}'#,[]"):  # the path is written into YAML and into tags as it is
        raise PromptcError("Choose a name without any of { } [ ] ' # and commas.")
    change = moving(workspace, path, target)
    check_catalog(workspace, change)
    change.commit()


def moving(workspace: Workspace, path: str, target: str) -> Change:
    """A change that moves the file, and keeps every path that leads to it or from it right."""
    change = Change(workspace.files)
    change.move(path, target)
    users = [unit.path for unit in workspace.with_changes({}).units.values() if unit.reads.get(path)]
    mentions = {mention for user in users for mention in workspace.preview(user, {}).mentions}
    mentions.update(compile_settings(workspace.files, "", None)[1].mentions)
    edits: dict[Source, set[Edit]] = defaultdict(set)
    for mention in mentions:
        if mention.path == path:
            edits[mention.span.source].add(_retyped(mention, f"/{target}"))
        elif mention.span.source.path == path:
            edits[mention.span.source].update(anchored(workspace.files, [mention], target))
    for source, made in edits.items():
        if change.read_text(source.path) != source.text:
            raise storage.conflict(source.path)
        change.write(source.path, fixes.apply(source.text, made))
    return change


def anchored(files: Files, mentions: Iterable[Mention], target: str) -> set[Edit]:
    """Edits by which these paths, all in one file, lead to the same files once that one lies at `target`."""
    edits = set()
    for span, typed, path in mentions:
        folder, typed = posixpath.dirname(span.source.path), typed.strip().replace("\\", "/")
        if folder == posixpath.dirname(target) or typed.startswith("/"):
            continue
        at = span.start + len(span.text) - len(span.text.lstrip("\"' "))
        if folder and path == _beside(span.source.path, typed):
            edits.add(Edit(at, at, f"/{folder}/"))
        elif "/" in target and _beside(target, typed) in files.found:  # it has a namesake in the new folder
            edits.add(Edit(at, at, "/"))
    return edits


def _beside(path: str, typed: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), typed))


def _retyped(mention: Mention, typed: str) -> Edit:
    span = mention.span
    at = span.source.text.find(mention.typed, span.start, span.end)
    if at < 0:
        raise PromptcError(
            f"{quoted(span.source.path)} picks this file by an answer, so it must keep its name and place."
        )
    return Edit(at, at + len(mention.typed), typed)
