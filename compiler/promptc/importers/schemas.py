"""JSON Schemas as other formats write them, above all that of the model's answer."""

import json
import re
from typing import Any

from .data import items, mapping, text
from .declarations import by_name
from .definition import Definition, Unreadable
from .parsing import Unquoted, load_json

_MOST_VALUES = 20_000
"""YAML's aliases can make a small file endless."""

_FIELD = re.compile(r"(?s)(?P<name>.*?)(?P<optional>\?)?(?:\((?P<kind>[^,]*)(?:,(?P<about>.*))?\))?(?P<late>\?)?")
_TYPES = ("string", "number", "integer", "boolean", "null", "object", "array")


def take_schema(definition: Definition, given: Any) -> bool:
    """Take a schema, its JSON text, or OpenAI's `response_format` round either. False if there is none."""
    if isinstance(given, str):
        try:
            given = load_json(given)
        except Unreadable:
            definition.hold_back("The schema of its answer is left out, since it is in another file or is not JSON.")
            return False
    schema = mapping(given)
    schema = mapping(schema.get("json_schema", schema))
    schema = mapping(schema.get("schema", schema))
    if not schema or schema.get("type") in ("text", "json_object"):
        return False
    definition.output = as_json(schema)
    return True


def as_json(data: Any) -> Any:
    """A copy of parsed data, in which numbers, `true` and `false` are no longer text."""
    count = 0

    def copy(value: Any) -> Any:
        nonlocal count
        count += 1
        if count > _MOST_VALUES:
            raise Unreadable(f"A schema has more than the limit of {_MOST_VALUES:,} values.")
        if isinstance(value, dict):
            return {key: copy(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [copy(item) for item in value]
        return json.loads(value.lower()) if isinstance(value, Unquoted) else value

    return copy(data)


def from_picoschema(given: Any) -> dict[str, Any]:
    """Dotprompt's short notation as JSON Schema. A type that a program defines keeps its name."""
    if not isinstance(given, dict):
        kind, _, about = text(given).partition(",")
        return _without_empty({"type": "" if kind.strip() == "any" else kind.strip(), "description": about.strip()})
    if given.get("type") in _TYPES:
        return given
    if isinstance(given.get("properties"), dict):
        return {**given, "type": "object"}
    return _object(given)


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    properties: dict[str, Any] = {}
    required = []
    others: Any = False
    for spelt, value in fields.items():
        field = _FIELD.fullmatch(spelt.strip())
        assert field, "every part is optional"
        name = field["name"].strip()
        schema = _field((field["kind"] or "").strip(), value)
        if field["about"]:
            schema["description"] = field["about"].strip()
        if not name:  # `(*)` stands for any other field
            others = schema
        elif field["optional"] or field["late"]:
            properties[name] = _or_null(schema)
        else:
            properties[name] = schema
            required.append(name)
    schema = _without_empty({"type": "object", "properties": properties, "required": required})
    return schema | {"additionalProperties": others}


def _field(kind: str, value: Any) -> dict[str, Any]:
    if kind == "enum":
        return {"enum": items(value)}
    schema = _object(value) if isinstance(value, dict) else from_picoschema(value)
    return {"type": "array", "items": schema} if kind == "array" else schema


def from_properties(properties: dict[str, Any]) -> dict[str, Any]:
    """Prompty's `outputs` as JSON Schema. As in Prompty, every field is there, and an optional one may be null."""
    fields = {}
    for name, details in properties.items():
        schema = _property(mapping(details))
        fields[name] = schema if mapping(details).get("required") is True else _or_null(schema)
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _property(details: dict[str, Any]) -> dict[str, Any]:
    kind = text(details.get("kind") or details.get("type")).replace("float", "number")
    schema: dict[str, Any] = {"type": kind} if kind in _TYPES else {}
    if kind == "object":
        schema = from_properties(by_name(details.get("properties")))
    elif kind == "array":
        schema["items"] = _property(mapping(details.get("items")) or {"kind": "string"})
    return schema | _without_empty({"description": details.get("description"), "enum": details.get("enumValues")})


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    if "type" in schema:
        schema["type"] = [schema["type"], "null"]
    if "enum" in schema and None not in items(schema["enum"]):
        schema["enum"] = [*items(schema["enum"]), None]
    return schema


def _without_empty(schema: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in schema.items() if value}
