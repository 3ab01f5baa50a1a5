"""Visits every value, and checks those that are text for escapes, folding and stray quotes."""

import re
from itertools import pairwise

from ...diagnostics import Findings
from ..advice import report_backslash, report_false_bar, report_unclosed
from ..nodes import List, Map, Node, Scalar, Slot
from ..repairs import as_block
from ..writer import CURLY_QUOTED, DOUBTFUL_ESCAPE, SUSPECT_ESCAPE, in_quotes
from . import commas, comments

_WORD_LISTS = ("choices", "suggestions", "tags", "aliases")
_NOT_PROSE = Slot(text=True)
_COMMENT_NEXT = re.compile(r"\s*+#")
_CURLY_QUOTES = ("“", "„", "‘")
_WORDS_AND_ITEMS = re.compile(r"(.+)((?:\n +- .+)+)")
_ANY_ESCAPE = re.compile(r'(?<!\\)\\[^\\"]')
_OWN_LINE = re.compile(r"(?:[-*+•]|(?:\d{1,2}|[a-hA-H])[.)]|#{1,6})(?: |$)|```|~~~|\|")
"""The start of a line that needs to be a line of its own: an item, a heading, a fence or a table row."""


def check(found: Findings, node: Node, slot: Slot, key: Scalar | None = None) -> None:
    """`key` is the one that `node` stands under, if it is not an item of a list."""
    if isinstance(node, Scalar):
        if not _is_simple(node, key) and not found.full:
            _scalar(found, node, slot, key)
    elif isinstance(node, Map):
        if node.flow:
            commas.unspaced_keys(found, node)
            commas.split_text(found, node, slot)
        for name, (inner, value) in node.pairs.items():
            is_typed = name == "default" and (kind := node.child("type")) and kind.data() in ("number", "boolean")
            check(found, value, _NOT_PROSE if is_typed else slot.under(name), inner)
    elif isinstance(node, List):
        is_words = bool(key and key.value in _WORD_LISTS)
        if not (key and is_words and commas.joined_items(found, node, key)) and node.flow:
            commas.split_items(found, node)
        for item in node.items:
            check(found, item, slot.under(0))


def _is_simple(node: Scalar, key: Scalar | None) -> bool:
    """Most values are, and lose nothing: a `|` text or an unquoted line, with no comment after it."""
    text = node.source.text
    if _COMMENT_NEXT.match(text, node.end):
        return False
    if node.style:
        return node.style == "|"
    return text.find("\n", key.end if key else node.start, node.end) < 0 and not node.value.startswith(_CURLY_QUOTES)


def _scalar(found: Findings, node: Scalar, slot: Slot, key: Scalar | None) -> None:
    source = node.source
    column = 0 if node.in_flow else source.column(key.start if key else max(0, source.text.rfind("-", 0, node.start)))
    if node.is_block:
        comments.dropped_from_block(found, node, column)
    elif node.style == '"' and not (key and key.value == "when"):
        _escapes(found, node, slot)
    elif not node.style and comments.cut_from_text(found, node, slot, key, column):
        return
    if node.style == "|":
        return
    span = node.span
    if "\n" not in span.text:
        _curly_quotes(found, node)
    elif report_false_bar(found, span):
        return
    elif node.style in ("'", '"') and re.search(rf"\n {{0,{column}}}(?:- )?[a-z_]+:(?: |$)", span.text):
        report_unclosed(found, span)
    elif "choices" in slot.keys and not node.style and (parts := _WORDS_AND_ITEMS.fullmatch(span.text)):
        items = span.part(len(span.text) - len(parts[2].lstrip()), len(span.text))
        help = "To offer them as a menu, give the argument the keys `description: …` and `choices: [small, large]`."
        message = "YAML joins these lines to the argument's description."
        found.error("folded-lines", items, message, help, as_block(span, column, span.text))
    else:
        _folded(found, node, column)


def _escapes(found: Findings, node: Scalar, slot: Slot) -> None:
    typed = node.span.text
    if "\\" not in typed:
        return
    patterns = (SUSPECT_ESCAPE, DOUBTFUL_ESCAPE) if slot.free else (_ANY_ESCAPE,)
    if suspect := next(filter(None, (pattern.search(typed) for pattern in patterns)), None):
        escape = re.compile(r"\\[^\\]").search(typed, suspect.start()) or suspect
        report_backslash(found, node.span, escape.start())


def _curly_quotes(found: Findings, node: Scalar) -> None:
    if not node.style and CURLY_QUOTED.fullmatch(node.span.text):
        message = "These curly quotes are not YAML's quotes, so they stay in the text."
        fix = node.span.fix("Use straight quotes", in_quotes(node.value[1:-1]), sure=False)
        found.warning("kept-quotes", node.span, message, "To keep them, put straight quotes round the whole.", fix)


def _folded(found: Findings, node: Scalar, column: int) -> None:
    source, span = node.source, node.span
    start = source.line_end(node.start) if node.style == ">" else node.start + bool(node.style)
    lines = list(re.compile(r"( *+)(.+)").finditer(source.text, start, node.end))
    for above, line in pairwise(lines):
        is_joined = source.text.count("\n", above.end(), line.start()) == 1 and not above[2].endswith(("\\n", "\\"))
        if node.style == ">" and (len(above[1]), len(line[1])) != (len(lines[0][1]),) * 2:
            continue  # YAML keeps the line breaks round a line that is indented further
        if is_joined and (_OWN_LINE.match(line[2]) or above[2].startswith(("```", "~~~", "# ", "## "))):
            fix = None
            if node.style == ">":
                fix = span.part(0, 1).fix("Write `|`, which keeps the lines", "|", sure=True)
            elif not node.in_flow and not (node.style and re.search(r"\\|''", span.text)):
                fix = as_block(span, column, span.text[1:-1] if node.style else span.text, sure=True)
            message = "YAML joins this line to the one above, so the model would get one long line."
            help = "" if fix else "Write `|` after the key, and the text indented below it."
            return found.error("folded-lines", source.span(*line.span(2)), message, help, fix)
    return None
