"""The characters to change in order to replace, insert, remove or move one entry of a mapping or a list.

Each function yields ways to do it, the best-looking first. A `|` text, for one, can swallow the comment below it.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..diagnostics import Edit
from . import writer
from .nodes import List, Map, Node, Scalar
from .writer import Data

Ways = Iterator[list[Edit]]

_GAP = re.compile(r"(?:\s|#.*)*")


class _Entry(NamedTuple):
    """A key and its value, or an item and its dash."""

    start: int
    after_mark: int
    """Just past the colon or the dash."""
    value: Node
    end: int


def replacements(parent: Map | List, index: int, value: Data) -> Ways:
    source, entry = parent.source, _entries(parent)[index]
    old, column = entry.value, source.column(entry.start)
    if parent.flow:
        start, lead = old.start, ""
        if old.start == old.end:
            start, lead = entry.end, " " if source.text.endswith(":", 0, entry.end) else ": "
        yield [Edit(start, entry.end, lead + writer.flow(value) + _kept_in_flow(parent, start, entry.end))]
        return
    end = source.line_end(entry.end)
    comments = _comments(parent, entry.after_mark, end)
    for new in _spellings(parent, old, value, column):
        first, *rest = new.split("\n")
        if not rest and old.end > old.start and "\n" not in source.text[entry.after_mark : entry.end]:
            yield [Edit(old.start, entry.end, first.lstrip())]
        if comments:
            first += f"  {comments[0]}"
        lines = [first, *rest, *(" " * column + comment for comment in comments[1:])]
        yield [Edit(entry.after_mark, end, "\n".join(lines))]


def insertions(parent: Map | List, index: int, new: Data) -> Ways:
    """`new` is a mapping or a list of the one entry."""
    source, entries = parent.source, _entries(parent)
    if parent.flow:
        inner = writer.flow(new)[1:-1]
        if index < len(entries):
            yield [Edit(entries[index].start, entries[index].start, f"{inner}, ")]
        else:
            at = entries[-1].end if entries else parent.start + 1
            yield [Edit(at, at, f", {inner}" if entries else inner)]
        return
    indent = " " * source.column(entries[0].start if entries else parent.start)
    on_one_line = writer.flow(new)[1:-1]
    for lines in (writer.dump(new, indent), f"{indent}{'' if isinstance(new, Mapping) else '- '}{on_one_line}\n"):
        if index or not entries:
            at = _line_below(parent, entries[index - 1]) if index else parent.start
            yield [Edit(at, at, lines)]
        elif _begins_line(parent, entries[0]):
            at = _with_comments_above(parent, entries, 0)
            yield [Edit(at, at, lines)]
        else:
            yield [Edit(entries[0].start, entries[0].start, lines.lstrip(" ") + indent)]


def removals(parent: Map | List, index: int) -> Ways:
    source, entries = parent.source, _entries(parent)
    entry, is_last = entries[index], index == len(entries) - 1
    if parent.flow:
        start = entries[index - 1].end if is_last and index else entry.start
        end = entries[index + 1].start if not is_last else entry.end if index else parent.end - 1
        yield [Edit(start, end, _kept_in_flow(parent, start, end))]
        return
    indent = " " * source.column(entry.start)
    if not _begins_line(parent, entry):
        end = entries[index + 1].start
        yield [Edit(entry.start, end, "".join(f"{c}\n{indent}" for c in _comments(parent, entry.start, end)))]
        return
    start = source.line_start(entry.start)
    # Blank lines and comments that close up under a `|` text can become part of it.
    for end in (_line_below(parent, entry), source.line_start(_skip_gap(parent, entry.end))):
        yield [Edit(start, end, "".join(f"{indent}{comment}\n" for comment in _comments(parent, start, end)))]


def moves(parent: Map | List, index: int, position: int) -> Ways:
    entries = _entries(parent)
    if not parent.flow and _begins_line(parent, entries[0]):
        start, end = _with_comments_above(parent, entries, index), _line_below(parent, entries[index])
        is_up = position < index
        at = _with_comments_above(parent, entries, position) if is_up else _line_below(parent, entries[position])
        yield [Edit(start, end, ""), Edit(at, at, parent.source.text[start:end])]


def comments_in(root: Node) -> list[str]:
    """Every comment of a file."""
    return _comments(root, 0, len(root.source.text))


def _entries(parent: Map | List) -> list[_Entry]:
    text, entries = parent.source.text, list[_Entry]()
    if isinstance(parent, Map):
        for key, value in parent.pairs.values():
            colon = _skip_gap(parent, key.end)
            after = colon + 1 if text.startswith(":", colon) else key.end
            entries.append(_Entry(key.start, after, value, _end(value) if value.end > value.start else after))
        return entries
    for item in parent.items:
        start = item.start if parent.flow else _skip_gap(parent, entries[-1].end if entries else parent.start)
        entries.append(_Entry(start, start if parent.flow else start + 1, item, _end(item)))
    return entries


def _end(node: Node) -> int:
    """Where a value stops, less the blank lines that YAML counts to a `|` text without keeping them."""
    if isinstance(node, Map | List) and not node.flow:
        return _end(node.children()[-1])
    if isinstance(node, Scalar) and node.is_block:
        keeps_blank_lines = re.match(r".\d?\+", node.span.text)
        return node.source.line_end(node.end - 1 if keeps_blank_lines else node.span.end)
    return node.end


def _spellings(parent: Map | List, old: Node, value: Data, column: int) -> Iterator[str]:
    """What follows the colon or the dash. A `|` text keeps its indentation, so that unchanged lines stay so."""
    mark = "-" if isinstance(parent, List) else ":"
    if isinstance(value, str) and isinstance(old, Scalar) and (typed := re.match(r"[|>].*\n+( +)  \S", old.span.text)):
        yield writer.entry(mark, value, typed[1])[len(typed[1]) + 1 : -1]
    yield writer.entry(mark, value, " " * column)[column + 1 : -1]
    yield f" {writer.flow(value)}"


def _skip_gap(parent: Node, offset: int) -> int:
    gap = _GAP.match(parent.source.text, offset)
    return gap.end() if gap else offset


def _begins_line(parent: Node, entry: _Entry) -> bool:
    return not parent.source.lead(entry.start).strip()


def _line_below(parent: Node, entry: _Entry) -> int:
    return parent.source.line_end(entry.end) + 1


def _with_comments_above(parent: Node, entries: list[_Entry], index: int) -> int:
    """The comments above a file's first key are about the file, and do not count."""
    source = parent.source
    start = source.line_start(entries[index].start)
    floor = _line_below(parent, entries[index - 1]) if index else 0 if source.column(parent.start) else start
    while start > floor and source.text[source.line_start(start - 1) : start].lstrip().startswith("#"):
        start = source.line_start(start - 1)
    return start


def _comments(parent: Node, start: int, end: int) -> list[str]:
    """Those between `start` and `end`, which lie outside any text."""
    source, comments = parent.source, []
    for text in _texts(parent):
        if start <= text.start < end:
            header_end = source.line_end(text.start) if text.is_block else text.start
            comments += re.findall("#.*", source.text[start:header_end])
            start = max(_end(text), header_end)
    return comments + re.findall("#.*", source.text[start:end])


def _texts(node: Node) -> Iterator[Scalar]:
    if isinstance(node, Scalar):
        yield node
    elif isinstance(node, Map | List):
        for part in node.items if isinstance(node, List) else (part for pair in node.pairs.values() for part in pair):
            yield from _texts(part)


def _kept_in_flow(parent: Node, start: int, end: int) -> str:
    indent = " " * (parent.source.column(parent.start) + 1)
    return "".join(f" {comment}\n{indent}" for comment in _comments(parent, start, end))
