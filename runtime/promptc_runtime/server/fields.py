"""A prompt's arguments as the fields of an app's own form, in the schema that elicitation takes."""

from collections.abc import Mapping, Sequence
from datetime import date

from mcp_types.version import is_version_at_least

from .. import notation
from ..argument_types import type_of
from ..arguments import convert
from ..content import what_to_enter
from ..model import Argument, Json

_FIRST_WITH_TITLED_CHOICES = "2025-11-25"
_MOST_CHOICES = 100
"""An argument with more is typed, as a table's key is."""


def form_schema(arguments: Sequence[Argument], typed: Mapping[str, object], version: str) -> Json:
    """A field starts with what was `typed` into it before, so that a slip need not be typed again whole."""
    is_titled = is_version_at_least(version, _FIRST_WITH_TITLED_CHOICES)
    fields = {}
    for argument in arguments:
        field = _field(argument, is_titled=is_titled)
        earlier = typed.get(argument["name"])
        if earlier and isinstance(earlier, str) and _takes_any_text(field):
            field["default"] = earlier
        fields[argument["name"]] = field
    required = [argument["name"] for argument in arguments if argument["required"]]
    return {"type": "object", "properties": fields, "required": required}


def title_of(argument: Argument) -> str:
    words = argument["name"].replace("_", " ")
    return argument.get("title") or words[:1].upper() + words[1:]


def _field(argument: Argument, *, is_titled: bool) -> Json:
    field = _shape(argument, is_titled=is_titled) | {"title": title_of(argument)}
    sentences = [argument.get("description", "").strip()]
    if _takes_any_text(field):
        sentences.append(what_to_enter(argument))
    if description := " ".join(filter(None, sentences)):
        field["description"] = description
    if argument.get("default", "").strip():
        field["default"] = _default(argument, field)
    return field


def _takes_any_text(field: Json) -> bool:
    return field["type"] == "string" and not field.keys() & {"enum", "oneOf", "format"}


def _shape(argument: Argument, *, is_titled: bool) -> Json:
    kind = type_of(argument)
    if "choices" in argument:
        return _choice_shape(argument, is_titled=is_titled)
    if kind == "boolean":
        return {"type": "boolean"}
    if kind == "date":
        return {"type": "string", "format": "date"}
    if kind == "number" and _has_decimal_point(argument):
        return {"type": "number"}
    return {"type": "string"}


def _has_decimal_point(argument: Argument) -> bool:
    """An app's field for numbers would take a German's `12.345` for twelve and a bit."""
    return "locale" not in argument or notation.marks(argument["locale"]).decimal == "."


def _choice_shape(argument: Argument, *, is_titled: bool) -> Json:
    choices, labels, is_list = argument["choices"], argument.get("labels", {}), type_of(argument) == "list"
    if len(choices) > _MOST_CHOICES or (is_list and not is_titled):
        return {"type": "string"}
    if not is_titled:
        return {"type": "string", "enum": list(choices), "enumNames": [labels.get(item, item) for item in choices]}
    options = [{"const": choice, "title": labels.get(choice, choice)} for choice in choices]
    if is_list:
        return {"type": "array", "items": {"anyOf": options}}
    return {"type": "string", "oneOf": options}


def _default(argument: Argument, field: Json) -> object:
    """The argument's default, as a value of the field's type."""
    text = argument["default"]
    if _takes_any_text(field):
        return text
    value = convert(argument, text)
    if field["type"] == "array":
        return list(value)
    if "choices" in argument:  # the default may be spelt otherwise, or be a label
        return next(choice for choice in argument["choices"] if convert(argument, choice) == value)
    if field["type"] == "number" and not isinstance(value, int):
        return float(value)
    if isinstance(value, date):
        return date.isoformat(value)
    return value
