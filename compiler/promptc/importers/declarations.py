"""Declared arguments and sample values, in the spellings that the formats share."""

import json
import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

from promptc_runtime.values import parse_boolean
from promptc_runtime.words import quoted

from .data import first, items, mapping, text
from .definition import Definition

_TYPES = {
    **dict.fromkeys(("string", "str", "text", "date", "select", "file"), "text"),
    **dict.fromkeys(("number", "integer", "int", "float"), "number"),
    **dict.fromkeys(("boolean", "bool", "checkbox"), "boolean"),
    **dict.fromkeys(("array", "list"), "list"),
    **dict.fromkeys(("object", "dict"), "object"),
}

_REFERENCE = re.compile(r"\$\{(?:env|file):", re.IGNORECASE)
_SECRET = re.compile(r"(?i)(?:(?:api|secret|access|private)[ _-]?key|[_-]secret|password|(?<!max.)(?<!max)token)$")
_DEEPEST = 4
_MOST_PARTS = 100_000


def declare_all(definition: Definition, declared: Any, *, required: bool | None = None) -> None:
    """From a list of declarations or names, or a mapping of names to declarations or descriptions."""
    for key, details in by_name(declared).items():
        declare(definition, key, details if isinstance(details, dict) else {"description": details}, required=required)


def by_name(declared: Any) -> dict[str, Any]:
    if isinstance(declared, dict):
        return mapping(declared)
    listed = (item if isinstance(item, dict) else {"name": item} for item in items(declared))
    return {name: item for item in listed if (name := text(first(item, "key", "name")))}


def declare(definition: Definition, key: str, details: Mapping[str, Any], *, required: bool | None = None) -> None:
    """`required` holds where the declaration does not say."""
    argument = definition.argument(key)
    kinds = items(first(details, "input_type", "kind", "type"))  # a JSON Schema may add `null` as a second type
    kind = text(kinds[0]).lower() if kinds else ""
    argument.type = "list" if kind.endswith("[]") else _TYPES.get(kind, "")
    argument.description = text(details.get("description")).strip()
    argument.title = text(details.get("title")).strip()
    said = parse_boolean(text(details.get("required")))
    argument.required = required if said is None else said
    options = first(details, "enum", "enumValues", "options", "choices") or mapping(details.get("items")).get("enum")
    argument.choices = [choice for option in items(options) if (choice := text(option)).strip()]
    argument.suggestions = [] if argument.choices else list(filter(None, map(text, items(details.get("suggestions")))))
    if key.count(".") < _DEEPEST:
        for name, inner in by_name(details.get("properties")).items():
            is_needed = argument.required and name in items(details.get("required"))
            declare(definition, f"{key}.{name}", schema(inner), required=bool(is_needed))
    set_default(definition, key, details.get("default"))


def schema(details: Any) -> dict[str, Any]:
    """A JSON Schema, for which people also write just the type."""
    return mapping(details) or {"type": details}


def set_default(definition: Definition, key: str, default: Any) -> None:
    if default in ("", [], {}):
        definition.argument(key).required = False
    for path, value in values(definition, {key: default}).items():
        argument = definition.argument(path)
        argument.default = value
        if isinstance(value, list):
            argument.type = "list"


def values(definition: Definition, given: Mapping[str, Any], prefix: str = "") -> dict[str, str | list[str]]:
    """Values as a client would send them. An object is there as JSON, and field by field."""
    found: dict[str, str | list[str]] = {}
    for name, value in given.items():
        key = prefix + name
        if value in (None, "", [], {}):
            continue
        if isinstance(value, dict) and key.count(".") < _DEEPEST:
            found |= values(definition, mapping(value), f"{key}.")
        typed = [_typed(item) for item in value] if isinstance(value, list) else _typed(value)
        if _REFERENCE.search(str(typed)):
            definition.note(f"The value of {quoted(key)} names a file or an environment variable, which is not read.")
        elif _may_be_secret(definition, key):
            definition.note(f"The value of {quoted(key)} may be a secret, so it is not copied.")
        elif not (isinstance(value, dict) and any(map(_SECRET.search, re.findall(r'"([\w-]+)":', str(typed))))):
            found[key] = typed
    return found


def _may_be_secret(definition: Definition, key: str) -> bool:
    """Yes or no is no secret, and nor is one of the choices that everybody is shown."""
    argument = definition.arguments.get(key)
    is_public = argument and (argument.kind == "boolean" or argument.choices)
    return bool(_SECRET.search(key)) and not is_public


def _typed(value: Any) -> str:
    if not isinstance(value, dict | list):
        return text(value)
    encoder = json.JSONEncoder(ensure_ascii=False, default=str, skipkeys=True)
    return "".join(islice(encoder.iterencode(value), _MOST_PARTS))  # YAML's aliases can make a small file endless
