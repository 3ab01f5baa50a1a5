"""Brings back a deleted file, or the wording of an earlier version."""

import posixpath
from contextlib import suppress

from promptc_runtime.words import quoted

from ..diagnostics import fixes
from ..format.names import name_from_path
from ..source import edits
from ..source.files import is_prompt
from ..workspace import Workspace
from . import change, prompt_text, prompts, storage
from .history import History, Version
from .moving import anchored
from .scaffold import schema_comment


def restore(workspace: Workspace, version: Version, name: str | None = None, title: str = "") -> str:
    """Bring back a file from `History.deleted`, and return its path.

    If another file has taken its place or one of its names, this raises `storage.Taken`. It then needs a new `name`.
    """
    history = History(workspace.files.root)
    content = history.read(version.id)
    path = _likely_place(workspace, version.path, content) if version.why == "trashed" else version.path
    if name is None:
        _check_free(workspace, path, content)
    elif is_prompt(path):
        path = prompts.free_path(workspace, posixpath.join(posixpath.dirname(path), name))
        if (text := storage.as_text(content)) is not None:
            content = storage.in_style_of(content, prompt_text.titled(prompt_text.without_names(text), title))
    else:
        path = posixpath.join(posixpath.dirname(path), name + posixpath.splitext(path)[1])
    change.create(workspace.files, path, content)
    history.bring_back(version, path)
    return path


def _check_free(workspace: Workspace, path: str, content: bytes) -> None:
    if is_prompt(path):
        for name in workspace.preview(path, {path: content}).names:
            prompts.check_name_free(workspace, name)
    if storage.is_taken(workspace.files, path):
        raise storage.Taken(f"There is another file called {quoted(path)} now.")


def earlier_wording(workspace: Workspace, path: str, id: str, now: str) -> str | None:
    """A version's text, as it can stand at `path` today. None if it is no text.

    A prompt that has been renamed or moved since keeps the names that it has `now`, and still finds its files.
    """
    history = History(workspace.files.root)
    text, former = storage.as_text(history.read(id)), history.former_path(id) or path
    if text is None or not is_prompt(path):
        return text
    if former != path:
        mentions = workspace.preview(former, {former: text.encode()}).mentions
        own = [mention for mention in mentions if mention.span.source.path == former]
        text = fixes.apply(text, anchored(workspace.files, own, path))
        text = text.replace(schema_comment(workspace.folder, former), schema_comment(workspace.folder, path), 1)
    with suppress(edits.CannotEdit):
        if name_from_path(former) != name_from_path(path):
            text = prompt_text.titled(text, prompt_text.title_of(now))
        text = prompt_text.with_names_of(text, now)
    return text


def _likely_place(workspace: Workspace, name: str, content: bytes) -> str:
    """The old trash has no record of folders: it is where prompts look for the file, or where it finds its own."""
    if not is_prompt(name):
        sought = {path for unit in workspace.units.values() if not unit.prompt for path in unit.reads}
        paths = sorted((path for path in sought if posixpath.basename(path) == name), key=len) or [name]
        return next((path for path in reversed(paths) if (workspace.folder / path).parent.is_dir()), paths[0])
    folders = sorted({"", *map(posixpath.dirname, workspace.files.found)}, key=lambda folder: (len(folder), folder))
    paths = [path for folder in folders[:200] if is_prompt(path := posixpath.join(folder, name))] or [name]
    at_its_depth = [path for path in paths if content.startswith(schema_comment(workspace.folder, path).encode())]
    return max(at_its_depth or paths, key=lambda path: len(workspace.preview(path, {path: content}).mentions))
