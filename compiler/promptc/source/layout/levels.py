"""The mappings and lists that are open at a line, and what a line there is likely meant as."""

import re
from typing import NamedTuple

from promptc_runtime.errors import closest

from ...diagnostics import Findings
from ..nodes import Slot
from .lines import Line

ENTRY = re.compile(
    r"(?:-(?:\s+|$))*"
    r"""(?:(?P<key>"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s"'\[{#&*!|>@`%](?:(?! #).){0,200}?) *:(?:[ \t]+|$))?"""
)
"""Any dashes and any key that a line starts with."""


def entry(line: Line, position: int = 0) -> re.Match[str]:
    match = ENTRY.match(line.text, position)
    assert match, "every part is optional"
    return match


class _Level(NamedTuple):
    column: int
    is_list: bool
    """A list may stand in the column of its key, and is then the deeper of the two."""
    slot: Slot


class Levels:
    def __init__(self, root: Slot) -> None:
        self.open: list[_Level] = []
        self.awaited: Slot | None = root
        """The slot of the key or dash above, while its value is yet to come."""

    @property
    def column(self) -> int:
        return self.open[-1].column if self.open else -1

    def enter(self, found: Findings, line: Line, column: int, *, is_list: bool) -> Slot:
        """The slot of the mapping or list that a key or a dash at `column` belongs to."""
        place, awaited, self.awaited = (column, is_list), self.awaited, None
        if awaited and (not self.open or place > self.open[-1][:2]):
            self.open.append(_Level(*place, awaited))
            return awaited
        closed = None
        while len(self.open) > 1 and self.open[-1][:2] > place:
            closed = self.open.pop()
        if self.open[-1][:2] != place:
            message = "This line is not in line with the ones it belongs with."
            help = "Keys of one group start in the same column, and so do the `-` of one list."
            found.error("bad-indentation", line.span(), message, help)
            self.open.append(_Level(*place, (closed or self.open[-1]).slot))
        return self.open[-1].slot

    def knows(self, key: str, *others: Slot | None) -> bool:
        slots = (*others, self.awaited, *(s for level in self.open for s in (level.slot, level.slot.under(0))))
        return any(slot and key in slot.keys for slot in slots)

    def is_key(self, line: Line, slot: Slot | None = None) -> bool:
        """Whether a line that is indented like text is more likely a key that slipped."""
        key = entry(line)["key"]
        is_chosen_by_author = self.open and self.open[-1].slot.value and re.fullmatch(r"[a-z_\d]+", key or "")
        return bool(key and (self.knows(key, slot) or is_chosen_by_author))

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
        key = re.match(r"""["']?([\w-]+)["']? *[:：]""", line.text)
        if not key or not level:
            return bool(key)
        return key[1].islower() or bool(level.slot.value or closest(key[1], level.slot.keys, 0.85))
