"""Tags that can be parsed, but as something that their author did not mean."""

import re

from jinja2 import lexer

from promptc_runtime.templating.syntax import Piece

from ....diagnostics import Findings
from ....source.nodes import Scalar
from ....source.writer import SUSPECT_ESCAPE, raw
from .tree import Parsed

DATE = r"\b(?:(?:19|20)\d\d[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d)\b"

_MISREAD = re.compile(rf"\b\d[\d.]{{0,30}}% *[-+]|{DATE}|(?<= is )either ")


def check(parsed: Parsed) -> None:
    if "{#" in parsed.text.value:
        _check_comments(parsed.found, parsed.text, parsed.pieces)
    if "\\" in parsed.text.value:
        _check_strings(parsed.found, parsed.text, parsed.pieces)
    _check_words(parsed)


def _check_comments(found: Findings, text: Scalar, pieces: list[Piece]) -> None:
    source = text.value
    for piece in (piece for piece in pieces if piece.kind == "comment"):
        body = source[piece.start + 2 : piece.end - 2]
        runs_on = "{#" in body or re.match(r"[^{]*\}", body)
        is_number_pattern = re.fullmatch(r"[#\d,./-]*", body) and source[piece.start - 1 : piece.start].strip("\n")
        if runs_on or (is_number_pattern and len(body) < 16):
            report_accidental_comment(found, text, piece.start)


def report_accidental_comment(found: Findings, text: Scalar, start: int) -> None:
    match = re.compile(r"\{#(?:[^\s{}]*\})?").match(text.value, start)
    assert match
    fix = text.fix("Keep it as text", (*match.span(), raw(match[0])), sure=len(match[0]) > 2)
    help = "If it is meant as a comment, write it as in `{# a note #}`."
    message = "`{#` starts a template comment, so the text from here on would be dropped."
    found.error("accidental-comment", text.part(*match.span()), message, help, fix)


def _check_strings(found: Findings, text: Scalar, pieces: list[Piece]) -> None:
    """Quoted text inside a tag has escapes, whichever its quotes."""
    for token in (token for piece in pieces for token in piece.tokens if token.type == "string"):
        typed = lexer.string_re.match(text.value, token.lineno)
        if typed and typed[0][1:-1] != token.value and SUSPECT_ESCAPE.search(typed[0]):
            message = "Inside a tag, a backslash starts a code for another character, so this text would be changed."
            fix = text.fix("Type each backslash twice", (*typed.span(), typed[0].replace("\\", "\\\\")), sure=False)
            found.error("backslash", text.part(*typed.span()), message, "Type each backslash twice, as `\\\\`.", fix)


def _check_words(parsed: Parsed) -> None:
    """`price * 10% + 5` is parsed as a remainder, `2030-12-31` as a subtraction, and `is either` as a test."""
    for piece in parsed.pieces:
        for token in piece.tokens:
            is_suspect = token.type in ("integer", "float") or token.value == "either"
            if is_suspect and _MISREAD.match(parsed.text.value, token.lineno):
                from .errors import report_tag

                return report_tag(parsed.found, parsed.text, piece.start, token.lineno, parsed.form)
    return None
