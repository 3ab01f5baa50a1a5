"""The answers side by side: in a terminal, on a page and in a spreadsheet. In each, an answer stays text."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from html import escape
from itertools import zip_longest
from pathlib import Path

import wcwidth

from promptc_runtime.model import digest
from promptc_runtime.words import listed

from ..diagnostics.report import one_line, printable
from .cases import Case, Trial
from .model import Answer

_GAP = " │ "
_MOST_IN_A_CELL = 32_767
_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 80rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2.5rem 0 .5rem; font-size: 1.15rem }
h3 { margin: 0 0 .5rem; font-size: 1rem }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1rem; margin: 0 0 1rem }
dt, .cost { opacity: .75 }
dd { margin: 0; max-height: 12rem; overflow: auto }
dd, .text { white-space: pre-wrap; overflow-wrap: anywhere }
.answers { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 1rem }
article { border: 1px solid #8886; border-radius: .5rem; padding: 1rem }
article p { margin: .5rem 0 0 }
.problem { color: light-dark(#b3261e, #ffb4ab) }
"""
_SEAL_BYTES = 85
"""The length of every `_seal`."""


def as_text(trial: Trial, width: int) -> str:
    """Without the cases that were not asked, which would push the answers off the screen."""
    asked = (case for case in trial.cases if case.outcome != "not asked")
    return "\n\n".join("\n".join(_case_lines(trial, case, width)) for case in asked)


def failures(trial: Trial) -> list[str]:
    """A line for each problem, with the cases that had it."""
    names: dict[str, list[str]] = {}
    for case in trial.cases:
        for problem in dict.fromkeys(answer.problem for answer in case.answers) if case.outcome == "failed" else ():
            names.setdefault(problem, []).append(case.name)
    return [printable(f"{listed(cases, 'and', 3)} failed: {problem}") for problem, cases in names.items() if problem]


def _case_lines(trial: Trial, case: Case, width: int) -> Iterator[str]:
    yield f"== {_cut(case.name, width - 6)} =="
    yield from (_cut(f"{name}: {value}", width) for name, value in case.values.items())
    yield ""
    if len(case.answers) == 1:
        yield printable(_shown(case.answers[0]))
        return
    half = max(20, (width - len(_GAP)) // 2)
    columns = (
        [*_wrapped(version.heading, half), "─" * half, *_wrapped(_shown(answer), half)]
        for version, answer in zip(trial.versions, case.answers, strict=True)
    )
    yield from ((wcwidth.ljust(old, half) + _GAP + new).rstrip() for old, new in zip_longest(*columns, fillvalue=""))


def _shown(answer: Answer) -> str:
    problem = f"Failed: {answer.problem}" if answer.problem else ""
    cost = answer.cost and f"[{answer.cost}]"
    return "\n".join(filter(None, (answer.text.replace("\r\n", "\n").rstrip(), problem, cost)))


def _cut(text: str, width: int) -> str:
    line = one_line(text)
    return line if len(line) <= width else line[: width - 3] + "..."


def _wrapped(text: str, width: int) -> list[str]:
    return [part for line in printable(text).split("\n") for part in wcwidth.wrap(line, width) or [""]]


def as_html(trial: Trial) -> bytes:
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    page = (
        f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(trial.title)}</title>\n<style>{_STYLE}</style>\n<h1>{escape(trial.title)}</h1>\n"
        + "".join(piece for case in trial.cases for piece in _case_html(trial, case))
    ).encode(errors="replace")
    return page + _seal(page)


def _case_html(trial: Trial, case: Case) -> Iterator[str]:
    yield f"<h2>{escape(case.name)}</h2>\n<dl>"
    yield from (
        f'<dt>{escape(name)}</dt><dd dir="auto">{escape(str(value))}</dd>' for name, value in case.values.items()
    )
    yield '</dl>\n<div class="answers">\n'
    for version, answer in zip(trial.versions, case.answers, strict=True):
        problem = f'<p class="problem">Failed: {escape(answer.problem)}</p>' if answer.problem else ""
        yield f'<article><h3>{escape(version.heading)}</h3><div class="text" dir="auto">{escape(answer.text)}</div>'
        yield f'{problem}<p class="cost">{answer.cost}</p></article>\n'
    yield "</div>\n"


def as_xlsx(trial: Trial) -> bytes:
    import openpyxl
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes, book.properties.title = "Answers", "B2", printable(trial.title)
    for column, (heading, width, values) in enumerate(_columns(trial), 1):
        for row, value in enumerate([heading, *values], 1):
            cell = sheet.cell(row, column, _cell_text(value) if isinstance(value, str) else value)
            cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(bold=row == 1)
            if isinstance(value, str):  # or one that starts with `=` would be a formula
                cell.data_type, cell.quotePrefix = "s", True
        sheet.column_dimensions[get_column_letter(column)].width = width
    stream = io.BytesIO()
    book.save(stream)
    with zipfile.ZipFile(stream, "a") as archive:  # the comment is the last thing in a zip
        archive.comment = bytes(_SEAL_BYTES)
    content = stream.getvalue()[:-_SEAL_BYTES]
    return content + _seal(content)


def _columns(trial: Trial) -> Iterator[tuple[str, int, Sequence[str | float | None]]]:
    """Each with its heading and its width. The answers stand next to each other."""
    yield "Case", 16, [case.name for case in trial.cases]
    for name in dict.fromkeys(name for case in trial.cases for name in case.values):
        yield name, 30, [str(case.values.get(name, "")) for case in trial.cases]
    sides = [(each.heading, [case.answers[n] for case in trial.cases]) for n, each in enumerate(trial.versions)]
    yield from ((heading, 70, [answer.text for answer in answers]) for heading, answers in sides)
    for heading, answers in sides:
        yield f"{heading}: failed", 30, [answer.problem for answer in answers]
        if any(answer.fits for answer in answers):
            yield f"{heading}: fits the schema", 14, ["yes" if answer.fits else "no" for answer in answers]
        yield f"{heading}: tokens in", 14, [answer.input_tokens for answer in answers]
        yield f"{heading}: tokens out", 14, [answer.output_tokens for answer in answers]
        yield f"{heading}: seconds", 14, [answer.seconds and round(answer.seconds, 1) for answer in answers]


def _cell_text(text: str) -> str:
    text = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "\N{REPLACEMENT CHARACTER}", text)
    text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)  # Excel reads `_x0041_` as `A`
    return text if len(text) <= _MOST_IN_A_CELL else text[: _MOST_IN_A_CELL - 6] + " [cut]"


def _seal(content: bytes) -> bytes:
    """The end of a report. It no longer fits once somebody has added notes and saved the file."""
    return f"<!-- promptc try {digest(content)} -->".encode()


def may_replace(path: Path) -> bool:
    """Only a report that nobody has edited, or an empty file."""
    if not path.is_file():
        return not path.exists()
    content = path.read_bytes()
    return not content or content.endswith(_seal(content[:-_SEAL_BYTES]))
