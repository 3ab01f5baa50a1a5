"""Reads TOML, and changes it in place."""

import tomllib
from typing import Any

from promptc_runtime.model import Json


def load(text: str) -> Json:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"it is not valid TOML: {error}") from None


def update(text: str, data: Json) -> str:
    """The text, changed only where it does not yet say `data`."""
    import tomlkit

    document = tomlkit.parse(text)
    _update(document, load(text), data)
    return tomlkit.dumps(document)


def _update(table: Any, old: Json, new: Json) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _update(table[key], old[key], value)
        elif old.get(key) != value:
            table[key] = value
