"""A title or a note above the header that gives the unit of a table's numbers, as in `Prices in thousands of EUR`."""

import re
from collections.abc import Sequence

from promptc_runtime.words import quoted

from . import cells
from .grid import SAMPLE_ROWS, Answer, Options, Row, Sheet, TableError, one_line

_SCALE = re.compile(
    r"\b(?:thousands?|millions?|billions?|lakhs?|lacs|crores?|cents?|tausend|millionen|tsd|mio|mrd|milliers|000s"
    r"|milhares|milhões|millones|migliaia|milioni|[tkm](?:eur|chf|usd))\b"
    r"|\b[tkm][€$£]|[€$£₹] ?(?:[km]|mm|bn|mil)\b|['\u2019(€$£₹]000\b|[千万億亿][円元]",
    re.IGNORECASE,
)
_CURRENCY = re.compile(
    r"\b(?:EUR|USD|CHF|GBP|INR|JPY|CNY|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|Rs)\b|[€$£₹¥]"
    r"|(?<=\bin )(?i:euros?|dollars|franken|rupees|pounds)\b"
)


def with_units(sheet: Sheet, header: list[Row], headings: dict[int, str], options: Options) -> dict[int, str]:
    """The headings, with the titles that the author keeps added to those above numbers.

    A title with a unit that the table does not show is a question, unless `header` says where the table starts.
    """
    titles = [row for row in sheet.rows[:SAMPLE_ROWS] if row.number < header[0].number]
    if not titles:
        return headings
    body = [row for row in sheet.rows[: 2 * SAMPLE_ROWS] if row.number > header[-1].number]
    amounts = _columns_of_numbers(body, headings, options)
    kept = [_text(row) for row in titles if row.label in options.keep]
    if amounts and not options.header:
        shown = " ".join([*headings.values(), *(row.at(index) for row in body for index in amounts)])
        for row in titles:
            is_answered = row.label in options.keep or row.label in options.leave_out
            if not is_answered and _adds_a_unit(_text(row), shown):
                raise _question(row, options)
    if not kept:
        return headings
    return headings | {index: f"{headings[index]} ({', '.join(kept)})" for index in amounts}


def _text(row: Row) -> str:
    text = one_line(" ".join(dict.fromkeys(row.cells)))
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text


def _columns_of_numbers(body: Sequence[Row], headings: dict[int, str], options: Options) -> list[int]:
    """Their indexes. The key, and the first of several columns, only name a row."""
    keys = [key.casefold() for key in options.expected]
    indexes = list(headings)[1:] or list(headings)
    indexes = [index for index in indexes if headings[index].casefold() not in keys]
    return [index for index in indexes if any(_is_amount(row.at(index)) for row in body)]


def _is_amount(cell: str) -> bool:
    readings = cells.read(cell, None)
    return readings is not None and readings.kind == "number" and "%" not in cell


def _adds_a_unit(title: str, shown: str) -> bool:
    return any(unit.search(title) and not unit.search(shown) for unit in (_SCALE, _CURRENCY))


def _question(row: Row, options: Options) -> TableError:
    answers = [
        Answer("Add it to the headings above numbers", ("keep",), [*options.keep, row.label]),
        Answer("Leave it out", ("leave_out",), [*options.leave_out, row.label]),
    ]
    message = f"Row {row.number}, {quoted(_text(row))}, may give the unit of its numbers, and would not be sent."
    help = "Name it under `keep` to add it to the headings, or under `leave_out` if your prompt says the unit itself."
    return TableError(message, help, answers)
