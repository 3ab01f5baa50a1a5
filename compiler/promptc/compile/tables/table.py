"""A file as one table with a heading for each column, or the reason why it is none."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from promptc_runtime.limits import MIB
from promptc_runtime.words import listed, quoted

from ...source.reader import FETCH_FROM_LFS, is_lfs_pointer
from . import delimited, headers, rows, units
from .grid import (
    MOST_BYTES,
    MOST_CELLS,
    SAMPLE_ROWS,
    Answer,
    IsExpected,
    Options,
    Row,
    Sheet,
    TableError,
    find_header,
    one_line,
    too_large,
)

WORKBOOKS = (".xlsx", ".xlsm")


class Tab(NamedTuple):
    """A sheet that is not read yet."""

    name: str
    is_hidden: bool
    read: Callable[[], Sheet]


@dataclass
class Table:
    headings: list[str]
    hidden: list[str]
    """Those of the headings whose columns are hidden."""
    rows: list[list[str]]
    """A cell for each heading. A workbook's numbers are `Number`s, and its dates and times `Moment`s."""
    row_numbers: list[int]
    header_numbers: list[int]
    sheet: Sheet
    _indexes: list[int]

    def index_of(self, heading: str) -> int | None:
        """Which of the cells of a sheet's row stands under this heading, in any capitals."""
        folded = [each.casefold() for each in self.headings]
        return self._indexes[folded.index(heading.casefold())] if heading.casefold() in folded else None

    def place(self, row: int, column: int) -> str:
        return self.sheet.place(self.row_numbers[row], self._indexes[column])


def sheets(data: bytes, name: str, is_expected: IsExpected, locale: str | None = None) -> list[Tab]:
    if len(data) > MOST_BYTES:
        raise too_large(f"{MOST_BYTES // MIB} MiB")
    if is_lfs_pointer(data):
        raise TableError("It is a Git LFS pointer, not the file itself.", FETCH_FROM_LFS)
    if not name.lower().endswith(WORKBOOKS):
        return [Tab("", False, partial(delimited.read, data, is_expected))]
    from .workbook import Workbook

    book = Workbook(data, locale)
    return [Tab(title, title in book.hidden, partial(book.sheet, title)) for title in book.names]


def read(data: bytes, name: str, options: Options) -> Table:
    """`name` is the file's."""
    return table_of(choose_sheet(data, name, options), options)


def _expecting(options: Options) -> IsExpected:
    folded = {heading.casefold() for heading in options.expected}
    return lambda cell: one_line(cell).casefold() in folded


def choose_sheet(data: bytes, name: str, options: Options) -> Sheet:
    is_expected = _expecting(options)
    tabs = sheets(data, name, is_expected, options.locale)
    if options.sheet is None:
        return _only(tabs, is_expected)
    for tab in tabs:
        if tab.name and tab.name.strip().casefold() == options.sheet.strip().casefold():
            return tab.read()
    names = [tab.name for tab in tabs if tab.name]
    help = f"Its sheets are {listed(names, 'and')}." if names else "Only a workbook has sheets."
    raise TableError(f"It has no sheet {quoted(options.sheet)}.", help, _reading(names), key="sheet")


def _reading(names: list[str]) -> list[Answer]:
    return [Answer(f"Read the sheet {quoted(name)}", ("sheet",), name) for name in names[:10]]


def _only(tabs: list[Tab], is_expected: IsExpected) -> Sheet:
    """The sheet with the expected heading, or else the one that is more than a column of notes."""
    filled = [sheet for tab in tabs if not tab.is_hidden and (sheet := tab.read()).rows]
    most_rows = max((len(sheet.rows) for sheet in filled if len(sheet.columns) > 1), default=0)
    named = [sheet for sheet in filled if find_header(sheet.rows, is_expected)] or filled
    likely = [sheet for sheet in named if not _is_notes(sheet, most_rows)] or named
    if len(likely) > 1:
        names = [sheet.name for sheet in filled]
        raise TableError("It has several sheets.", f"Say which to read: {listed(names)}.", _reading(names))
    return likely[0] if likely else Sheet([])


def _is_notes(sheet: Sheet, most_rows: int) -> bool:
    """Whether it is one column beside a wider sheet of `most_rows`, and is shorter than that or has sentences."""
    if len(sheet.columns) > 1 or not most_rows:
        return False
    return len(sheet.rows) <= most_rows or any(len(row.cells[0].split()) > 3 for row in sheet.rows)


def table_of(whole: Sheet, options: Options) -> Table:
    whole = _with_chosen_rows(whole, options.hidden_rows)
    sheet = without_hidden_columns(whole)
    if not sheet.rows:
        raise TableError("It is empty.", "Put the columns' headings in its first row, and the data below them.")
    is_expected = _expecting(options)
    header = headers.named(sheet, options.header) if options.header else headers.find(sheet, is_expected)
    body = [row for row in sheet.rows if row.number > header[-1].number]
    headings = _headings(whole, header, body)
    if options.is_all_data:
        body = sheet.below(header[-1])
    else:
        key = next((index for index, heading in headings.items() if is_expected(heading)), None)
        body = rows.data(sheet, header, body, key, options)
        _check_one_across(sheet, header, body, options)
        shown = {index: text for index, text in headings.items() if index not in sheet.hidden_columns}
        headings |= units.with_units(sheet, header, shown, options)
    return _table(whole, header, headings, {row.number for row in body})


def _with_chosen_rows(sheet: Sheet, choice: str | None) -> Sheet:
    hidden = [row.number for row in sheet.rows if row.number in sheet.hidden_rows]
    if not hidden or choice == "keep":
        return sheet
    if choice == "skip":
        return replace(sheet, rows=[row for row in sheet.rows if row.number not in sheet.hidden_rows], skipped=hidden)
    message = f"Row {hidden[0]} is hidden or filtered out."
    if len(hidden) > 1:
        message = f"{len(hidden):,} rows are hidden or filtered out, from row {hidden[0]} on."
    answers = [
        Answer("Leave out the hidden rows", ("hidden_rows",), "skip"),
        Answer("Use the hidden rows too", ("hidden_rows",), "keep"),
    ]
    raise TableError(message, "Write `hidden_rows: skip` to leave such rows out, or `keep` to use them.", answers)


def without_hidden_columns(sheet: Sheet) -> Sheet:
    """The sheet as a person sees it. Each cell keeps its index."""
    if not sheet.hidden_columns:
        return sheet
    shown = []
    for row in sheet.rows:
        cells = ["" if index in sheet.hidden_columns else cell for index, cell in enumerate(row.cells)]
        if any(cells):
            shown.append(row._replace(cells=cells))
    return replace(sheet, rows=shown)


def _headings(sheet: Sheet, header: list[Row], body: list[Row]) -> dict[int, str]:
    """By index. A hidden column that cannot be read is dropped, since no template is likely to want it."""
    numbers = {row.number for row in header}
    texts = headers.headings(sheet, [row for row in sheet.rows if row.number in numbers])
    first = min((row.filled[0] for row in body[:SAMPLE_ROWS]), default=len(texts))
    if first + 1 < len(texts) and not any(texts[: first + 1]) and texts[first + 1]:
        texts[first] = headers.CORNER
    headings: dict[str, int] = {}
    for index, text in enumerate(texts):
        if text and index not in sheet.hidden_columns and headings.setdefault(text, index) != index:
            place = sheet.place(header[-1].number, index)
            message = f"The heading {quoted(text)} is there a second time, in {place}."
            raise TableError(message, "Give each column a heading of its own, and each table a sheet of its own.")
    faulty = {index for _, index in sheet.faults}
    for index in sorted(sheet.hidden_columns - faulty):
        if texts[index]:
            headings.setdefault(texts[index], index)
    return dict(sorted((index, text) for text, index in headings.items()))


def _check_one_across(sheet: Sheet, header: list[Row], body: list[Row], options: Options) -> None:
    """Two tables side by side have an empty column between them, and are marked or end in different rows."""
    if options.header or not body:
        return
    for left, right in pairwise(header[-1].filled):
        between = range(left + 1, right)
        is_apart = sheet.columns[right] - sheet.columns[left] > 1 + len(sheet.hidden_columns.intersection(between))
        if not is_apart or any(row.at(index).strip() for row in body for index in between):
            continue
        is_marked = any(area.left == sheet.columns[right] for area in sheet.areas)
        if is_marked or not body[-1].filled[0] <= left < body[-1].filled[-1]:
            message = f"A second table seems to start in {sheet.place(header[-1].number, right)}."
            answer = headers.choosing(header)._replace(title="Read them as one table")
            raise TableError(message, "Move it to a sheet of its own.", [answer])


def _table(sheet: Sheet, header: list[Row], headings: dict[int, str], numbers: set[int]) -> Table:
    header_numbers = [row.number for row in header]
    for (number, index), fault in sheet.faults.items():
        if index not in sheet.hidden_columns and (number in numbers or number in header_numbers):
            raise fault
    indexes = list(headings)
    if len(numbers) * len(indexes) > MOST_CELLS:
        raise too_large(f"{MOST_CELLS:,} cells")
    for row in header:
        _cells(sheet, header[-1], indexes, row)
    body = [row for row in sheet.rows if row.number in numbers]
    cells = [_cells(sheet, header[-1], indexes, row) for row in body]
    hidden = [headings[index] for index in indexes if index in sheet.hidden_columns]
    return Table(list(headings.values()), hidden, cells, [row.number for row in body], header_numbers, sheet, indexes)


def _cells(sheet: Sheet, header: Row, indexes: list[int], row: Row) -> list[str]:
    """A cell for each heading."""
    if row.has_bad_quotes:
        help = 'Put quotes round the whole cell, and write each quote inside it twice: `""`.'
        raise TableError(f"The quotes in row {row.number} do not pair up.", help)
    if len(row.cells) == len(indexes) == indexes[-1] + 1:
        return row.cells
    strays = set(row.filled) - sheet.hidden_columns - set(indexes)
    if not strays:
        return [row.at(index) for index in indexes]
    if max(strays) >= len(header.cells):
        message = f"Row {row.number} has {len(row.cells)} cells, and the header in row {header.number} has fewer."
        help = f"Put quotes round a cell that holds `{sheet.separator}`, or add the missing heading."
        raise TableError(message, help)
    message = f"The {sheet.place(row.number, min(strays))} has no heading above it."
    raise TableError(message, f"Give its column a heading in row {header.number}, or empty the cell.")
