"""Finds out why a file is not the YAML that its author meant, by reading it line by line as a person would.

A parser stops at the first mistake, often lines after its cause. This runs only on files already known to be wrong.
"""

import re
import unicodedata
from dataclasses import dataclass

from promptc_runtime.errors import closest

from ..diagnostics import Edit, Findings, Fix, Source, Span
from . import inline
from .nodes import Slot

_ENTRY = re.compile(
    r"""(?P<dashes>(?:-(?:\s+|$))*)"""
    r"""(?:(?P<key>"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s"'\[{#&*!|>@`%](?:(?! #).){0,200}?) *:(?:[ \t]+|$))?"""
)
_BAD_COLON = re.compile(r"(?P<key>[^\W\d][\w-]*)(?P<colon> *：\s*|:[^\S \t]\s*|:(?=[^\s/\\]))")
_BAD_DASH = re.compile(r"-(?=[^\s-])|-[^\S ]\s*|[–—•*]\s+")
_ODD_BLANK_LINE = re.compile(r"(?m)^ ?([^\S \n])[^\S\n]*$")
_FENCE = re.compile(r"(?:```+|~~~+)(\w*)\s*$")
_FENCE_MESSAGE = "This code fence came along when the text was copied. It is not part of the file."
_BLOCK_HEADER = re.compile(r"[|>][-+]?([1-9]?)[-+]?(?:[ \t]+#.*|\s*)")


def character_name(character: str) -> str:
    names = {"\t": "tab", "\x85": "next-line mark", "\u2028": "line separator", "\ufeff": "byte-order mark"}
    name = names.get(character) or unicodedata.name(character, "control character").lower()
    return name if character == "\t" else f"{name} (U+{ord(character):04X})"


@dataclass(slots=True)
class _Line:
    start: int
    """The offset of what follows the indentation."""
    lead: str
    text: str
    indent: int


@dataclass(slots=True)
class _Level:
    column: int
    slot: Slot
    is_list: bool


class _Lines:
    def __init__(self, source: Source, slot: Slot) -> None:
        self.source, self.found = source, Findings()
        self.tab = min(re.findall(r"(?m)^( {2,})[^\s#]", source.text), default="  ")
        self.is_tab_sure = True
        self.lines = []
        for match in re.finditer(r"(?m)^([^\S\n]*[\u200b\ufeff]*[^\S\n]*)(.*)", source.text):
            if match[2]:
                self.lines.append(_Line(match.start(2), match[1], match[2], len(self._spaces(match[1]))))
        self.n = 0
        self.odd_leads: list[tuple[Edit, int]] = []
        self.levels: list[_Level] = []
        self.awaited: Slot | None = slot
        """The slot of the key above, while its value is yet to come."""

    def _spaces(self, lead: str) -> str:
        if not lead.strip(" "):
            return lead
        return "".join({"\t": self.tab, "\u3000": "  ", "\u200b": "", "\ufeff": ""}.get(c, " ") for c in lead)

    def _span(self, line: _Line, start: int = 0, end: int | None = None) -> Span:
        return self.source.span(line.start + start, line.start + (len(line.text.rstrip()) if end is None else end))

    def run(self) -> Findings:
        self._code_fence()
        for blank in _ODD_BLANK_LINE.finditer(self.source.text):
            self.odd_leads.append((Edit(*blank.span(), ""), blank.start(1)))
        above = ""
        while self.n < len(self.lines) and not self.found.full:
            line = self.lines[self.n]
            self.n += 1
            if not line.lead and re.match(r"(?:---|\.\.\.)(?:\s|$)|%YAML", line.text):
                if self.levels:
                    break
                continue
            self._indentation([(line, line.lead)])
            if not line.text.startswith("#"):
                # Below lines that are indented with spaces, a tab may stand for any of their levels.
                is_mixed = "\t" in line.lead and above.startswith(" ")
                self.is_tab_sure &= not (is_mixed and (self.awaited or sum(lv.column > 0 for lv in self.levels) > 1))
                above = line.lead
                self._entry(line)
        self._report_odd_leads()
        return self.found

    def _code_fence(self) -> None:
        if self.lines and _FENCE.match(self.lines[0].text):
            fences = [self.lines.pop(0)]
            if self.lines and _FENCE.match(self.lines[-1].text) and not self.lines[-1].lead:
                fences.append(self.lines.pop())
            edits = (
                Edit(f.start - len(f.lead), min(f.start + len(f.text) + 1, len(self.source.text)), "") for f in fences
            )
            self.found.error(
                "code-fence", self._span(fences[0]), _FENCE_MESSAGE, "", Fix("Remove the fence", tuple(edits))
            )

    def _indentation(self, leads: list[tuple[_Line, str]]) -> None:
        """Note odd characters in these starts of lines. They are reported once a file, with a fix for all."""
        for line, lead in leads:
            if odd := re.search("[^ ]", lead):
                start = line.start - len(line.lead)
                edit = Edit(start, start + len(lead), self._spaces(lead))
                self.odd_leads.append((edit, start + odd.start()))

    def _report_odd_leads(self) -> None:
        if self.odd_leads:
            offset = min(self.odd_leads)[1]
            more = len(self.odd_leads) - 1
            message = f"This line is indented with a {character_name(self.source.text[offset])}, not with spaces."
            help = f"So {'is 1 more line' if more == 1 else f'are {more} more lines'} below." if more else ""
            fix = Fix("Indent with spaces", tuple(edit for edit, _ in self.odd_leads), self.is_tab_sure)
            self.found.error("bad-character", self.source.span(offset, offset + 1), message, help, fix)

    def _enter(self, line: _Line, column: int, is_list: bool) -> Slot:
        """The slot of the mapping or list that something at `column` belongs to."""
        levels, awaited, self.awaited = self.levels, self.awaited, None
        if awaited and (
            not levels or column > levels[-1].column or (column == levels[-1].column and is_list > levels[-1].is_list)
        ):
            levels.append(_Level(column, awaited, is_list))
            return awaited
        left = None
        while len(levels) > 1 and (
            levels[-1].column > column or (levels[-1].column == column and levels[-1].is_list > is_list)
        ):
            left = levels.pop()
        if (levels[-1].column, levels[-1].is_list) != (column, is_list):
            message = "This line is not in line with the ones it belongs with."
            help = "Keys of one group start in the same column, and so do the `-` of one list."
            self.found.error("bad-indentation", self._span(line), message, help)
            levels.append(_Level(column, (left or levels[-1]).slot, is_list))
        return levels[-1].slot

    def _entry(self, line: _Line) -> None:
        position, slot = self._dashes(line)
        entry = _ENTRY.match(line.text, position)
        assert entry
        key, after = entry["key"], entry.end()
        colon = _BAD_COLON.match(line.text, position)
        outline = slot or self.awaited or (self.levels[-1].slot if self.levels else None)
        is_meant = colon and (
            (key is None and slot is None)
            or any(colon["key"] in s.keys for s in (outline, *(lv.slot for lv in self.levels)) if s)
        )
        if colon and is_meant and (slot is None or colon["key"] in slot.keys):
            key, after = colon["key"], colon.end()
            report_missing_space(self.found, self._span(line, *colon.span("colon")), ":")
        elif slot and slot.text_only:
            key, after = None, position
        if key is not None:
            slot = self._enter(line, line.indent + position, False).under(key.strip("\"'"))
        elif slot is None:
            if self.awaited and line.text.startswith(("[", "{")):
                slot, self.awaited = self.awaited, None
            else:
                return self._stray(line)
        self._value(line, after, slot, self.levels[-1].column if self.levels else -1)
        return None

    def _dashes(self, line: _Line) -> tuple[int, Slot | None]:
        position, slot = 0, None
        lists = [self.awaited, *(level.slot for level in self.levels if level.is_list and level.column == line.indent)]
        if (bad := _BAD_DASH.match(line.text)) and any(s and s.item and not s.text for s in lists):
            report_missing_space(self.found, self._span(line, 0, bad.end()), "-")
            self.awaited = self._enter(line, line.indent, True).under(0)
            return bad.end(), self.awaited
        while dash := re.compile(r"-(?:[ \t]+|$)").match(line.text, position):
            slot = self.awaited = self._enter(line, line.indent + position, True).under(0)
            position = dash.end()
        return position, slot

    def _stray(self, line: _Line) -> None:
        self._below(line.indent)
        while self.n < len(self.lines) and not self._starts_entry(self.lines[self.n]):
            self.n += 1
        if _FENCE.match(line.text):
            help = "Remove it, and whatever else was copied from round the prompt."
            return self.found.error("code-fence", self._span(line), _FENCE_MESSAGE, help)
        help = "Each line is `key: value` or a `- item`. For text of several lines, write `|` after the key and indent."
        return self.found.error("yaml-syntax", self._span(line), "This line belongs to no key.", help)

    def _below(self, column: int) -> list[_Line]:
        """Take the following lines that are indented past `column`."""
        first = self.n
        while self.n < len(self.lines) and (self.lines[self.n].indent > column or self.lines[self.n].text[0] in "]}"):
            self.n += 1
        return self.lines[first : self.n]

    def _value(self, line: _Line, start: int, slot: Slot, column: int) -> None:
        text = line.text[start:]
        if header := _BLOCK_HEADER.fullmatch(text):
            self.awaited = None
            if odd := re.search(r"[^\S \t]\s*$", text):
                span = self._span(line, start + odd.start(), len(line.text))
                message = f"There is an invisible {character_name(odd[0][0])} at the end of this line."
                self.found.error("bad-character", span, message, "", span.fix("Remove it", ""))
            return self._block(column, int(header[1] or 0))
        first = self.n
        if not text.strip() or text.startswith("#"):
            self.awaited = slot
            following = self.lines[first] if first < len(self.lines) else None
            if not (following and following.indent > column and _is_text(following, slot)):
                return None
            line, start = following, 0
        below = self._below(column)
        if start and text[0] not in "\"'[{":
            keyed = next((n for n, other in enumerate(below) if self._is_known_key(other, slot)), None)
            if keyed is not None:
                self.n, below = first + keyed, below[:keyed]
        self.awaited = None
        while below and below[-1].text.startswith("#") and start:
            below.pop()
        self._indentation([(other, other.lead) for other in below])
        if not any(other.lead.strip(" ") for other in below):
            last = below[-1] if below else line
            inline.examine(self.found, self.source.span(line.start + start, last.start + len(last.text)), slot, column)
        return None

    def _is_known_key(self, line: _Line, slot: Slot) -> bool:
        entry = _ENTRY.match(line.text)
        key = entry and entry["key"]
        if not key or not self.levels:
            return False
        known = [slot, *(s for level in self.levels for s in (level.slot, level.slot.under(0)))]
        return any(key in s.keys for s in known) or bool(self.levels[-1].slot.value and re.fullmatch(r"[a-z_\d]+", key))

    def _starts_entry(self, line: _Line) -> bool:
        """Whether a line that follows some text is meant as the file's next key or item."""
        if not line.lead and re.match(r"(?:---|\.\.\.)\s*$", line.text):
            return True
        level = next((lv for lv in reversed(self.levels) if lv.column <= line.indent + 1), None)
        if re.match(r"-\s", line.text):
            return any(lv.is_list and abs(lv.column - line.indent) < 2 and self._fits(line, lv) for lv in self.levels)
        key = re.match(r"""["']?([\w-]+)["']? *[:：]""", line.text)
        if not key or not level:
            return bool(key)
        return key[1].islower() or bool(level.slot.value or closest(key[1], level.slot.keys, 0.85))

    @staticmethod
    def _fits(line: _Line, level: _Level) -> bool:
        return level.slot.under(0).text or bool(re.match(r"-\s+(?:\{|[\w-]+ *[:：])", line.text))

    def _block(self, column: int, explicit: int) -> None:
        first = self.n
        while self.n < len(self.lines):
            line = self.lines[self.n]
            if line.indent <= column and self._starts_entry(line):
                break
            self.n += 1
        body = self.lines[first : self.n]
        while body and body[-1].indent <= column and body[-1].text.startswith("#"):
            body.pop()
        inside = next((line for line in body if line.indent > column), None)
        if not inside:
            indent = column + 2
        elif inside.lead.startswith(" " * (column + 1)):
            indent = len(inside.lead) - len(inside.lead.lstrip(" "))
        else:
            indent = min(line.indent for line in body if line.indent > column)
        indent = column + explicit if explicit else indent
        short = [line for line in body if line.indent < indent]
        if short and short[0] is body[-len(short)] and all(self._is_known_key(line, Slot()) for line in short[:1]):
            self.n, short = first + len(body) - len(short), []  # the next key, out of line
            body = self.lines[first : self.n]
        # Past the block's own indentation, a tab is part of the text.
        self._indentation([(line, self._block_lead(line, indent)) for line in body])
        if short:
            report_under_indented(self.found, [self._span(line) for line in short], indent)

    def _block_lead(self, line: _Line, indent: int) -> str:
        cuts = (line.lead[:n] for n in range(min(len(line.lead), 200) + 1))
        return next((lead for lead in cuts if len(self._spaces(lead)) >= indent), line.lead)


def _is_text(line: _Line, slot: Slot) -> bool:
    """Whether the line below a key starts its text, and not a mapping or a list."""
    entry = _ENTRY.match(line.text)
    is_structure = (entry and entry[0]) or line.text.startswith(("#", "[", "{")) or _BAD_COLON.match(line.text)
    return slot.text_only or (slot.text and not is_structure)


def report_missing_space(found: Findings, span: Span, sign: str) -> None:
    """`span` is what stands in place of `sign` and a space."""
    odd = next((c for c in span.text if c not in f"{sign} "), None)
    fix = span.fix(f"Write `{sign}` and a space", sign + " " * (span.end < span.source.line_end(span.end)))
    if odd:
        message = f"YAML needs a plain `{sign}` and a space here, not a {character_name(odd)}."
        found.error("bad-character", span, message, "", fix)
    else:
        found.error("missing-space", span, f"YAML needs a space after this `{sign}`.", "", fix)


def report_under_indented(found: Findings, lines: list[Span], indent: int) -> None:
    source = lines[0].source
    effect = "YAML takes it for a comment and drops it" if lines[0].text.startswith("#") else "the text ends before it"
    message = f"This line is indented less than the `|` or `>` text it stands in, so {effect}."
    help = "If it is meant as a comment, move it above the text's key." if lines[0].text.startswith("#") else ""
    edits = tuple(Edit(source.line_start(line.start), line.start, " " * indent) for line in lines)
    found.error("under-indented", lines[0], message, help, Fix("Indent it like the rest of the text", edits, False))


def explain(source: Source, slot: Slot) -> Findings:
    """The mistakes in how the file is laid out. There may be none."""
    return _Lines(source, slot).run()
