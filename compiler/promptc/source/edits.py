"""Changes at any place in a YAML text, which leave every comment and every other character as it was typed.

Each function takes a text and gives the new one. YAML has more layouts than `splices` knows of, so every result is read
back, and `CannotEdit` is raised unless it says what was asked for.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from promptc_runtime import PromptcError

from ..diagnostics import Edit, Findings, Fix, Source, fixes
from . import splices, writer
from .line_diff import line_edits
from .nodes import List, Location, Map, Node, Scalar
from .parser import Unreadable, parse
from .writer import Data

_MOST_LINES_READ = 4000
_LONGEST_KEPT = 32_000


class CannotEdit(PromptcError):
    pass


def tree(text: str) -> Map | List:
    """An empty text is an empty mapping. The tree may be shared, so do not change it."""
    return _recent_tree(text) if len(text) <= _LONGEST_KEPT else _tree(text)


def _tree(text: str) -> Map | List:
    source = Source("", text if text.endswith("\n") or not text else text + "\n")
    with suppress(Unreadable):
        root, duplicates = parse(source)
        if isinstance(root, Map | List) and not duplicates:
            return root
        if root.data() == "":
            return Map(source, len(source.text), len(source.text), flow=False)
    raise CannotEdit("Mend the mistakes in this file first.")


_recent_tree = lru_cache(maxsize=64)(_tree)
"""Each keystroke in the studio asks several times for the text before it and the text after it."""


def put(text: str, location: Location, value: Data) -> str:
    """Make `value` stand at `location`, adding the keys that lead there. Only the parts that differ are touched."""
    root = tree(text)
    for depth, step in enumerate(location):
        if root.at(*location[:depth]).child(step) is None:
            for inner in reversed(location[depth + 1 :]):
                value = [value] if isinstance(inner, int) else {inner: value}
            return insert(text, location[: depth + 1], value)
    old = root.at(*location)
    if old.data() == value:
        return text
    if isinstance(old, Map) and isinstance(value, Mapping) and (not location or old.pairs.keys() & value.keys()):
        for key in value:
            text = put(text, (*location, key), value[key])
        for key in old.pairs.keys() - value.keys():
            text = remove(text, (*location, key))
        return text
    if isinstance(old, List) and old.items and value and not isinstance(value, str | Mapping):
        return _put_items(text, location, old.data(), list(value))
    return _replace(text, root, location, value)


def insert(text: str, location: Location, value: Data, position: int | None = None) -> str:
    """Add an item before the index that `location` ends in, or a new key, at `position` or else last."""
    root, (*above, step) = tree(text), location
    parent = root.at(*above)
    entry: Data = [value] if isinstance(step, int) else {step: value}
    if root.find(*above) is None or (above and not parent.data()):
        return put(text, above, entry)
    if not isinstance(parent, Map | List) or isinstance(parent, List) != isinstance(step, int):
        kind = "list" if isinstance(step, int) else "group of keys"
        raise CannotEdit(f"`{above[-1] if above else 'This file'}` must be a {kind}. Mend that first.")
    size = len(parent.data())
    index = min(step if isinstance(step, int) else size if position is None else position, size)
    ways = splices.insertions(parent, index, entry)
    return _checked(text, root, ways, above, lambda entries: entries.insert(index, (step, value)))


def remove(text: str, location: Location) -> str:
    """Nothing changes if there is no such key or item."""
    root = tree(text)
    if root.find(*location) is None:
        return text
    parent, index = _entry(root, location)
    if len(parent.data()) == 1 and location[:-1]:
        return _replace(text, root, location[:-1], {} if isinstance(parent, Map) else [])
    return _checked(text, root, splices.removals(parent, index), location[:-1], lambda entries: entries.pop(index))


def move(text: str, location: Location, position: int) -> str:
    """Give a key or an item another position among its neighbours. The comments above it go along."""
    root = tree(text)
    parent, index = _entry(root, location)
    position = min(position, len(parent.data()) - 1)
    if position == index:
        return text
    ways = splices.moves(parent, index, position)
    try:
        return _checked(text, root, ways, location[:-1], lambda entries: entries.insert(position, entries.pop(index)))
    except CannotEdit:
        target = (*location[:-1], position) if isinstance(parent, List) else location
        return insert(remove(text, location), target, root.at(*location).data(), position)


def rename(text: str, location: Location, key: str) -> str:
    root = tree(text)
    (parent, index), old = _entry(root, location), root.key_at(*location)
    edit = Edit(old.start, old.end, writer.quote(key, in_flow=parent.flow))
    pair = key, root.at(*location).data()
    return _checked(text, root, [[edit]], location[:-1], lambda entries: entries.__setitem__(index, pair))


def expand(text: str, location: Location, key: str) -> str:
    """Move a short form's text under `key`, so that other keys can stand beside it."""
    node = tree(text).find(*location)
    return put(text, location, {key: node.value}) if isinstance(node, Scalar) and node.value else text


def fix(source: Source, title: str, change: Callable[[str], str], *, sure: bool = False) -> Fix | None:
    """`change`, which is made of the functions above, as a diagnostic's fix. None if it cannot be made."""
    try:
        made = line_edits(source.text, change(source.text))
    except CannotEdit:
        return None
    return Fix(title, tuple(made), sure) if made else None


def is_affordable(found: Findings, source: Source) -> bool:
    """Each edit reads the whole file several times, so a long file's later mistakes get advice and no `fix`."""
    lines = source.text.count("\n") + len(source.text) // 100
    return (len(found) + 1) * lines < _MOST_LINES_READ


def _put_items(text: str, location: Location, old: list[Any], new: list[Data]) -> str:
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    for index, item in enumerate(new):
        if len(old) < len(new) and old[index : index + 1] != [item]:
            text = insert(text, (*location, index), item)
            old.insert(index, item)
        while len(old) > len(new) and old[index] != item:
            text = remove(text, (*location, index))
            del old[index]
        if old[index] != item:
            text = put(text, (*location, index), item)
    for _ in old[len(new) :]:
        text = remove(text, (*location, len(new)))
    return text


def _entry(root: Node, location: Location) -> tuple[Map | List, int]:
    parent, step = root.at(*location[:-1]), location[-1] if location else ""
    if not location or root.find(*location) is None or not isinstance(parent, Map | List):
        raise CannotEdit(f"There is no `{step}` here to change.")
    return parent, step if isinstance(step, int) else list(parent.data()).index(step)


def _replace(text: str, root: Node, location: Location, value: Data) -> str:
    (parent, index), pair = _entry(root, location), (location[-1], value)
    ways = splices.replacements(parent, index, value)
    return _checked(text, root, ways, location[:-1], lambda entries: entries.__setitem__(index, pair))


def _checked(
    text: str, root: Node, ways: Iterable[list[Edit]], parent: Location, change: Callable[[list[Any]], object]
) -> str:
    """The first way whose result reads as the old text does once `change` is made to the entries of `parent`."""
    expected = group = root.data()
    for step in parent:
        group = group[step]
    entries = list(group.items() if isinstance(group, dict) else enumerate(group))
    change(entries)
    group.clear()
    if isinstance(group, dict):
        group.update(entries)
    else:
        group.extend(value for _, value in entries)
    for way in ways:
        result = fixes.apply(root.source.text, way)
        if _reads_as(result, expected):
            is_open_ended = text != root.source.text and not result.endswith("\n\n")
            return result[:-1] if is_open_ended and way and max(way).end < len(text) else result
    raise CannotEdit("This change cannot be made in a file that is laid out like this one. Type it in.")


def _reads_as(text: str, expected: object) -> bool:
    try:
        return json.dumps(tree(text).data()) == json.dumps(expected)  # as text, so that the keys' order counts
    except CannotEdit:
        return False
