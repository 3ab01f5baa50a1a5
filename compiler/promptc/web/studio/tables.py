"""A table's file as its card shows it: the sheets, and each row with what it is taken for."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from promptc_runtime import limits
from promptc_runtime.model import Json
from promptc_runtime.notation import known_locale

from ...compile import tables
from ...compile.table_values import options_of
from ...diagnostics import Source
from ...format import definitions
from ...source.files import Content
from ...source.reader import Reader
from .session import File, Session

_MOST_ROWS = 100
_MOST_COLUMNS = 30
_LONGEST_CELL = 200


class Asked(File):
    """`path` is the file that defines the table. The page sends the definition, since it may not be saved yet."""

    table: definitions.Table
    locale: str = ""
    search: str = ""


def view(session: Session, request: Asked) -> Json:
    """As much as can be read. What keeps the rest from being read is among the open file's mistakes."""
    reader, place = Reader(session.listing.files), Source(request.path, "").span()
    path = reader.resolve(request.table.file, place)
    content = reader.read(path, place, limits.ATTACHMENT_BYTES) if path else None
    shown: Json = {"file": None, "sheets": [], "sheet": "", "has_hidden_rows": False, "rows": [], "total": 0}
    if not path or not content:
        return shown
    shown["file"] = {"path": path, "digest": content.digest}
    options = options_of(request.table, known_locale(request.locale) if request.locale else None)
    with suppress(tables.TableError):
        tabs = tables.sheets(content.data, path, lambda cell: False)
        shown["sheets"] = [tab.name for tab in tabs if tab.name and not tab.is_hidden]
        sheet = _sheet(content, path, options)
        shown["sheet"] = sheet.name
        shown["has_hidden_rows"] = any(row.number in sheet.hidden_rows for row in sheet.rows)
        shown |= _rows(sheet, options, request.search.strip().casefold())
    return shown


def _sheet(content: Content, path: str, options: tables.Options) -> tables.Sheet:
    """The last one is kept, since a search asks again for each letter."""
    wanted = options.sheet, options.expected, options.locale
    if content.memo.get("card", [None])[0] != wanted:
        content.memo["card"] = wanted, tables.choose_sheet(content.data, path, options)
    return content.memo["card"][1]  # type: ignore[no-any-return]


def _rows(sheet: tables.Sheet, options: tables.Options, search: str) -> Json:
    """The header and the rows that have the words searched for."""
    table = _likeliest(sheet, options)
    header = table.header_numbers if table else []
    used = set(table.row_numbers if table else ())
    left_out = set(options.leave_out)
    key = table.index_of(options.expected[0]) if table and options.expected else None
    visible = tables.without_hidden_columns(sheet).rows
    if options.hidden_rows != "keep":
        visible = [row for row in visible if row.number not in sheet.hidden_rows]
    found = [row for row in visible if row.number in header or search in "\n".join(row.cells).casefold()]
    width = max((len(row.cells) for row in found[:_MOST_ROWS]), default=0)
    indexes = list(islice((n for n in range(width) if n not in sheet.hidden_columns), _MOST_COLUMNS))
    rows = []
    for row in found[:_MOST_ROWS]:
        names = tables.names_of(row, key)
        role = "data" if row.number in used and left_out.isdisjoint(names) else "unused"
        if not header or row.number <= header[-1]:
            role = "header" if row.number in header else "above"
        cells = [row.at(index)[:_LONGEST_CELL] for index in indexes]
        rows.append({"number": row.number, "role": role, "names": names, "cells": cells})
    return {"rows": rows, "total": len(found)}


def _likeliest(sheet: tables.Sheet, options: tables.Options) -> tables.Table | None:
    """The table, or else the one that has all rows while a question about some of them is open."""
    for way in (options, replace(options, hidden_rows=options.hidden_rows or "skip", is_all_data=True)):
        with suppress(tables.TableError):
            return tables.table_of(sheet, way)
    return None
