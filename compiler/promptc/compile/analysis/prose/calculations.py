"""Calculations that stand outside the braces, where they are only text."""

import re
from functools import lru_cache

from ..context import Context

_SIGN = re.compile(r"\}\} ?[*+]|=[A-Z]+\(|TODAY\(")
_BLANK = r"\{\{ *([\w.]+) *\}\}"
_SUM = rf"{_BLANK}(?: ?[*+] ?(?:{_BLANK}|\d+(?:\.\d+)?%?))+(?![\w.]*\s*=)(?!\d)"
_FORMULA = rf"(?<!\S)=[A-Z]+\((?:{_BLANK}|[^\n{{}}]){{1,200}}\)|\bTODAY\(\)"
_MEANT_FOR_THE_READER = r"(?i)formula|excel|sheet|calculat|comput|work out|what is|explain|solve|```"


def check(here: Context) -> None:
    source = here.text.value
    if not _may_have_one(source):
        return
    blanks = {piece.start for piece in here.parsed.pieces if piece.kind == "print"}
    for match in re.finditer(_SUM, source):
        shape = here.scope.peek(match[1])
        if match.start() in blanks and shape and shape.kind in ("number", "date"):
            _report(here, match)
    texts = [range(piece.start, piece.end) for piece in here.parsed.pieces if piece.kind == "text"]
    for match in re.finditer(_FORMULA, source):
        is_ours = match[1] or match[0] == "TODAY()"  # any other formula may be what the prompt is about
        if is_ours and not here.found.crowded and any(match.start() in text for text in texts):
            _report(here, match)


@lru_cache(maxsize=64)  # many prompts share one partial
def _may_have_one(source: str) -> bool:
    return bool(_SIGN.search(source)) and not re.search(_MEANT_FOR_THE_READER, source)


def _report(here: Context, match: re.Match[str]) -> None:
    message = "This is sent as it stands. Only what is between `{{` and `}}` is worked out."
    help = (
        "A calculation looks like `{{ price * seats }}` or `{{ today + 3 }}`. "
        "If it is meant as text, put `{% raw %}` before its first sign and `{% endraw %}` after."
    )
    here.warning("single-braces", match.span(), message, help)
