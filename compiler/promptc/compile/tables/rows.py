"""Which of the rows below a header are data, and which are totals, notes or another table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from promptc_runtime.words import listed, quoted

from . import cells, headers
from .grid import SAMPLE_ROWS, Answer, Options, Row, Sheet, TableError, one_line

_TOTAL = re.compile(
    r"(?:(?:grand|sub)[- ]?)?(?:totals?|totaal|totale|totalt|sum|summe|summa|suma|somme|gesamt|razem)"
    r"|итого|合計|合计|小計|gesamtsumme|zwischensumme|gesamtergebnis|insgesamt|sous-total|total général",
    re.IGNORECASE,
)
"""What spreadsheets and people call a total."""
_AVERAGES = ("average", "avg", "mean", "durchschnitt", "mittelwert", "moyenne", "promedio", "gemiddelde")
_NOTE_SIGNS = ("*", "†", "¹", "(")


def label(row: Row) -> str:
    return one_line(next(filter(str.strip, row.cells)))


def _first_table(sheet: Sheet, header: list[Row], body: list[Row], options: Options) -> list[Row]:
    """The rows up to a second table. Unless the workbook marks both, the author has to say that it is one."""
    starts = (n for n in range(len(body)) if _starts_a_table(sheet, header[-1], body, n))
    end = next((n for n in starts if label(body[n]) not in options.keep), None)
    if end is None:
        return body
    second, name = body[end], label(body[end])
    is_marked = any(area.top == second.number for area in sheet.areas)
    if name not in options.leave_out and not (is_marked and options.header):
        answers = [
            Answer("Read the first table", ("leave_out",), [*options.leave_out, name]),
            headers.choosing([second])._replace(title="Read the second table"),
            Answer("Read them as one table", ("keep",), [*options.keep, name]),
        ]
        help = f"Write `header: {second.number}` to read it, or name its first cell under `leave_out` or `keep`."
        raise TableError(f"A second table seems to start in row {second.number}, at {quoted(name)}.", help, answers)
    while end and body[end - 1].width == 1 and _follows_a_gap(sheet, header[-1], body, end - 1):  # the next one's title
        end -= 1
    return body[:end]


def _follows_a_gap(sheet: Sheet, header: Row, body: Sequence[Row], n: int) -> bool:
    return sheet.has_gap(body[n - 1] if n else header, body[n])


def _starts_a_table(sheet: Sheet, header: Row, body: Sequence[Row], n: int) -> bool:
    """A header that is marked, or that follows an empty row and perhaps a title."""
    row = body[n]
    if any(area.top == row.number for area in sheet.areas[:SAMPLE_ROWS]):
        return True
    if not n or n + 1 == len(body):
        return False
    has_title = _follows_a_gap(sheet, header, body, n - 1) and body[n - 1].width == 1
    if not (has_title or _follows_a_gap(sheet, header, body, n)) or row.width < 2:
        return False
    if row.cells == header.cells:
        return True
    if headers.has_values(row):
        return False
    is_bold = row.number in sheet.bold_rows and body[n + 1].number not in sheet.bold_rows
    return is_bold or any(headers.is_value(body[n + 1].at(index)) for index in row.filled)


def names_of(row: Row, key: int | None) -> list[str]:
    """What `leave_out` and `keep` know a row by: its key, and its first cell."""
    if key is None or not row.at(key).strip():
        return [label(row)]
    return [one_line(row.at(key)), label(row)]


def data(sheet: Sheet, header: list[Row], body: list[Row], key: int | None, options: Options) -> list[Row]:
    """The rows of data. One that may be a total, a section's heading or a footnote is a question."""
    left_out, kept = ({one_line(name) for name in given} for given in (options.leave_out, options.keep))
    if left_out:
        _check_left_out(options.leave_out, {name for row in body for name in names_of(row, key)})
    body = _first_table(sheet, header, body, options)
    repeated = [row.cells for row in header if row.width > 1 or not headers.has_values(row)]
    body = [row for row in body if row.cells not in repeated]
    totals = dict(_totals(sheet, body, options.locale))
    notes = {row.number for row in _notes(sheet, header[-1], body)}
    rows, doubtful = [], []
    for row in body:
        if left_out and left_out.intersection(names_of(row, key)):
            continue
        if (row.number not in totals and row.number not in notes) or kept.intersection(names_of(row, key)):
            rows.append(row)
        elif not totals.get(row.number):
            doubtful.append(row)
    if doubtful:
        raise _question(doubtful, notes, options)
    return rows


def _check_left_out(given: Sequence[str], names: set[str]) -> None:
    """A row that was renamed would be sent again without a word."""
    if unknown := [name for name in given if one_line(name) not in names]:
        answer = Answer(f"Remove {listed(unknown, 'and')}", ("leave_out",), [n for n in given if n not in unknown])
        help = "Name each row by its key or its first cell, as the sheet has it now."
        raise TableError(f"It has no row {listed(unknown)} to leave out.", help, [answer], key="leave_out")


def _question(doubtful: list[Row], notes: set[int], options: Options) -> TableError:
    first = doubtful[0]
    is_note = first.number in notes
    labels = list(dict.fromkeys(label(row) for row in doubtful if (row.number in notes) == is_note))
    what = "a heading or a note" if is_note else "a total"
    message = f"Row {first.number}, {quoted(labels[0])}, may be {what} and not data."
    if len(labels) > 1:
        message += f" So may {listed(labels[1:], 'and', 5)}."
    these = listed(labels, "and", 3)
    answers = [
        Answer(f"Leave out {these}", ("leave_out",), [*options.leave_out, *labels]),
        Answer(f"Keep {these} as data", ("keep",), [*options.keep, *labels]),
    ]
    return TableError(message, "Name such rows under `leave_out`, or under `keep` if they are data.", answers)


def _notes(sheet: Sheet, header: Row, body: list[Row]) -> list[Row]:
    """Rows with one text, in a table whose rows have more."""
    if header.width < 2:
        return []
    first = min(header.filled[0], *(row.filled[0] for row in body[:SAMPLE_ROWS])) if body else 0
    lone = [n for n, row in enumerate(body) if not any(map(str.strip, row.cells[first + 1 :]))]
    is_usual = 2 * len(lone) > len(body)
    has_values = any(map(headers.has_values, body[:SAMPLE_ROWS]))
    last_of_data = max(set(range(len(body))) - set(lone), default=0)
    notes = []
    for n in lone:
        row, text = body[n], label(body[n])
        is_set_apart = row.number in sheet.bold_rows or _follows_a_gap(sheet, header, body, n)
        if (row.number, first) in sheet.merged:
            notes.append(row)
        elif is_usual or headers.is_value(text):
            continue
        elif is_set_apart or text.startswith(_NOTE_SIGNS):
            notes.append(row)
        elif header.width > 2 or has_values:
            is_sentence = len(text.split()) > 3 or ":" in text or text.endswith(".")
            notes += [row] if n < last_of_data or is_sentence else []
    return notes


def _totals(sheet: Sheet, body: list[Row], locale: str | None) -> Iterator[tuple[int, bool]]:
    """The number of each row that may be a total, and whether it surely is."""
    data: list[Row] = []
    section = 0  # where the rows since the last subtotal start
    filled = [row for row in body if row.width > 1 or row.number in sheet.total_rows or headers.has_values(row)]
    sums = _Sums(data, locale)
    for row in filled:
        words = label(row).rstrip(":").split() or [""]
        is_called_total = any(map(_TOTAL.fullmatch, (" ".join(words), words[0], words[-1])))
        is_unnamed = bool(data) and not row.cells[0].strip() and row.filled[0] > data[-1].filled[0]
        verdict = None
        if row.number in sheet.total_rows:
            verdict = True
        elif row.number in sheet.sum_rows:
            verdict = is_called_total or not _has_words(row)
        elif data and " ".join(words).casefold() in _AVERAGES and headers.has_values(row) and not _has_words(row):
            verdict = False
        elif data and (is_called_total or is_unnamed or (row is filled[-1] and not _has_words(row))):
            is_sum = sums.fit(row, 0) or (section < len(data) and sums.fit(row, section))
            verdict = _verdict(row, data, is_sum=is_sum, is_named=is_called_total or is_unnamed)
        if verdict is None:
            data.append(row)
        else:
            section = len(data)
            yield row.number, verdict


def _verdict(row: Row, above: list[Row], *, is_sum: bool, is_named: bool) -> bool | None:
    """True for a total, False for what may be one, and None for data."""
    words = _has_words(row)
    if is_sum and is_named and (len(above) > 1 or _TOTAL.fullmatch(label(row).rstrip(":"))):
        return not words
    if _TOTAL.fullmatch(label(row).rstrip(":")) and headers.has_values(row):
        return False
    if not is_sum or words or len(above) < 2 or headers.is_value(label(row)):
        return None
    return None if len(above) == 2 and _counts_up(above) else False


def _has_words(row: Row) -> bool:
    """Whether it has text after its first cell, which a total seldom has."""
    return any(not cells.read(row.cells[index], None) for index in row.filled[1:])


def _counts_up(rows: list[Row]) -> bool:
    """Whether two rows have 10 and 20, say, so that a third with 30 is no surprise."""
    for first, second in zip(rows[0].cells, rows[1].cells, strict=False):
        numbers = _number(first, cells.POINT, None), _number(second, cells.POINT, None)
        if numbers[0] is not None and numbers[1] not in (numbers[0], 2 * numbers[0]):
            return False
    return True


def _number(cell: str, convention: str, locale: str | None) -> Decimal | None:
    readings = cells.read(cell, locale)
    if not readings or readings.kind != "number":
        return None
    value = readings.values.get("") or readings.values.get(convention)
    return Decimal(value) if value else None


class _Sums:
    """The running sums of each column, under each convention, worked out only as far as they are asked for."""

    def __init__(self, rows: list[Row], locale: str | None) -> None:
        """The caller goes on adding to `rows`."""
        self._rows, self._locale = rows, locale
        self._running: dict[tuple[int, str], list[Decimal]] = defaultdict(lambda: [Decimal(0)])

    def fit(self, row: Row, start: int) -> bool:
        """Whether most of a row's numbers are the sums of the rows from `start` on. Others may be averages."""
        numbers = [n for n in row.filled if (found := cells.read(row.cells[n], None)) and found.kind == "number"]
        misses = 0
        for index in numbers:
            misses += not any(self._fits(row.cells[index], index, way, start) for way in (cells.POINT, cells.COMMA))
            if 2 * misses > len(numbers):
                return False
        return bool(numbers)

    def _fits(self, cell: str, index: int, convention: str, start: int) -> bool:
        total = _number(cell, convention, self._locale)
        if not total:
            return False
        running = self._running[index, convention]
        for row in self._rows[len(running) - 1 :]:
            running.append(running[-1] + (_number(row.at(index), convention, self._locale) or 0))
        return abs(running[-1] - running[start] - total) <= abs(total) * Decimal("1e-12")
