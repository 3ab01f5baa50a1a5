"""Walks a file's keys and items, and reports each slip in how they are laid out."""

import re
from dataclasses import replace

from ...diagnostics import Findings, Source, Span
from ..advice import report_missing_space, report_odd_ending, report_short_form
from ..nodes import Slot
from ..repairs import as_long_form
from . import inline, keyless, texts
from .levels import Levels, entry, is_key_of
from .lines import Line, Lines

_MARKER = re.compile(r"(?:---|\.\.\.)(?:\s|$)|%YAML")
_DASH = re.compile(r"-(?:[ \t]+|$)")
_BAD_DASH = re.compile(r"-(?=[^\s\d.-])|-[^\S ]\s*|[–—•*]\s+")
_BAD_COLON = re.compile(r"(?P<key>[^\W\d][\w-]*)(?P<colon> *：\s*|:[^\S \t]\s*|:(?=[^\s/\\]))")
_BLOCK_HEADER = re.compile(r"[|>][-+]?([1-9]?)[-+]?(?:[ \t]+#.*|\s*)")
_KEY_OF_SETTING = re.compile(r"[a-z_]+: *(?:\[|(?:yes|no|true|false)\s*$)|(?:options|examples?|label|desc|help):")
"""A line that is not another argument, though its key is none of an argument's."""


def explain(source: Source, slot: Slot) -> Findings:
    """There may be no slip to report."""
    return _Walk(source, slot).run()


class _Walk:
    def __init__(self, source: Source, slot: Slot) -> None:
        self.found, self.lines = Findings(), Lines(source)
        self.levels = Levels(slot, self.lines)

    def run(self) -> Findings:
        keyless.take_fences(self.found, self.lines)
        while (line := self.lines.take()) and not self.found.full:
            if not line.lead and _MARKER.match(line.text):
                if self.levels.open:
                    break
                continue
            self.lines.check_lead(line)
            if not line.is_comment:
                self._line(line)
        if self.lines.has_tabs:  # a line that seems out of line may only have a tab of another width
            self.found = Findings(slip for slip in self.found if slip.code not in ("bad-indentation", "under-indented"))
        self._doubt_what_follows_bad_indentation()
        self.lines.report_leads(self.found)
        return self.found

    def _doubt_what_follows_bad_indentation(self) -> None:
        """Those lines may be read differently once that is mended, so their fixes wait."""
        first = next((n for n, slip in enumerate(self.found) if slip.code == "bad-indentation"), len(self.found))
        for n, slip in enumerate(self.found[first + 1 :], first + 1):
            self.found[n] = replace(slip, fixes=tuple(fix._replace(sure=False) for fix in slip.fixes))

    def _line(self, line: Line) -> None:
        position, item = self._dashes(line)
        key, after = self._key(line, position, item)
        if key is not None:
            key = key.strip("\"'")
            self._value(line, after, self.levels.enter(self.found, line, line.indent + position, key).under(key))
        elif slot := item or (line.text.startswith(("[", "{")) and self.levels.awaited):
            self._value(line, position, slot)
        else:
            keyless.report(self.found, self.levels, line)

    def _dashes(self, line: Line) -> tuple[int, Slot | None]:
        """Where the line goes on after its dashes, and the slot of the item that they start."""
        position, item = 0, None
        if (dash := _BAD_DASH.match(line.text)) and self.levels.expects_item(line):
            report_missing_space(self.found, line.span(0, dash.end()), "-")
        else:
            dash = _DASH.match(line.text)
        while dash:
            item = self.levels.enter(self.found, line, line.indent + position).under(0)
            self.levels.awaited, position = item, dash.end()
            dash = _DASH.match(line.text, position)
        return position, item

    def _key(self, line: Line, position: int, item: Slot | None) -> tuple[str | None, int]:
        proper = entry(line, position)
        if bad := _BAD_COLON.match(line.text, position):
            # After a dash, `16:9` or `a:b` may well be text.
            is_key = bad["key"] in item.keys if item else not proper["key"] or self.levels.knows(bad["key"])
            if is_key:
                report_missing_space(self.found, line.span(*bad.span("colon")), ":")
                return bad["key"], bad.end()
        if bare := self.levels.missing_colon(line, position, item):
            self._report_missing_colon(line, bare, item)
            return bare["key"], bare.end()
        is_text = item and item.text_only and not self._may_be_group(line, position, line.text[proper.end() :])
        return None if is_text else proper["key"], proper.end()

    def _report_missing_colon(self, line: Line, bare: re.Match[str], item: Slot | None) -> None:
        rest = line.text[bare.end() :]
        may_be_sentence = bool(rest) and not bare["gap"].strip()
        sure = self.levels.knows(bare["key"], item) and not may_be_sentence
        fix = line.span(*bare.span("gap")).fix("Write `:` after it", ": " if rest else ":", sure=sure)
        self.found.error("yaml-syntax", line.span(*bare.span("key")), "This key has no colon after it.", "", fix)

    def _may_be_group(self, line: Line, position: int, rest: str) -> bool:
        """An item whose key has a value or more keys below it, or a choice with a label, is left to validation."""
        below = self.lines.peek()
        goes_on = below and below.indent >= line.indent + position and (not rest or entry(below)["key"])
        if goes_on or _BLOCK_HEADER.fullmatch(rest):
            return True
        return bool(self.levels.open[-1].slot.value and re.fullmatch(r"\w[^:#]*", rest))

    def _value(self, line: Line, start: int, slot: Slot) -> None:
        text, following = line.text[start:], self.lines.peek()
        self.levels.awaited = None
        is_prose = slot.free and (slot.text_only or (slot.keys and text.strip()))
        if header := _BLOCK_HEADER.fullmatch(text):
            report_odd_ending(self.found, line.span(0, len(line.text)))
            texts.below_bar(self.found, self.levels, int(header[1] or 0), slot)
        elif is_prose and texts.without_bar(self.found, self.levels, line.span(start)):
            return
        elif text.strip() and not text.startswith("#"):
            self._inline(line, start, slot, self._continuation(text, slot))
        elif following and following.indent > self.levels.column and _is_text(following, slot):
            self.lines.check_lead(following)
            self.lines.take()
            self._inline(
                following, 0, slot, self._continuation(following.text, slot) if slot.keys else self._indented()
            )
        else:
            self.levels.awaited = slot

    def _indented(self) -> list[Line]:
        return self.lines.take_while(lambda line: line.indent > self.levels.column or line.text[0] in "]}")

    def _continuation(self, text: str, slot: Slot) -> list[Line]:
        """The further lines of a value that is not a `|` text."""
        below = self._indented()
        if text[0] not in "\"'[{" or re.fullmatch(r"""(["']).*\1\s*|\[.*\]\s*""", text):
            keys = (n for n, line in enumerate(below) if self.levels.is_key(line, slot))
            below = self.lines.put_back(below, next(keys, len(below)))
        while below and below[-1].is_comment:
            below.pop()
        return below

    def _inline(self, first: Line, start: int, slot: Slot, below: list[Line]) -> None:
        for line in below:
            self.lines.check_lead(line)
        if any(line.lead.strip(" ") for line in below):
            return
        last = below[-1] if below else first
        whole = first.source.span(first.start + start, last.start + len(last.text))
        if not self._keys_below_short_form(whole, slot):
            inline.examine(self.found, whole, slot, self.levels.column)

    def _keys_below_short_form(self, words: Span, slot: Slot) -> bool:
        """Report `size: How big.` with `choices:` below it."""
        below = self.lines.peek()
        if not (slot.text and slot.keys and below and below.indent > self.levels.column):
            return False
        if not (is_key_of(below, slot) or _KEY_OF_SETTING.match(below.text)):
            return False
        fix = as_long_form(words, slot, self.levels.column, below.indent)
        may_be_key = any(word in slot.keys for word in re.findall(r"\w+", words.lead + words.text)[:1])
        report_short_form(self.found, below.span(), slot, fix._replace(sure=not may_be_key))
        self.levels.awaited = slot
        return True


def _is_text(line: Line, slot: Slot) -> bool:
    """Whether the line below a key starts its text, and not a mapping or a list."""
    is_structure = entry(line)[0] or line.text.startswith(("#", "[", "{")) or _BAD_COLON.match(line.text)
    return slot.text_only or (slot.text and not is_structure and not is_key_of(line, slot))
