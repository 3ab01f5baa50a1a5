"""Tables: a prompt a row, in CSV, TSV, a workbook or JSON."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from promptc_runtime.words import listed, quoted

from ...compile import tables
from ...compile.tables import Row, Sheet
from .. import blanks, lookalikes
from ..chat import in_cell
from ..columns import Columns, Layout, headings_of, plain, these_are
from ..data import items, mapping, records, text, words
from ..definition import Definition, Failed, Result, Skipped, Unreadable
from ..parsing import load_json
from ..prose import split_at
from ..sources import File
from ..versions import Version, name_by_version

_SAMPLE_OF = re.compile(r"(?:example|sample) (.+)|(.+) (?:example|sample)")


def read(file: File, columns: Columns) -> Iterator[Result]:
    if file.suffix in (".json", ".jsonl"):
        yield from _json(file, columns)
        return
    tabs = tables.sheets(file.content(tables.MOST_BYTES), file.inside.name, columns.holds_prompts)
    yield from (Skipped("It is hidden.", f"sheet {quoted(tab.name)}") for tab in tabs if tab.is_hidden)
    sheets = []
    for whole in (tab.read() for tab in tabs if not tab.is_hidden):
        yield from _hidden_parts(whole)
        shown = replace(whole, rows=[row for row in whole.rows if row.number not in whole.hidden_rows])
        if (sheet := tables.without_hidden_columns(shown)).rows:
            sheets.append(sheet)
    headers = [tables.find_header(sheet.rows, columns.holds_prompts) for sheet in sheets]
    everywhere = [cell for header in headers if header for cell in header.cells]
    for sheet, header in zip(sheets, headers, strict=True):
        place = f"sheet {quoted(sheet.name)}" if sheet.name else ""
        own = columns.for_sheet(header.cells if header else [], everywhere)
        yield from _sheet(sheet, own, place, "row", is_optional=any(headers))
    if not sheets:
        yield Skipped("It is empty.")


def _hidden_parts(sheet: Sheet) -> Iterator[Skipped]:
    place = f"sheet {quoted(sheet.name)}"
    for row in sheet.rows:
        if row.number in sheet.hidden_rows:
            yield Skipped("It is hidden or filtered out.", f"{place}, row {row.number}")
    if sheet.hidden_columns:
        yield Skipped("Hidden columns are not imported.", place)


def _json(file: File, columns: Columns) -> Iterator[Result]:
    entries = records(data := file.data)
    flat = [_flat(entry) for entry in entries]
    headings = list(dict.fromkeys(key for entry in flat for key in entry))
    if not headings or len(headings) * len(flat) > tables.MOST_CELLS:
        yield Skipped("It holds no table of prompts.")
        return
    if beside := [key for key, value in mapping(data).items() if value and value is not entries]:
        yield Skipped("It stands beside the list of prompts.", listed(beside, "and"))
    rows = [Row(0, headings)]
    for number, entry in enumerate(flat, 1):
        if any(entry.values()):
            rows.append(Row(number, [entry.get(heading, "") for heading in headings]))
        else:
            yield Failed("It is not valid JSON, or is no object with text in it.", f"item {number}")
    by_place = {f"item {number}": mapping(entry) for number, entry in enumerate(entries, 1)}
    # Most JSON files are not meant as prompts.
    for result in _sheet(Sheet(rows), columns, "", "item", is_optional=not file.is_named):
        if isinstance(result, Definition):
            keys = by_place[result.place]
            result.take_doubts(keys, keys.keys() - result.left_out)
        yield result


def _flat(entry: Any) -> dict[str, str]:
    """A JSON object as a row. An object in it has a column for each field."""
    cells: dict[str, str] = {}
    for key, value in mapping(entry).items():
        if fields := mapping(value):
            cells |= {f"{key}.{name}": _cell(inner) for name, inner in fields.items()}
        else:
            cells[key] = _cell(value)
    return cells


def _cell(value: Any) -> str:
    """A list has a line for each item. Of an object, such as a tag, only the name is kept."""
    return "\n".join(text(item) or text(mapping(item).get("name")) or "..." for item in items(value) if item != "")


def _sheet(sheet: Sheet, columns: Columns, place: str, unit: str, *, is_optional: bool) -> Iterator[Result]:
    if not (header := tables.find_header(sheet.rows, columns.holds_prompts)):
        cells = tables.guess_header(sheet.rows).cells
        wanted = quoted(columns.given.get("prompt", "prompt"))
        reason = f"No column is headed {wanted}. {these_are(cells)}"
        yield Skipped(reason, place) if is_optional else Failed(reason, place, headings_of(cells))
        return
    try:
        layout = columns.layout(header.cells)
    except Unreadable as problem:
        yield Failed(str(problem), place, headings_of(header.cells))
        return
    yield from _rows(sheet, header, layout, f"{place}, {unit}" if place else unit)
    if not sheet.below(header):
        yield Skipped("It has no rows below the header.", place)


def _rows(sheet: Sheet, header: Row, layout: Layout, unit: str) -> Iterator[Result]:
    for row in sheet.rows[: sheet.rows.index(header)]:
        yield Skipped("It is above the header.", f"{unit} {row.number}")
    body = sheet.below(header)
    filled = {n: name for n, name in layout.others.items() if any("".join(r.cells[n : n + 1]).strip() for r in body)}
    versions = _versions(header, body, layout)
    layout = layout._replace(others=filled)
    for row in body:
        result = _row(sheet, row, len(header.cells), layout, f"{unit} {row.number}")
        if isinstance(result, Definition) and len(own := versions.get(result.name, {})) > 1 and row.number in own:
            name_by_version(result, own[row.number], [*own.values()])
        yield result


def _versions(header: Row, body: list[Row], layout: Layout) -> dict[str, dict[int, Version]]:
    """The rows of a table that has a column of versions, by their name and number."""
    headings, found = list(map(plain, header.cells)), dict[str, dict[int, Version]]()
    if "version" in headings and (column := layout.roles.get("name")) is not None:
        for row in body:
            if len(row.cells) == len(headings) and (name := " ".join(row.cells[column].split())):
                found.setdefault(name, {})[row.number] = dict(zip(headings, row.cells, strict=True))
    return found


def _row(sheet: Sheet, row: Row, width: int, layout: Layout, place: str) -> Result:
    for n in (*layout.roles.values(), *layout.meta.values()):
        if fault := sheet.faults.get((row.number, n)):
            return Failed(str(fault), place)
    definition = Definition(place=place)
    cells = _fitted(definition, row, width, layout.roles["prompt"], sheet.separator)
    held = {role: cells[n] for role, n in layout.roles.items()}
    name, title = (" ".join(held.get(role, "").split()) for role in ("name", "title"))
    if not held["prompt"].strip():
        cell = f"The prompt cell of {quoted(title or name)}" if title or name else "Its prompt cell"
        return Skipped(f"{cell} is empty.", place)
    definition.name, definition.title = name, title or (name if " " in name else "")
    definition.description, definition.tags = held.get("description", "").strip(), words(held.get("tags", ""))
    if not layout.roles.keys() & {"name", "title"}:
        definition.title_columns = list(layout.others.values())
    definition.meta = {heading: cells[n].strip() for heading, n in layout.meta.items() if cells[n].strip()}
    try:
        system = [("system", held["system"])] if held.get("system") else []
        for role, body in (*system, *in_cell(definition, held["prompt"])):
            blanks.add(definition, role, body, is_form=True)
    except Unreadable as problem:
        return Failed(str(problem), place)
    _add_example(definition, held.get("example", "").strip(), {h: cells[n] for n, h in layout.others.items()})
    return definition


def _fitted(definition: Definition, row: Row, width: int, prompt: int, separator: str) -> list[str]:
    """The row's cells, one for each heading."""
    cells, extra = row.cells, len(row.cells) - width
    if row.has_bad_quotes:
        definition.hold_back("Its quotes do not pair up, so they are kept as text. Check that the text is whole.")
    if any(map(str.strip, cells[width:])):
        definition.hold_back(f"It has {len(cells)} cells for {width} headings. The extra ones are joined to the text.")
        return [*cells[:prompt], separator.join(cells[prompt : prompt + extra + 1]), *cells[prompt + extra + 1 :]]
    if extra < 0:
        definition.note(f"It has {len(cells)} cells for {width} headings. The last ones are taken as empty.")
    return cells + [""] * (width - len(cells))


def _add_example(definition: Definition, sample: str, others: dict[str, str]) -> None:
    """From the column of samples, and from those headed `Sample NAME`. The other columns are left out."""
    keys = {plain(key): key for key in definition.arguments}
    if sample or any(_SAMPLE_OF.fullmatch(plain(heading)) for heading in others):
        keys = {plain(name): name for name in lookalikes.names_by_text(definition).values()} | keys
    given = _sample_values(sample, keys, [*definition.arguments] or [*keys.values()]) if sample else {}
    if sample and not given:
        definition.note("Its sample is left out, since it does not say whose values it has. Write `name: value` lines.")
    for heading, cell in others.items():
        if (of := _SAMPLE_OF.fullmatch(plain(heading))) and (of[1] or of[2]) in keys:
            given[keys[of[1] or of[2]]] = cell
        else:
            definition.left_out.append(heading)
    definition.examples = [given] if given else []


def _sample_values(sample: str, keys: dict[str, str], needed: list[str]) -> dict[str, Any]:
    """The values that the cell names, or else the cell as the value of the only argument that is `needed`."""
    with suppress(Unreadable):
        if named := {keys[plain(k)]: value for k, value in mapping(load_json(sample)).items() if plain(k) in keys}:
            return named
    labels = [m for m in re.finditer(r"(?:^|[\n;,]) *([^\n;,:=]{1,60})[:=]", sample) if plain(m[1]) in keys]
    if labels and labels[0].start() == 0:
        return {keys[plain(label[1])]: value.strip() for label, value in split_at(labels, sample) if label}
    return {needed[0]: sample} if len(needed) == 1 else {}
