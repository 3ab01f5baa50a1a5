"""Markdown and text files: the whole file is the prompt."""

from collections.abc import Iterator

from .data import described, first, loose_front_matter
from .declarations import declare_all
from .definition import Definition
from .prose import heading
from .sources import File


def read(file: File) -> Iterator[Definition]:
    keys, body = loose_front_matter(file.text())
    definition = described(keys, file.name)
    definition.title = definition.title or heading(body)
    definition.leave_out(keys, ("arguments", "args"))
    declare_all(definition, first(keys, "arguments", "args"))
    definition.add_plain("user", body.removesuffix("\n"))
    if file.inside.name.lower() == "system.md" and (second := file.beside("user.md")):
        definition.add_plain("user", second.text().removesuffix("\n"))
    yield definition
