"""The mappings and lists that are open at a line, and what a line there is likely meant as."""

import re
from itertools import takewhile
from typing import NamedTuple

from ...diagnostics import Edit, Findings, Fix
from ..advice import KEY_IN_TEXT
from ..nodes import MESSAGE_KINDS, Slot
from ..repairs import indented
from .lines import Line, Lines

_ENTRY = re.compile(
    r"(?:-(?:\s+|$))*"
    r"""(?:(?P<key>"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s"'\[{#&*!|>@`%](?:(?! #).){0,200}?) *:(?:[ \t]+|$))?"""
)
"""Any dashes and any key that a line starts with."""

_NO_COLON = re.compile(r"(?P<key>[a-z_]\w*)(?P<gap> *[=;] *| +[-–] +| +|$)")


def entry(line: Line, position: int = 0) -> re.Match[str]:
    match = _ENTRY.match(line.text, position)
    assert match, "every part is optional"
    return match


def is_key_of(line: Line, slot: Slot | None) -> bool:
    """Whether the line starts with one of the slot's keys, even if its capitals or its colon are wrong."""
    key = KEY_IN_TEXT.match(line.text)
    return bool(slot and key and key[1].lower() in slot.keys)


class _Level(NamedTuple):
    column: int
    is_list: bool
    """A list may stand in the column of its key, and is then the deeper of the two."""
    slot: Slot
    keys: dict[str, Line]
    """Those that were met so far."""


class Levels:
    def __init__(self, root: Slot, lines: Lines) -> None:
        self.outline, self.lines = root, lines
        self.open: list[_Level] = []
        self.awaited: Slot | None = root
        """The slot of the key or dash above, while its value is yet to come."""
        self._has_stray = False
        """Whether a line stood where it cannot belong. The lines below it may only seem to be out of line."""

    @property
    def column(self) -> int:
        return self.open[-1].column if self.open else -1

    def enter(self, found: Findings, line: Line, column: int, key: str | None = None) -> Slot:
        """The slot of the mapping or list that a key at `column`, or else a dash, belongs to."""
        place, awaited, self.awaited = (column, key is None), self.awaited, None
        if not self.open or (awaited and place > self.open[-1][:2]):
            self.open.append(_Level(*place, awaited or self.outline, {}))
        elif all(level[:2] != place for level in self.open):
            message = "This line is not in line with the ones it belongs with."
            help = "Keys of one group start in the same column, and so do the `-` of one list."
            found.error("bad-indentation", line.span(), message, help, self._ways_into_line(line, key))
        closed = None
        while len(self.open) > 1 and self.open[-1][:2] > place:
            closed = self.open.pop()
        if self.open[-1][:2] != place:
            self.open.append(_Level(*place, (closed or self.open[-1]).slot, {}))
        slot = self.open[-1].slot
        self._has_stray |= not (slot.item if key is None else key in slot.keys or slot.value)
        if key is not None:
            self.open[-1].keys[key] = line
        return slot

    def _ways_into_line(self, line: Line, key: str | None) -> list[Fix]:
        """A fix for each level that the line may belong to, the nearest first."""
        root, levels = self.open[0], sorted(self.open, key=lambda level: abs(level.column - line.indent))
        if key and not line.indent and root.column and not root.is_list:
            keys = {above.span(): 0 for above in root.keys.values()}
            return [indented("Start each of the file's keys at the margin", keys, sure=True)]
        lists = [level for level in levels if level.is_list]
        groups = [level for level in levels if not level.is_list and key not in level.keys]
        if key is None and not lists:
            return []
        if key in MESSAGE_KINDS and lists and key in lists[0].slot.under(0).keys:
            return [self._moved(line, lists[0], "Start a new message with `-`", dash="- ")]
        homes = lists[:1] if key is None else [level for level in groups if key in level.slot.keys]
        homes = homes or [level for level in groups if level.slot.value]
        ways = [
            self._moved(line, level, f"Put it in line with `{next(reversed(level.keys), '-')}`")
            for level in homes or groups[:1]
        ]
        may_be_text = self.open[-1].slot.under(next(reversed(self.open[-1].keys), "")).text_only
        sure = bool(homes) and not self._has_stray and not (may_be_text and line.indent > self.column + 1)
        return [fix._replace(sure=sure) for fix in ways]

    def _moved(self, line: Line, level: _Level, title: str, dash: str = "") -> Fix:
        """The line, with those that belong to it, in the level's column."""
        shift = level.column + len(dash) - line.indent
        has_value = not line.text.startswith("-") and re.match(r"[^|>#\s]", line.text[entry(line).end() :])
        inner = takewhile(
            lambda other: other.indent > line.indent and not (has_value and entry(other)["key"]), self.lines.ahead()
        )
        fix = indented(title, {other.span(): other.indent + shift for other in inner}, sure=True)
        head = Edit(line.start - len(line.lead), line.start, " " * level.column + dash)
        return fix._replace(edits=(head, *fix.edits))

    def knows(self, key: str, *others: Slot | None) -> bool:
        slots = (*others, self.awaited, *(s for level in self.open for s in (level.slot, level.slot.under(0))))
        return any(slot and key in slot.keys for slot in slots)

    def is_key(self, line: Line, slot: Slot | None = None) -> bool:
        """Whether a line that is indented like text is more likely a key that slipped."""
        key = entry(line)["key"]
        is_chosen_by_author = self.open and self.open[-1].slot.value and re.fullmatch(r"[a-z_\d]+", key or "")
        return bool(key and (self.knows(key, slot) or is_chosen_by_author)) or is_key_of(line, slot)

    def missing_colon(self, line: Line, position: int = 0, item: Slot | None = None) -> re.Match[str] | None:
        """The key and what stands after it, in a line such as `title = Hello`."""
        if entry(line, position)["key"] or not (match := _NO_COLON.match(line.text, position)):
            return None
        slot = item or next((level.slot for level in self.open if level[:2] == (line.indent, False)), self.awaited)
        if item and item.text:
            return None
        is_name = slot and slot.value and not slot.item
        if is_name and match["gap"] == " " and not self.awaited and line.text[match.end() :].islower():
            return None  # the sentence above goes on
        is_key = slot and (match["key"] in slot.keys or is_name)
        return match if is_key else None

    def expects_item(self, line: Line) -> bool:
        lists = (level.slot for level in self.open if level.is_list and level.column == line.indent)
        return any(slot and slot.item and not slot.text for slot in (self.awaited, *lists))

    def starts_entry(self, line: Line) -> bool:
        """Whether a line that follows some text is meant as the file's next key or item."""
        if not line.lead and re.match(r"(?:---|\.\.\.)\s*$", line.text):
            return True
        if re.match(r"-\s", line.text):
            has_key = re.match(r"-\s+(?:\{|[\w-]+ *[:：])", line.text)
            near = (level for level in self.open if level.is_list and abs(level.column - line.indent) < 2)
            return any(has_key or level.slot.under(0).text for level in near)
        level = next((level for level in reversed(self.open) if level.column <= line.indent + 1), None)
        if level and level.slot.value and level.column == line.indent and re.match(r"[\w./-]+:(?: |$)", line.text):
            return True  # a name of the author's, such as `com.example/owner`
        key = re.match(r"""["']?([\w-]+)["']? *[:：]""", line.text)
        if not key or not level:
            return bool(key)
        return key[1].islower() or bool(level.slot.value) or key[1].lower() in level.slot.keys

    def surely_starts_entry(self, line: Line) -> bool:
        """Text has lines such as `tone: warm` too, but not one with a key of this file's, or one that ends in `|`."""
        if not self.starts_entry(line):
            return bool(self.missing_colon(line))
        key = entry(line)["key"] or ""
        level = next((level for level in reversed(self.open) if level.column <= line.indent + 1), self.open[0])
        return bool(self.knows(key) or level.slot.value or re.search(r"[|>][-+]?$", line.text))
