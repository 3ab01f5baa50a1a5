"""Creating, copying and renaming a prompt, under the same rules on names whoever asks."""

import posixpath
import re
import unicodedata

from promptc_runtime import PromptcError
from promptc_runtime.words import quoted

from ..format.names import is_prompt_name, name_from_path, prompt_name_from
from ..source.files import decode, is_prompt
from ..workspace import Workspace
from . import change, prompt_text, storage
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
    check_name_free(workspace, name, but)
    return path


def check_name_free(workspace: Workspace, name: str, but: str = "") -> None:
    for unit in workspace.units.values():
        if unit.path != but and name.casefold() in map(str.casefold, unit.names):
            holder = f"“{unit.title}” ({quoted(unit.path)})" if unit.title else quoted(unit.path)
            raise storage.Taken(f"The name {quoted(name)} is taken by {holder}. Choose another.")


def create(workspace: Workspace, path: str, text: str) -> None:
    """`path` is from `free_path`."""
    change.create(workspace.files, path, (schema_comment(workspace.folder, path) + text).encode())


def duplicate(workspace: Workspace, path: str, text: str, name: str, *, title: str = "") -> str:
    """The copy lies beside the original, so that it finds the same files. Returns its path."""
    target = free_path(workspace, posixpath.join(posixpath.dirname(path), name))
    change.create(workspace.files, target, prompt_text.titled(prompt_text.without_names(text), title).encode())
    return target


def rename(workspace: Workspace, path: str, typed: str, *, keep_alias: bool, title: str = "") -> str:
    """Give a prompt another name or folder, and return its new path. It must then say what it says now."""
    # These need the whole compiler, which a server that can save starts without.
    from .meaning import check_catalog
    from .moving import moving

    if path not in workspace.units:
        raise PromptcError(f"{quoted(path)} is no prompt that can be edited here.")
    target = free_path(workspace, typed, but=path)
    renaming = moving(workspace, path, target)
    text = renaming.read_text(path)
    text = text.replace(schema_comment(workspace.folder, path), schema_comment(workspace.folder, target), 1)
    if name_from_path(target) != name_from_path(path):
        text = prompt_text.renamed(text, name_from_path(target), workspace.units[path].name if keep_alias else None)
    renaming.write(path, prompt_text.titled(text, title))
    if posixpath.dirname(target) != posixpath.dirname(path) and not _is_understood(workspace, path):
        raise PromptcError("In that folder, this prompt might not find the files it uses. Mend its mistakes first.")
    check_catalog(workspace, renaming)
    renaming.commit()
    return target


def _is_understood(workspace: Workspace, path: str) -> bool:
    """A mistake can hide a path, so a prompt that cannot be rendered must name no file that lies beside it."""
    unit, folder = workspace.preview(path, {}), posixpath.dirname(path)
    if unit.untested or not folder:
        return True
    text, known = decode(workspace.files.peek(path)), {mention.path for mention in unit.mentions}
    beside = (other for other in workspace.files.materials if other.startswith(f"{folder}/") and other not in known)
    return not any(other.removeprefix(f"{folder}/") in text for other in beside)
