"""Mappings and lists from a file, which know where the file may not say what its author meant."""

from collections.abc import Iterable, Mapping
from typing import Any

from promptc_runtime.words import quoted

Notes = dict[str, bool]
"""Sentences for the report, each with whether it makes the prompt a draft."""


def there_twice(key: str) -> str:
    return f"{quoted(key)} is there twice, and only the last is kept. Check the source."


class Keys(dict[str, Any]):
    def __init__(self, *pairs: Mapping[str, Any]) -> None:
        super().__init__(*pairs)
        self.doubts: dict[str, Notes] = {}

    def put(self, key: str, value: Any, doubts: Notes) -> None:
        if key in self and not (isinstance(value, str) and self[key] == value):
            doubts = doubts | {there_twice(key): True}
        self[key] = value
        if doubts:
            self.doubts[key] = doubts


class Items(list[Any]):
    doubts: dict[int, Notes]


def joined(groups: Iterable[Notes]) -> Notes:
    return {sentence: is_draft for notes in groups for sentence, is_draft in notes.items()}


def doubts_about(parent: Any, key: Any) -> Notes:
    """Those about one value of a mapping or a list."""
    if isinstance(parent, Keys | Items):
        return parent.doubts.get(key, {})
    return joined(parent[key].doubts.values()) if isinstance(parent[key], Keys) else {}  # a list in JSON keeps none
