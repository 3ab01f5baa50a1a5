"""A table as templates see it, built once from its stored form however many prompts use it."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any
from weakref import WeakValueDictionary

from pydantic_core import from_json

from .dates import moments
from .model import StoredTable
from .values import NO_TEXT, AmbiguousText, Cell, Row, number_in, to_text


class Table(list[Row]):
    def __init__(self, stored: StoredTable, digest: str) -> None:
        self.columns, self.key, self.digest = stored["columns"], stored.get("key"), digest
        super().__init__(Row(zip(self.columns, cells, strict=True)) for cells in stored["rows"])
        for row in (row for row in self if "" in row.values()):  # so that `default` knows an empty cell
            row.update({column: NO_TEXT for column, cell in row.items() if not cell})
        for column, numbers in stored.get("numbers", {}).items():
            for row, number in zip(self, numbers, strict=True):
                if number is not None:
                    row[column] = Cell(row[column], number) if number else AmbiguousText(row[column])
        self.by_key = {row[self.key].strip(): row for row in self} if self.key else {}
        self.memo: dict[str, Any] = {}
        """For what the compiler derives from the rows, so that the prompts which share them share that too."""

    def __contains__(self, item: object) -> bool:
        if self.key and isinstance(item, str | int | Fraction):
            return self.row(item) is not None
        return super().__contains__(item)

    def row(self, key: object) -> Row | None:
        return self.by_key.get(to_text(key).strip())


def ranked(rows: object, column: object, *, reverse: bool = False) -> list[Row] | None:
    """Rows in the order of a column's numbers or dates. None if most of its cells are neither.

    Rows with any other cell, such as `n/a` or an empty one, come last.
    """
    if not (isinstance(rows, list) and isinstance(column, str) and all(type(r) is Row and column in r for r in rows)):
        return None
    cells = {n: row[column] for n, row in enumerate(rows) if row[column].strip()}
    for read in (_numbers, moments):
        ranks = read(cells)
        if 2 * len(ranks) > len(cells):
            order = sorted(ranks, key=ranks.__getitem__, reverse=reverse)
            return [rows[n] for n in order] + [row for n, row in enumerate(rows) if n not in ranks]
    return None


def _numbers(cells: dict[int, str]) -> Mapping[int, Any]:
    found = {n: number for n, cell in cells.items() if (number := number_in(cell)) is not None}
    doubtful = [cell for cell in cells.values() if isinstance(cell, AmbiguousText)]
    if doubtful and 2 * (len(found) + len(doubtful)) > len(cells):
        doubtful[0].refuse()
    return found


_in_use: WeakValueDictionary[str, Table] = WeakValueDictionary()


def load(digest: str, blobs: Mapping[str, bytes]) -> Table:
    table = _in_use.get(digest)
    return _in_use.setdefault(digest, Table(from_json(blobs[digest]), digest)) if table is None else table
