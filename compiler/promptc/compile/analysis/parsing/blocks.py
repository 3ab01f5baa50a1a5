"""Tags that do not exist, and blocks that are opened or closed wrongly."""

import re
from itertools import pairwise

from promptc_runtime.templating.syntax import Piece
from promptc_runtime.words import closest, quoted

from ....diagnostics import Edit, Findings, Fix, Related
from ....source.nodes import Scalar
from ....source.writer import raw
from . import rewriting
from .errors import report_tag
from .tree import BLOCK_TAGS, TAGS

_INSIDE = {"elif": ("if",), "else": ("if", "for")}
_INSTEAD = {
    **dict.fromkeys(("extends", "block"), 'Use `{% include "file.md" %}` to share text.'),
    "call": "Give the text to the macro as an argument.",
    "print": "Write `{{ ... }}`.",
    **dict.fromkeys(("do", "assign", "capture"), "Use `{% set name = ... %}`."),
    "autoescape": "Nothing is ever escaped, so remove it.",
    **dict.fromkeys(("break", "continue"), "Pick the items with `{% for item in items if ... %}`."),
    "unless": "Write `{% if not ... %}`.",
    "comment": "Write `{# ... #}`.",
}
_TEXT_IN_TAG = re.compile(r"(\{% ?if [^:\[{]{1,200}?)(?::| then) (\w.{0,400}?) ?%\}")


def check(found: Findings, text: Scalar, pieces: list[Piece]) -> None:
    """Reports only the first mistake, since the others may follow from it."""
    open_blocks: list[tuple[str, Piece]] = []
    for piece in pieces:
        if piece.kind != "block" or not piece.tokens:
            continue
        word = str(piece.tokens[0].value)
        top, opener = open_blocks[-1] if open_blocks else ("", piece)
        if ("lbrace", "mod") in pairwise(token.type for token in piece.tokens):  # it ran on into the next tag
            return report_tag(found, text, piece.start, piece.start, "text")
        if word not in TAGS:
            return _report_unknown_tag(found, text, piece, top)
        if word in BLOCK_TAGS and not (word == "set" and _assigns(piece)):
            open_blocks.append((word, piece))
        elif word == f"end{top}":
            open_blocks.pop()
        elif word.startswith("end") or top not in _INSIDE.get(word, (top,)):
            return _report_stray(found, text, piece, top, opener)
    return _report_unclosed(found, text, pieces, *open_blocks[-1]) if open_blocks else None


def _assigns(piece: Piece) -> bool:
    return next((token.type for token in piece.tokens if token.type in ("assign", "pipe")), None) == "assign"


def _report_unclosed(found: Findings, text: Scalar, pieces: list[Piece], word: str, opener: Piece) -> None:
    closer = f"{{% end{word} %}}"
    help = f"It needs `{closer}` where it should end."
    misspelt_closer = re.compile(rf"(?i)\{{\{{ *(?:end ?|/)(?:{word})? *\}}\}}|\{{end ?{word}\}}")
    if inside := _TEXT_IN_TAG.fullmatch(text.value, opener.start, opener.end):
        help = "Only the condition goes inside the tag. The text follows it, and `{% endif %}` ends that."
        new = f"{inside[1]} %}}{inside[2]}{closer}"
        fixes = [text.fix("Move the text out of the tag", (*inside.span(), new), sure=False)]
    elif meant := misspelt_closer.search(text.value, opener.end):
        is_sure = word in meant[0].lower()
        fixes = [text.fix(f"Write `{closer}` for `{meant[0]}`", (*meant.span(), closer), sure=is_sure)]
    else:
        fixes = [*_closings(text, pieces, opener, closer), None]
    found.error("template-syntax", text.part(opener.start, opener.end), f"This `{word}` is never closed.", help, fixes)


def _closings(text: Scalar, pieces: list[Piece], opener: Piece, closer: str) -> list[Fix | None]:
    """Close the block after its first line of text, after its paragraph, or at the end."""
    source, last = text.value, len(text.value.rstrip())
    start = opener.end
    for piece in pieces:  # a later `else` may be its own
        if piece.start > start and piece.kind == "block" and piece.tokens and piece.tokens[0].value in ("else", "elif"):
            start = piece.end
    line = re.compile(r"\s*[^\n]*").match(source, start)
    assert line
    paragraph = source.find("\n\n", line.end())
    places = {last: "at the end", min(last, paragraph if paragraph > 0 else last): "after its paragraph"}
    places |= {min(last, line.end()): "after one line", last: "at the end"}
    is_alone = source.startswith("\n", opener.end) and text.style in ("|", "file")
    fixes: list[Fix | None] = []
    for end, where in sorted(places.items()):
        title = f"Put `{closer}` {where}"
        if is_alone:
            tag, at = text.part(opener.start, opener.end), text.part(end, end).start
            indent = re.match(" *", tag.source.text[tag.source.line_start(tag.start) : tag.start])
            fixes.append(Fix(title, (Edit(at, at, f"\n{indent[0] if indent else ''}{closer}"),)))
        else:
            fixes.append(text.fix(title, (end - 1, end, source[end - 1] + closer)))
    return fixes


def _report_stray(found: Findings, text: Scalar, piece: Piece, top: str, opener: Piece) -> None:
    word, span = str(piece.tokens[0].value), text.part(piece.start, piece.end)
    tag, closer = text.value[piece.start : piece.end], f"{{% end{top} %}}"
    if not top:
        message = f"This `{word}` has no `{word.removeprefix('end') if word.startswith('end') else 'if'}` before it."
        fix = text.fix("Remove it", (piece.start, piece.end, ""), sure=False) if word.startswith("end") else None
        early = re.compile(r"\{% *endif *%\}(?=\s*$)").search(text.value, 0, piece.start)
        if early and word in _INSIDE:
            help = "The `endif` before it ends the condition too early. One `endif` follows the last branch."
            fix = text.part(early.start(), piece.start).fix("Remove the early `endif`", "", sure=False)
            return found.error("template-syntax", span, message, help, fix)
        return found.error("template-syntax", span, message, "Add one, or remove this.", fix)
    fixes = [text.fix(f"Put `{closer}` before it", (piece.start, piece.end, closer + tag))]
    if word.startswith("end"):
        is_balanced = len(re.findall(rf"\{{%[-+]?\s*{word[3:]}\b", text.value)) >= text.value.count(word)
        fixes = fixes if is_balanced else [text.fix(f"Write `{closer}`", (piece.start, piece.end, closer))]
    message = f"This `{word}` does not belong to the `{top}` that is still open."
    related = Related(text.part(opener.start, opener.end), "opened here")
    return found.error("template-syntax", span, message, f"That is closed by `{closer}`.", [*fixes, None], related)


def _report_unknown_tag(found: Findings, text: Scalar, piece: Piece, top: str) -> None:
    first = piece.tokens[0]
    word = str(first.value)
    span = text.part(first.lineno, first.lineno + len(word))
    if word in _INSTEAD:
        return found.error("not-available", span, f"The tag `{word}` is not available.", _INSTEAD[word])
    tag, place = text.value[piece.start : piece.end], (piece.start, piece.end)
    if any(re.match(rf"\{{%[-+]?\s*(?:{'|'.join(TAGS)})\b", r.tag) for r in rewriting.readings(tag, "text")):
        return report_tag(found, text, piece.start, first.lineno, "text")
    if meant := f"end{top}" if word.lower() == "end" and top else closest(word, TAGS, 0.75):
        change = (first.lineno, first.lineno + len(word), meant)
        help, fixes = f"Did you mean `{meant}`?", [text.fix(f"Write `{meant}`", change, sure=meant == word.lower())]
    else:
        inside = tag[2:-2].strip()
        lacks_an_if = text.value.count("endif") > len(re.findall(r"%\s*if\b", text.value))
        new = f"{{% if {inside} %}}" if lacks_an_if else f"{{{{ {inside} }}}}"
        help = "A value goes between `{{ }}`, and a condition follows `if`."
        fixes = [text.fix(f"Write `{new}`", (*place, new)), text.fix("Keep it as text", (*place, raw(tag)))]
    return found.error("template-syntax", span, f"There is no tag {quoted(word)}.", help, fixes)
