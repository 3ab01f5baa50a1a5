"""Merges what two changed versions of a YAML file say: mappings by key, lists by item, and text by line."""

import json
from functools import partial
from typing import Any

from .lines import Keep, Undecided, merge_lines

_UNORDERED = ("tags", "aliases", "choices", "suggestions", "examples", "contains", "not_contains", "leave_out")
"""The lists to which two people can both add at one place, since it does not matter whose item comes first."""


def choose(keep: Keep, base: Any, mine: Any, theirs: Any) -> Any:
    """Decide a clash."""
    if keep is None:
        raise Undecided
    return {"base": base, "mine": mine, "theirs": theirs}[keep]


def merge_data(base: Any, mine: Any, theirs: Any, keep: Keep, key: str = "") -> Any:
    """The merged value of `key`. None stands for a key that is not there."""
    if mine in (base, theirs):
        return theirs
    if theirs == base:
        return mine
    if isinstance(mine, dict) or isinstance(theirs, dict):
        # A mapping that one has emptied or removed may still get the other's new key.
        groups = [value or {} for value in (base, mine, theirs)]
        is_section = key in ("", "arguments", "variables", "tables", "meta")
        if all(isinstance(group, dict) for group in groups) and (is_section or (mine and theirs)):
            return _merge_mappings(groups[0], groups[1], groups[2], keep)
    elif isinstance(mine, list) and isinstance(theirs, list) and isinstance(base or [], list):
        return _merge_lists(base or [], mine, theirs, keep, key)
    elif all(isinstance(value, str) for value in (base, mine, theirs)):
        return merge_lines(base, mine, theirs, partial(choose, keep))
    return choose(keep, base, mine, theirs)


def _merge_mappings(base: dict[str, Any], mine: dict[str, Any], theirs: dict[str, Any], keep: Keep) -> dict[str, Any]:
    is_reordered = [key for key in mine if key in base] != [key for key in base if key in mine]
    merged = {}
    for key in mine | theirs | base if is_reordered else theirs | mine | base:
        value = merge_data(base.get(key), mine.get(key), theirs.get(key), keep, key)
        if value is not None:
            merged[key] = value
    return merged


def _merge_lists(base: list[Any], mine: list[Any], theirs: list[Any], keep: Keep, key: str) -> list[Any]:
    """Each item is written as one line, so that the merge of lines finds what was added, removed and changed."""

    def resolve(*passages: str) -> str:
        old, ours, others = map(_items, passages)
        if key in _UNORDERED and not old:
            return _lines(others + ours)
        if len(old) == len(ours) == len(others):
            return _lines([merge_data(a, b, c, keep, "-") for a, b, c in zip(old, ours, others, strict=True)])
        return _lines(choose(keep, old, ours, others))

    merged = _items(merge_lines(_lines(base), _lines(mine), _lines(theirs), resolve))
    if key in _UNORDERED:  # both may have added the same item, at different places
        return [item for n, item in enumerate(merged) if item not in merged[:n]]
    return merged


def _lines(items: list[Any]) -> str:
    return "".join(json.dumps(item) + "\n" for item in items)


def _items(lines: str) -> list[Any]:
    return [json.loads(line) for line in lines.splitlines()]
