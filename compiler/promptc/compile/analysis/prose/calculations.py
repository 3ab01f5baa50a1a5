"""Calculations that stand outside the braces, where they are only text."""

import re

from ....source.writer import raw
from ..context import Context

_BLANK = r"\{\{ *([\w.]+) *\}\}"
_SUM = re.compile(rf"{_BLANK}(?: ?[*+] ?(?:{_BLANK}|\d+(?:\.\d+)?%?))+(?![\w.]*\s*=)(?!\d)")
_FORMULA = re.compile(rf"(?<!\S)=[A-Z]+\((?:{_BLANK}|[^\n{{}}]){{1,200}}\)|\bTODAY\(\)")
_MEANT_FOR_THE_READER = re.compile(r"(?i)formula|excel|sheet|calculat|comput|work out|what is|explain|solve|```")


def check(here: Context) -> None:
    source = here.text.value
    if _MEANT_FOR_THE_READER.search(source):
        return
    starts = {piece.start for piece in here.parsed.pieces if piece.kind == "print"}
    for match in _SUM.finditer(source):
        shape = here.scope.peek(match[1]) if match.start() in starts else None
        if shape and shape.kind in ("number", "date"):
            _report(here, match)
    for piece in here.parsed.pieces:
        mark = re.compile(r"=[A-Z]+\(|TODAY\(").search(source, piece.start, piece.end) if piece.kind == "text" else None
        if mark and (formula := _FORMULA.match(source, mark.start())) and (formula[1] or formula[0] == "TODAY()"):
            _report(here, formula)


def _report(here: Context, match: re.Match[str]) -> None:
    if here.found.crowded:
        return
    inside = re.sub(_BLANK, r"\1", match[0]).removeprefix("=").replace("TODAY()", "today")
    kept = re.sub(r"[*+]|^=[A-Z]+|TODAY", lambda sign: raw(sign[0]), match[0], count=1)
    fixes = [
        here.fix.write(match.span(), f"{{{{ {inside} }}}}"),
        here.text.fix("Keep it as text", (*match.span(), kept)),
    ]
    message = "This is sent as it stands. Only what is between `{{` and `}}` is worked out."
    here.warning("single-braces", match.span(), message, "", fixes)
