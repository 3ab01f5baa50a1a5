"""A table as templates see it, built once from its stored form however many prompts use it."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from itertools import repeat
from typing import Any, Literal, NotRequired
from weakref import WeakValueDictionary

from pydantic_core import from_json
from typing_extensions import TypedDict

from . import notation
from .cells import DateCell, NumberCell, TimeCell, UnclearCell, Valued
from .dates import Date, parse_date
from .errors import RenderError
from .old_tables import ranks_of
from .values import NO_TEXT, AmbiguousText, Cell, Row, TypedText, is_ambiguous, markdown_table, number_in, to_text
from .words import quoted

ColumnType = Literal["number", "date", "time", "unclear", "mixed"]
"""An unclear column has two readings. A mixed one has cells that cannot be compared, such as `$5` and `4 €`."""
Values = dict[str, list[str | None]]
"""For some columns, an item a row: the cell's value, "" if it has two readings, or null if it has none."""


class StoredTable(TypedDict):
    """Cells as their sheet shows them, and their values. This is a part of the bundle format.

    A column that is not in `types` is text. Formats 1 and 2 have no `types`, and no number for a cell that is plain
    digits. A `hidden` column can be looked up, and is not printed with its row.
    """

    columns: list[str]
    rows: list[list[str]]
    key: NotRequired[str]
    hidden: NotRequired[list[str]]
    types: NotRequired[dict[str, ColumnType]]
    numbers: NotRequired[Values]
    dates: NotRequired[Values]
    times: NotRequired[Values]


class Order:
    """What the rows of one table are sorted by."""

    def __init__(self, cells: dict[str, list[str]], types: Mapping[str, ColumnType]) -> None:
        self.cells, self._types = cells, types

    def is_by_value(self, heading: str) -> bool:
        if self._types.get(heading) in ("unclear", "mixed"):
            raise RenderError(f"it sorts by the column {quoted(heading)}, which has no clear order. See `read_as`")
        return heading in self._types

    def value(self, heading: str, position: int) -> Any:
        """None for a cell that has none."""
        cell = self.cells[heading][position]
        return cell.order if isinstance(cell, Valued) else None

    def headings(self, attribute: str) -> list[str]:
        """The columns that `sort`'s `attribute` names. Commas are between them."""
        return [attribute] if attribute in self.cells else attribute.split(",")


class OldOrder(Order):
    """For a table of format 1 or 2. A column's type is worked out once, by the rules of those releases."""

    def __init__(self, cells: dict[str, list[str]]) -> None:
        super().__init__(cells, {})
        self._ranks = cache(lambda heading: ranks_of(cells[heading]))

    def is_by_value(self, heading: str) -> bool:
        return bool(self._ranks(heading))

    def value(self, heading: str, position: int) -> Any:
        return self._ranks(heading).get(position)

    def headings(self, attribute: str) -> list[str]:
        return [attribute]


class TableRow(Row):
    __slots__ = ("order", "position")
    order: Order
    position: int


class RowWithHidden(TableRow):
    """It has the cells of hidden columns only for whoever asks for them by name."""

    __slots__ = ()

    def __missing__(self, heading: str) -> str:
        return self.order.cells[heading][self.position]

    def __contains__(self, heading: object) -> bool:
        return heading in self.order.cells

    def get(self, heading: str, default: Any = None) -> Any:
        return self[heading] if heading in self else default  # noqa: SIM401


class Table(list[TableRow]):
    def __init__(self, stored: StoredTable, digest: str) -> None:
        self.key, self.digest = stored.get("key"), digest
        self.hidden = stored.get("hidden", [])
        self.columns = [heading for heading in stored["columns"] if heading not in self.hidden]
        self.types = stored.get("types", {})
        cells = _cells(stored)
        order = Order(cells, self.types) if "types" in stored else OldOrder(cells)
        shown = zip(*(cells[heading] for heading in self.columns), strict=True)
        self.extend(map(RowWithHidden if self.hidden else TableRow, map(zip, repeat(self.columns), shown)))
        for position, row in enumerate(self):
            row.order, row.position = order, position
        self._keys = cells.get(self.key or "", [])
        self.by_key: dict[str, Row] = dict(zip(map(str.strip, self._keys), self, strict=False))
        self.memo: dict[str, Any] = {}
        """For what the compiler derives from the rows, so that the prompts which share them share that too."""

    def __contains__(self, item: object) -> bool:
        if self.key and isinstance(item, str | int | Fraction):
            return self.row(item) is not None
        return super().__contains__(item)

    def row(self, key: object) -> Row | None:
        """The row whose key is this text. A number or a date also finds the same one in another spelling."""
        found = self.by_key.get(to_text(key).strip())
        if found is None and isinstance(key, Date):
            return self._by_value.get(key.value)
        if found is None and isinstance(key, int | Fraction) and not isinstance(key, bool):
            return self._by_value.get(key)
        return found

    @cached_property
    def _by_value(self) -> dict[object, Row | None]:
        """None for a value that two keys have, as `1.1` and `1.10` do."""
        rows: dict[object, Row | None] = {}
        for cell, row in zip(self._keys, self, strict=False):
            if isinstance(cell, NumberCell | DateCell):
                value = cell.value if isinstance(cell, DateCell) else cell.order
                rows[value] = None if value in rows else row
        return rows

    def with_values(self, columns: Sequence[str]) -> str:
        """These columns as Markdown, with its value beside each cell whose text does not tell it."""
        return markdown_table([columns, *([_with_value(row[heading]) for heading in columns] for row in self)])


def _cells(stored: StoredTable) -> dict[str, list[str]]:
    """By column. An empty cell is `NO_TEXT`, so that `default` knows it."""
    cells = {heading: [row[n] or NO_TEXT for row in stored["rows"]] for n, heading in enumerate(stored["columns"])}
    number, unclear = (NumberCell, UnclearCell) if "types" in stored else (Cell, AmbiguousText)
    kinds: list[tuple[Values, Callable[[str, str], str]]] = [
        (stored.get("numbers", {}), number),
        (stored.get("dates", {}), DateCell),
        (stored.get("times", {}), TimeCell),
    ]
    for columns, kind in kinds:
        make = cache(kind)  # equal cells are one object
        for heading, values in columns.items():
            column = cells[heading]
            for n, value in enumerate(values):
                if value:
                    column[n] = make(column[n], value)
                elif value is not None:
                    column[n] = unclear(column[n])
    return cells


def _with_value(cell: str) -> str:
    if isinstance(cell, DateCell) and cell.value.isoformat() not in cell:
        return f"{cell} (= {cell.value})"
    if not isinstance(cell, Cell):
        return cell
    shown, exact = ("".join(filter(str.isdigit, text)) for text in (cell, cell.number))
    has_two_readings = len(shown) > 3 and cell.count(".") + cell.count(",") == 1 and _ends_in_a_group(cell)
    if shown.strip("0") == exact.strip("0") and not has_two_readings:
        return cell
    return f"{cell} (= {Decimal(cell.number):f})"


def _ends_in_a_group(cell: str) -> bool:
    """As `1,200` does."""
    return sum(map(str.isdigit, cell.replace(",", ".").rpartition(".")[2])) == 3


def ranked(items: object, attribute: object, *, reverse: bool = False, case_sensitive: bool = False) -> Any:
    """Rows in the order of their columns, or cells in their own. None where the order of text is the right one.

    Cells that have no value, such as `n/a` or an empty one, come last.
    """
    if not isinstance(items, list) or not items:
        return None
    if attribute is None:
        return _ranked_cells(items, reverse=reverse)
    if not isinstance(attribute, str) or not all(isinstance(item, TableRow) for item in items):
        return None
    headings, orders = items[0].order.headings(attribute), {row.order for row in items}
    if not all(heading in order.cells for heading in headings for order in orders):
        return None
    by_value = [heading for heading in headings if all(order.is_by_value(heading) for order in orders)]
    if not by_value:
        return None
    for heading in reversed(headings):  # each sort keeps the order of the one before among equals
        if heading in by_value:
            keys = [row.order.value(heading, row.position) for row in items]
        else:
            keys = [str(row[heading]) if case_sensitive else row[heading].lower() for row in items]
        items = _sorted(items, keys, reverse=reverse)
    return items


def _ranked_cells(items: list[Any], *, reverse: bool) -> list[Any] | None:
    """As after `map(attribute=...)`."""
    if not all(isinstance(item, str) for item in items):
        return None
    for item in items:
        if isinstance(item, UnclearCell):
            item.refuse()
    keys = [item.order if isinstance(item, Valued) else None for item in items]
    words = {item for item in items if item and not isinstance(item, Valued)}
    valued = len(keys) - keys.count(None)
    if not valued:
        keys = _values_of_texts(items)
    if not keys or 0 < valued < len(words):
        return None
    return _sorted(items, keys, reverse=reverse)


def _values_of_texts(texts: list[str]) -> list[Any]:
    """What they are sorted by if all are numbers or all are dates, as an entered list's items may be. Or else []."""
    locale = notation.current.get()
    if all(number_in(text, locale) is not None for text in texts):
        for text in texts:
            if isinstance(text, TypedText) and not locale and is_ambiguous(text):
                text.refuse()
        return [number_in(text, locale) for text in texts]
    if all(parse_date(text, locale) for text in texts):
        return [str(parse_date(text, locale)) for text in texts]
    if all(notation.date_readings(text) for text in texts):
        raise RenderError("it sorts dates that have two readings. Write them as 2030-12-31")
    return []


def _sorted(items: list[Any], keys: list[Any], *, reverse: bool) -> list[Any]:
    places = sorted((n for n, key in enumerate(keys) if key is not None), key=keys.__getitem__, reverse=reverse)
    return [items[n] for n in places] + [item for item, key in zip(items, keys, strict=True) if key is None]


_in_use: WeakValueDictionary[str, Table] = WeakValueDictionary()


def load(digest: str, blobs: Mapping[str, bytes]) -> Table:
    table = _in_use.get(digest)
    if table is None:
        with _collector_paused():
            table = _in_use.setdefault(digest, Table(from_json(blobs[digest]), digest))
    return table


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows and cells are no garbage, and walking them again and again would be a third of a large table's loading."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
