"""Creating, copying, renaming and restoring a prompt, under the same rules on names whoever asks."""

import posixpath
import re
import unicodedata

from promptc_runtime import PromptcError
from promptc_runtime.words import quoted

from ..compile.unit import Unit
from ..diagnostics import fixes
from ..format.names import is_prompt_name, name_from_path, prompt_name_from
from ..source.files import is_prompt
from ..workspace import Workspace
from . import change, prompt_text, storage
from .history import History, Version
from .scaffold import schema_comment


def free_path(workspace: Workspace, typed: str, but: str = "") -> str:
    """The file for a prompt called `typed`, which may start with a folder. No prompt but `but` may have that name.

    Whether another file is in the way is found out when this one is written.
    """
    *folders, last = re.split(r"[/\\]", unicodedata.normalize("NFC", typed).strip().removeprefix("./"))
    name = re.sub(r"\s+", "-", re.sub(r"(?i)\.ya?ml$", "", last).strip())
    path = "/".join([*folders, f"{name}.yaml"])
    if not is_prompt_name(name):
        raise PromptcError(
            f"{quoted(last) if last else 'Nothing'} cannot be a prompt's name, which holds letters, digits, "
            f"`_`, `-` and `.`. Try `{prompt_name_from(name)}`."
        )
    if not is_prompt(path.casefold()):
        raise PromptcError(
            f"{quoted(path)} would not be read as a prompt. Choose a name, other than `promptc`, "
            "in which no part starts with `_` or `.`."
        )
    storage.locate(workspace.files, path)
    for unit in workspace.units.values():
        if unit.path != but and name.casefold() in map(str.casefold, unit.names):
            holder = f"“{unit.title}” ({quoted(unit.path)})" if unit.title else quoted(unit.path)
            raise storage.Taken(f"The name {quoted(name)} is taken by {holder}. Choose another.")
    return path


def create(workspace: Workspace, path: str, text: str) -> None:
    """`path` is from `free_path`."""
    change.create(workspace.files, path, (schema_comment(workspace.folder, path) + text).encode())


def duplicate(workspace: Workspace, path: str, text: str, name: str, *, title: str = "") -> str:
    """The copy lies beside the original, so that it finds the same files. Returns its path."""
    target = free_path(workspace, posixpath.join(posixpath.dirname(path), name))
    change.create(workspace.files, target, prompt_text.titled(prompt_text.without_names(text), title).encode())
    return target


def rename(workspace: Workspace, path: str, typed: str, *, keep_alias: bool, title: str = "") -> str:
    """`typed` may start with another folder, from which the prompt still finds its files. Returns the new path."""
    from .moving import anchored  # it needs the whole compiler, which a server that can save starts without

    files, folder = workspace.files, workspace.folder
    content = storage.read(files, path)
    if content is None or not is_prompt(path) or (text := storage.as_text(content)) is None:
        raise PromptcError(f"{quoted(path)} is no prompt that can be edited here.")
    target = free_path(workspace, typed, but=path)
    before = workspace.preview(path, {path: content})
    if _files_used(before) != _files_used(workspace.preview(target, {target: content})):
        text = fixes.apply(text, anchored((m for m in before.mentions if m.span.source == (path, text)), target))
        if _files_used(before) != _files_used(workspace.preview(target, {target: text.encode()})):
            raise PromptcError("In that folder, this prompt would not find the files it uses. Mend its mistakes first.")
    text = text.replace(schema_comment(folder, path), schema_comment(folder, target), 1)
    if name_from_path(target) != name_from_path(path):
        text = prompt_text.renamed(text, name_from_path(target), before.name if keep_alias else None)
    renaming = change.Change(files)
    renaming.expect(path, storage.version(content))
    renaming.write(path, prompt_text.titled(text, title))
    renaming.move(path, target)
    renaming.commit()
    return target


def restore(workspace: Workspace, version: Version) -> str:
    """Bring back a file from `History.deleted`. Returns its path."""
    history = History(workspace.files.root)
    content = history.read(version.id)
    path = _likely_place(workspace, version.path, content) if version.why == "trashed" else version.path
    change.create(workspace.files, path, content)
    history.bring_back(version, path)
    return path


def _likely_place(workspace: Workspace, name: str, content: bytes) -> str:
    """The old trash has no record of folders: it is where prompts look for the file, or where it finds its own."""
    if not is_prompt(name):
        sought = {path for unit in workspace.units.values() if not unit.prompt for path in unit.reads}
        paths = sorted((path for path in sought if posixpath.basename(path) == name), key=len) or [name]
        return next((path for path in reversed(paths) if (workspace.folder / path).parent.is_dir()), paths[0])
    folders = sorted({"", *map(posixpath.dirname, workspace.files.found)}, key=lambda folder: (len(folder), folder))
    paths = [path for folder in folders[:200] if is_prompt(path := posixpath.join(folder, name))] or [name]
    at_its_depth = [path for path in paths if content.startswith(schema_comment(workspace.folder, path).encode())]
    return max(at_its_depth or paths, key=lambda path: len(_files_used(workspace.preview(path, {path: content}))))


def _files_used(unit: Unit) -> set[str]:
    return {path for path, fingerprint in unit.reads.items() if fingerprint and path != unit.path}
