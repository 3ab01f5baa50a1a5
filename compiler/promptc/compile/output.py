"""Reads and checks the JSON Schema that a prompt's `output` names."""

import json
from collections.abc import Iterator
from typing import Any

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from promptc_runtime.words import quoted

from ..format.json_schemas import read_schema
from ..source.nodes import Scalar
from ..source.reader import Reader

_DEEPEST = 50


def read_output(reader: Reader, typed: Scalar) -> bytes | None:
    """The schema as JSON on one line. None if it has a mistake."""
    found, span = reader.found, typed.span
    if " " in typed.value.strip() and not typed.value.strip().lower().endswith(".json"):
        help = "Write the path of one, as in `output: _schemas/answer.json`. Wishes in words go into the template."
        found.error("bad-value", span, "`output` names a file that holds a JSON Schema.", help)
        return None
    path = reader.resolve(typed.value, span)
    source = reader.source(path, span) if path else None
    schema = read_schema(found, "bad-value", source, span) if source else None
    if schema is None:
        return None
    if problem := _problem(schema):
        message, help = problem
        found.error("bad-value", span, f"The schema in `{path}` {message}", help)
        return None
    return json.dumps(schema, separators=(",", ":")).encode()


def _problem(schema: Any) -> tuple[str, str] | None:
    """What keeps a valid schema from describing an answer, and what to do."""
    if not isinstance(schema, dict) or not schema.keys() & {"type", "anyOf", "oneOf", "allOf", "enum", "const", "$ref"}:
        example = '`{"type": "object", "properties": {"verdict": {"type": "string"}}}`'
        return "does not say what type the answer has.", f"Describe the answer, as in {example}."
    try:
        json.dumps(schema, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        return "holds a value that cannot be sent as JSON.", "Look for `NaN`, `Infinity` or half of a character."
    root = Resource.from_contents(schema, default_specification=DRAFT202012)
    resolver = Registry().resolver_with_root(root)
    for depth, part in _walk(root):
        if depth > _DEEPEST:
            return f"is nested more than {_DEEPEST} levels deep.", "Describe a simpler answer."
        if isinstance(part, dict) and "$ref" in part:
            try:
                resolver.lookup(part["$ref"])
            except (Unresolvable, ValueError, TypeError):
                return f"refers to {quoted(part['$ref'])}, which is not in it.", "Copy that part into `$defs`."
    return None


def _walk(resource: Resource[Any], depth: int = 0) -> Iterator[tuple[int, Any]]:
    yield depth, resource.contents
    for part in resource.subresources():
        yield from _walk(part, depth + 1)
