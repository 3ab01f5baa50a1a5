"""Tags that do not exist, and blocks that are opened or closed wrongly."""

import re
from itertools import pairwise

from promptc_runtime.templating.syntax import Piece
from promptc_runtime.words import closest, quoted

from ....diagnostics import Edit, Fix, Related
from . import errors, respelling
from .tree import BLOCK_TAGS, TAGS, Parsed

_INSIDE = {"elif": ("if",), "else": ("if", "for")}
_NOT_AVAILABLE = ("extends", "block", "call", "print", "do", "autoescape", "break", "continue")
"""Jinja's other tags."""
_EXAMPLES = (
    'Tags look like `{% if not (trial or seats < 5) %}`, `{% for item in items %}`, `{% set name = "text" %}` and '
    '`{% include "file.md" %}`. A blank looks like `{{ name }}`.'
)


def check(parsed: Parsed) -> None:
    """Report the first mistake in how the blocks fit together. Any others may follow from it."""
    open_blocks: list[Piece] = []
    for piece in parsed.pieces:
        if piece.kind != "block" or not piece.tokens:
            continue
        word = _word(piece)
        opener = open_blocks[-1] if open_blocks else None
        if ("lbrace", "mod") in pairwise(token.type for token in piece.tokens):  # it ran on into the next tag
            return errors.report_tag(parsed, piece.start, piece.start)
        if word not in TAGS:
            return _report_unknown_tag(parsed, piece)
        if word in BLOCK_TAGS and not _is_assignment(piece):
            open_blocks.append(piece)
        elif opener and word == f"end{_word(opener)}":
            open_blocks.pop()
        elif word.startswith("end") or word in _INSIDE:
            if not opener:
                return _report_unopened(parsed, piece)
            if _word(opener) not in _INSIDE.get(word, ()):
                return _report_mismatch(parsed, piece, opener)
    # A tag that cannot be read is the likelier cause of a block that stays open.
    if open_blocks and respelling.parses(_typed(parsed, open_blocks[-1])):
        _report_unclosed(parsed, open_blocks[-1])
    return None


def _word(piece: Piece) -> str:
    return str(piece.tokens[0].value)


def _typed(parsed: Parsed, piece: Piece) -> str:
    return parsed.text.value[piece.start : piece.end]


def _is_assignment(piece: Piece) -> bool:
    signs = [token.type for token in piece.tokens if token.type in ("assign", "pipe")]
    return _word(piece) == "set" and signs[:1] == ["assign"]


def _report_unclosed(parsed: Parsed, opener: Piece) -> None:
    text, word = parsed.text, _word(opener)
    closer = f"{{% end{word} %}}"
    misspelt_closer = re.compile(rf"(?i)\{{\{{ *(?:end ?|/)(?:{word})? *\}}\}}|\{{end ?{word}\}}")
    if meant := misspelt_closer.search(text.value, opener.end):
        is_sure = word in meant[0].lower()
        fixes = [text.fix(f"Write `{closer}` for `{meant[0]}`", (*meant.span(), closer), sure=is_sure)]
    else:
        fixes = _closings(parsed, opener, closer)
    span, help = text.part(opener.start, opener.end), f"It needs `{closer}` where it should end."
    parsed.found.error("template-syntax", span, f"This `{word}` is never closed.", help, fixes)


def _closings(parsed: Parsed, opener: Piece, closer: str) -> list[Fix | None]:
    """Close the block after its first line of text, after its paragraph, or at the end.

    That is sure only where the tag has a line of its own and one line follows. Within a line, it could end anywhere.
    """
    text, source = parsed.text, parsed.text.value
    start, last = opener.end, len(source.rstrip())
    for piece in parsed.pieces:  # a later `else` may be its own
        if piece.start > start and piece.kind == "block" and piece.tokens and _word(piece) in _INSIDE:
            start = piece.end
    places = {}
    for pattern, where in ((r"(?s)\s*.*?(?=\n\n|\Z)", "after its paragraph"), (r"\s*[^\n]*", "after one line")):
        if passage := re.compile(pattern).match(source, start):
            places[min(last, passage.end())] = where
    places[last] = "at the end"
    has_own_line = source.startswith("\n", opener.end) and text.style in ("|", "file")
    fixes: list[Fix | None] = []
    for end, where in sorted(places.items()):
        title = f"Put `{closer}` {where}"
        if has_own_line:
            lead, at = text.part(opener.start, opener.end).lead, text.part(end, end).start
            indent = " " * (len(lead) - len(lead.lstrip(" ")))
            is_sure = not lead.strip() and end > start and "\n" not in source[start:last].strip()
            fixes.append(Fix(title, (Edit(at, at, f"\n{indent}{closer}"),), is_sure))
        else:
            fixes.append(text.fix(title, (end - 1, end, source[end - 1] + closer)))
    return fixes


def _report_unopened(parsed: Parsed, piece: Piece) -> None:
    message = f"This `{_word(piece)}` stands in no open block."
    help = "A block looks like `{% if vip %}` ... `{% else %}` ... `{% endif %}`, and is closed once."
    parsed.found.error("template-syntax", parsed.text.part(piece.start, piece.end), message, help)


def _report_mismatch(parsed: Parsed, piece: Piece, opener: Piece) -> None:
    text, block = parsed.text, _word(opener)
    message = f"This `{_word(piece)}` does not belong to the `{block}` that is still open."
    help = f"That is closed by `{{% end{block} %}}`."
    related = Related(text.part(opener.start, opener.end), "opened here")
    parsed.found.error("template-syntax", text.part(piece.start, piece.end), message, help, None, related)


def _report_unknown_tag(parsed: Parsed, piece: Piece) -> None:
    text, word, tag = parsed.text, _word(piece), _typed(parsed, piece)
    start = piece.tokens[0].lineno
    span = text.part(start, start + len(word))
    if word in _NOT_AVAILABLE:
        parsed.found.error("not-available", span, f"The tag `{word}` is not available.", _EXAMPLES)
    elif respelling.respell(tag, "text", text.value):
        errors.report_tag(parsed, piece.start, start)
    else:
        meant, fix = closest(word, TAGS, 0.75), None
        if meant and respelling.parses(tag.replace(word, meant, 1)):
            fix = text.fix(f"Write `{meant}`", (start, start + len(word), meant))
        parsed.found.error("template-syntax", span, f"There is no tag {quoted(word)}.", _EXAMPLES, fix)
