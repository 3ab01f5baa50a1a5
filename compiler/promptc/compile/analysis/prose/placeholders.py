"""Finds placeholders in another tool's style, such as `{name}` and `[NAME]`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from promptc_runtime.templating.syntax import Piece

_NAME = r"([^\W\d][\w -]{0,60}?)"
_FORMS = re.compile(
    rf"\$?\{{ ?\{{? ?{_NAME} ?\}}(?: ?\}})?"
    rf"|[｛{{]{{1,2}}\s?{_NAME}\s?[｝}}]{{1,2}}"
    rf"|(?<![\w\]])\[\[? ?{_NAME} ?\]\]?(?![(\[])"
    rf"|\*\|{_NAME}\|\*|«{_NAME}»|\{{!{_NAME}\}}|%%{_NAME}%%|\(\( ?{_NAME} ?\)\)"
    rf"|<<?{_NAME}>>?|%{_NAME}%|\$([^\W\d]\w*)|(?<= )(X{{3,5}})(?![\w-])"
)
_OPENERS = re.compile(r"\{|｛|\[|\$|<|%|«|\*\||\(\(|XXX")
MERGE_TAGS = ("*|", "%%", "{!", "｛")
_STRONG = ("{", "${", *MERGE_TAGS)


class Lookalike(NamedTuple):
    start: int
    end: int
    word: str
    is_weak: bool
    """Ordinary text often has this form, so it counts only in a plain sentence, or if the argument is used nowhere."""


def _matches(source: str, position: int, end: int) -> Iterator[re.Match[str]]:
    """As `_FORMS.finditer`, but several times faster, since `re` skips quickly to a branch's first character."""
    while opener := _OPENERS.search(source, position, end):
        match = _FORMS.match(source, opener.start(), end)
        position = (match or opener).end()
        if match:
            yield match


def find(source: str, pieces: list[Piece]) -> list[Lookalike]:
    lookalikes = []
    for piece in pieces:
        for match in _matches(source, piece.start, piece.end) if piece.kind == "text" else ():
            word, (start, end) = match[match.lastindex or 0], match.span()
            opened, closed = (sum(map(match[0].count, marks)) for marks in ("{｛[<", "}｝]>"))
            before = source[max(piece.start, start - 2000) : start] if closed > opened else ""
            if before.count("{") > before.count("}"):
                end = start + len(match[0][:-1].rstrip())  # the last brace belongs to the JSON round it
            is_weak = not match[0].startswith(_STRONG) and not (match[0][0] == "[" and word == word.upper())
            if opened <= closed:
                lookalikes.append(Lookalike(start, end, word, is_weak))
    return lookalikes


def spellings(word: str) -> list[str]:
    """The names that a placeholder's word may stand for."""
    joined = re.sub("[ -]", "_", word)
    return list(dict.fromkeys((word, joined, joined.lower(), re.sub(r"(?<=[a-z])(?=[A-Z])", "_", joined).lower())))
