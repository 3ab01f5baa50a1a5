"""Which of the rows below a header are data, and which are totals, notes or another table."""

from collections.abc import Sequence

from promptc_runtime.words import listed, quoted

from . import headers, totals
from .grid import SAMPLE_ROWS, Answer, Options, Row, Sheet, TableError, one_line

_NOTE_SIGNS = ("*", "†", "¹", "(")
_LONGEST_FOOTER = 5


def _first_table(sheet: Sheet, header: list[Row], body: list[Row], options: Options) -> list[Row]:
    """The rows up to a second table. Unless the workbook marks both, the author has to say that it is one."""
    if not sheet.areas and (not body or body[-1].number - header[-1].number == len(body)):  # no row is empty
        return body
    starts = (n for n in range(len(body)) if _starts_a_table(sheet, header[-1], body, n))
    end = next((n for n in starts if body[n].label not in options.keep), None)
    if end is None:
        return body
    second, name = body[end], body[end].label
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
    return sheet.is_bolder(row, body[n + 1]) or headers.is_above_values(row, body[n + 1 : n + SAMPLE_ROWS])


def names_of(row: Row, key: int | None) -> list[str]:
    """What `leave_out` and `keep` know a row by: its key, its first cell, and the cell that calls it a total."""
    names = [row.label, totals.label(row)]
    if key is None or not row.at(key).strip():
        return names
    return [one_line(row.at(key)), *names]


def data(sheet: Sheet, header: list[Row], body: list[Row], key: int | None, options: Options) -> list[Row]:
    """The rows of data. One that may be a total, a section's heading or a footnote is a question."""
    left_out, kept = ({one_line(name) for name in given} for given in (options.leave_out, options.keep))
    if left_out:
        _check_left_out(options.leave_out, {name for row in sheet.rows for name in names_of(row, key)})
    body = _first_table(sheet, header, body, options)
    apart = {row.number for row in _set_apart(sheet, header[-1], body, options)}
    repeated = [row.cells for row in header if row.width > 1 or not headers.has_values(row)]
    body = [row for row in body if row.cells not in repeated]
    lone = {row.number for row in body if row.width == 1} - sheet.total_rows
    notes = _notes(sheet, header[-1], body, lone)
    summed = [row for row in body if row.number not in lone or headers.has_values(row)]
    is_total = totals.find(sheet, [row for row in summed if row.number not in notes], options.locale)
    notes |= apart - is_total.keys()
    rows, doubtful = [], []
    for row in body:
        if left_out and left_out.intersection(names_of(row, key)):
            continue
        if (row.number not in is_total and row.number not in notes) or kept.intersection(names_of(row, key)):
            rows.append(row)
        elif not is_total.get(row.number):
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
    labels = list(dict.fromkeys(totals.label(row) for row in doubtful if (row.number in notes) == is_note))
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


def _notes(sheet: Sheet, header: Row, body: list[Row], lone: set[int]) -> set[int]:
    """The numbers of the rows that may be a section's heading or a footnote. Those in `lone` have just one cell."""
    if header.width < 2 or not body:
        return set()
    sample = body[:SAMPLE_ROWS]
    has_values = any(map(headers.has_values, sample))
    is_lone_usual = 3 * len(lone) > 2 * len(body)
    last_wide = next((row.number for row in reversed(body) if row.number not in lone), 0)
    notes = set()
    for n, row in enumerate(body):
        if row.number not in lone:
            continue
        if (row.number, row.filled[0]) in sheet.merged or (row.label.startswith(_NOTE_SIGNS) and not is_lone_usual):
            is_note = not headers.is_value(row.label)
        elif is_lone_usual or headers.is_value(row.label):
            is_note = False
        elif row.number in sheet.bold_rows or _follows_a_gap(sheet, header, body, n):
            is_note = True
        else:
            is_note = (header.width > 2 or has_values) and (row.number < last_wide or _is_sentence(row.label))
        if is_note:
            notes.add(row.number)
    if has_values:
        notes.update(row.number for row in _bold_headings(sheet, header, body))
    return notes | {row.number for row in _footer(sheet, header, body, has_values=has_values)}


def _set_apart(sheet: Sheet, header: Row, body: list[Row], options: Options) -> list[Row]:
    """The last rows after the only empty one, if they are below a marked table or are such as `VAT rate`, `19%`."""
    if body and body[-1].number - header.number == len(body):  # no row is empty
        return []
    gaps = [n for n in range(len(body)) if _follows_a_gap(sheet, header, body, n)]
    if len(gaps) != 1 or gaps == [0]:
        return []
    last = body[gaps[0] :]
    if len(last) > _LONGEST_FOOTER or last[0].label in options.keep:
        return []
    is_outside = any(area.top == header.number and area.bottom < last[0].number for area in sheet.areas)
    are_pairs = all(row.width == 2 for row in last)
    is_smaller = len(last) < gaps[0] or body[gaps[0] - 1].width > 2
    return last if is_outside or (are_pairs and is_smaller) else []


def _is_sentence(text: str) -> bool:
    return len(text.split()) > 3 or ":" in text or text.endswith(".")


def _bold_headings(sheet: Sheet, header: Row, body: list[Row]) -> list[Row]:
    """Bold rows such as `A`, `Office`, which leave cells empty and have no value after their first."""
    bold = [row for row in body if row.number in sheet.bold_rows]
    if len(bold) == len(body):
        return []
    narrow = [row for row in bold if 1 < row.width < header.width]
    return [row for row in narrow if not any(map(headers.is_value, row.cells[row.filled[1] :]))]


def _footer(sheet: Sheet, header: Row, body: list[Row], *, has_values: bool) -> list[Row]:
    """The last rows, if they are such as `Note:`, `net prices` or, after an empty row, `Prepared by`, `Ann`."""
    if headers.is_labelled(body[0]):
        return []
    start = len(body)
    for n in reversed(range(max(1, len(body) - _LONGEST_FOOTER), len(body))):
        row = body[n]
        is_labelled = headers.is_labelled(row) and not totals.is_called_total(row)
        if not is_labelled and (headers.has_values(row) or not has_values):
            break
        is_set_apart = _follows_a_gap(sheet, header, body, n)
        if row.width <= 2 and (is_labelled or is_set_apart):
            start = n
    return body[start:]
