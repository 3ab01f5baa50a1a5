"""An .xlsx file's sheets.

The XML is read here. openpyxl needs a pass each for results, formulas and merged cells, and pads every row out to its
last cell, so that a stray cell in column XFD costs gigabytes. Calamine gives no number formats.
"""

import io
import posixpath
import re
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from xml.etree import ElementTree
from xml.parsers import expat

from promptc_runtime import notation
from promptc_runtime.limits import MIB
from promptc_runtime.words import quoted

from . import date_formats, number_formats, styles
from .grid import MOST_BYTES, MOST_CELLS, Area, Moment, Number, Row, Sheet, TableError, cell_name, too_large

_MOST_UNPACKED = 200 * MIB
_MOST_IN_A_TREE = 16 * MIB
_MOST_TIMES_PACKED = 200
"""Real sheets unpack to about ten times their size, and a zip bomb to a thousand."""
_ESCAPE = re.compile(r"_x([0-9A-Ca-cEeFf][0-9A-Fa-f]{3})_")
_RANGE = re.compile(r"([A-Z]+)(\d+):([A-Z]+)(\d+)")
_SUM = re.compile(r"(?:SUM\(|AVERAGE\(|SUBTOTAL\((?:9|109),)([A-Z]+\d+:[A-Z]+\d+)\)")
_RANGE_IN_SHEET = re.compile(r"(?<![!A-Z])[A-Z]{1,3}\d+:[A-Z]{1,3}\d+")
_ADDITION = re.compile(r"\+?(?:SUM\()?([A-Z]{1,3})\d+(?:[+,]\1\d+)+\)?")
"""Of cells in one column."""
_LAST_COLUMN = 16_384
_SMALLEST = {"ht": 3, "width": 0.5}
"""The height in points, and the width in characters, below which nothing can be read."""
_MOST_RULES = 200


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        expat.ExpatError,
        SyntaxError,
        EOFError,
        LookupError,
        ValueError,
        RuntimeError,
    ):
        message = "It is damaged, has a password or is not an .xlsx workbook."
        raise TableError(message, "Open it, and save it again as .xlsx with no password.") from None


class Workbook:
    def __init__(self, data: bytes, locale: str | None) -> None:
        self._locale = locale
        self._marks = notation.marks(locale) if locale else number_formats.ENGLISH
        self.number_cell = lru_cache(maxsize=4096)(self._number_cell)
        self._room = min(_MOST_UNPACKED, max(4 * MIB, _MOST_TIMES_PACKED * len(data)))
        with _reading():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
            path = self._links("")["officeDocument"]
            book, self._parts = self._tree(path), self._links(path)
            sheets = {sheet.attrib["name"]: sheet.attrib for sheet in book.iterfind("{*}sheets/{*}sheet")}
        self._ids = {name: about[key] for name, about in sheets.items() for key in about if key.endswith("}id")}
        self.names = list(sheets)
        self.hidden = [name for name, about in sheets.items() if about.get("state", "visible") != "visible"]
        flags = {key for element in book for key, value in element.attrib.items() if value in ("1", "true")}
        self._from_1904 = "date1904" in flags
        self.is_uncalculated = "fullCalcOnLoad" in flags
        """Programs that cannot calculate store 0 for each formula, and set this flag."""

    def sheet(self, name: str) -> Sheet:
        with _reading():
            path = self._parts[self._ids[name]]
            cells = _Cells(self, name)
            _parse(self._part(path), cells.start, cells.end, cells.parts.append)
            links = self._links(path) if cells.table_ids else {}
            for table_id in cells.table_ids:
                cells.mark_table(self._tree(links[table_id]).attrib)
            return cells.sheet()

    def _number_cell(self, value: str, code: str) -> Number | Moment:
        """The cell that shows this value in this format."""
        number = float(value)
        has_part_for_zero = not number and len(number_formats.sections(code)) > 2
        if (
            code
            and not has_part_for_zero
            and (as_date := date_formats.writer(code, self._locale, from_1904=self._from_1904))
        ):
            return as_date(number)
        cell = Number(number_formats.shown(number, code, self._marks))
        cell.number = int(number) if number.is_integer() else number
        return cell

    def _part(self, path: str, most: int = _MOST_UNPACKED) -> bytes:
        size = self._zip.getinfo(path).file_size
        if size > min(self._room, most):
            raise TableError("It unpacks to more than the limit.", "Copy the cells that you need into a new workbook.")
        self._room -= size
        with self._zip.open(path) as stream:
            data = stream.read(size)  # the size may be a lie, and `read()` would unpack everything first
        if b"<!DOCTYPE" in data:
            raise ValueError("entities can multiply the text")
        return data

    def _tree(self, path: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._part(path, _MOST_IN_A_TREE))

    def _links(self, path: str) -> dict[str, str]:
        """The parts that a part refers to, by their id and by their kind."""
        folder, name = posixpath.split(path)
        return {
            key: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            for link in self._tree(posixpath.join(folder, "_rels", f"{name}.rels"))
            for key in (link.attrib["Id"], posixpath.basename(link.attrib["Type"]))
        }

    @cached_property
    def strings(self) -> list[str]:
        found = _Strings()
        if "sharedStrings" in self._parts:
            _parse(self._part(self._parts["sharedStrings"]), found.start, found.end, found.parts.append)
        return found.strings

    @cached_property
    def _style_sheet(self) -> ElementTree.Element:
        return self._tree(self._parts["styles"]) if "styles" in self._parts else ElementTree.Element("styleSheet")

    @cached_property
    def hiding_formats(self) -> set[str]:
        return styles.hiding_formats(self._style_sheet)

    @cached_property
    def styles(self) -> dict[str, styles.Style]:
        return styles.read(self._style_sheet)


def _parse(
    xml: bytes, start: Callable[[str, dict[str, str]], None], end: Callable[[str], None], text: Callable[[str], None]
) -> None:
    if xml.count(b"<") > 6 * MOST_CELLS:
        raise too_large(f"{MOST_CELLS:,} cells")
    if prefix := re.search(rb"<(\w+:)(?:worksheet|sst)\b", xml[:1000]):  # cheaper than namespaces for each element
        xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    parser.Parse(xml, True)


@cache
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return sum((ord(letter) - ord("A") + 1) * 26**n for n, letter in enumerate(reversed(letters))) - 1


def _area(reference: str) -> Area | None:
    if corners := _RANGE.fullmatch(reference):
        return Area(int(corners[2]), int(corners[4]), _column(corners[1]), _column(corners[3]))
    return None


def _add_areas(areas: list[Area], references: str) -> None:
    for reference in references.split()[: _MOST_RULES - len(areas)]:
        if area := _area(reference if ":" in reference else f"{reference}:{reference}"):
            areas.append(area)


def _is_hidden(attributes: dict[str, str], size: str) -> bool:
    """Whether a row or a column is hidden, or has been dragged shut."""
    return attributes.get("hidden") in styles.ON or (size in attributes and float(attributes[size]) < _SMALLEST[size])


class _Runs(str):
    """A text whose parts have fonts of their own. A part with none has its cell's."""

    runs: list[tuple[str, styles.Marking | None]]


class _Strings:
    """Collects texts from their runs, less the readings that Japanese has beside them."""

    def __init__(self) -> None:
        self.strings: list[str] = []
        self.parts: list[str] = []
        self._runs: list[tuple[str, styles.Marking | None]] = []
        self._marking: styles.Marking | None = None
        self._is_reading = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.parts.clear()
        if tag == "rPh":
            self._is_reading = True
        elif tag == "rPr":
            self._marking = styles.UNMARKED
        elif self._marking:
            self._marking = self._marking.with_property(tag, attributes)

    def end(self, tag: str) -> None:
        if tag == "t" and not self._is_reading:
            self._runs.append(("".join(self.parts), self._marking))
            self._marking = None
        elif tag == "rPh":
            self._is_reading = False
        elif tag == "si":
            self.strings.append(self.take())

    def take(self) -> str:
        runs, self._runs = self._runs, []
        if len(runs) == 1 and runs[0][1] is None:
            return _unescaped(runs[0][0])
        text = _Runs("".join(part for part, _ in runs))
        text.runs = [(_unescaped(part), marking) for part, marking in runs]
        return text


def _unescaped(text: str) -> str:
    if "_x" in text:
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return text.replace("\r\n", "\n")


class _Cells(_Strings):
    """Collects a sheet's cells. Only those with a value take up room."""

    def __init__(self, book: Workbook, name: str) -> None:
        super().__init__()
        self._book, self._name = book, name
        self._rows: dict[int, dict[int, str]] = {}
        self._faults: dict[tuple[int, int], TableError] = {}
        self._merged: list[Area] = []
        self._found = Sheet([], name)
        self._hidden_columns = bytearray(_LAST_COLUMN)
        self._invisible: list[tuple[int, int]] = []
        self._rule_range = ""
        self._hidden_by_rules: list[Area] = []
        self.table_ids: list[str] = []
        self._number, self._column = 0, -1
        self._cell: dict[str, str] = {}
        self._value: str | None = None
        self._has_formula = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "c":
            self._cell, self._value, self._has_formula = attributes, None, False
            self._column = _column(attributes["r"].rstrip("0123456789")) if "r" in attributes else self._column + 1
        elif tag == "v":
            self.parts.clear()
        elif tag == "row":
            self._number, self._column = int(attributes.get("r", self._number + 1)), -1
            if _is_hidden(attributes, "ht"):
                self._found.hidden_rows.add(self._number)
        elif tag == "f":
            self._has_formula = True
            self.parts.clear()
        else:
            self._note_layout(tag, attributes)
            super().start(tag, attributes)

    def _note_layout(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "mergeCell" and (area := _area(attributes["ref"])):
            self._merged.append(area)
        elif tag == "col" and _is_hidden(attributes, "width"):
            first, end = int(attributes["min"]) - 1, min(int(attributes["max"]), _LAST_COLUMN)
            self._hidden_columns[first:end] = b"\1" * (end - first)
        elif tag == "tablePart":
            self.table_ids += [value for key, value in attributes.items() if key.endswith(":id")]
        elif tag == "conditionalFormatting":
            self._rule_range = attributes.get("sqref", "")
        elif tag == "cfRule" and attributes.get("dxfId") in self._book.hiding_formats:
            _add_areas(self._hidden_by_rules, self._rule_range)

    def end(self, tag: str) -> None:
        if tag == "v":
            self._value = "".join(self.parts)
        elif tag == "c":
            self._keep_cell()
        elif tag == "f":
            self._note_formula("".join(self.parts))
        else:
            super().end(tag)

    def _note_formula(self, formula: str) -> None:
        formula = formula.replace("$", "")
        total = _SUM.fullmatch(formula)
        if total and (area := _area(total[1])) and area.left == self._column and area.bottom < self._number:
            self._found.sum_rows.add(self._number)
        elif self._number in self._rows and self._sums_up_its_column(formula):  # a first cell may count the rows
            self._found.derived_rows.add(self._number)

    def _sums_up_its_column(self, formula: str) -> bool:
        if addition := _ADDITION.fullmatch(formula):
            return _column(addition[1]) == self._column
        for top, bottom, left, right in filter(None, map(_area, _RANGE_IN_SHEET.findall(formula))):
            if left == right == self._column and not top <= self._number <= bottom:
                return True
        return False

    def mark_table(self, about: dict[str, str]) -> None:
        if not (area := _area(about["ref"])):
            return
        if about.get("totalsRowCount", "0") != "0":
            self._found.total_rows.add(area.bottom)
        if about.get("headerRowCount") != "0":
            self._found.areas.append(area)

    def _keep_cell(self) -> None:
        style = self._book.styles.get(self._cell.get("s", "0"), styles.PLAIN)
        text = self._shown(style)
        if not text.strip():
            return
        if isinstance(text, _Runs):
            runs = [(part, marking or style.marking) for part, marking in text.runs]
            is_invisible = any(style.hides(marking) for part, marking in runs if part.strip())
            text = styles.marked(runs)
        else:
            is_invisible, text = style.hides(style.marking), style.marking.apply(text)
        if is_invisible:
            self._invisible.append((self._number, self._column))
        if style.code and self._cell.get("t") in ("s", "str", "inlineStr"):
            text = number_formats.shown_text(text, style.code)
        if not text:
            return
        if style.is_bold and self._number not in self._rows:
            self._found.bold_rows.add(self._number)
        elif not style.is_bold and self._number in self._found.bold_rows:
            self._found.partly_bold_rows.add(self._number)
        self._rows.setdefault(self._number, {})[self._column] = text

    def _shown(self, style: styles.Style) -> str:
        kind, value = self._cell.get("t", "n"), self._value
        if kind == "inlineStr":
            return self.take()
        if self._has_formula and not self._has_result(kind, value):
            help = "Open the workbook in a spreadsheet program, and save it there."
            return self._fault("=", "has a formula with no stored result", help)
        if not value:
            return ""
        if kind == "s":
            return self._book.strings[int(value)]
        if kind == "n":
            return self._numeric(value, style.code)
        if kind == "e":
            return self._fault(value, f"shows the error {quoted(value)}", "Mend its formula, or type the value in.")
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        if kind == "d":
            return re.sub(r"T00:00:00[.0]*Z?$", "", value).replace("T", " ")
        return _unescaped(value)

    def _has_result(self, kind: str, value: str | None) -> bool:
        if kind == "str":
            return value is not None
        return bool(value) and not (value == "0" and self._book.is_uncalculated)

    def _numeric(self, value: str, code: str) -> str:
        try:
            return self._book.number_cell(value, code)
        except ArithmeticError:
            return self._fault("####", "holds a number that its format cannot show", "Give it the format General.")

    def _fault(self, shown: str, problem: str, help: str) -> str:
        place = cell_name(self._number, self._column, self._name)
        self._faults[self._number, self._column] = TableError(f"The {place} {problem}.", help)
        return shown

    def sheet(self) -> Sheet:
        numbers, columns = sorted(self._rows), sorted(set().union(*self._rows.values()))
        if len(numbers) * len(columns) > MOST_CELLS:
            raise too_large(f"{MOST_CELLS:,} cells")
        self._refuse_invisible()
        self._refuse_hidden_by_rules(numbers)
        self._unmerge(numbers, columns)
        rows = [Row(number, [self._rows[number].get(column, "") for column in columns]) for number in numbers]
        if sum(sum(map(len, row.cells)) for row in rows) > MOST_BYTES:  # one stored text can stand in every cell
            raise too_large(f"{MOST_BYTES // MIB} MiB of text")
        index = {column: n for n, column in enumerate(columns)}
        faults = {(number, index[column]): fault for (number, column), fault in self._faults.items()}
        hidden = {n for n, column in enumerate(columns) if self._hidden_columns[column]}
        return replace(self._found, rows=rows, columns=columns, faults=faults, hidden_columns=hidden)

    def _refuse_invisible(self) -> None:
        """Text in its background's colour. A table's style gives its header another background.

        A conditional format may do so too, but only Excel can tell for which cells.
        """
        headers = {area.top for area in self._found.areas}
        for number, column in self._invisible:
            if number not in headers:
                help = "Give it a colour that can be seen, empty it, or hide its row or column."
                place = cell_name(number, column, self._name)
                self._faults[number, column] = TableError(
                    f"The {place} has text in the colour of its background.", help
                )

    def _refuse_hidden_by_rules(self, numbers: list[int]) -> None:
        """Only Excel can tell which cells such a rule hides, so each row that it covers names its first."""
        help = "Remove that rule. Empty the cells that it hid, or hide their rows or their column."
        for top, bottom, left, right in self._hidden_by_rules:
            for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                for column in self._rows[number]:
                    if left <= column <= right and not self._hidden_columns[column]:
                        place = cell_name(number, column, self._name)
                        self._faults[number, column] = TableError(f"A conditional format may hide the {place}.", help)
                        break

    def _unmerge(self, numbers: list[int], columns: list[int]) -> None:
        """Give a merged cell to each row and column that it covers. A title, alone in its row, stays one cell."""
        room = len(numbers) * len(columns)
        for top, bottom, left, right in self._merged:
            if (text := self._rows.get(top, {}).get(left)) is None:
                continue
            first, end = bisect_left(columns, left), bisect_right(columns, right)
            for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                if (room := room - (end - first)) < 0:
                    raise ValueError("merged cells overlap")
                if end - first > 1:
                    self._found.merged[number, first] = end - 1
                if self._rows[number].keys() != {left}:
                    self._rows[number].update(dict.fromkeys(columns[first:end], text))
