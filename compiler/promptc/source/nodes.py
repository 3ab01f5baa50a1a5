"""A YAML file as a tree in which every value is text and knows where each of its characters stands."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..diagnostics import Edit, Fix, Source, Span, fixes
from .writer import escape, quote

Location = Sequence[str | int]

MESSAGE_KINDS = ("user", "assistant", "system", "resource", "image", "audio", "link", "for")
"""The keys that each start a message."""

_MOST_CHANGES = 1000
_ESCAPES = {
    '"': r"\\\n|\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\.|[^ \t\n]",
    "'": r"''|[^ \t\n]",
}
_BLANK_ESCAPE = re.compile(r"\\(?:[nt \t\n]|(?:x|u00|U000000)(?:20|09|0[aA]))")


def _line_ends(text: str, start: int, end: int) -> list[int]:
    return [*(match.start() for match in re.compile("\n").finditer(text, start, end)), end]


@dataclass(slots=True, eq=False)
class Node:
    source: Source
    start: int
    end: int

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.start + len(self.source.text[self.start : self.end].rstrip("\n ")))

    def data(self) -> Any:
        raise NotImplementedError

    def copy(self) -> "Node":
        """One that can be changed at any depth."""
        raise NotImplementedError

    def child(self, step: str | int) -> "Node | None":
        return None

    def at(self, *location: str | int) -> "Node":
        """The node at `location`, or the nearest above it: a short form stands for its long form's keys."""
        node = self
        for step in location:
            if (child := node.child(step)) is None:
                break
            node = child
        return node

    def find(self, *location: str | int) -> "Node | None":
        """The node at exactly `location`."""
        node = self
        for step in location:
            if (child := node.child(step)) is None:
                return None
            node = child
        return node

    def names(self, *location: str | int) -> list[str]:
        """The keys of the mapping at `location`, if there is one."""
        return list(group.pairs) if isinstance(group := self.find(*location), Map) else []

    def scalar(self, *location: str | int) -> "Scalar":
        node = self.at(*location)
        assert isinstance(node, Scalar), "only validated values are asked for"
        return node

    def key_at(self, *location: str | int) -> "Node":
        """The key whose value is at `location`, if that is in a mapping."""
        parent = self.at(*location[:-1])
        if location and isinstance(parent, Map) and (pair := parent.pairs.get(str(location[-1]))):
            return pair[0]
        return self.at(*location)

    def children(self) -> "list[Node]":
        """A mapping's values, or a list's items."""
        return []

    def scalars(self) -> Iterator["Scalar"]:
        for child in self.children():
            yield from child.scalars()


@dataclass(slots=True, eq=False)
class Scalar(Node):
    value: str
    style: str = ""
    """YAML's mark: a quote, `|`, `>` or none. A partial is one scalar of the style `file`."""
    in_flow: bool = False
    _line_ends: tuple[list[int], list[int]] | None = None
    _characters: tuple[list[int], list[tuple[int, int]]] | None = None

    @property
    def is_block(self) -> bool:
        return self.style in ("|", ">")

    @property
    def indent(self) -> int | None:
        """That of a block's first line of text, if it has one."""
        first = re.compile(r"\n( *)\S").search(self.source.text, self.start, self.end)
        return len(first[1]) if first else None

    def data(self) -> str:
        return self.value

    def copy(self) -> "Scalar":
        return Scalar(self.source, self.start, self.end, self.value, self.style, self.in_flow)

    def scalars(self) -> Iterator["Scalar"]:
        yield self

    def part(self, start: int, end: int) -> Span:
        """Where `value[start:end]` was typed."""
        if self.style == "file":
            return self.source.span(start, end)
        if self.style == "|":
            return self.source.span(self._in_block(start), self._in_block(end))
        # Only white space and escapes differ, so the nth other character of the value is the nth of the source.
        offsets, spans = self._characters = self._characters or self._match_characters()
        first, last = bisect_left(offsets, start), bisect_left(offsets, end) - 1
        if len(offsets) != len(spans) or first > last:
            return self.span
        return self.source.span(spans[first][0], spans[last][1])

    def _in_block(self, offset: int) -> int:
        """A line of a `|` block ends in the source as it does in the value."""
        if not self._line_ends:
            self._line_ends = (
                _line_ends(self.value, 0, len(self.value)),
                _line_ends(self.source.text, self.start, self.end),
            )
        in_value, in_source = self._line_ends
        row = bisect_left(in_value, offset)
        return in_source[min(row + 1, len(in_source) - 1)] - (in_value[row] - offset)

    def _match_characters(self) -> tuple[list[int], list[tuple[int, int]]]:
        quotes = 1 if self.style in _ESCAPES else 0
        start = self.source.line_end(self.start) if self.style == ">" else self.start + quotes
        units = re.compile(_ESCAPES.get(self.style, r"[^ \t\n]")).finditer(self.source.text, start, self.end - quotes)
        spans = [unit.span() for unit in units if not _BLANK_ESCAPE.fullmatch(unit[0])]
        return [n for n, character in enumerate(self.value) if character not in " \t\n"], spans

    def fix(self, title: str, *changes: tuple[int, int, str], sure: bool = False) -> Fix | None:
        """A fix that replaces parts of the value, spelt as this scalar's style needs."""
        if len(changes) > _MOST_CHANGES:
            return None
        is_one_line = "\n" not in self.span.text
        brings_marks = is_one_line and any(re.search(r"#|:(?:\s|$)", text) for _, _, text in changes)
        may_need_quotes = not self.style and (self.in_flow or min(changes)[0] == 0 or brings_marks)
        if may_need_quotes:
            value = fixes.apply(self.value, map(Edit._make, changes))
            return self.span.fix(title, quote(value, in_flow=self.in_flow), sure=sure) if is_one_line else None
        edits = []
        for start, end, text in changes:
            span = self.part(start, end)
            if "\n" in self.value[start:end] + text or (span == self.span and self.style in _ESCAPES):
                return None
            edits.append(Edit(span.start, span.end, escape(text, self.style)))
        return Fix(title, tuple(edits), sure)


Pair = tuple[Scalar, Node]


@dataclass(slots=True, eq=False)
class Map(Node):
    flow: bool
    pairs: dict[str, Pair] = field(default_factory=dict)

    def data(self) -> dict[str, Any]:
        return {name: value.data() for name, (_, value) in self.pairs.items()}

    def copy(self) -> "Map":
        pairs = {name: (key, value.copy()) for name, (key, value) in self.pairs.items()}
        return Map(self.source, self.start, self.end, self.flow, pairs)

    def child(self, step: str | int) -> Node | None:
        return self.pairs[step][1] if isinstance(step, str) and step in self.pairs else None

    def children(self) -> list[Node]:
        return [value for _, value in self.pairs.values()]


@dataclass(slots=True, eq=False)
class List(Node):
    flow: bool
    items: list[Node] = field(default_factory=list)

    def data(self) -> list[Any]:
        return [item.data() for item in self.items]

    def copy(self) -> "List":
        return List(self.source, self.start, self.end, self.flow, [item.copy() for item in self.items])

    def child(self, step: str | int) -> Node | None:
        return self.items[step] if isinstance(step, int) and 0 <= step < len(self.items) else None

    def children(self) -> list[Node]:
        return self.items


@dataclass(eq=False)
class Slot:
    """What may stand at one place in a file. The definitions supply these, so that advice can fit the place."""

    text: bool = False
    free: bool = False
    """Whether the text is prose, in which a `#` may well be meant."""
    item: "Slot | None" = None
    keys: "dict[str, Slot]" = field(default_factory=dict)
    value: "Slot | None" = None
    """For a mapping whose keys the author chooses."""

    @property
    def text_only(self) -> bool:
        return self.text and not (self.item or self.keys or self.value)

    @property
    def short_key(self) -> str:
        """The key that a short form's text stands for. The definitions list it first."""
        return next(iter(self.keys))

    def is_left_empty(self, value: object) -> bool:
        return not self.text and (value == "" or (value == [] and not self.item))

    def under(self, step: str | int) -> "Slot":
        return (self.item if isinstance(step, int) else self.keys.get(step) or self.value) or ANYTHING


ANYTHING = Slot(text=True, free=True)
ANYTHING.item = ANYTHING.value = ANYTHING
