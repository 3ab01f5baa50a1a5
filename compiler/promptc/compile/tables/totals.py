"""The rows of a table that are totals, or may be."""

import re
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal

from . import cells, headers
from .grid import Row, Sheet, one_line

_TOTALS = {
    *("total", "totals", "subtotal", "sub-total", "sub total", "grand total", "grand-total", "grandtotal", "sum"),
    *("summe", "gesamt", "gesamtsumme", "gesamtbetrag", "zwischensumme", "gesamtergebnis", "ergebnis", "insgesamt"),
    *("totaal", "subtotaal", "totale", "subtotale", "totalt", "summa", "suma", "somme", "sous-total", "total général"),
    *("soma", "gesamtkosten", "razem", "итого", "合計", "合计", "小計", "कुल"),
}
_AVERAGES = {"average", "avg", "mean", "durchschnitt", "mittelwert", "moyenne", "promedio", "gemiddelde"}
_WORDS = _TOTALS | _AVERAGES
_MOST_EXTRAS = 3
"""So many rows after a total may be tax, shipping or a discount. More are data."""
_NAMING_CELLS = 3
"""A subtotal's name may stand after that of its group, as in `North`, `Total`, `350`."""
_LONGEST_SECTION = 500
"""After so many rows with no total, a row with an ordinary name is no longer tested for being their sum."""


def find(sheet: Sheet, rows: list[Row], locale: str | None) -> dict[int, bool]:
    """Whether it surely is one, by the number of each row that may be a total or something that is added to one."""
    found: dict[int, bool] = {}
    above = _Above(locale)
    marked = sheet.total_rows | sheet.sum_rows | sheet.derived_rows
    for n, row in enumerate(rows):
        words = row.cells[0].casefold().replace(":", " ").split()
        is_ordinary = words and _WORDS.isdisjoint(words) and not _total_word(row) and row.number not in marked
        if is_ordinary and row is not rows[-1]:
            verdict = False if _sums_its_section(row, rows[n + 1], above) else None
        else:
            verdict = _verdict(sheet, row, above, is_last=row is rows[-1])
        if verdict is None:
            above.rows.append(row)
            continue
        is_of_a_group = _total_word(row) and not _has_a_name_of_its_own(row, above)  # whose rows are data, then
        if found and not is_of_a_group and not above.sums_since(row, above.section):
            found |= _extras(above)
        found[row.number] = verdict
        above.section = len(above.rows)
    if any(found.values()):
        found |= _extras(above)
    if not found and _is_sum_of_the_rest(rows, locale):
        found[rows[0].number] = False
    return found


def _sums_its_section(row: Row, following: Row, above: "_Above") -> bool:
    """Whether a row such as `Net amount`, `395` is the sum of three or more amounts, and a smaller one follows.

    A sum of two is often chance, and so is one among prices that go on rising.
    """
    if not 3 <= len(above.rows) - above.section <= _LONGEST_SECTION or not above.sums_since(row, above.section):
        return False
    if above.reached(following):
        return False
    amounts = [other for other in above.rows[above.section :] if re.search("[1-9]", other.at(row.filled[-1]))]
    return len(amounts) >= 3 and len(_words(row)) == 1 and not headers.is_value(row.label)


def _is_sum_of_the_rest(rows: list[Row], locale: str | None) -> bool:
    """Whether the first row is such as `All regions`, `600`."""
    if len(rows) < 3 or len(_words(rows[0])) > 1 or headers.is_value(rows[0].label):
        return False
    rest = _Above(locale)
    rest.rows = list(reversed(rows[1:]))
    return not _counts_up(rest.rows) and rest.sums_since(rows[0], 0)


def _extras(above: "_Above") -> dict[int, bool]:
    """The few rows since the last total, which have no subtotal of their own."""
    rows = above.rows[above.section :]
    if not above.section or len(rows) > _MOST_EXTRAS:
        return {}
    return {row.number: False for row in rows}


def _total_word(row: Row) -> str:
    """A cell after the first that says nothing but that the row is a total, or else nothing."""
    for cell in row.cells[1:_NAMING_CELLS]:
        if cell.strip(": ").casefold() in _TOTALS:
            return one_line(cell)
    return ""


def label(row: Row) -> str:
    """What a question calls a row. A subtotal's first cell may be that of its whole group."""
    return _total_word(row) or row.label


def _words(row: Row) -> list[str]:
    """Its cells that hold no value. The first is its name, also where a serial number stands before it."""
    if word := _total_word(row):
        return [word]
    first, *others = (row.cells[index] for index in row.filled)
    words = [one_line(cell) for cell in others if not cells.read(cell, None)]
    return words if headers.is_value(first) else [row.label, *words]


def _name(row: Row) -> str:
    return next(iter(_words(row)), row.label).casefold().rstrip(": ")


def is_called_total(row: Row) -> bool:
    words = _name(row).split() or [""]
    return words[0] in _TOTALS or words[-1] in _TOTALS


def _verdict(sheet: Sheet, row: Row, above: "_Above", *, is_last: bool) -> bool | None:
    """True for a total, False for what may be one, and None for data."""
    if row.number in sheet.total_rows:
        return True
    name, words = _name(row), _words(row)
    has_words = len(words) > 1 or _has_a_name_of_its_own(row, above)
    if row.number in sheet.sum_rows:
        return is_called_total(row) or not has_words
    if name in _AVERAGES and above.rows and headers.has_values(row) and not has_words:
        return False
    is_unnamed = bool(above.rows) and row.filled[0] > above.rows[-1].filled[0]
    is_named = is_called_total(row) or is_unnamed
    is_derived = row.number in sheet.derived_rows
    if not is_named and not is_derived and (has_words or not is_last):
        return None
    is_sum = above.sums_since(row, 0) or above.sums_since(row, above.section)
    if is_sum and is_named and (len(above.rows) > 1 or name in _TOTALS):
        return not words or (is_called_total(row) and not has_words)
    if is_derived or (name in _TOTALS and headers.has_values(row)):
        return False
    if is_last and len(above.rows) > 1 and (is_called_total(row) or (is_unnamed and not words)) and above.reached(row):
        return False
    if not is_sum or has_words or len(above.rows) < 2 or headers.is_value(row.label) or _counts_up(above.rows):
        return None
    return False


def _has_a_name_of_its_own(row: Row, above: "_Above") -> bool:
    """Whether its first cell is not that of the group above. `Gold`, `Total` may be a plan and what it covers."""
    first = row.cells[0].strip()
    if not _total_word(row) or not first or headers.is_value(first) or first.casefold() in _TOTALS:
        return False
    return not above.rows or above.rows[-1].cells[0].strip() != first


def _counts_up(rows: list[Row]) -> bool:
    """Whether they are just two rows with 10 and 20, say, so that a third with 30 is no surprise."""
    if len(rows) != 2:
        return False
    for upper, lower in zip(rows[0].cells, rows[1].cells, strict=False):
        first, second = _number(upper, cells.POINT, None), _number(lower, cells.POINT, None)
        if first is not None and second not in (first, 2 * first):
            return False
    return True


def _number(cell: str, convention: str, locale: str | None) -> Decimal | None:
    readings = cells.read(cell, locale)
    if not readings or readings.kind != "number":
        return None
    value = readings.under(convention)
    return Decimal(value) if value else None


class _Above:
    """The rows of data so far. Their sums are worked out only as far as they are asked for."""

    def __init__(self, locale: str | None) -> None:
        self.rows: list[Row] = []
        self.section = 0
        """Where the rows since the last total start."""
        self._locale = locale
        self._running: dict[tuple[int, str], list[Decimal]] = defaultdict(lambda: [Decimal(0)])

    def sums_since(self, row: Row, start: int) -> bool:
        """Whether most of a row's numbers are the sums of the rows from `start` on. Others may be averages."""
        return self._most_fit(row, start, lambda total, exact: abs(exact - total) <= abs(total) * Decimal("1e-12"))

    def reached(self, row: Row) -> bool:
        """Whether most of them are about the sums of all rows, or more, as after rounding or with tax."""
        return self._most_fit(row, 0, lambda total, exact: 0 < abs(exact) <= abs(total) * Decimal("1.05"))

    def _most_fit(self, row: Row, start: int, fits: Callable[[Decimal, Decimal], bool]) -> bool:
        indexes = row.filled[1:] if _words(row) else row.filled  # before a name stands only a serial number
        numbers = [n for n in indexes if (found := cells.read(row.cells[n], None)) and found.kind == "number"]
        misses = 0
        for index in numbers:
            totals = {way: _number(row.cells[index], way, self._locale) for way in (cells.POINT, cells.COMMA)}
            sums = {way: self._sum(index, way, start) for way, total in totals.items() if total}
            if not any(total and not sums[way].is_nan() and fits(total, sums[way]) for way, total in totals.items()):
                misses += 1
            if 2 * misses > len(numbers):
                return False
        return bool(numbers)

    def _sum(self, index: int, convention: str, start: int) -> Decimal:
        """NaN if a number above is not written in this convention."""
        running = self._running[index, convention]
        for row in self.rows[len(running) - 1 :]:
            readings = cells.read(row.at(index), self._locale)
            value = (readings.under(convention) or "NaN") if readings and readings.kind == "number" else 0
            running.append(running[-1] + Decimal(value))
        return running[-1] - running[start]
