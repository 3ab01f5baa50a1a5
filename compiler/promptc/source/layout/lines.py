"""A file's lines, and the characters that they are indented with."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...diagnostics import Edit, Findings, Fix, Source, Span
from ..advice import character_name

_LINE = re.compile(r"(?m)^([^\S\n]*[\u200b\ufeff]*[^\S\n]*)(.*)")
_ODD_BLANK_LINE = re.compile(r"(?m)^ ?([^\S \n])[^\S\n]*$")


@dataclass(slots=True)
class Line:
    source: Source
    start: int
    """The offset of `text`, which is what follows `lead`."""
    lead: str
    text: str
    indent: int
    """How many spaces `lead` stands for."""

    def span(self, start: int = 0, end: int | None = None) -> Span:
        return self.source.span(self.start + start, self.start + (len(self.text.rstrip()) if end is None else end))

    @property
    def is_comment(self) -> bool:
        return self.text.startswith("#")


class Lines:
    """The lines that are not blank, to be taken in order."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._tab = min(re.findall(r"(?m)^( {2,})[^\s#]", source.text), default="  ")
        self._odd = [(Edit(*blank.span(), ""), blank.start(1)) for blank in _ODD_BLANK_LINE.finditer(source.text)]
        matches = (match for match in _LINE.finditer(source.text) if match[2])
        self.all = [Line(source, m.start(2), m[1], m[2], len(self._spaces(m[1]))) for m in matches]
        self.taken = 0

    @property
    def has_tabs(self) -> bool:
        """Whether any stands in the indentation that was checked."""
        return any("\t" in self.source.text[start:end] for (start, end, _), _ in self._odd)

    def peek(self) -> Line | None:
        return self.all[self.taken] if self.taken < len(self.all) else None

    def ahead(self) -> Iterator[Line]:
        return (self.all[n] for n in range(self.taken, len(self.all)))

    def take(self) -> Line | None:
        line = self.peek()
        self.taken += 1
        return line

    def take_while(self, belongs: Callable[[Line], object]) -> list[Line]:
        first = self.taken
        while (line := self.peek()) and belongs(line):
            self.taken += 1
        return self.all[first : self.taken]

    def put_back(self, lines: list[Line], kept: int) -> list[Line]:
        """Keep the first few of the lines that were just taken."""
        self.taken -= len(lines) - kept
        return lines[:kept]

    def _spaces(self, lead: str) -> str:
        if not lead.strip(" "):
            return lead
        return "".join({"\t": self._tab, "\u3000": "  ", "\u200b": "", "\ufeff": ""}.get(c, " ") for c in lead)

    def check_lead(self, line: Line, block_indent: int | None = None) -> None:
        """Note odd characters in a line's indentation. Past a block's own, a tab is part of the text."""
        lead = line.lead
        if block_indent is not None and lead.strip(" "):
            cuts = (lead[:n] for n in range(min(len(lead), 200) + 1))
            lead = next((cut for cut in cuts if len(self._spaces(cut)) >= block_indent), lead)
        if odd := re.search("[^ ]", lead):
            start = line.start - len(line.lead)
            self._odd.append((Edit(start, start + len(lead), self._spaces(lead)), start + odd.start()))

    def report_leads(self, found: Findings) -> None:
        """Once a file, with a fix for all of them."""
        if self._odd:
            offset, more = min(self._odd)[1], len(self._odd) - 1
            message = f"This line is indented with {character_name(self.source.text[offset])}, not with spaces."
            help = f"So {'is 1 more line' if more == 1 else f'are {more} more lines'} below." if more else ""
            # Among lines that are indented with spaces, a tab may stand for any of their levels.
            is_mixed = self.has_tabs and any(line.lead.startswith(" ") for line in self.all)
            fix = Fix("Indent with spaces", tuple(edit for edit, _ in self._odd), sure=not is_mixed)
            found.error("bad-character", self.source.span(offset, offset + 1), message, help, fix)
