"""Values out of other tools' data, whatever shape it turns out to have."""

import re
from collections.abc import Mapping
from typing import Any

from .definition import Definition


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def text(value: Any) -> str:
    """A scalar's text. Anything else has none."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else ""


def first(data: Mapping[str, Any], *keys: str) -> Any:
    return next((data[key] for key in keys if data.get(key) is not None), None)


def words(value: Any) -> list[str]:
    """A list, or a text that has commas between its items."""
    if isinstance(value, str) and re.fullmatch(r'\[(?:".*")?\]', value):  # a list as JSON, in a cell
        value = re.findall(r'"([^"]*)"', value)
    parts = re.split(r"[,;\n，、]", value) if isinstance(value, str) else map(text, items(value))
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def records(data: Any) -> list[Any]:
    """The rows of a JSON table: an array, or the only array of objects in an object that is no prompt itself."""
    if isinstance(data, list):
        return data
    keys = mapping(data)
    arrays = [value for value in keys.values() if isinstance(value, list) and any(map(mapping, value))]
    is_prompt = keys.keys() & {"messages", "prompt", "template", "instructions", "arguments", "args", "parameters"}
    has_groups = any(isinstance(value, dict) and value.keys() & {"prompt", "content"} for value in keys.values())
    return arrays[0] if len(arrays) == 1 and not (is_prompt or has_groups) else []


def described(data: Mapping[str, Any], file_name: str) -> Definition:
    """A definition with what most formats spell alike. A `name` that is a phrase is a title."""
    name, title, description = (text(data.get(key)).strip() for key in ("name", "title", "description"))
    name = name or file_name
    return Definition(name, title or (name if " " in name else ""), description, tags=words(data.get("tags")))
