"""Tells which of the files that are gone are the new ones under another name."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from ...format.names import name_from_path
from ...source import edits
from ...source.files import decode, is_prompt
from .. import storage

_LEAST_ALIKE = 0.6
_MOST_PAIRS = 250_000
"""Comparing each file that is gone with each new one takes quadratic time."""


def find_renames(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> dict[str, str]:
    """The new path of each renamed file, by its old one.

    A new file is an old one if it has the same content, or answers to that prompt's name, or has most of its lines.
    """
    gone = {path: before[path] for path in sorted(before.keys() - after.keys())}
    new = {path: after[path] for path in sorted(after.keys() - before.keys())}
    renames: dict[str, str] = {}
    for find in (_by_content, _by_name, _by_lines):
        for path, target in find(gone, new) if gone and new else ():
            if path in gone and target in new and _kind(path) == _kind(target):
                renames[path] = target
                del gone[path], new[target]
    return renames


def _kind(path: str) -> str:
    return "prompt" if is_prompt(path) else posixpath.splitext(path)[1].lower()


def _by_content(gone: Mapping[str, bytes], new: Mapping[str, bytes]) -> list[tuple[str, str]]:
    holders = defaultdict(list)
    for target, content in new.items():
        if content:
            holders[content].append(target)
    pairs = [(path, target) for path, content in gone.items() for target in holders.get(content, ())]
    return sorted(pairs, key=lambda pair: posixpath.basename(pair[0]) != posixpath.basename(pair[1]))


def _by_name(gone: Mapping[str, bytes], new: Mapping[str, bytes]) -> list[tuple[str, str]]:
    paths = {name_from_path(path): path for path in gone if is_prompt(path)}
    names = ((name, target) for target in new if is_prompt(target) for name in _names(target, new[target]))
    return [(paths[name], target) for name, target in names if name in paths]


def _names(path: str, content: bytes) -> list[str]:
    with suppress(edits.CannotEdit):
        if aliases := edits.tree(storage.as_text(content) or "").child("aliases"):
            return [name_from_path(path), *(alias.value for alias in aliases.scalars())]
    return [name_from_path(path)]


def _by_lines(gone: Mapping[str, bytes], new: Mapping[str, bytes]) -> list[tuple[str, str]]:
    """The most alike come first."""
    if len(gone) * len(new) > _MOST_PAIRS:
        return []
    new_lines = {target: _lines(content) for target, content in new.items()}
    scored = []
    for path, content in gone.items():
        old = _lines(content)
        for target, lines in new_lines.items():
            shared = _size(old & lines)
            if shared and (likeness := shared / max(_size(old), _size(lines))) >= _LEAST_ALIKE:
                scored.append((-likeness, path, target))
    return [(path, target) for _, path, target in sorted(scored)]


def _lines(content: bytes) -> set[str]:
    """The line that names the schema does not count, since every prompt has it."""
    if storage.why_read_only(content):
        return set()
    return {line for line in decode(content).splitlines() if not line.startswith("# yaml-language-server")}


def _size(lines: set[str]) -> int:
    return sum(map(len, lines))
