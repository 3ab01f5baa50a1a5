"""Codex's custom prompts."""

import re
from collections.abc import Iterator

from promptc_runtime.words import quoted

from ...compile.placeholders import Code
from ..commands import hint_in, opened, whole_input, word_of_input
from ..definition import Definition, PlainText, fill
from ..sources import File

_PLACEHOLDER = re.compile(r"\$(?:\$|(?P<name>[A-Z][A-Z\d_]*)(?![a-z])|(?P<digit>[1-9])(?!\w|[.,]\d))")
_HINT = re.compile(r"""(\[)?\b([A-Z][A-Z\d_]*)=["']?(?:<([^<>]*)>)?""")


def read(file: File) -> Iterator[Definition]:
    definition, keys, body = opened(file.text(), file.name)
    definition.leave_out(keys, ("argument-hint",))
    hint = hint_in(keys)
    hinted = {name: (bool(bracket), about) for bracket, name, about in _HINT.findall(hint)}
    has_whole, code = "$ARGUMENTS" in body, Code(body)

    def replace(match: re.Match[str]) -> str | None:
        name, is_code = match["name"], code.kind(match.start()) == "block"
        if name == "ARGUMENTS":
            return whole_input(definition, hint)
        if match[0] == "$$":
            return PlainText("$")
        if name not in hinted and (is_code or (not name and hinted)):
            definition.note(f"{quoted(match[0])} is left as text, since it seems to be a price or part of a program.")
            return None
        if not name:
            position = int(match["digit"])
            if has_whole:
                return word_of_input(definition, hint, position - 1)
            return definition.placeholder(f"argument_{position}")
        is_optional, about = hinted.get(name, (False, ""))
        argument = definition.argument(name)
        argument.required, argument.description = not is_optional, about
        return definition.placeholder(name)

    definition.add("user", fill(body, _PLACEHOLDER, replace), body)
    yield definition
