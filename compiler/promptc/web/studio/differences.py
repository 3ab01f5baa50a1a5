"""What differs between two versions of a file: field by field where both are YAML, and word by word within that."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from promptc_runtime.model import Argument, Json

from ...compile import media
from ...source import edits
from ...source.files import SETTINGS, is_prompt
from ...source.line_diff import gaps
from ...workspace import Workspace
from .wording import prompt_chips, shared_text_chips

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
_TAG = re.compile(r"\{[{%#].{0,500}?[}%#]\}")
_WORD = re.compile(rf"{_TAG.pattern}|\w+|\s+|.")
"""A tag counts as one word, so that it can be shown as a chip."""
_CONTEXT = 200
"""Characters that are kept on each side of a change."""
_LEAST_SHARED = 0.6
"""Two passages that share less of their words are shown whole, one after the other."""


def differences(workspace: Workspace, path: str, old: str, new: str) -> list[Json]:
    """Each has the `parts` of the text as it is written, and for a wording the `chips` of its old and its new tags."""
    if path == SETTINGS or is_prompt(path):
        with suppress(edits.CannotEdit):
            if changed := list(_changed_fields(old, new)):
                return changed
    if old == new:
        return []
    field: Json = {"label": "", "parts": _parts(old, new)}
    arguments = _arguments_of_shared_text(workspace, path)
    if arguments is not None:
        gone, come = shared_text_chips(old, arguments), shared_text_chips(new, arguments)
        if gone or come:
            field |= {"label": "Wording", "chips": {"del": gone, "ins": come}}
    return [field]


def both_sides(workspace: Workspace, path: str, base: str, mine: str, theirs: str) -> Json:
    """What each of two people has done to a file."""
    return {"mine": differences(workspace, path, base, mine), "theirs": differences(workspace, path, base, theirs)}


def _arguments_of_shared_text(workspace: Workspace, path: str) -> list[Argument] | None:
    """Those of its first user. None if the file is no shared text, so that its braces are just text."""
    user = next((unit for unit in workspace.units.values() if unit.reads.get(path) and unit.path != path), None)
    if not user:
        return [] if media.extension(path) in media.TEMPLATE_EXTENSIONS else None
    unit = workspace.preview(user.path, {})
    if not any(mention.path == path and mention.is_included for mention in unit.mentions):
        return None
    return unit.untested.entry["arguments"] if unit.untested else []


def _changed_fields(old: str, new: str) -> Iterator[Json]:
    old_tree, new_tree = edits.tree(old), edits.tree(new)
    before, after = dict(_fields(old_tree.data())), dict(_fields(new_tree.data()))
    old_chips, new_chips = prompt_chips(old_tree, old), prompt_chips(new_tree, new)
    for label in after | before:
        gone, come = before.get(label, ""), after.get(label, "")
        if gone == come:
            continue
        field: Json = {"label": label, "parts": _parts(gone, come)}
        if old_chips.get(gone) or new_chips.get(come):
            field["chips"] = {"del": old_chips.get(gone, {}), "ins": new_chips.get(come, {})}
        yield field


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
    before, after = _WORD.findall(old), _WORD.findall(new)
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
    """Without its middle, if it is long. No tag is cut in two."""
    start, end = _CONTEXT, len(text) - _CONTEXT
    for tag in _TAG.finditer(text):
        if tag.start() < start < tag.end():
            start = tag.end()
        if tag.start() < end < tag.end():
            end = tag.start()
    return f"{text[:start]} […] {text[end:]}" if end - start > _CONTEXT else text
