"""The changes that the form makes, applied to a file's text. Each touches only its own span."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel

from promptc_runtime import PromptcError

from ...editing import prompt_text
from ...editing.blanks import BlankRenaming
from ...editing.choices import ChoiceRenaming
from ...editing.merging import merge_text
from ...editing.renaming import rename_in_text
from ...format.definitions import Argument, PromptFile, SettingsFile
from ...source import edits
from ...source.files import SETTINGS
from ...source.nodes import Location
from ...workspace import Workspace

_PAIRS = "="
"""A mapping travels as `{"=": pairs}`, because JavaScript would put keys such as `2` and `1` in another order."""


class Change(BaseModel):
    op: Literal["text", "revert", "set", "insert", "remove", "move", "rename", "as_messages"]
    path: list[int | str] = []
    value: Any = ""
    to: int = 0
    name: str = ""
    since: str = ""
    """For `revert`, the text that goes back to `value`. What has been changed after it stays."""


def pack(data: Any) -> Any:
    if isinstance(data, dict):
        return {_PAIRS: [[key, pack(value)] for key, value in data.items()]}
    return [*map(pack, data)] if isinstance(data, list) else data


def _unpack(data: Any) -> Any:
    match data:
        case str():
            return data
        case list():
            return [*map(_unpack, data)]
        case {"=": list(pairs)} if all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
            return {str(key): _unpack(value) for key, value in pairs}
    raise PromptcError("A value is text, a list or a mapping.")


def apply(workspace: Workspace, file: str, text: str, changes: Iterable[Change]) -> tuple[str, str]:
    """The new text, and why a change was refused. The others are made all the same."""
    refusal = ""
    for change in changes:
        try:
            text = _apply(workspace, file, text, change)
        except PromptcError as error:
            refusal = str(error)
    return text, refusal


def _apply(workspace: Workspace, file: str, text: str, change: Change) -> str:
    path, value = change.path, _unpack(change.value)
    match change.op, path:
        case "text", _ if isinstance(value, str):
            return value
        case "revert", _ if isinstance(value, str):
            if (merged := merge_text(file, change.since, text, value)) is None:
                raise PromptcError("That place has been changed since, so it stays. History has the earlier versions.")
            return merged
        case "as_messages", _:
            return prompt_text.as_messages(text)
        case "set", [_, *_]:
            return _set(text, path, value, SettingsFile if file == SETTINGS else PromptFile)
        case "insert", [_, *_]:
            return edits.insert(text, path, value)
        case "remove", [_, *_]:
            return edits.remove(text, path)
        case "move", [_, *_] if change.to >= 0:
            return edits.move(text, path, change.to)
        case "rename", [("arguments" | "variables" | "tables") as section, str(old)]:
            return rename_in_text(workspace, file, text, BlankRenaming(section, old, change.name))
        case "rename", ["arguments", str(argument), "choices", step]:
            old = step if isinstance(step, str) else str(edits.tree(text).at(*path).data())
            return rename_in_text(workspace, file, text, ChoiceRenaming(argument, old, change.name))
        case "rename", [_, *_]:
            return edits.rename(text, path, change.name)
    raise PromptcError("That change does not fit the file.")


def _set(text: str, path: Location, value: Any, definition: type[PromptFile | SettingsFile]) -> str:
    """A new key of the file or of an argument goes where a reader expects it: the title above the wording."""
    root = edits.tree(text)
    if not root.child(path[0]):
        text = edits.insert(text, path[:1], "", _position(root.data(), path[0], definition.model_fields))
    elif len(path) == 3 and path[0] == "arguments" and not root.find(*path):
        known = root.at(*path[:2]).data()
        if isinstance(known, dict):
            return edits.insert(text, path, value, _position(known, path[2], ["title", *Argument.model_fields]))
    return edits.put(text, path, value)


def _position(present: Iterable[str], key: str | int, usual: Iterable[str]) -> int | None:
    order = list(usual)
    later = order[order.index(key) + 1 :] if isinstance(key, str) and key in order else []
    return next((n for n, other in enumerate(present) if other in later), None)
