"""Dotprompt files, with their Picoschema and partials."""

import re
from collections.abc import Iterator
from typing import Any

from promptc_runtime.words import quoted

from .. import handlebars, jinja
from ..data import described, items, mapping, text
from ..declarations import declare, schema, set_default
from ..definition import Definition, Result, Skipped, Unreadable
from ..parsing import front_matter
from ..sources import File

_FIELD = re.compile(r"(?s)(?P<name>.*?)(?P<optional>\?)?(?:\((?P<kind>[^,]*)(?:,(?P<about>.*))?\))?(?P<late>\?)?")
_DEEPEST = 4


def read(file: File) -> Iterator[Result]:
    if file.inside.name.startswith("_"):
        yield Skipped("It is a partial, and comes in with the prompts that include it.")
        return
    keys, body = front_matter(file.text())
    definition = described(keys, file.inside.stem)
    if variant := text(keys.get("variant")):
        definition.name = f"{definition.name.removesuffix(f'.{variant}')}.{variant}"
    definition.leave_out(keys, ("input", "variant"))
    given = mapping(keys.get("input"))
    _declare_schema(definition, given.get("schema"))
    for name, value in mapping(given.get("default")).items():
        set_default(definition, name, value)
    if mapping(keys.get("output")).get("schema"):
        definition.note("The `output` schema is not sent. If the answer must have that shape, say so in the text.")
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
    fields = mapping(declared)
    if text(declared):
        definition.note(f"The schema {quoted(text(declared))} is defined in a program, so its types are not known.")
    elif isinstance(fields.get("properties"), dict):
        for name, details in mapping(fields["properties"]).items():
            declare(definition, name, schema(details), required=name in items(fields.get("required")))
    elif fields != {"type": "object"}:
        _declare_picoschema(definition, fields, "", required=True)


def _declare_picoschema(definition: Definition, fields: dict[str, Any], prefix: str, *, required: bool) -> None:
    for spelt, value in fields.items():
        field = _FIELD.fullmatch(spelt.strip())
        assert field
        if not field["name"]:  # `(*)` stands for any other field
            continue
        key, is_needed = prefix + field["name"].strip(), required and not (field["optional"] or field["late"])
        kind, _, about = text(value).partition(",")
        kind = (field["kind"] or ("object" if isinstance(value, dict) else kind)).strip()
        details = {"type": kind, "description": field["about"] or about, "enum": value if kind == "enum" else None}
        declare(definition, key, details, required=is_needed)
        if kind == "object" and key.count(".") < _DEEPEST:
            _declare_picoschema(definition, mapping(value), f"{key}.", required=is_needed)
