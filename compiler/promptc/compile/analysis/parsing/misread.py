"""Tags that can be parsed, but as something that their author did not mean."""

import re

from jinja2 import lexer

from ....source.writer import SUSPECT_ESCAPE
from . import errors
from .tree import Parsed

_MISREAD = re.compile(rf"\b\d[\d.]{{0,30}}% *[-+]|{errors.DATE}|(?<= is )either ")


def check(parsed: Parsed) -> None:
    if "{#" in parsed.text.value:
        _check_comments(parsed)
    if "\\" in parsed.text.value:
        _check_strings(parsed)
    _check_words(parsed)


def _check_comments(parsed: Parsed) -> None:
    source = parsed.text.value
    for piece in parsed.pieces:
        if piece.kind != "comment":
            continue
        body = source[piece.start + 2 : piece.end - 2]
        runs_on = "{#" in body or re.match(r"[^{]*\}", body)
        is_number_pattern = re.fullmatch(r"[#\d,./-]*", body) and source[piece.start - 1 : piece.start].strip("\n")
        if runs_on or (is_number_pattern and len(body) < 16):
            errors.report_accidental_comment(parsed, piece.start)


def _check_strings(parsed: Parsed) -> None:
    """Quoted text inside a tag has escapes, whichever its quotes."""
    text = parsed.text
    for token in (token for piece in parsed.pieces for token in piece.tokens if token.type == "string"):
        typed = lexer.string_re.match(text.value, token.lineno)
        if typed and typed[0][1:-1] != token.value and SUSPECT_ESCAPE.search(typed[0]):
            message = "Inside a tag, a backslash starts a code for another character, so this text would be changed."
            help = "Type each backslash twice, as `\\\\`."
            fix = text.fix("Type each backslash twice", (*typed.span(), typed[0].replace("\\", "\\\\")))
            parsed.found.error("backslash", text.part(*typed.span()), message, help, fix)


def _check_words(parsed: Parsed) -> None:
    """`price * 10% + 5` is parsed as a remainder, `2030-12-31` as a subtraction, and `is either` as a test."""
    for piece in parsed.pieces:
        for token in piece.tokens:
            is_suspect = token.type in ("integer", "float") or token.value == "either"
            if is_suspect and _MISREAD.match(parsed.text.value, token.lineno):
                errors.report_tag(parsed, piece.start, token.lineno)
                return
