"""A sheet's rows before their meaning is known, and which of them is the header."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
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


class TableError(PromptcError):
    def __init__(self, message: str, help: str) -> None:
        super().__init__(f"{message} {help}")
        self.message, self.help = message, help


def too_large(what: str) -> TableError:
    return TableError(f"It has more than the limit of {what}.", "Split it, or delete what is not needed.")


class Number(str):
    """A workbook's number, as the sheet shows it."""

    __slots__ = ("number",)
    number: int | float


class Row(NamedTuple):
    number: int
    cells: list[str]
    has_bad_quotes: bool = False

    @property
    def width(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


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

    def below(self, header: Row) -> list[Row]:
        """The rows of data. A long table may repeat its header."""
        return [row for row in self.rows if row.number > header.number and row.cells != header.cells]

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


def guess_header(rows: Sequence[Row]) -> Row:
    """The first row that is no title. In doubt that is the earlier one, whose missing headings are then reported."""
    top = rows[:SAMPLE_ROWS]
    width = usual([row.width for row in top])
    is_wide = width > 1 or sum(1 for row in top if row.width > 1) > 1
    for row, below in pairwise(top):
        has_data_below = any(cell.strip()[:1].isdigit() for cell in below.cells)
        if not row.cells[0].strip() and row.width == below.width - 1 and (row.width > 1 or has_data_below):
            return row  # a header with an empty corner
        is_narrow = row.width * 2 <= width or (below.number > row.number + 1 and row.width < below.width)
        if not (is_wide and row.width == 1) and (has_data_below or not is_narrow):
            return row
    return top[-1]
