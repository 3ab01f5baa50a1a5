"""Diagnostics as the page shows them."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from promptc_runtime.model import Json

from ...diagnostics import Diagnostic, Source, unique
from ...source.nodes import List, Map, Node


def is_unwritten(found: Diagnostic) -> bool:
    """Whether it says no more than that the description or the wording has yet to be written."""
    return found.code == "missing-description" or (found.code == "missing-key" and found.span.text == "template")


def problems(diagnostics: Iterable[Diagnostic], edited: Source, tree: Node | None) -> list[Json]:
    """Errors first. Places and fixes are given for the edited file alone, in UTF-16, as JavaScript counts."""
    wide = [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", edited.text)]

    def offset(at: int) -> int:
        return at + bisect_left(wide, at)

    shown = []
    for diagnostic in sorted(unique(diagnostics), key=lambda diagnostic: diagnostic.severity):
        source, start, end = diagnostic.span
        is_here = source.path == edited.path
        field = ["description"] if diagnostic.code == "missing-description" else _field(tree, start)
        here = {"field": field, "start": offset(start), "end": offset(end)}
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
