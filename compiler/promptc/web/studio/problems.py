"""Diagnostics as the page shows them."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cache

from promptc_runtime.model import Json

from ...diagnostics import Diagnostic, Source, unique
from ...source.nodes import List, Map, Node, Scalar
from .offsets import utf16_offsets


def is_unwritten(found: Diagnostic) -> bool:
    """Whether it says no more than that the description or the wording has yet to be written."""
    return found.code == "missing-description" or (found.code == "missing-key" and found.span.text == "template")


def problems(diagnostics: Iterable[Diagnostic], edited: Source, tree: Node | None) -> list[Json]:
    """Errors first. Places and fixes are given for the edited file alone, in UTF-16, as JavaScript counts."""
    offset = utf16_offsets(edited.text)
    within = cache(_places_within)
    shown = []
    for diagnostic in sorted(unique(diagnostics), key=lambda diagnostic: diagnostic.severity):
        source, start, end = diagnostic.span
        is_here = source.path == edited.path
        field = ["description"] if diagnostic.code == "missing-description" else _field(tree, start)
        here: Json = {"field": field, "start": offset(start), "end": offset(end), "within": None}
        if is_here and not tree:
            here["within"] = [offset(start), offset(end)]
        elif is_here and tree and isinstance(value := tree.find(*field), Scalar) and value.start <= start:
            here["within"] = within(value)(start, end)
        fixes = [
            {
                "title": fix.title,
                "parts": fix.parts or {},
                "edits": [(offset(a), offset(b), text) for a, b, text in sorted(fix.edits)],
            }
            for fix in diagnostic.fixes
            if (fix.source == edited if fix.source else is_here)
        ]
        shown.append(
            {
                "severity": diagnostic.severity,
                "code": diagnostic.code,
                "unwritten": is_unwritten(diagnostic),
                "message": diagnostic.message,
                "help": diagnostic.help,
                "parts": diagnostic.parts,
                "path": source.path,
                "line": source.position(start)[0],
                "here": here if is_here else None,
                "fixes": fixes,
            }
        )
    return shown


def _places_within(scalar: Scalar) -> Callable[[int, int], list[int]]:
    """From a stretch of the file to the same stretch of this value, which lacks its indentation and its escapes."""
    visible = [n for n, character in enumerate(scalar.value) if character not in " \t\n"]
    offset = utf16_offsets(scalar.value)

    def count_before(at: int) -> int:
        return bisect_left(visible, at, key=lambda n: scalar.part(n, n + 1).start)

    def places(start: int, end: int) -> list[int]:
        inside = visible[count_before(start) : count_before(end)]
        return [offset(inside[0]), offset(inside[-1] + 1)] if inside else [0, 0]

    return places


def _field(node: Node | None, offset: int) -> list[str | int]:
    """The keys and indexes that lead to the innermost value, or its key, at `offset`."""
    entries: list[tuple[str | int, int, Node]] = []
    if isinstance(node, Map):
        entries = [(name, key.start, value) for name, (key, value) in node.pairs.items()]
    elif isinstance(node, List):
        entries = [(n, item.start, item) for n, item in enumerate(node.items)]
    for step, start, value in reversed(entries):
        if start <= offset <= value.end:
            return [step, *_field(value, offset)]
    return []
