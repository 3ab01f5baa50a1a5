"""From a spreadsheet to what prompts use: a table with its keys, and the choices in one of its columns."""

import re
from collections.abc import Iterable
from decimal import Decimal

from promptc_runtime import RequestError, limits, model
from promptc_runtime import tables as runtime
from promptc_runtime.arguments import choice_key, convert
from promptc_runtime.values import is_ambiguous
from promptc_runtime.words import closest, listed, quoted

from ..diagnostics import Findings
from ..format import definitions
from ..format.names import TABLES
from ..format.table_files import report_path_in_choices_from
from ..source.nodes import Node, Scalar
from ..source.reader import Reader
from . import tables
from .analysis.scope import Scope

_REFERENCE = re.compile(r"""\s*([^.\[]*?)\s*(?:\.(.*?)|\[["'](.*)["']\])?\s*""", re.DOTALL)
"""`prices`, `prices.Region` or `prices["Unit price"]`."""
_HAS_A_MARK = re.compile(r"[,%$€£¥₹'\s]|\.\d+\.")
"""Plain digits need no stored number, so most cells are spared a closer look."""
_SCIENTIFIC = re.compile(r"-?[0-9](?:[.,][0-9]{1,20})?[Ee][-+][0-9]{1,2}")
_AMOUNT = re.compile(r"(?P<minus>-?)[$€£¥₹]?\s?(?P<digits>[0-9](?:[0-9.,'\s]*[0-9])?)\s?(?:[$€£¥₹]|(?P<percent>%))?")
_BY_POINT = {
    point: re.compile(rf"(?:\d+|[1-9]\d?\d?(?:[{other}'\s]\d{{3}})+)(?:[{point}]\d+)?") for point, other in (".,", ",.")
}
"""A number's digits, by its decimal mark."""


def read_table(reader: Reader, definition: definitions.Table, node: Node) -> runtime.Table | None:
    """None if it has a mistake. Its stored form is in its `memo`."""
    span = node.at("file").span
    path = reader.resolve(definition.file, span)
    if path and not path.lower().endswith(TABLES):
        help = "Save it as an Excel workbook (`.xlsx`), or as CSV with the encoding UTF-8."
        reader.found.error("bad-table", span, f"`{path}` is not a kind of file that can be a table.", help)
        return None
    if not path or not (content := reader.read(path, span, limits.ATTACHMENT_BYTES)):
        return None
    if b"\n=======" in content.data and not path.lower().endswith(tables.WORKBOOKS):
        reader.text(path, content.data)  # which reports a merge conflict
    key, sheet = " ".join((definition.key or "").split()), definition.sheet or None
    if (request := f"table {sheet!r} {key!r}") not in content.memo:
        content.memo[request] = _load(content.data, path, sheet, key)
    match result := content.memo[request]:
        case tables.TableError():
            reader.found.error("bad-table", span, f"`{path}` cannot be a table. {result.message}", result.help)
        case tables.Table():
            _no_column(reader.found, node.scalar("key"), key, f"`{path}`", result.headings)
    return result if isinstance(result, runtime.Table) else None


def _load(data: bytes, path: str, sheet: str | None, key: str) -> runtime.Table | tables.Table | tables.TableError:
    """The table as it was read, if it has no column `key`."""
    try:
        table = tables.read(data, path, sheet=sheet, expected=[key] if key else [])
        if key and key not in table.headings:
            key = next((heading for heading in table.headings if heading.casefold() == key.casefold()), key)
        if key and key not in table.headings:
            return table
        stored = model.StoredTable(columns=table.headings, rows=table.rows)
        if key:
            stored["key"] = key
            _check_keys(table, table.headings.index(key))
    except tables.TableError as error:
        return error.with_traceback(None)
    numbers = {heading: [_number(row[n]) for row in table.rows] for n, heading in enumerate(table.headings)}
    if numbers := {heading: column for heading, column in numbers.items() if column.count(None) < len(column)}:
        stored["numbers"] = numbers
    digest = model.digest(blob := model.encode(stored))
    loaded = runtime.load(digest, {digest: blob})
    loaded.memo.setdefault("stored", blob)
    return loaded


def _check_keys(table: tables.Table, column: int) -> None:
    first: dict[str, int] = {}
    for n, row in enumerate(table.rows):
        if not (key := row[column].strip()):
            raise tables.TableError(f"The key in {table.place(n, column)} is empty.", "Fill it in, or delete the row.")
        if first.setdefault(key, n) != n:
            message = (
                f"The key {quoted(key)} in {table.place(n, column)} is in row {table.row_numbers[first[key]]} too."
            )
            raise tables.TableError(message, "Give each row a key of its own, or name another column as the `key`.")


def _number(cell: str) -> str | None:
    """The number that a cell shows in another form. None if there is no other form, and empty if it has two."""
    if isinstance(cell, tables.Number):
        number = f"{cell.number:.15g}"  # a spreadsheet's precision; past it is only the noise of binary fractions
        return None if number == cell else number
    if "." in cell and is_ambiguous(cell):
        return ""
    if _SCIENTIFIC.fullmatch(cell):
        return f"{Decimal(cell.replace(',', '.')):f}"
    return _spelt_number(cell) if len(cell) < 40 and _HAS_A_MARK.search(cell) else None


def _spelt_number(cell: str) -> str | None:
    """For `12,50 €` or `15%`, as a CSV file has them. `1,200` has two readings, and so no number."""
    if not (amount := _AMOUNT.fullmatch(cell.strip())):
        return None
    points = (point for point, form in _BY_POINT.items() if form.fullmatch(amount["digits"]))
    readings = {Decimal(re.sub(f"[^0-9{point}]", "", amount["digits"]).replace(",", ".")) for point in points}
    if len(readings) != 1:
        return None
    return f"{amount['minus']}{readings.pop() / (100 if amount['percent'] else 1):f}"


def _no_column(found: Findings, typed: Scalar, column: str, table: str, columns: list[str]) -> None:
    _not_there(found, typed, column, f"{table} has no column {quoted(column)}.", "Its columns", columns)


def _not_there(found: Findings, typed: Scalar, word: str, message: str, others: str, known: list[str]) -> None:
    start, guess = typed.value.rfind(word), closest(word, known)
    fix = typed.fix(f"Write `{guess}`", (start, start + len(word), guess), sure=False) if guess and start >= 0 else None
    help = f"{others} are {listed(known, 'and')}." if known else "Add it under `tables`, with its file."
    found.error("bad-table", typed.span, message, f"Did you mean `{guess}`?" if guess else help, fix)


def choices_from(scope: Scope, argument: model.Argument, node: Node) -> model.SharedChoices | None:
    """None if there is a mistake."""
    found, typed = scope.reader.found, node.scalar("choices_from")
    parts = _REFERENCE.fullmatch(typed.value)
    name, column = (parts[1], parts[2] or parts[3]) if parts else (typed.value, None)
    table = scope.variable(name)
    if isinstance(table, runtime.Table) and (column or table.key) in table.columns:
        return _choices(found, typed, argument, table, column or table.key or "")
    if typed.value.lower().endswith(TABLES):
        report_path_in_choices_from(found, argument["name"], typed)
    elif isinstance(table, runtime.Table):
        if column:
            _no_column(found, typed, column, f"The table `{name}`", table.columns)
        else:
            _no_key(found, typed, name, table.columns)
    elif table is not None or not (name in scope.variables or scope.may_be_unread()):
        known = [name for name in scope if isinstance(scope.variable(name), runtime.Table)]
        _not_there(found, typed, name, f"There is no table called {quoted(name)}.", "The tables", known)
    return None


def _no_key(found: Findings, typed: Scalar, name: str, columns: list[str]) -> None:
    help = f"Name a column, as in `{name}.{columns[0]}`, or give the table a `key`."
    fixes = [typed.fix(f"Write `{name}.{c}`", (0, len(typed.value), f"{name}.{c}"), sure=False) for c in columns[:5]]
    found.error("bad-table", typed.span, f"The table `{name}` has no `key` to take choices from.", help, fixes)


def _choices(
    found: Findings, typed: Scalar, argument: model.Argument, table: runtime.Table, column: str
) -> model.SharedChoices | None:
    choices = _distinct(table, column)
    if (request := f"problem as {argument['type']}") not in choices.memo:
        choices.memo[request] = _problem(argument, choices)
    if problem := choices.memo[request]:
        found.error("bad-table", typed.span, f"The column {quoted(column)} cannot give choices.", problem)
        return None
    return choices


def _distinct(table: runtime.Table, column: str) -> model.SharedChoices:
    if (request := f"choices {column}") not in table.memo:
        table.memo[request] = model.SharedChoices(dict.fromkeys(filter(None, (row[column].strip() for row in table))))
    return table.memo[request]  # type: ignore[no-any-return]


def _problem(argument: model.Argument, choices: Iterable[str]) -> str:
    if argument["type"] == "boolean":
        return "A boolean is always yes or no. Remove `type` or `choices_from`."
    seen: dict[object, str] = {}
    for choice in choices:
        try:
            if argument["type"] != "list":
                convert(argument, choice)
        except RequestError:
            return f"{quoted(choice)} is not a {argument['type']}. Mend the cell, or remove `type`."
        if (first := seen.setdefault(choice_key(argument, choice), choice)) != choice:
            return f"{quoted(first)} and {quoted(choice)} would be the same choice. Spell them alike, or further apart."
    return "" if seen else "It is empty."
