"""Gemini CLI's commands."""

import re
from collections.abc import Iterator

from ..attachments import attach
from ..commands import appended_input, whole_input
from ..data import described, text
from ..definition import Result, Skipped, fill
from ..parsing import load
from ..prose import is_setting
from ..sources import File

_ARGS = re.compile(r"\{\{args\}\}")
_INJECTION = re.compile(r"([!@])\{((?:[^{}]|\{\{?[^{}]*\}\}?)*+)\}")


def read(file: File) -> Iterator[Result]:
    keys = load(file.text(), ".toml")
    body = text(keys.get("prompt")).removesuffix("\n")
    if not body or (is_setting(body) and "commands" not in file.inside.parts):
        yield Skipped("It has no `prompt`.")
        return
    folders = file.inside.parts[:-1]
    start = max((n + 1 for n, folder in enumerate(folders) if folder in ("commands", "gemini", ".gemini")), default=1)
    definition = described(keys, "-".join((*folders[start:], file.inside.stem)))
    definition.leave_out(keys, ("prompt",))
    definition.is_command = True
    template = fill(body, _ARGS, lambda _: whole_input(definition, key="args"))
    definition.add("user", template + appended_input(definition, key="args"), body)
    for sign, inside in _INJECTION.findall(body):
        if sign == "!":
            definition.needs_shell(inside.strip())
        elif not attach(definition, file, inside.strip()):
            definition.needs_file(inside.strip())
    yield definition
