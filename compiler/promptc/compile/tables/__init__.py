"""The one reader of spreadsheets. `read` gives a whole, sound table; `import` takes the `sheets` row by row.

| Module | Decides |
|---|---|
| `delimited`, `workbook` | A file's rows and cells |
| `styles`, `number_formats`, `date_formats` | What a workbook's cell shows |
| `table` | Which sheet is meant, and what is hidden |
| `headers`, `units` | Which rows are the header, and whether a title above it gives a unit |
| `rows`, `totals` | Which rows below it are data |
| `cells`, `columns` | What a cell's text can mean, and the one type and convention of its column |
| `storing` | What a bundle holds |
"""

from .grid import MOST_BYTES, MOST_CELLS, Answer, Moment, Number, Options, Row, Sheet, TableError, find_header
from .headers import guess_header
from .rows import names_of
from .storing import NoColumn, load, stored_form
from .table import WORKBOOKS, Table, choose_sheet, read, sheets, table_of, without_hidden_columns

__all__ = [
    "MOST_BYTES",
    "MOST_CELLS",
    "WORKBOOKS",
    "Answer",
    "Moment",
    "NoColumn",
    "Number",
    "Options",
    "Row",
    "Sheet",
    "Table",
    "TableError",
    "choose_sheet",
    "find_header",
    "guess_header",
    "load",
    "names_of",
    "read",
    "sheets",
    "stored_form",
    "table_of",
    "without_hidden_columns",
]
