"""What differs between two versions of a file: field by field where both are YAML, and word by word within that."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from promptc_runtime.model import Json

from ...source import edits
from ...source.files import SETTINGS, is_prompt
from ...source.line_diff import gaps

Part = tuple[str, str]
"""`same`, `del` or `ins`, and the text."""

_AS_IN_THE_FORM = {
    "template": "Wording",
    "messages": "Wording",
    "user": "Sent to the AI",
    "assistant": "The AI's reply",
    "system": "Instructions",
    "resource": "Document",
    "when": "Sent only if",
    "arguments": "Blanks",
    "variables": "Fixed values",
    "default": "If left empty",
    "type": "Kind",
    "aliases": "Former names",
    "contains": "Must say",
    "not_contains": "Must not say",
}
_HAVE_NAMES = ("arguments", "variables", "tables", "choices", "meta")
_CONTEXT = 200
"""Characters that are kept on each side of a change."""
_LEAST_SHARED = 0.6
"""Two passages that share less of their words are shown whole, one after the other."""


def differences(path: str, old: str, new: str) -> list[Json]:
    if path == SETTINGS or is_prompt(path):
        with suppress(edits.CannotEdit):
            before, after = (dict(_fields(edits.tree(text).data())) for text in (old, new))
            changed = [label for label in after | before if before.get(label, "") != after.get(label, "")]
            if changed:
                return [
                    {"label": label, "parts": _parts(before.get(label, ""), after.get(label, ""))} for label in changed
                ]
    return [{"label": "", "parts": _parts(old, new)}] if old != new else []


def _fields(data: Any, label: str = "", *, has_names: bool = False) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict):
        for key, value in data.items():
            word = key if has_names else _AS_IN_THE_FORM.get(key, key.replace("_", " ").capitalize())
            yield from _fields(
                value, f"{label} › {word}" if label else word, has_names=key in _HAVE_NAMES and not has_names
            )
    elif isinstance(data, list) and not all(isinstance(item, str) for item in data):
        for number, item in enumerate(data, 1):
            yield from _fields(item, f"{label} {number}")
    else:
        yield label, data.removesuffix("\n") if isinstance(data, str) else "\n".join(data)


def _parts(old: str, new: str) -> list[Part]:
    parts: list[Part] = []
    for same, gone, come in _runs(old.splitlines(keepends=True), new.splitlines(keepends=True)):
        parts.append(("same", _shortened(same)))
        parts += _changed_words(gone, come)
    return [part for part in parts if part[1]]


def _changed_words(old: str, new: str) -> list[Part]:
    before, after = (re.findall(r"\w+|\s+|.", text) for text in (old, new))
    changed = sum(gap.old_end - gap.old + gap.new_end - gap.new for gap in gaps(before, after))
    if changed >= (1 - _LEAST_SHARED) * (len(before) + len(after)):
        return [("del", old), ("ins", new)]
    parts: list[Part] = []
    for same, gone, come in _runs(before, after):
        parts += [("same", _shortened(same)), ("del", gone), ("ins", come)]
    return parts


def _runs(old: list[str], new: list[str]) -> Iterator[tuple[str, str, str]]:
    """Yields text that both have, then what only `old` has, then what only `new` has."""
    position = 0
    for gap in gaps(old, new):
        same, gone, come = old[position : gap.old], old[gap.old : gap.old_end], new[gap.new : gap.new_end]
        yield "".join(same), "".join(gone), "".join(come)
        position = gap.old_end
    yield "".join(old[position:]), "", ""


def _shortened(text: str) -> str:
    return f"{text[:_CONTEXT]} […] {text[-_CONTEXT:]}" if len(text) > 3 * _CONTEXT else text
