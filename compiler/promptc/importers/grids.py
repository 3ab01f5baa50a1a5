"""Rows of text from a delimited file or a workbook."""

import csv
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .definition import Unreadable

_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")


class Row(NamedTuple):
    number: int
    cells: list[str]
    has_bad_quotes: bool = False


def delimited(lines: list[str], delimiter: str, *, is_spaced: bool = False) -> Iterator[Row]:
    """Rows as a spreadsheet numbers them. A stray quote spoils its own row, and not those after it."""
    csv.field_size_limit(2**31 - 1)
    start = number = 0
    while start < len(lines):
        offset = start
        rest = (lines[n] for n in range(offset, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=is_spaced)
        try:
            for cells in reader:
                start = offset + reader.line_num
                yield Row(number := number + 1, cells)
        except csv.Error:
            end = _end_of_bad_row(lines, start, delimiter)
            typed = "".join(lines[start:end]).removesuffix("\n")
            # Many programs write tabs with no quoting, so a text there may well start with a quotation.
            is_whole = delimiter == "\t" and end == start + 1 and typed.count('"') % 2 == 0
            yield Row(number := number + 1, typed.split(delimiter), has_bad_quotes=not is_whole)
            start = end


def _end_of_bad_row(lines: list[str], start: int, delimiter: str) -> int:
    """A cell whose inner quotes are not doubled may still run over lines, which must not pass for rows."""
    edge = f"[^{re.escape(delimiter)}\n]"
    opening, closing = re.compile(f'(?<!{edge})"(?={edge})'), re.compile(f'"(?!{edge})')
    quotes = lines[start].count('"')
    for n in range(start + 1, len(lines)):
        if quotes % 2 == 0:
            break
        quotes += lines[n].count('"')
        closed = closing.search(lines[n]) if quotes % 2 == 0 else None
        if opening.search(lines[n], 0, closed.end() if closed else len(lines[n])):
            break
        if closed:
            return n + 1
    return start + 1


def unpadded(text: str, delimiter: str) -> str:
    """Less the spaces that people type after a quoted cell, or between two."""
    mark = re.escape(delimiter)
    padded = rf'(?<![^{mark}\n])(?:(?<="{mark}) +)?("(?:[^"]++|"")*+") *(?![^{mark}\n])'
    return re.sub(padded, r"\1", text) if re.search(rf'"(?: +(?![^{mark}\n])|{mark} +")', text) else text


def head(rows: Iterator[Row]) -> list[Row]:
    """The rows among which a header may be."""
    return list(islice((row for row in rows if any(map(str.strip, row.cells))), 30))


def sheets(path: Path) -> list[tuple[str, bool, list[Row]]]:
    """Each sheet's name, whether it is hidden, and its rows."""
    import openpyxl  # slow to import

    found = []
    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        try:
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs write a wrong size
                rows = [Row(n, [*map(_cell, row)]) for n, row in enumerate(sheet.iter_rows(values_only=True), 1)]
                found.append((sheet.title, sheet.sheet_state != "visible", rows))
        except Exception as error:  # openpyxl passes on whatever the zip and XML readers raise
            raise Unreadable("It is damaged, has a password or is not an .xlsx workbook. Save it again.") from error
    return found


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), text).replace("\r\n", "\n")
