"""The prompts that are saved from the chat, as ordinary files under `saved/`."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from promptc_runtime import RequestError
from promptc_runtime.words import quoted

from ..compile import placeholders
from ..compile.unit import Unit
from ..diagnostics import errors_in
from ..format.names import argument_name_from, is_argument_name, is_prompt_name, prompt_name_from
from ..source import writer
from ..source.files import WINDOWS_DEVICE
from ..workspace import Workspace
from . import change, prompts, storage
from .chat import FOLDER

_LONGEST_NAME_BYTES = 120


class Saved:
    """The prompts under `saved/` that a server with these tags shows. The workspace must be fresh for each call."""

    def __init__(self, workspace: Workspace, served_tags: Sequence[str] = ()) -> None:
        self._workspace, self._served_tags = workspace, served_tags

    def save(
        self, name: str, instruction: str, argument: str = "input", title: str = "", tags: Sequence[str] = ()
    ) -> str:
        name = unicodedata.normalize("NFC", name)
        _check(name, instruction, argument)
        try:
            return self._save(name, instruction, argument, title, tags)
        except storage.Taken:  # it says by what, which `--tag` may hide
            taken = f"The name `{name}` belongs to a prompt that cannot be replaced from here."
            raise RequestError(f"Nothing was saved. {taken} Choose another.") from None

    def _save(self, name: str, instruction: str, argument: str, title: str, tags: Sequence[str]) -> str:
        old = self._find(name)
        path = old.path if old else f"{FOLDER}/{name}.yaml"
        self._check_way(path)
        if not old:
            path = prompts.free_path(self._workspace, path)
        if not self._is_shown(tags):
            tags = [*tags, self._served_tags[0]]
        content = _file(name, instruction, argument, title, tags)
        if self._mistake(path, content):
            # House rules most often ask for these two.
            content = _file(name, instruction, argument, title or name, tags or [FOLDER])
            if mistake := self._mistake(path, content):
                raise RequestError(f"Nothing was saved. {mistake}")
        files = self._workspace.files
        if old:
            change.save(files, path, content.decode(), storage.version(storage.read(files, path)))
        else:
            change.create(files, path, content)
        return f"{'Replaced' if old else 'Saved'} the prompt `{name}`, in {path}. It takes `{argument}`."

    def remove(self, name: str) -> str:
        unit = self._find(unicodedata.normalize("NFC", name))
        if not unit:
            raise RequestError(f"No prompt called {quoted(name)} is in `{FOLDER}/`, and no other can be removed.")
        self._check_way(unit.path)
        change.delete(self._workspace.files, unit.path)
        return f"Removed the prompt `{unit.name}`."

    def _is_shown(self, tags: Sequence[str]) -> bool:
        served = {tag.casefold() for tag in self._served_tags}
        return not served or any(tag.casefold() in served for tag in tags)

    def _find(self, name: str) -> Unit | None:
        inside = (unit for path, unit in self._workspace.units.items() if path.startswith(f"{FOLDER}/"))
        shown = (unit for unit in inside if not unit.draft and self._is_shown(unit.tags))
        return next((unit for unit in shown if unit.name.casefold() == name.casefold()), None)

    def _check_way(self, path: str) -> None:
        location = self._workspace.files.root / path
        if Path(os.path.realpath(location)) != location:
            raise RequestError(f"Nothing was changed, because the way to {path} leads through a link.")

    def _mistake(self, path: str, content: bytes) -> str:
        """What `check` would say."""
        errors = errors_in(self._workspace.preview(path, {path: content}).diagnostics)
        if any(error.code == "duplicate-name" for error in errors):
            raise storage.Taken
        return " ".join(f"{error.message} {error.help}".strip() for error in errors[:5])


def _check(name: str, instruction: str, argument: str) -> None:
    if len(name.encode()) > _LONGEST_NAME_BYTES or len(argument.encode()) > _LONGEST_NAME_BYTES:
        raise RequestError("That name is too long. Choose a shorter `name` or `argument`.")
    if not is_prompt_name(name) or name[0] in "_.":
        raise RequestError(
            "A prompt's name holds letters, digits, `_`, `-` and `.`, and does not start with `_` or `.`. "
            f"Try `{prompt_name_from(name)}`."
        )
    if WINDOWS_DEVICE.match(name):
        raise RequestError(f"Windows keeps the name `{name}` for itself. Choose another.")
    if not is_argument_name(argument):
        raise RequestError(f"That cannot be an argument's name. Try `{argument_name_from(argument)}`.")
    if not instruction.strip():
        raise RequestError("The `instruction` is blank. Say what the prompt should ask for.")


def _file(name: str, instruction: str, argument: str, title: str, tags: Sequence[str]) -> bytes:
    prompt: dict[str, writer.Data] = {
        "name": name,
        "title": title,
        "description": instruction,
        "tags": tags,
        "arguments": {argument: "What to apply the instruction to."},
        "template": f"{_literal(instruction)}\n\n{{{{ {argument} }}}}\n",
    }
    return writer.dump({key: value for key, value in prompt.items() if value}).encode()


def _literal(text: str) -> str:
    """Besides tags, `{tone}` and its like are marked as meant, or the compiler would take them for mistyped tags."""
    if not re.search(r"\{[{%#]|\*\||<{7}|={7}", text) and not placeholders.find(text):
        return text
    return "\n".join(writer.raw(line) if re.search(r"[{｛\[$<%«*=]", line) else line for line in text.split("\n"))
