"""Which rows of a sheet are its header, and the headings that they give."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from promptc_runtime.words import quoted

from . import cells
from .grid import SAMPLE_ROWS, Answer, IsExpected, Row, Sheet, TableError, find_header, one_line

CORNER = "Row"
"""The heading of a first column that has none."""

_NO_VALUE = {
    *("n/a", "na", "n.a.", "k.a.", "-", "\u2013", "\u2014", "?", "tbd", "tba", "tbc", "poa", "none", "nil"),
    *("free", "included", "unlimited", "custom", "on request", "call", "contact us"),
    *("gratis", "kostenlos", "inklusive", "unbegrenzt", "auf anfrage", "sur demande"),
}
"""What people write in the place of a number."""
_YEAR = re.compile(r"(?:19|20)\d\d")
_ROWS = re.compile(r"(\d{1,7})(?: ?- ?(\d{1,7}))?")


def named(sheet: Sheet, typed: str) -> list[Row]:
    """The rows that the key `header` names."""
    numbers = _ROWS.fullmatch(typed.strip())
    if not numbers:
        help = "Write `header: 4`, or `header: 3-4` for a header of two rows."
        raise TableError(f"{quoted(typed)} is not the number of a row.", help, key="header")
    first, last = int(numbers[1]), int(numbers[2] or numbers[1])
    rows = [row for row in sheet.rows if first <= row.number <= last]
    if not rows or len(rows) > SAMPLE_ROWS:
        help = "Give the number that a spreadsheet program shows beside the headings."
        raise TableError(f"It has no headings in row {typed.strip()}.", help, key="header")
    return rows


def find(sheet: Sheet, is_expected: IsExpected) -> list[Row]:
    """The header's rows, where only these can be it."""
    marked = [row for row in sheet.rows if any(area.top == row.number for area in sheet.areas[:SAMPLE_ROWS])]
    top = sheet.rows[:SAMPLE_ROWS]
    choices = marked[:1] or _choices(sheet, top)
    keyed = find_header(top, is_expected)
    if keyed and not marked and _settles(keyed, choices, top):
        choices = [keyed]
    if len(choices) > 1:
        numbers = " or ".join(f"row {row.number}" for row in choices)
        help = f"Say which with `header`, as in `header: {choices[-1].number}`, or add the missing heading."
        needed = _needed_columns(top)
        usable = [row for row in choices if needed <= set(row.filled) and not _repeats_a_cell(sheet, row)]
        raise TableError(f"Its header could be {numbers}.", help, [choosing([row]) for row in usable])
    header = _with_tiers(sheet, choices[0])
    if len(header) == 1 and not marked and not keyed:
        _check_not_data(sheet, header[0])
    return header


def _check_not_data(sheet: Sheet, row: Row) -> None:
    """A sheet may have no header at all. Years and dates are headings, but other numbers may be either."""
    values = [cells.read(cell, None) for cell in row.cells if is_value(cell)]
    if row.number not in sheet.bold_rows and any(value and value.kind == "number" for value in values):
        help = f"Add a row of headings above it, or write `header: {row.number}` if these are the headings."
        raise TableError(
            f"Row {row.number}, {quoted(row.label)}, may be data and not the header.", help, [choosing([row])]
        )


def choosing(rows: Sequence[Row]) -> Answer:
    """The answer that makes these rows the header."""
    first = rows[0]
    word, numbers = "row", str(first.number)
    if len(rows) > 1:
        word, numbers = "rows", f"{first.number}-{rows[-1].number}"
    start = ", ".join(dict.fromkeys(one_line(first.cells[index]) for index in first.filled[:3]))
    return Answer(f"Take the headings from {word} {numbers}: {quoted(start)}", ("header",), numbers)


def guess_header(rows: Sequence[Row]) -> Row:
    """The likeliest header, for a message that lists the headings."""
    return _choices(Sheet(list(rows)), rows[:SAMPLE_ROWS])[0]


def is_value(cell: str) -> bool:
    """Whether it is a number or a date. A year may well be a heading."""
    readings = cells.read(cell, None)
    return bool(readings and readings.kind != "measure" and not _YEAR.fullmatch(cell.strip()))


def has_values(row: Row) -> bool:
    return any(map(is_value, row.cells))


def is_above_values(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row of words has a heading above a value."""
    if not below or has_values(row):
        return False
    for index in row.filled:
        word = row.cells[index]
        recurs = any(other.at(index) == word for other in below)
        if is_value(below[0].at(index)) and not recurs and not _stands_for_a_value(word):
            return True
    return False


def _stands_for_a_value(cell: str) -> bool:
    """As `on request`, `from 12.50` and a price that is struck through do."""
    readings = cells.read(cell.strip("~"), None)
    if readings:
        return not _YEAR.search(cell) and not cells.is_part_of_a_date(cell.strip())
    return one_line(cell).casefold() in _NO_VALUE


def _needed_columns(rows: Sequence[Row]) -> set[int]:
    """Those that must have a heading. The first may go without."""
    columns = _usual_columns(rows)
    return columns - {min(columns)} or columns


def _usual_columns(rows: Sequence[Row]) -> set[int]:
    """Those that most of the later rows fill. A title or a note, alone in its row, has no say."""
    wide = [row for row in rows if row.width > 1]
    if len(wide) > 1 or (wide and len(rows) < 4):
        rows = wide
    later = rows[len(rows) // 2 :]
    counts = Counter(index for row in later for index in row.filled)
    return {index for index, times in counts.items() if 2 * times > len(later)} or set(counts)


def _choices(sheet: Sheet, rows: Sequence[Row]) -> list[Row]:
    """The first row that has a cell above each column, unless it is a note. The row above it too, if it may be data."""
    needed = _needed_columns(rows)
    full = [row for row in rows if needed <= set(row.filled) and not _is_group_title(sheet, row)]
    notes = 0
    while notes + 1 < len(full) and _is_note(sheet, full[notes], full[notes + 1]):
        notes += 1
    header = full[notes] if full else rows[0]
    if len(full) > notes + 1 and _may_be_a_note(sheet, header, full[notes + 1]):
        return [header, full[notes + 1]]
    above = next((row for row in rows if row.number == header.number - 1), None)
    if not above or above in full or _stands_out(sheet, header, rows):
        return [header]
    if above.width > 1 and not has_values(above) and not is_labelled(above):
        is_tier = any(number == above.number for number, _ in sheet.merged) or not header.cells[0].strip()
        return [header] if is_tier else [above, header]
    is_title = above.width == 1 and (above.number, above.filled[0]) in sheet.merged
    looks_like_data = has_values(header) or any(cell.rstrip().endswith(".") and " " in cell for cell in header.cells)
    if looks_like_data and not is_title:
        return [above, header]
    return [header]


def _is_group_title(sheet: Sheet, row: Row) -> bool:
    return row.width == 1 and (row.number, row.filled[0]) in sheet.merged


def is_labelled(row: Row) -> bool:
    """As in `Made by:`, `Billing`. A header may have a colon after every heading."""
    colons = [row.cells[index].rstrip().endswith(":") for index in row.filled]
    return colons[0] and not all(colons)


def _is_note(sheet: Sheet, row: Row, below: Row) -> bool:
    """Whether a row that is as wide as the table stands above its header, as `Valid from`, `2027-01-01` may."""
    if is_labelled(row):
        return True
    if row.width == 1:  # a table of one column
        return sheet.has_gap(row, below) and below.number in sheet.bold_rows
    if has_values(below):
        return row.width == below.width == 2 and has_values(row) and _is_above_labels(sheet, below)
    if has_values(row):
        return sheet.has_gap(row, below) or _stands_out(sheet, below, sheet.rows[:SAMPLE_ROWS])
    is_bolder = sheet.is_bolder(below, row) and below.number not in sheet.partly_bold_rows
    if row.width == 2 and is_bolder:
        return True
    return sheet.has_gap(row, below) and (row.width < below.width or is_bolder)


def _may_be_a_note(sheet: Sheet, row: Row, below: Row) -> bool:
    """Whether the row below it may as well be the header."""
    if has_values(below) or _repeats_a_cell(sheet, below):
        return False
    if values := [index for index in row.filled if is_value(row.cells[index])]:
        return values == row.filled[1::2]  # labels and values in turn
    if sheet.is_bolder(row, below) or below.filled[0] != row.filled[0] or _spans(sheet, row):
        return False
    if row.width == below.width == 2 and sheet.has_gap(row, below):
        later = _rows_after(sheet, below)
        return bool(later) and not sheet.has_gap(below, later[0])
    return below.width > 1 and _is_like_a_header(sheet, below)


def _rows_after(sheet: Sheet, row: Row) -> list[Row]:
    return [other for other in sheet.rows[:SAMPLE_ROWS] if other.number > row.number]


def _is_like_a_header(sheet: Sheet, row: Row) -> bool:
    """Whether it has words where nearly all the rows below it have values."""
    later = [other for other in _rows_after(sheet, row) if other.width > 1]
    with_words = [other for other in later if not has_values(other) and not any(map(_stands_for_a_value, other.cells))]
    return is_above_values(row, later) and len(with_words) <= len(later) // 10


def _repeats_a_cell(sheet: Sheet, row: Row) -> bool:
    """Such a row cannot be a header by itself."""
    return not _spans(sheet, row) and len({row.cells[index] for index in row.filled}) < row.width


def _is_above_labels(sheet: Sheet, row: Row) -> bool:
    """Whether a header follows within a few rows."""
    later = _rows_after(sheet, row)[:5]
    return any(first.width > 1 and not has_values(first) and has_values(second) for first, second in pairwise(later))


def _stands_out(sheet: Sheet, row: Row, rows: Sequence[Row]) -> bool:
    """Whether it is bold, or all words, where the row below it is not."""
    below = next((other for other in rows if other.number > row.number and other.width > 1), None)
    if not below:
        return False
    return sheet.is_bolder(row, below) or (has_values(below) and not has_values(row))


def _settles(keyed: Row, choices: list[Row], rows: Sequence[Row]) -> bool:
    """Whether a row with the key's heading is the header. A title or a cell of data may only read like it."""
    found = choices[-1]
    if keyed.number < found.number:
        return keyed.width > 1 or keyed in choices
    is_below = rows.index(keyed) - rows.index(found) == keyed.number - found.number
    return keyed is found or not is_below or keyed.width > found.width or _is_above_data(keyed, found, rows)


def _is_above_data(row: Row, above: Row, rows: Sequence[Row]) -> bool:
    later = rows[rows.index(row) + 1 :]
    return bool(later) and has_values(later[0]) and not has_values(row) and not has_values(above)


def _with_tiers(sheet: Sheet, header: Row) -> list[Row]:
    """A header with the rows above and below it that belong to it."""
    by_number = {row.number: row for row in sheet.rows[: sheet.rows.index(header) + SAMPLE_ROWS]}
    rows = [header]
    while (below := by_number.get(rows[-1].number + 1)) and _divides(sheet, rows[-1], below):
        rows.append(below)
    below = by_number.get(rows[-1].number + 1)
    if below and not has_values(below) and _stands_out(sheet, below, list(by_number.values())):
        if below.filled[0] < header.filled[0] and len(rows) == 1:  # it fills the empty corner
            rows = [below]
        elif below.filled[0] > header.filled[0] and _has_units(below, by_number.get(below.number + 1)):
            rows.append(below)
    while (above := by_number.get(rows[0].number - 1)) and _is_tier(sheet, above, rows):
        rows.insert(0, above)
    return rows


def _has_units(row: Row, data: Row | None) -> bool:
    """Whether each of its words stands above a value, as `EUR` and `kg` do."""
    return data is not None and all(is_value(data.at(index)) for index in row.filled)


def _spans(sheet: Sheet, row: Row) -> list[range]:
    """The indexes that each of its merged cells covers."""
    return [range(n, sheet.merged[row.number, n] + 1) for n in row.filled if (row.number, n) in sheet.merged]


def _divides(sheet: Sheet, row: Row, below: Row) -> bool:
    """Whether the row below has headings for the columns under a merged cell, and no cells of its own elsewhere."""
    spans = _spans(sheet, row)
    covered = {index for span in spans for index in span}
    is_split = any(len({below.at(index) for index in span} - {""}) > 1 for span in spans)
    if any(below.at(n) == row.at(n) for n in below.filled if n not in covered):  # merged downwards
        return is_split
    return is_split and (covered >= set(below.filled) or not has_values(below))


def _is_tier(sheet: Sheet, row: Row, header: list[Row]) -> bool:
    """Whether a row above the header has headings for groups of columns. A title starts above the first column."""
    first, filled = header[-1].filled[0], row.filled
    has_corner = bool(header[-1].cells[0].strip())
    if len(filled) == 1 and filled[0] <= (first if has_corner else 0):
        return False
    if is_labelled(row) or (has_values(row) and filled[0] <= first and row.at(first) != header[0].at(first)):
        return False
    if _spans(sheet, row):
        return filled[-1] > first or not has_corner
    if filled[-1] > header[-1].filled[-1]:
        return False
    own = [header[0].cells[index] for index in header[0].filled]
    if len(filled) > 1 and (filled[0] < first or len(set(own)) < len(own)):  # the lower row is not enough
        return True
    if filled[0] > first or len(filled) <= filled[-1] - filled[0]:  # it starts further right, or has gaps
        help = f"Write `header: {row.number}-{header[-1].number}` if it is, or else `header: {header[0].number}`."
        message = f"{quoted(one_line(row.cells[row.filled[0]]))} in row {row.number} may be a part of the headings."
        raise TableError(message, help, [choosing([row, *header]), choosing(header)])
    return False


def headings(sheet: Sheet, rows: Sequence[Row]) -> list[str]:
    """One for each index, made of the cells above each other. It is empty where there are none."""
    size = max(len(row.cells) for row in rows)
    tiers = [_spread(sheet, row, rows[-1], size) for row in rows[:-1]]
    lowest = [rows[-1].at(index) for index in range(size)]
    if tiers:  # a dash in a row of units stands for none
        lowest = ["" if cell.strip() == "-" else cell for cell in lowest]
    tiers.append(lowest)
    return [one_line(" ".join(dict.fromkeys(parts))) for parts in zip(*tiers, strict=True)]


def _spread(sheet: Sheet, row: Row, lowest: Row, size: int) -> list[str]:
    """An upper row's cell above each column of its group. Without merged cells, a group runs to the next one."""
    spread = [row.at(index) for index in range(size)]
    if spans := _spans(sheet, row):
        for span in spans:
            spread[span.start : span.stop] = [spread[span.start]] * len(span)
        return spread
    for index in lowest.filled:
        if index and not spread[index].strip() and lowest.at(index - 1).strip():
            spread[index] = spread[index - 1]
    return spread
