"""A report for a terminal, for a pull request and for programs."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import click

from promptc_runtime.words import count, listed

from .changes import Change, Report, Section

_INVISIBLE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\xa0\xad\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
_MAY_BE_MARKUP = re.compile(r"[^A-Za-z0-9 ,.:']|[.:]\S")
_MARKDOWN_BYTES = 1_000_000
"""GitHub drops a job summary of more than 1 MiB whole."""
_BLOCK_CHARACTERS = 100_000
_ROW_CHARACTERS = 4_000


class _Item(NamedTuple):
    """In the heading and the sentences, whatever an author typed stands between backticks."""

    heading: str
    sentences: list[str]
    blocks: list[list[str]]


def _items(report: Report) -> Iterator[_Item]:
    if breaks := report.breaks:
        yield _Item("Breaking changes", [f"`{name}`: {each.message}" for name, each in breaks], [])
    if report.server.rows:
        yield _Item("Changed: the catalog's settings", [], [report.server.rows])
    for change in report.changes:
        files = [f"For what is new in {listed(change.attachments, 'and')}, see below."] if change.attachments else []
        blocks = [rows for rows in (change.listing.rows, change.messages.rows) if rows]
        yield _Item(f"{change.status.capitalize()}: `{change.name}`", change.notes + files, blocks)
    for file in report.attachments:
        sentences = [
            f"{'Used by' if file.kind == 'table' else 'Sent with'} {listed(file.prompts, 'and')}.",
            *filter(None, [file.about]),
        ]
        blocks = [file.rows] if file.rows else []
        yield _Item(f"{file.status.capitalize()} {file.kind}: `{file.path}`", sentences, blocks)


def _summary(report: Report) -> str:
    caveat = "." if report.is_whole else " in what could be compared."
    if not report.changes:
        return ("No prompt changes" if report.server.rows else "No changes") + caveat
    numbers = Counter(change.status for change in report.changes)
    said = ", ".join(f"{count(number, 'prompt')} {status}" for status, number in sorted(numbers.items()))
    if tagged := sum(change.has_new_tag for change in report.changes):
        said += f". {count(tagged, 'prompt')} may reach more people"
    return f"{said}. {count(len(report.breaks), 'breaking change') if report.breaks else 'Nothing breaks'}{caveat}"


def visible(text: str) -> str:
    """A model reads what a reviewer cannot see, and a terminal obeys it."""
    return _INVISIBLE.sub(lambda match: f"<U+{ord(match[0]):04X}>", text)


def _shown(row: str) -> str:
    mark, text = row[0], visible(row[1:])
    if mark == ".":
        return "  ..."
    kept = text.rstrip(" \t")
    ending = "" if mark == " " else "·" * len(text[len(kept) :] if kept else text.removeprefix("  "))
    return f"{mark} {kept or '  '}{ending}".rstrip()


def _pairs(rows: list[str]) -> dict[int, int]:
    """Each removed row and the added row that takes its place, both ways round."""
    pairs = {}
    for run in re.finditer(r"(-+)(\+*)", "".join(row[:1] or " " for row in rows)):
        for old, new in zip(range(*run.span(1)), range(*run.span(2)), strict=False):
            pairs[old], pairs[new] = new, old
    return pairs


def _differing(row: str, other: str) -> tuple[int, int]:
    """Where a row starts and stops to differ from its partner, marks aside."""
    start = 1 + _in_common(row[1:], other[1:])
    return start, len(row) - _in_common(row[start:][::-1], other[start:][::-1])


def _in_common(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _painted(rows: list[str]) -> Iterator[str]:
    pairs = _pairs(rows)
    for n, row in enumerate(rows):
        hue = {"-": "red", "+": "green"}.get(row[:1])
        start, end = _differing(row, rows[pairs[n]]) if n in pairs else (0, 0)
        pieces = ((row[:start], False), (row[start:end], True), (row[end:], False))
        yield "".join(click.style(piece, fg=hue, reverse=marked or None) for piece, marked in pieces if piece)


def as_text(report: Report, *, colour: bool = False) -> str:
    paragraphs = []
    for heading, sentences, blocks in _items(report):
        said = [click.style(visible(heading), bold=True) if colour else visible(heading)]
        said += ("  " + visible(sentence) for sentence in sentences)
        shown = ([*map(_shown, rows)] for rows in blocks)
        said.append("\n\n".join("\n".join(_painted(rows) if colour else rows) for rows in shown))
        paragraphs.append("\n".join(filter(None, said)))
    return "\n\n".join([*paragraphs, *map(visible, report.notes), _summary(report)])


def _inline(sentence: str) -> str:
    """Markdown in which the quoted words are code, where nothing is markup and nobody is mentioned."""
    text = visible(sentence)
    pieces = text.split("`")
    if len(pieces) % 2 and "``" not in text and not any(map(_MAY_BE_MARKUP.search, pieces[::2])):
        return text
    return _code(text)  # the author's words have backticks of their own


def _ticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    return f"{_ticks(text, 1)} {text} {_ticks(text, 1)}"


def _shortened(rows: list[str]) -> Iterator[str]:
    """Of a very long row, the part where its change begins."""
    pairs = _pairs(rows)
    for n, row in enumerate(rows):
        if len(row) > _ROW_CHARACTERS:
            start = max(1, _differing(row, rows[pairs[n]])[0] - 200) if n in pairs else 1
            end = start + _ROW_CHARACTERS
            row = row[0] + (" [cut] " if start > 1 else "") + row[start:end] + (" [cut]" if end < len(row) else "")
        yield row


def _fenced(rows: list[str]) -> str:
    text = "\n".join(_shortened([*map(_shown, rows)]))
    if len(text) > _BLOCK_CHARACTERS:
        text = text[: text.rindex("\n", 0, _BLOCK_CHARACTERS)] + "\n  [cut]"
    return f"{_ticks(text, 3)}diff\n{text}\n{_ticks(text, 3)}"


def _markdown(report: Report) -> Iterator[str]:
    yield f"## Prompts\n\n{_summary(report)}\n"
    yield from (f"\n> {_code(visible(note))}\n" for note in report.notes)
    for heading, sentences, blocks in _items(report):
        yield f"\n### {_inline(heading)}\n" + ("\n" if sentences else "")
        yield from (f"- {_inline(sentence)}\n" for sentence in sentences)
        yield from (f"\n{_fenced(rows)}\n" for rows in blocks)


def as_markdown(report: Report) -> str:
    pieces, size = [], 0
    for piece in _markdown(report):
        size += len(piece.encode())
        if size > _MARKDOWN_BYTES:
            pieces.append("\nThe rest is too long for GitHub to show. Run `promptc diff` to see it all.")
            break
        pieces.append(piece)
    return "".join(pieces).removesuffix("\n")


def _section(section: Section) -> dict[str, Any]:
    before, after = ([part._asdict() for part in parts] for parts in (section.before, section.after))
    return {"before": before, "after": after, "diff": section.rows}


def _prompt(change: Change) -> dict[str, Any]:
    return {
        "name": change.name,
        "old_name": change.old_name,
        "notes": change.notes,
        "listing": _section(change.listing),
        "messages": _section(change.messages),
        "attachments": change.attachments,
    }


def as_json(report: Report) -> str:
    data: dict[str, Any] = {"added": [], "removed": [], "changed": []}
    for change in report.changes:
        data[change.status].append(_prompt(change))
    data["breaking"] = [{"prompt": name, **each._asdict()} for name, each in report.breaks]
    data["attachments"] = [
        {"kind": file.kind, "path": file.path, "status": file.status, "prompts": file.prompts}
        | {"note": file.about, "diff": file.rows}
        for file in report.attachments
    ]
    data["settings"] = _section(report.server) if report.server.rows else None
    return json.dumps(data | {"notes": report.notes, "complete": report.is_whole}, ensure_ascii=False, indent=2)
