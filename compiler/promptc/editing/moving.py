"""Moves a file, and rewrites the paths that would otherwise lead nowhere."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from promptc_runtime import PromptcError
from promptc_runtime.words import quoted

from ..compile.pipeline import compile_settings
from ..diagnostics import Edit, Source, fixes
from ..source.files import SETTINGS, is_prompt
from ..source.reader import Mention
from ..workspace import Workspace
from . import storage
from .change import Change


def move_file(workspace: Workspace, path: str, target: str) -> list[str]:
    """For shared text, an attachment or a table. Returns the other files that were changed to name the new place."""
    if SETTINGS in (path, target) or is_prompt(target):
        raise PromptcError(f"{quoted(target)} would be read as a prompt or as settings. Start its name with `_`.")
    if set(target) & set("{}'#,[]"):  # the path is written into YAML and into tags as it is
        raise PromptcError("Choose a name without any of { } [ ] ' # and commas.")
    users = [unit.path for unit in workspace.units.values() if unit.reads.get(path)]
    mentions = {mention for user in users for mention in workspace.preview(user, {}).mentions}
    mentions.update(compile_settings(workspace.files, "", None)[1].mentions)
    edits: dict[Source, set[Edit]] = defaultdict(set)
    for mention in mentions:
        if mention.path == path:
            edits[mention.span.source].add(_retyped(mention, f"/{target}"))
        elif mention.span.source.path == path:
            edits[mention.span.source].update(anchored([mention], target))
    change = Change(workspace.files)
    for source, made in edits.items():
        if change.read_text(source.path) != source.text:
            raise storage.conflict(source.path)
        change.write(source.path, fixes.apply(source.text, made))
    change.move(path, target)
    change.commit()
    return sorted(source.path for source in edits if source.path != path)


def anchored(mentions: Iterable[Mention], target: str) -> set[Edit]:
    """Edits by which these paths, all in one file, lead to the same files once that one lies at `target`."""
    edits = set()
    for span, typed, path in mentions:
        folder = posixpath.dirname(span.source.path)
        if folder != posixpath.dirname(target) and not typed.lstrip().startswith(("/", "\\")):
            is_beside = folder and path == posixpath.normpath(posixpath.join(folder, typed.strip().replace("\\", "/")))
            at = span.start + len(span.text) - len(span.text.lstrip("\"' "))
            edits.add(Edit(at, at, f"/{folder}/" if is_beside else "/"))
    return edits


def _retyped(mention: Mention, typed: str) -> Edit:
    span = mention.span
    at = span.source.text.find(mention.typed, span.start, span.end)
    if at < 0:
        raise PromptcError(
            f"{quoted(span.source.path)} picks this file by an answer, so it must keep its name and place."
        )
    return Edit(at, at + len(mention.typed), typed)
