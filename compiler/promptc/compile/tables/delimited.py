"""CSV and TSV, whatever divides the cells."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from promptc_runtime.words import listed

from ...source.files import decode
from . import cells
from .grid import MOST_CELLS, MOST_LINES, SAMPLE_ROWS, IsExpected, Row, Sheet, TableError, find_header, too_large, usual

_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\uffff"
"""A separator that no text holds. In a table of one column, a comma is text."""
_SAMPLE_CHARACTERS = 1_000_000
_LINE = re.compile(r".*\n|.+")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*\n')


def read(data: bytes, is_expected: IsExpected) -> Sheet:
    text = _text(data)
    if text.startswith("```") and text.rstrip().endswith("\n```"):  # as copied from a chat
        text = text.rstrip()[text.index("\n") : -3]
    if text.count("\n") > MOST_LINES:
        raise too_large(f"{MOST_LINES:,} lines")
    if max(map(text.count, _SEPARATORS)) > MOST_CELLS:
        raise too_large(f"{MOST_CELLS:,} cells")
    if (declared := _DECLARED.match(text)) and declared[1] in _SEPARATORS:
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(_LINE.findall(text, 0, _SAMPLE_CHARACTERS), is_expected)
    lines = _LINE.findall(_unpadded(text, separator))
    return Sheet(list(_rows(lines, separator, is_spaced=_is_spaced(text, separator))), separator=separator)


def _is_spaced(text: str, separator: str) -> bool:
    """Whether the first row of several cells has a space after each separator, as people type it."""
    for row in _sample(_LINE.findall(text, 0, _SAMPLE_CHARACTERS), separator):
        if row.width > 1:
            return all(cell.startswith(" ") for cell in row.cells[1:] if cell)
    return False


def _text(data: bytes) -> str:
    try:
        if b"\0" not in data[:2]:  # or it is UTF-16 without a byte-order mark
            return decode(data)
    except UnicodeDecodeError:
        pass
    raise TableError("It is not saved as UTF-8 text.", 'Save it again as "CSV UTF-8" or as .xlsx.')


def _sample(lines: list[str], separator: str) -> list[Row]:
    return list(islice(_rows(lines, separator), SAMPLE_ROWS))


def _separator(lines: list[str], is_expected: IsExpected) -> str:
    """The one that sets an expected heading apart, or else that divides the most rows evenly."""
    samples = {separator: _sample(lines, separator) for separator in _SEPARATORS}
    headers = {separator: header for separator, rows in samples.items() if (header := find_header(rows, is_expected))}
    if divided := [separator for separator, header in headers.items() if len(header.cells) > 1]:
        return max(divided, key=lambda separator: headers[separator].width)
    if len(headers) == len(_SEPARATORS):
        return _ONE_COLUMN
    if _is_column_of_numbers(lines[:SAMPLE_ROWS]):
        return _ONE_COLUMN
    if empty := [separator for separator, rows in samples.items() if not rows]:
        return empty[0]
    even = {separator: _even_rows(rows) for separator, rows in samples.items()}
    if not (most := max(even.values())):
        return _ONE_COLUMN
    best = [separator for separator in _SEPARATORS if even[separator] == most]
    if len(best) > 1 and not re.search(r"(?<!\d),\S|,[^\d\s]", "".join(lines[:SAMPLE_ROWS])):
        best = [separator for separator in best if separator != ","]  # they are in sentences and numbers
    if len(best) > 1 and best[0] != "\t":
        raise TableError(
            f"Its cells could be divided by {listed(best)}.",
            f"Save it as .xlsx, or start it with a line `sep={best[-1]}`.",
        )
    return best[0]


def _is_column_of_numbers(lines: list[str]) -> bool:
    """Whether one heading stands above numbers such as `1,5`, which Excel does not quote where `;` divides cells."""
    if len(lines) < 2 or any(separator in lines[0] for separator in _SEPARATORS):
        return False
    return all(cells.read(line, None) for line in lines[1:] if line.strip())


def _even_rows(rows: list[Row]) -> int:
    """How many rows have the usual number of cells, or 0 if the separator seems to divide nothing."""
    sizes = [len(row.cells) for row in rows]
    size = usual(sizes)
    if size == 1 and sizes.count(sizes[0]) > 1:
        size = sizes[0]
    if size < 2:
        return 0
    return max(1, sum(len(row.cells) == size and not row.has_bad_quotes for row in rows))


def _rows(lines: list[str], separator: str, *, is_spaced: bool = False) -> Iterator[Row]:
    """Rows as a spreadsheet numbers them. A stray quote spoils its own row, and not those after it."""
    csv.field_size_limit(2**31 - 1)
    start = number = 0
    while start < len(lines):
        offset = start
        rest = map(lines.__getitem__, range(offset, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=is_spaced)
        try:
            for row in reader:
                start, number = offset + reader.line_num, number + 1
                if any(map(str.strip, row)):
                    yield Row(number, row)
        except csv.Error:
            end = _end_of_bad_row(lines, start, separator)
            typed = "".join(lines[start:end]).removesuffix("\n")
            # Many programs write tabs with no quoting, so a text there may well start with a quotation.
            is_whole = separator == "\t" and end == start + 1 and typed.count('"') % 2 == 0
            start, number = end, number + 1
            yield Row(number, typed.split(separator), has_bad_quotes=not is_whole)


def _end_of_bad_row(lines: list[str], start: int, separator: str) -> int:
    """A cell whose inner quotes are not doubled may still run over lines, which must not pass for rows."""
    edge = f"[^{re.escape(separator)}\n]"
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


def _unpadded(text: str, separator: str) -> str:
    """Less the spaces that people type after a quoted cell, or between two."""
    mark = re.escape(separator)
    padded = rf'(?<![^{mark}\n])(?:(?<="{mark}) +)?("(?:[^"]++|"")*+") *(?![^{mark}\n])'
    if not re.search(rf'"(?: ++(?![^{mark}\n])|{mark} +")', text):  # most files are spared the slower pattern
        return text
    return re.sub(padded, r"\1", text)
