"""The one reader of spreadsheets. `read` gives a whole, sound table; `import` takes the `sheets` row by row."""

from .grid import MOST_BYTES, MOST_CELLS, Number, Row, Sheet, TableError, find_header, guess_header
from .table import WORKBOOKS, Table, read, sheets

__all__ = [
    "MOST_BYTES",
    "MOST_CELLS",
    "WORKBOOKS",
    "Number",
    "Row",
    "Sheet",
    "Table",
    "TableError",
    "find_header",
    "guess_header",
    "read",
    "sheets",
]
