"""Tags that do not exist, and blocks that are opened or closed wrongly."""

import re
from itertools import pairwise

from promptc_runtime.templating.syntax import Piece
from promptc_runtime.words import closest, quoted

from ....diagnostics import Edit, Fix, Related
from . import errors, respelling
from .tree import BLOCK_TAGS, TAGS, Parsed

_INSIDE = {"elif": ("if",), "else": ("if", "for")}
_INSTEAD = {
    **dict.fromkeys(("extends", "block"), 'Use `{% include "file.md" %}` to share text.'),
    "call": "Give the text to the macro as an argument.",
    "print": "A value is printed as in `{{ name }}`.",
    **dict.fromkeys(("do", "assign", "capture"), "Use `{% set name = ... %}`."),
    "autoescape": "Nothing is ever escaped, so remove it.",
    **dict.fromkeys(("break", "continue"), "Pick the items with `{% for item in items if ... %}`."),
    "unless": "A condition looks like `{% if not (trial or seats < 5) %}`.",
    "comment": "A comment looks like `{# a note #}`.",
}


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
            return _report_unknown_tag(parsed, piece, opener)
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
    text, word = parsed.text, _word(piece)
    opener, help, fix = "if", "Add one, or remove this.", None
    if word.startswith("end"):
        opener, fix = word.removeprefix("end"), text.fix("Remove it", (piece.start, piece.end, ""))
    elif early := re.compile(r"\{% *endif *%\}(?=\s*$)").search(text.value, 0, piece.start):
        help = "The `endif` before it ends the condition too early. One `endif` follows the last branch."
        fix = text.part(early.start(), piece.start).fix("Remove the early `endif`", "")
    message = f"This `{word}` has no `{opener}` before it."
    parsed.found.error("template-syntax", text.part(piece.start, piece.end), message, help, fix)


def _report_mismatch(parsed: Parsed, piece: Piece, opener: Piece) -> None:
    text, word, block = parsed.text, _word(piece), _word(opener)
    closer = f"{{% end{block} %}}"
    words = [_word(other) for other in parsed.pieces if other.kind == "block" and other.tokens]
    if word.startswith("end") and words.count(word) > words.count(word.removeprefix("end")):
        fix = text.fix(f"Write `{closer}`", (piece.start, piece.end, closer))
    else:
        fix = text.fix(f"Put `{closer}` before it", (piece.start, piece.end, closer + _typed(parsed, piece)))
    span, message = (
        text.part(piece.start, piece.end),
        f"This `{word}` does not belong to the `{block}` that is still open.",
    )
    related = Related(text.part(opener.start, opener.end), "opened here")
    parsed.found.error("template-syntax", span, message, f"That is closed by `{closer}`.", fix, related)


def _report_unknown_tag(parsed: Parsed, piece: Piece, opener: Piece | None) -> None:
    text, word, tag = parsed.text, _word(piece), _typed(parsed, piece)
    place = piece.tokens[0].lineno, piece.tokens[0].lineno + len(word)
    if word in _INSTEAD:
        parsed.found.error("not-available", text.part(*place), f"The tag `{word}` is not available.", _INSTEAD[word])
        return
    if respelling.respell(tag, "text", text.value):
        errors.report_tag(parsed, piece.start, place[0])
        return
    help = "Tags look like `{% if vip %}`, `{% else %}` and `{% for item in items %}`, and a blank like `{{ name }}`."
    fixes = []
    meant = f"end{_word(opener)}" if opener and word.lower() == "end" else closest(word, TAGS, 0.75)
    if meant and respelling.parses(tag.replace(word, meant, 1)):
        help, fixes = f"Did you mean `{meant}`?", [text.fix(f"Write `{meant}`", (*place, meant))]
    parsed.found.error("template-syntax", text.part(*place), f"There is no tag {quoted(word)}.", help, fixes)
