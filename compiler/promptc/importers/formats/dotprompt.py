"""Dotprompt files, with their Picoschema and partials."""

from collections.abc import Iterator
from typing import Any

from promptc_runtime.words import quoted

from .. import handlebars, jinja
from ..data import described, items, mapping, text
from ..declarations import declare, schema, set_default
from ..definition import Definition, Result, Skipped, Unreadable
from ..parsing import front_matter
from ..schemas import as_json, from_picoschema
from ..sources import File


def read(file: File) -> Iterator[Result]:
    if file.inside.name.startswith("_"):
        yield Skipped("It is a partial, and comes in with the prompts that include it.")
        return
    keys, body = front_matter(file.text())
    definition = described(keys, file.inside.stem)
    if variant := text(keys.get("variant")):
        definition.name = f"{definition.name.removesuffix(f'.{variant}')}.{variant}"
    output = mapping(keys.get("output")).get("schema")
    definition.leave_out(keys, ("input", "variant", "output") if output else ("input", "variant"))
    given = mapping(keys.get("input"))
    _declare_schema(definition, given.get("schema"))
    for name, value in mapping(given.get("default")).items():
        set_default(definition, name, value)
    if output:
        definition.output = from_picoschema(as_json(output))
    handlebars.add(definition, "user", body.strip(), lambda name: _partial(file, name))
    jinja.adopt(definition)
    yield definition


def _partial(file: File, name: str) -> str | None:
    """Partials are shared by a whole library, so one in another folder counts too."""
    file_name = f"_{name.rpartition('/')[2]}.prompt"
    found = file.beside(file_name) or next(iter(file.library.named(file_name)), None)
    try:
        return front_matter(found.text())[1] if found else None
    except Unreadable as problem:
        raise Unreadable(f"Its partial `{file_name}` cannot be read. {problem}") from None


def _declare_schema(definition: Definition, declared: Any) -> None:
    if text(declared):
        definition.note(f"The schema {quoted(text(declared))} is defined in a program, so its types are not known.")
        return
    as_json(declared)  # it refuses one that is endless
    fields = from_picoschema(declared)
    for name, details in mapping(fields.get("properties")).items():
        declare(definition, name, schema(details), required=name in items(fields.get("required")))
