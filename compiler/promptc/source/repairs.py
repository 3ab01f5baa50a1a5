"""Fixes that work on a file's characters, and so also where it gives no tree for `edits`."""

import re
import textwrap
from collections.abc import Mapping

from ..diagnostics import Edit, Fix, Span
from .nodes import Node, Slot
from .writer import in_quotes


def without_comment(span: Span) -> Span:
    """`span` less trailing white space, and less a comment of the one kind that cannot be mistaken for text."""
    return span.part(0, len(re.sub(r"  #(?: .*)?$", "", span.text.rstrip()).rstrip()))


def as_text(span: Span, column: int, *, sure: bool = False) -> Fix:
    """Quotes for one line, or `|` for several. `column` is that of the key, or of the `-`, that `span` belongs to."""
    if "\n" not in span.text and span.lead.strip():
        return span.fix("Put quotes round the text", in_quotes(span.text), sure=sure)
    return as_block(span, column, span.text, sure=sure)


def as_block(span: Span, column: int, text: str, *, sure: bool = False) -> Fix:
    """`text`, below a `|`, in place of `span`."""
    lead = span.lead
    first, _, rest = text.partition("\n")
    lines = textwrap.dedent(lead + text)
    if lead.strip() or lines.startswith(" "):
        lines = f"{first}\n{textwrap.dedent(rest)}"
        sure = sure and bool(lead.strip())
    body = textwrap.indent(lines.rstrip("\n"), " " * (column + 2))
    value = span.with_gap
    header = "|" if re.search(r"\b(?:template|user|assistant|system):$", value.lead) else "|-"
    sure = sure and value.lead.endswith(":")
    return value.fix("Write `|`, and the text indented below it", f" {header}\n{body}", sure=sure)


def as_long_form(words: Span, slot: Slot, column: int, indent: int) -> Fix:
    """A short form's words on a line of their own, under their key. `column` is that of the key above them."""
    key, lead = slot.short_key, words.lead
    value = words._replace(start=words.start - len(lead) + len(lead.rstrip()))
    line = f"{' ' * indent}{key}: {shifted(words.text, indent - column)}"
    return value.fix(f"Move the words to `{key}:`", f"\n{line}" if lead.strip() else line, sure=True)


def shifted(text: str, columns: int) -> str:
    """Every line after the first, moved to the right, or to the left as far as it can go."""
    return re.sub(r"\n( *)(?=.)", lambda lead: "\n" + " " * (len(lead[1]) + columns), text)


def indented(title: str, columns: Mapping[Span, int], *, sure: bool) -> Fix:
    """Each span, which starts a line's text, moved to its column."""
    edits = (Edit(line.source.line_start(line.start), line.start, " " * column) for line, column in columns.items())
    return Fix(title, tuple(edits), sure)


def lines_of(key: Node, value: Node) -> Span:
    """The whole lines of a pair in a block mapping."""
    source = key.source
    return source.span(source.line_start(key.start), source.line_end(max(value.span.end, key.end)) + 1)
