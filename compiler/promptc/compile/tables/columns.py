"""A column's one type and one convention, and the value that they give each of its cells."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from promptc_runtime import notation
from promptc_runtime.tables import ColumnType
from promptc_runtime.words import quoted

from . import cells
from .cells import CONVENTIONS, Kind, Readings
from .grid import SAMPLE_ROWS, Answer, Options, TableError
from .table import Table

_EXAMPLES = {
    cells.POINT: "1,234.50",
    cells.COMMA: "1.234,50",
    cells.DAY_FIRST: "31.12.2030",
    cells.MONTH_FIRST: "12/31/2030",
}
_SEVERAL_NUMBERS = re.compile(r"^\W{0,2}\d[\d.,]*+\D{1,5}\d|\d:\d\d")
"""As in `14h00`, `10-14 days` and `April 2 at 8:00`."""
_YEAR_OR_TIME = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d:\d\d")
_LONGEST_DATE = 40


@dataclass
class Column:
    type: ColumnType | None = None
    """None for text."""
    values: dict[Kind, list[str | None]] = field(default_factory=dict)
    """For each kind of cell that it has, an item a row: the value, "" if that is in doubt, or None for another kind."""
    question: TableError | None = None
    """What to ask if a template needs its values or their order."""


def column_of(table: Table, index: int, options: Options) -> Column:
    heading = table.headings[index]
    answer = options.read_as.get(heading)
    if answer == "text":
        return Column()
    texts = [row[index] for row in table.rows]
    found = _read_all(texts, options.locale)
    if not any(found):
        return _without_values(heading, texts)
    samples = _samples(found)
    if _has_one_unit(samples):
        found = [readings and readings._replace(kind="number") for readings in found]
        samples = _samples(found)
    column = Column()
    for kind in ("number", "date", "time"):
        rows = {n: readings for n, readings in samples.items() if readings.kind == kind}
        if not rows:
            continue
        try:
            convention = _convention(table, index, rows, answer, options.locale)
        except TableError as question:
            if answer in CONVENTIONS[kind]:
                raise
            convention, column.question = "", question.with_traceback(None)
        column.values[kind] = [each.under(convention) if each and each.kind == kind else None for each in found]
    _set_type(column, heading, texts, found, samples, answer)
    if not column.type and (unread := _without_values(heading, texts)).type:
        column.type, column.question = unread.type, unread.question
    return column


def _without_values(heading: str, texts: Sequence[str]) -> Column:
    """Text, unless most cells seem to be dates, times or ranges in a form that is not read. Those have no order."""
    filled = [text.strip() for text in texts[:SAMPLE_ROWS] if text.strip()]
    unread = [text for text in filled if _SEVERAL_NUMBERS.search(text[:_LONGEST_DATE])]
    if 2 * len(unread) <= len(filled) or max(map(len, unread)) > _LONGEST_DATE or _are_codes(unread):
        return Column()
    return Column("mixed", question=_no_clear_order(heading, unread[:1]))


def _are_codes(texts: Sequence[str]) -> bool:
    """Whether all have their digits in the same places and hold no year or time, as part numbers do."""
    shapes = {re.sub(r"\D", "x", re.sub(r"\d", "0", text)) for text in texts}
    return len(shapes) == 1 and not any(map(_YEAR_OR_TIME.search, texts))


def _no_clear_order(heading: str, texts: Sequence[str]) -> TableError:
    examples = " and ".join(quoted(text.strip()) for text in texts)
    message = f"The column {quoted(heading)} has no clear order, with cells such as {examples}."
    help = "Write each cell as a number in the same unit, with the unit in the heading, or as a whole date."
    return TableError(message, help, [_as_text(heading)])


def _read_all(texts: Sequence[str], locale: str | None) -> list[Readings | None]:
    """A workbook's values are read one by one, since two that show the same can differ."""
    known = {text: cells.read(text, locale) for text in dict.fromkeys(text for text in texts if type(text) is str)}
    return [known[text] if type(text) is str else cells.read(text, locale) for text in texts]


def _samples(found: Sequence[Readings | None]) -> dict[int, Readings]:
    """The first cell of each kind, unit and set of conventions, by row. The others have nothing to add."""
    first: dict[tuple[str, ...], tuple[int, Readings]] = {}
    for n, readings in enumerate(found):
        if readings and (form := (readings.kind, readings.unit, *readings.values)) not in first:
            first[form] = n, readings
    return dict(first.values())


def _has_one_unit(samples: dict[int, Readings]) -> bool:
    """Whether all are measures such as `5 kg` and `12 kg`, whose numbers can be taken as they are."""
    forms = {(readings.kind, readings.unit) for readings in samples.values()}
    kind, unit = forms.pop()
    return not forms and kind == "measure" and bool(unit)


def _convention(table: Table, index: int, rows: dict[int, Readings], answer: str | None, locale: str | None) -> str:
    """The one that the author names, or the locale's, or the only one that all cells fit."""
    rows = {n: readings for n, readings in rows.items() if "" not in readings.values}  # those that need one
    if not rows:
        return ""

    def cell(n: int) -> str:
        return f"{quoted(table.rows[n][index].strip())} in {table.place(n, index)}"

    first = next(iter(rows))
    conventions = CONVENTIONS[rows[first].kind]
    misfits = {way: next((n for n in rows if way not in rows[n].values), None) for way in conventions}
    fitting = [way for way in conventions if misfits[way] is None]
    usual = answer if answer in conventions else _of_locale(table, index, rows, locale)
    if usual in fitting or (not usual and len(fitting) == 1):
        return usual or fitting[0]
    heading = table.headings[index]
    answers = [Answer(f"Read {quoted(heading)} like {_EXAMPLES[way]}", ("read_as", heading), way) for way in fitting]
    help = f"Say how the column is written, as in `read_as: {{{heading}: {(fitting or conventions)[0]}}}`."
    if not fitting:
        both = " and ".join(cell(n) for n in misfits.values() if n is not None)
        message = f"The column {quoted(heading)} is written in two ways: {both}."
        raise TableError(message, "Write all of its cells in the same way.", [_as_text(heading)])
    if usual and (misfit := misfits[usual]) is not None:
        expected = f"`{usual}` says" if usual == answer else f"{locale} writes it"
        raise TableError(f"{cell(misfit)} is not written as {expected}.", help, answers)
    readings = " or ".join(sorted(rows[first].values.values(), key=len))
    raise TableError(f"{cell(first)} has two readings: {readings}.", help, answers)


def _of_locale(table: Table, index: int, rows: dict[int, Readings], locale: str | None) -> str | None:
    """The locale's convention. None if it has none for such cells, as Japanese has none for `03/04/2027`."""
    if not locale:
        return None
    first = next(iter(rows))
    if rows[first].kind == "number":
        return cells.BY_MARK.get(notation.marks(locale).decimal)
    separator = next((mark for mark in table.rows[first][index] if mark in "./-"), "/")
    orders = notation.date_readings(separator.join(("01", "02", "2030")), locale)
    return next(iter(orders)) if len(orders) == 1 else None


def _as_text(heading: str) -> Answer:
    return Answer(f"Take {quoted(heading)} as text", ("read_as", heading), "text")


def _set_type(
    column: Column,
    heading: str,
    texts: Sequence[str],
    found: Sequence[Readings | None],
    samples: dict[int, Readings],
    answer: str | None,
) -> None:
    """A column has the type of at least half of its cells. A word such as `n/a` counts only once."""
    counts = Counter(readings.kind for readings in found if readings)
    kind = next((kind for kind in counts if answer in CONVENTIONS.get(kind, ())), None)
    others = [n for n, readings in enumerate(found) if not readings and texts[n].strip()]
    words = {texts[n].strip() for n in others}
    if not kind and counts.total() < len(words):
        if counts.total() < 2 or 3 * counts.total() < len(words):
            return
        kind, unlike = "measure", [min(samples), others[0]]
    else:
        kind = kind or counts.most_common(1)[0][0]
        unlike = _unlike(samples, kind)
    if column.question:
        column.type = "unclear"
    elif kind == "measure" or unlike:
        column.type = "mixed"
        column.question = _no_clear_order(heading, [texts[n] for n in unlike or [min(samples)]])
    else:
        column.type = kind


def _unlike(samples: dict[int, Readings], kind: Kind) -> list[int]:
    """Two rows whose cells cannot be compared, if there are such. A number without a currency goes with any."""
    first: dict[tuple[Kind, str], int] = {}
    for n, readings in samples.items():
        first.setdefault((readings.kind, readings.unit), n)
    if kind == "number" and any(other == "number" and unit for other, unit in first):
        first.pop(("number", ""), None)
    return list(first.values())[:2] if len(first) > 1 else []
