"""From a file to the table that templates use, and to what a bundle holds of it."""

from collections.abc import Collection
from typing import NamedTuple

from pydantic_core import from_json

from promptc_runtime import model
from promptc_runtime import tables as runtime
from promptc_runtime.words import quoted

from .cells import Kind
from .columns import Column, column_of
from .grid import Options, TableError
from .table import Table, read

_VALUES: dict[Kind, str] = {"number": "numbers", "date": "dates", "time": "times"}


class NoColumn(NamedTuple):
    heading: str
    known: list[str]


def load(data: bytes, path: str, options: Options) -> runtime.Table | NoColumn | TableError:
    """Its `memo` has its stored form, and the question about each column whose values are not clear."""
    try:
        table = read(data, path, options)
        key = "".join(options.expected)
        if key not in table.headings:
            key = next((heading for heading in table.headings if heading.casefold() == key.casefold()), key)
        for heading in (key, *options.read_as):
            if heading and heading not in table.headings:
                return NoColumn(heading, [known for known in table.headings if known not in table.hidden])
        if key:
            _check_keys(table, table.headings.index(key))
        columns = {heading: column_of(table, n, options) for n, heading in enumerate(table.headings)}
    except TableError as error:
        return error.with_traceback(None)
    loaded = _loaded(_stored(table, key, columns))
    loaded.memo.setdefault("questions", {heading: each.question for heading, each in columns.items() if each.question})
    return loaded


def _stored(table: Table, key: str, columns: dict[str, Column]) -> model.Json:
    """A `runtime.StoredTable`."""
    stored: model.Json = {"columns": table.headings, "rows": table.rows, "key": key, "hidden": table.hidden}
    for kind, part in _VALUES.items():
        stored[part] = {heading: column.values[kind] for heading, column in columns.items() if kind in column.values}
    stored["types"] = {heading: column.type for heading, column in columns.items() if column.type}
    return _without_empty_parts(stored)


def _without_empty_parts(stored: model.Json) -> model.Json:
    return {name: part for name, part in stored.items() if part or name in ("rows", "types")}


def _loaded(stored: model.Json) -> runtime.Table:
    blob = model.encode(stored)
    digest = model.digest(blob)
    table = runtime.load(digest, {digest: blob})
    table.memo.setdefault("stored", blob)
    return table


def stored_form(table: runtime.Table, named: Collection[object]) -> tuple[str, bytes]:
    """Its digest and content, less the hidden columns that are neither `named` nor its key."""
    dropped = [heading for heading in table.hidden if heading not in named and heading != table.key]
    if not dropped:
        return table.digest, table.memo["stored"]
    request = f"without {dropped}"
    if request not in table.memo:
        blob = model.encode(_without(from_json(table.memo["stored"]), dropped))
        table.memo[request] = model.digest(blob), blob
    return table.memo[request]  # type: ignore[no-any-return]


def _without(stored: model.Json, dropped: list[str]) -> model.Json:
    kept = [n for n, heading in enumerate(stored["columns"]) if heading not in dropped]
    stored["columns"] = [stored["columns"][n] for n in kept]
    stored["rows"] = [[row[n] for n in kept] for row in stored["rows"]]
    stored["hidden"] = [heading for heading in stored["hidden"] if heading not in dropped]
    for part in ("types", *_VALUES.values()):
        stored[part] = {heading: value for heading, value in stored.get(part, {}).items() if heading not in dropped}
    return _without_empty_parts(stored)


def _check_keys(table: Table, column: int) -> None:
    first: dict[str, int] = {}
    for n, row in enumerate(table.rows):
        if not (key := row[column].strip()):
            raise TableError(f"The key in {table.place(n, column)} is empty.", "Fill it in, or delete the row.")
        if first.setdefault(key, n) != n:
            earlier = table.row_numbers[first[key]]
            message = f"The key {quoted(key)} in {table.place(n, column)} is in row {earlier} too."
            raise TableError(message, "Give each row a key of its own, or name another column as the `key`.")
