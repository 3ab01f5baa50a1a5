"""A sheet's rows before their meaning is known, and what an author can say about them."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from promptc_runtime import PromptcError
from promptc_runtime.limits import MIB
from promptc_runtime.words import quoted

MOST_BYTES = 50 * MIB
"""Of a file, and also the characters in all of a sheet's cells."""
MOST_CELLS = 3_000_000
MOST_LINES = 1_048_576
SAMPLE_ROWS = 60
"""The header and the separator are told from this many."""

IsExpected = Callable[[str], bool]
"""Whether a cell is a heading that the caller looks for."""


@dataclass(frozen=True)
class Options:
    """What the author has said about a table. Most are keys of its definition."""

    sheet: str | None = None
    header: str | None = None
    hidden_rows: str | None = None
    leave_out: Sequence[str] = ()
    keep: Sequence[str] = ()
    read_as: Mapping[str, str] = field(default_factory=dict)
    locale: str | None = None
    expected: Sequence[str] = ()
    """Headings that help to find the header, and need not be there. The first is the key, if there is one."""
    is_all_data: bool = False
    """Whether to take every row below the header, without looking for totals, notes or a second table."""


class Answer(NamedTuple):
    """One reading of a file, and the key of the table's definition that says so."""

    title: str
    key: tuple[str, ...]
    value: str | list[str]


class TableError(PromptcError):
    """With `answers`, it is a question for the author."""

    def __init__(self, message: str, help: str, answers: Sequence[Answer] = (), *, key: str = "file") -> None:
        super().__init__(f"{message} {help}")
        self.message, self.help, self.answers = message, help, answers
        self.key = key
        """The key of the table's definition to point at."""


def too_large(what: str) -> TableError:
    return TableError(f"It has more than the limit of {what}.", "Split it, or delete what is not needed.")


class Number(str):
    """A workbook's number, as the sheet shows it."""

    __slots__ = ("number",)
    number: int | float


class Moment(str):
    """A workbook's date or time, as it is shown. `value` is `2027-03-04`, `2027-03-04 09:05:00` or `36:00:00`."""

    __slots__ = ("value",)
    value: str


class Row(NamedTuple):
    number: int
    cells: list[str]
    has_bad_quotes: bool = False

    @property
    def width(self) -> int:
        return len(list(filter(str.strip, self.cells)))

    @property
    def label(self) -> str:
        """Its first cell that is not empty."""
        return one_line(next(filter(str.strip, self.cells)))

    @property
    def filled(self) -> list[int]:
        """The indexes of the cells that are not empty."""
        return [index for index, cell in enumerate(self.cells) if cell.strip()]

    def at(self, index: int) -> str:
        """A cell. A CSV's rows may be shorter than its header."""
        return self.cells[index] if index < len(self.cells) else ""


class Area(NamedTuple):
    """Cells that the workbook marks as a table. Rows are counted from 1, and columns from 0."""

    top: int
    bottom: int
    left: int
    right: int


@dataclass
class Sheet:
    rows: list[Row]
    """Those that are not empty."""
    name: str = ""
    separator: str = ""
    """Empty for a workbook, whose rows are all of one length."""
    columns: Sequence[int] = range(MOST_CELLS)
    """Where each of a row's cells stands, from 0. A workbook's empty columns are left out."""
    faults: dict[tuple[int, int], TableError] = field(default_factory=dict)
    """Cells that have no value to give, by row number and index."""
    hidden_rows: set[int] = field(default_factory=set)
    """The numbers of the rows that are hidden or filtered out."""
    skipped: Sequence[int] = ()
    """The numbers of the hidden rows that were taken out of `rows`, in order."""
    hidden_columns: set[int] = field(default_factory=set)
    """By index."""
    merged: dict[tuple[int, int], int] = field(default_factory=dict)
    """The last index that a cell covers if it is merged across columns, by its row number and index."""
    bold_rows: set[int] = field(default_factory=set)
    """Those whose first cell is bold."""
    partly_bold_rows: set[int] = field(default_factory=set)
    """Those of them that also have a plain cell, as the rows beside a bold first column do."""
    total_rows: set[int] = field(default_factory=set)
    """Those that the workbook marks as totals."""
    sum_rows: set[int] = field(default_factory=set)
    """Those with a formula for the sum or the average of the cells above."""
    derived_rows: set[int] = field(default_factory=set)
    """Those with any formula that sums up other rows of its column, such as their highest or a total with tax."""
    areas: list[Area] = field(default_factory=list)

    def below(self, header: Row) -> list[Row]:
        """The rows of data. A long table may repeat its header."""
        return [row for row in self.rows if row.number > header.number and row.cells != header.cells]

    def has_gap(self, upper: Row, lower: Row) -> bool:
        """Whether a person sees an empty row between two neighbours in `rows`."""
        between = lower.number - upper.number - 1
        return between > 0 and between > bisect(self.skipped, lower.number) - bisect(self.skipped, upper.number)

    def is_bolder(self, row: Row, other: Row) -> bool:
        return row.number in self.bold_rows and other.number not in self.bold_rows

    def place(self, number: int, index: int) -> str:
        return cell_name(number, self.columns[index], self.name)


def cell_name(number: int, column: int, sheet: str) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"cell {letters}{number} of the sheet {quoted(sheet)}" if sheet else f"cell {letters}{number}"


def usual(sizes: Sequence[int]) -> int:
    """The commonest size in the later half of the rows, where a title has no say."""
    counts = Counter(sizes[len(sizes) // 2 :])
    return max(counts, key=lambda size: (counts[size], size > 1, -size), default=0)


def find_header(rows: Sequence[Row], is_expected: IsExpected) -> Row | None:
    """The first row with an expected heading. A title may read the same, but has its row to itself."""
    found = [row for row in rows[:SAMPLE_ROWS] if max(map(len, row.cells)) < 200 and any(map(is_expected, row.cells))]
    return next((row for row in found if row.width > 1), found[0] if found else None)


def one_line(cell: str) -> str:
    return " ".join(cell.split())
