"""A file as one table with a heading for each column, or the reason why it is none."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from promptc_runtime.limits import MIB
from promptc_runtime.words import listed, quoted

from . import delimited
from .grid import MOST_BYTES, MOST_CELLS, IsExpected, Row, Sheet, TableError, find_header, guess_header, too_large

WORKBOOKS = (".xlsx", ".xlsm")


class Tab(NamedTuple):
    """A sheet that is not read yet."""

    name: str
    is_hidden: bool
    read: Callable[[], Sheet]


@dataclass
class Table:
    headings: list[str]
    rows: list[list[str]]
    """A cell for each heading. A workbook's numbers are `Number`s."""
    row_numbers: list[int]
    _sheet: Sheet
    _indexes: list[int]

    def place(self, row: int, column: int) -> str:
        return self._sheet.place(self.row_numbers[row], self._indexes[column])


def sheets(data: bytes, name: str, is_expected: IsExpected) -> list[Tab]:
    if len(data) > MOST_BYTES:
        raise too_large(f"{MOST_BYTES // MIB} MiB")
    if not name.lower().endswith(WORKBOOKS):
        return [Tab("", False, partial(delimited.read, data, is_expected))]
    from .workbook import Workbook

    book = Workbook(data)
    return [Tab(title, title in book.hidden, partial(book.sheet, title)) for title in book.names]


def read(data: bytes, name: str, *, sheet: str | None = None, expected: Collection[str] = ()) -> Table:
    """`name` is the file's. The `expected` headings help to find the header, and need not be there."""
    folded = {heading.casefold() for heading in expected}

    def is_expected(cell: str) -> bool:
        return _heading(cell).casefold() in folded

    tabs = sheets(data, name, is_expected)
    found = _only(tabs, is_expected) if sheet is None else _named(tabs, sheet).read()
    if not found.rows:
        raise TableError("It is empty.", "Put the columns' headings in its first row, and the data below them.")
    return _table(found, _header(found, is_expected))


def _named(tabs: list[Tab], wanted: str) -> Tab:
    for tab in tabs:
        if tab.name and tab.name.strip().casefold() == wanted.strip().casefold():
            return tab
    names = listed((tab.name for tab in tabs if tab.name), "and")
    help = f"Its sheets are {names}." if names else "Only a workbook has sheets."
    raise TableError(f"It has no sheet {quoted(wanted)}.", help)


def _only(tabs: list[Tab], is_expected: IsExpected) -> Sheet:
    """The sheet with the expected heading, or else the one that is more than a column of notes."""
    filled = [sheet for tab in tabs if not tab.is_hidden and (sheet := tab.read()).rows]
    named = [sheet for sheet in filled if find_header(sheet.rows, is_expected)]
    likely = named or [sheet for sheet in filled if len(sheet.columns) > 1] or filled
    if len(likely) > 1:
        raise TableError("It has several sheets.", f"Say which to read: {listed(sheet.name for sheet in filled)}.")
    return likely[0] if likely else Sheet([])


def _heading(cell: str) -> str:
    return " ".join(cell.split())


def _header(sheet: Sheet, is_expected: IsExpected) -> Row:
    guess, named = guess_header(sheet.rows), find_header(sheet.rows, is_expected)
    is_title = named and named.width == 1 and named.number < guess.number
    header = guess if not named or is_title or _is_data(sheet, named, guess) else named
    below = sheet.rows[sheet.rows.index(header) + 1 :][:1]
    headings = [cell for cell in header.cells if cell.strip()]
    # Of two tiers, the upper has a cell merged across columns, and shares one merged downwards with the lower.
    if below and len(set(headings)) < len(headings) and set(headings) & set(below[0].cells) and not sheet.separator:
        return below[0]
    return header


def _is_data(sheet: Sheet, row: Row, header: Row) -> bool:
    """Whether it follows the header with no empty row between, and is no fuller. Its cell then only reads as a key."""
    distance = sheet.rows.index(row) - sheet.rows.index(header)
    return 0 < distance == row.number - header.number and 1 < row.width <= len(set(filter(str.strip, header.cells)))


def _table(sheet: Sheet, header: Row) -> Table:
    body = sheet.below(header)
    for (number, _), fault in sheet.faults.items():
        if number >= header.number:
            raise fault
    indexes = [n for n, cell in enumerate(header.cells) if cell.strip()]
    if len(body) * len(indexes) > MOST_CELLS:
        raise too_large(f"{MOST_CELLS:,} cells")
    rows = [_cells(sheet, header, indexes, row) for row in (header, *body)]
    headings: dict[str, int] = {}
    for n, cell in zip(indexes, rows[0], strict=True):
        if headings.setdefault(_heading(cell), n) != n:
            message = (
                f"The heading {quoted(_heading(cell))} is there a second time, in {sheet.place(header.number, n)}."
            )
            raise TableError(message, "Give each column a heading of its own.")
    return Table(list(headings), rows[1:], [row.number for row in body], sheet, indexes)


def _cells(sheet: Sheet, header: Row, indexes: list[int], row: Row) -> list[str]:
    """A cell for each heading."""
    if row.has_bad_quotes:
        help = 'Put quotes round the whole cell, and write each quote inside it twice: `""`.'
        raise TableError(f"The quotes in row {row.number} do not pair up.", help)
    if len(row.cells) == len(header.cells) == len(indexes):
        return row.cells
    cells = [row.cells[n] if n < len(row.cells) else "" for n in indexes]
    if Row(0, cells).width == row.width:
        return cells
    if any(map(str.strip, row.cells[len(header.cells) :])):
        message = f"Row {row.number} has {len(row.cells)} cells, and the header in row {header.number} has fewer."
        raise TableError(
            message, f"Put quotes round a cell that holds `{sheet.separator}`, or add the missing heading."
        )
    stray = next(n for n, cell in enumerate(row.cells) if cell.strip() and n not in indexes)
    message = f"The {sheet.place(row.number, stray)} has no heading above it."
    raise TableError(message, f"Give its column a heading in row {header.number}, or empty the cell.")
