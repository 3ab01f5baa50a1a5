"""Texts of several lines, some of which have lost their indentation."""

import re

from ...diagnostics import Findings, Span
from ..advice import report_under_indented
from ..nodes import Slot
from ..repairs import as_block
from . import keyless
from .levels import Levels, entry
from .lines import Line

_LIST_ITEM = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) ")


def _take_text(levels: Levels) -> list[Line]:
    """Every line up to the next key or item."""
    lines, column = levels.lines, levels.column
    body = lines.take_while(lambda line: line.indent > column or not levels.surely_starts_entry(line))
    outside = [line for line in body if line.indent <= column and not line.is_comment]
    # Lines that could be keys count as text only beside one that could not. A list may belong to such a key.
    could_be_keys = all(levels.starts_entry(line) or line.text[0] in "-]}" for line in outside)
    if outside and levels.starts_entry(outside[0]) and could_be_keys:
        body = lines.put_back(body, body.index(outside[0]))
    while body and body[-1].indent <= column and body[-1].is_comment:
        body = lines.put_back(body, len(body) - 1)
    return body


def without_bar(found: Findings, levels: Levels, first: Span) -> bool:
    """Report text with no `|` that goes on in or before its key's column. `first` is what follows the key."""
    if levels.open[-1].is_list or first.text.startswith(tuple("\"'[#")):
        return False
    body = _take_text(levels)
    outside = (line for line in body if line.indent <= levels.column and not line.is_comment)
    fallen = next((line for line in outside if not (entry(line)["key"] or line.text.startswith(("//", "```")))), None)
    if not fallen:
        levels.lines.put_back(body, 0)
        return False
    text = first.source.span(first.start if first.text else body[0].start, body[-1].span().end)
    joined = as_block(text, levels.column, text.text, sure=not first.text)
    keyless.report_no_key(found, fallen, joined)
    return True


def below_bar(found: Findings, levels: Levels, stated_indent: int, slot: Slot) -> None:
    column, body = levels.column, _take_text(levels)
    lost = [line for line in body if line.indent <= column]
    is_all_lost = bool(lost) and lost[0] is body[0] and not lost[0].is_comment and (len(lost) > 1 or len(body) == 1)
    indent = column + (stated_indent or 2) if stated_indent or is_all_lost else _block_indent(body, column)
    short = next((line for line in body if line.indent < indent), None)
    if short and short.indent > column and levels.is_key(short, slot):  # the next key, out of line
        body, short = levels.lines.put_back(body, body.index(short)), None
    for line in body:
        levels.lines.check_lead(line, indent)
    if short and is_all_lost:
        shift = indent - body[0].indent
        columns = {line.span(): max(indent, line.indent + shift) for line in body}
        report_under_indented(found, columns, sure=not any(map(levels.starts_entry, body)))
    elif short:
        report_under_indented(found, _columns(body, indent))


def _block_indent(body: list[Line], column: int) -> int:
    inside = [line for line in body if line.indent > column]
    if inside and inside[0].lead.startswith(" " * (column + 1)):
        return len(inside[0].lead) - len(inside[0].lead.lstrip(" "))
    return min((line.indent for line in inside), default=column + 2)


def _columns(body: list[Line], indent: int) -> dict[Span, int]:
    """Where the lines that fell out of a block should start. A list that fell takes its nested items along."""
    columns, list_shift = {}, 0
    for line in body:
        is_item = _LIST_ITEM.match(line.text)
        shift = max(indent - line.indent, list_shift if is_item else 0)
        if shift > 0:
            columns[line.span()] = line.indent + shift
        list_shift = shift if is_item else 0
    return columns
