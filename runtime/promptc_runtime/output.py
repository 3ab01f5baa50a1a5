"""A prompt's `output`: the JSON Schema for the model's answer, as an instruction or as an API's structured output."""

import json
import re
from typing import Any

from .model import Json, Prompt

INSTRUCTION = "Answer with only JSON that fits this JSON Schema, with no other text and no code fence:"

_NOTES = {"title", "description"}
_ABOUT_THE_FILE = {"$schema", "$id", "$comment"}
_NAMED_SCHEMAS = ("properties", "$defs", "definitions")
_STRUCTURE = {"type", "required", "enum", "const", "$ref", "additionalProperties", "items", "anyOf", *_NAMED_SCHEMAS}
"""The keywords that both APIs hold an answer to."""
_OPENAI_LIMITS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"}
"""Strict mode lists `pattern` too, but not which regular expressions it takes, and one that it does not is an error."""
_STRICT_DEPTH, _STRICT_PROPERTIES, _STRICT_CHARACTERS, _STRICT_ENUM_VALUES = 10, 5000, 120_000, 1000
_LONG_ENUM, _LONG_ENUM_CHARACTERS = 250, 15_000
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_BEYOND_ANTHROPIC = {"allOf", "not", "if", "patternProperties", "prefixItems", "dependentSchemas"}


def schema_of(prompt: Prompt) -> Json:
    schema: Json = json.loads(prompt.blobs[prompt.entry["output"]])
    return {key: value for key, value in schema.items() if key not in _ABOUT_THE_FILE}


def instruction(prompt: Prompt) -> Json:
    """The last message, wherever only messages can go."""
    schema = json.dumps(schema_of(prompt), ensure_ascii=False)
    text = f"{INSTRUCTION}\n{schema}"
    return {"role": "user", "content": {"type": "text", "text": text}}


def for_openai(prompt: Prompt) -> Json:
    """The request's keywords. Empty if the answer is not an object, which is all that the API takes."""
    schema = schema_of(prompt)
    if schema.get("type") != "object":
        return {}
    name = re.sub(r"[^A-Za-z0-9_-]", "_", prompt.entry["name"])[:64]
    is_strict = "anyOf" not in schema and _is_strict(schema) and _is_small_enough(schema)
    described = {"name": name, "schema": schema, "strict": is_strict}
    return {"response_format": {"type": "json_schema", "json_schema": described}}


def _is_strict(schema: Any) -> bool:
    """Whether OpenAI's strict mode takes the schema: each object requires all of its keys, and allows no other."""
    if not isinstance(schema, dict) or not schema.keys() & {"type", "anyOf", "$ref"}:
        return False
    if "$ref" in schema:
        return len(schema) == 1
    if schema.keys() - _NOTES - _STRUCTURE - _OPENAI_LIMITS - {"format"}:
        return False
    if "format" in schema and schema["format"] not in _FORMATS:
        return False
    if _allows(schema, "array") and "items" not in schema:
        return False
    if _allows(schema, "object"):
        is_closed = schema.get("additionalProperties") is False
        if not is_closed or set(schema.get("required", ())) != set(schema.get("properties", ())):
            return False
    return all(map(_is_strict, _parts(schema)))


def _is_small_enough(schema: Json) -> bool:
    """Whether it is within strict mode's limits on nesting, keys, and the values of enums."""
    schemas, level, depth = [], [schema], 0
    while level:
        schemas += level
        depth += any(_allows(each, "object") or _allows(each, "array") for each in level)
        level = [part for each in level for part in _parts(each)]
    names = [name for each in schemas for group in _NAMED_SCHEMAS for name in each.get(group, ())]
    enums = [[str(value) for value in each["enum"]] for each in schemas if "enum" in each]
    values = [value for enum in enums for value in enum]
    constants = [str(each["const"]) for each in schemas if "const" in each]
    return (
        depth <= _STRICT_DEPTH
        and sum(len(each.get("properties", ())) for each in schemas) <= _STRICT_PROPERTIES
        and len(values) <= _STRICT_ENUM_VALUES
        and sum(map(len, names + values + constants)) <= _STRICT_CHARACTERS
        and all(len(enum) <= _LONG_ENUM or sum(map(len, enum)) <= _LONG_ENUM_CHARACTERS for enum in enums)
    )


def for_anthropic(prompt: Prompt) -> Json:
    """The request's keywords. Empty if the API cannot express the schema, as one that holds itself."""
    schema = schema_of(prompt)
    if not _is_expressible(schema) or _holds_itself(schema):
        return {}
    return {"output_config": {"format": {"type": "json_schema", "schema": _closed(schema)}}}


def _is_expressible(schema: Any) -> bool:
    if not isinstance(schema, dict) or schema.keys() & _BEYOND_ANTHROPIC:
        return False
    if schema.keys() & {"anyOf", "oneOf", "$ref"}:
        is_clear = len(schema.keys() - _NOTES - {"default", "$defs", "definitions"}) == 1
    elif "enum" in schema or "const" in schema:
        is_clear = not any(isinstance(value, list | dict) for value in schema.get("enum", [schema.get("const")]))
    elif _allows(schema, "object"):  # closing an object whose keys are free would leave only `{}`
        keys = schema.get("properties", {}).keys()
        is_clear = bool(keys) and not schema.get("additionalProperties") and keys >= set(schema.get("required", ()))
    elif _allows(schema, "array"):
        is_clear = "items" in schema
    else:
        is_clear = "type" in schema
    return is_clear and all(map(_is_expressible, _parts(schema)))


def _holds_itself(schema: Json) -> bool:
    """Whether its references go in a circle, or to anything but a definition."""
    waiting = {
        f"#/{group}/{name}": _references(part)
        for group in ("$defs", "definitions")
        for name, part in schema.get(group, {}).items()
    }
    settled: set[str] = set()
    while ready := {name for name, used in waiting.items() if used <= settled} - settled:
        settled |= ready
    return not _references(schema) <= settled


def _references(schema: Json) -> set[str]:
    found = {schema["$ref"]} if "$ref" in schema else set()
    return found.union(*map(_references, _parts(schema)))


def _closed(schema: Json) -> Json:
    """The schema with no object open to other keys. The limits that the API refuses go into the descriptions."""
    closed: Json = {}
    limits: Json = {}
    for key, value in schema.items():
        if key in _NAMED_SCHEMAS:
            closed[key] = {name: _closed(part) for name, part in value.items()}
        elif key in ("anyOf", "oneOf"):
            closed["anyOf"] = [_closed(part) for part in value]
        elif key == "items":
            closed[key] = _closed(value)
        elif key in _STRUCTURE | _NOTES | {"default"} or (key == "format" and value in _FORMATS):
            closed[key] = value
        else:
            limits[key] = value
    if _allows(schema, "object"):
        closed["additionalProperties"] = False
    if limits:
        closed["description"] = f"{schema.get('description', '')} {json.dumps(limits, ensure_ascii=False)}".lstrip()
    return closed


def _allows(schema: Json, kind: str) -> bool:
    kinds = schema.get("type", [])
    return kind == kinds or (isinstance(kinds, list) and kind in kinds)


def _parts(schema: Json) -> list[Any]:
    parts = [part for group in _NAMED_SCHEMAS for part in schema.get(group, {}).values()]
    parts += schema.get("anyOf", []) + schema.get("oneOf", [])
    if "items" in schema:
        parts.append(schema["items"])
    return parts
