"""Diagnostics for people, for programs and for GitHub. `folder` is put before each path in the catalog."""

import json
import posixpath
import re
from collections.abc import Callable, Sequence
from typing import Any

import click
from wcwidth import wcswidth

from . import fixes
from .model import Diagnostic, Edit, Fix, Source, Span

_WIDTH = 160
_MOST_LINES = 8
_MOST_BETWEEN = 3
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text.replace("\t", "    "))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _path(span: Span, folder: str) -> str:
    return posixpath.normpath(posixpath.join(folder, span.source.path))


def _place(span: Span, folder: str) -> str:
    line, column = span.source.position(span.start)
    return f"{_path(span, folder)}:{line}:{column}"


def _window(line: str, column: int) -> tuple[str, int]:
    """The part of a long line that is near `column`, and by how much it moved left."""
    shift = 0 if len(line) <= _WIDTH else max(0, column - _WIDTH // 2)
    shown = line[shift : shift + _WIDTH] + ("..." if len(line) > shift + _WIDTH else "")
    return (f"...{shown}", shift - 3) if shift else (shown, 0)


def _corrected(source: Source, fix: Fix) -> list[str]:
    """The lines that the fix touches, as they would then read. A long way between two edits is left out."""
    runs: list[list[Edit]] = []
    for edit in sorted(fix.edits):
        if not runs or source.text.count("\n", runs[-1][-1].end, edit.start) > _MOST_BETWEEN:
            runs.append([])
        runs[-1].append(edit)
    lines: list[str] = []
    for shown in filter(None, (_edited_lines(source, run) for run in runs)):
        lines += ["...", *shown] if lines else shown
        if len(lines) > _MOST_LINES:
            return lines[:_MOST_LINES] if lines[_MOST_LINES - 1] == "..." else [*lines[:_MOST_LINES], "..."]
    return lines


def _edited_lines(source: Source, edits: list[Edit]) -> list[str]:
    start, end = source.line_start(edits[0].start), edits[-1].end
    if not (end > start and source.text.endswith("\n", 0, end)):
        end = source.line_end(end)
    text = fixes.apply(source.text[start:end], (Edit(a - start, b - start, new) for a, b, new in edits))
    lines = [_window(line, 0 if n else edits[0].start - start)[0] for n, line in enumerate(text.split("\n"))]
    while lines and not lines[-1].strip():
        lines.pop()
    return lines


def _excerpt(span: Span, folder: str, label: str, paint: Callable[[str], str]) -> list[str]:
    source = span.source
    rows = [f"    --> {printable(_place(span, folder))}"]
    if source.text:
        number, column = source.position(span.start)
        line, shift = _window(source.text[source.line_start(span.start) : source.line_end(span.start)], column - 1)
        before, marked = line[: column - 1 - shift], line[column - 1 - shift :][: span.end - span.start]
        carets = " " * wcswidth(printable(before)) + paint("^" * max(1, wcswidth(printable(marked))))
        margin = f"{number:>4}"
        rows.append(f"{margin} | {printable(line)}".rstrip())
        rows.append(f"{' ' * len(margin)} | {carets} {label}".rstrip())
    return rows


def _block(diagnostic: Diagnostic, folder: str, colour: bool) -> str:
    def paint(text: str, hue: str = "red" if diagnostic.severity == "error" else "yellow") -> str:
        return click.style(text, fg=hue, bold=True) if colour else text

    rows = [f"{paint(f'{diagnostic.severity}[{diagnostic.code}]')}: {printable(diagnostic.message)}"]
    rows += _excerpt(diagnostic.span, folder, "", paint)
    for span, label in diagnostic.related:
        rows += _excerpt(span, folder, label, lambda text: paint(text, "blue"))
    if diagnostic.help:
        rows.append(f"{paint('help', 'cyan')}: " + printable(diagnostic.help).replace("\n", "\n      "))
    for n, fix in enumerate(diagnostic.fixes):
        label = "fix" if fix.sure else " or" if n else "try"
        rows.append(f"{paint(label, 'green')}: {printable(fix.title)}")
        rows += (f"     | {printable(line)}".rstrip() for line in _corrected(fix.source or diagnostic.span.source, fix))
    return "\n".join(rows)


def as_text(diagnostics: Sequence[Diagnostic], folder: str = "", *, colour: bool = False) -> str:
    return "\n\n".join(_block(diagnostic, folder, colour) for diagnostic in diagnostics)


def _range(span: Span) -> dict[str, int]:
    (line, column), (end_line, end_column) = span.source.position(span.start), span.source.position(span.end)
    return {"line": line, "column": column, "end_line": end_line, "end_column": end_column}


def record(diagnostic: Diagnostic, folder: str = "") -> dict[str, Any]:
    """One item of `--format json`. Its `help` also holds the related places, and each fix with its lines."""
    span = diagnostic.span
    advice = [f"{label.capitalize()}: {_place(other, folder)}" for other, label in diagnostic.related]
    advice += [diagnostic.help] if diagnostic.help else []
    for n, fix in enumerate(diagnostic.fixes):
        title, lines = f"Or: {fix.title}" if n else fix.title, _corrected(fix.source or span.source, fix)
        advice += [title + (":" if lines else "."), *lines]
    return {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "help": "\n".join(advice),
        "file": _path(span, folder),
        **_range(span),
    }


def as_json(diagnostics: Sequence[Diagnostic], folder: str = "") -> str:
    return json.dumps({"diagnostics": [record(d, folder) for d in diagnostics]}, ensure_ascii=False, indent=2)


def as_github(diagnostics: Sequence[Diagnostic], folder: str = "") -> str:
    def escape(text: str, special: str) -> str:
        return text.translate({ord(character): f"%{ord(character):02X}" for character in "%\r\n" + special})

    rows = []
    for item in (record(diagnostic, folder) for diagnostic in diagnostics):
        place = {"file": item["file"], "line": item["line"], "endLine": item["end_line"]}
        if item["line"] == item["end_line"]:  # GitHub takes columns only within one line
            place |= {"col": item["column"], "endColumn": item["end_column"]}
        properties = ",".join(f"{k}={escape(str(v), ':,')}" for k, v in (place | {"title": item["code"]}).items())
        message = f"{item['message']}\n{item['help']}".strip()
        rows.append(f"::{item['severity']} {properties}::{escape(message, '')}")
    return "\n".join(rows)
