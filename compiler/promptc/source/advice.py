"""The messages and fixes for slips that can show both in a file that parses and in one that does not."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence

from ..diagnostics import Edit, Findings, Fix, Offer, Span
from .nodes import Node, Slot
from .writer import DOUBTFUL_ESCAPE, SUSPECT_ESCAPE, flow, quoted

LIST_LINE = re.compile(r"(?:[-*+•]|(?:\d{1,2}|[a-hA-H])[.)]|#{1,6})(?: |$)|```|~~~|\|")
"""The start of a line that needs to be a line of its own: an item, a heading, a fence or a table row."""

KEY_IN_TEXT = re.compile(r"\b(\w+)(?: *[:：=]| \[| (?:number|boolean|yes|no)$)")
"""A word in unquoted text that is followed by what follows a key."""

_COMMENT = re.compile(r"  #(?: .*)?$")
_SPACE_ESCAPES = {"\\t": ("a tab", "\\x09"), "\\n": ("a line break", "\\x0a")}
_QUOTED_ITEM = re.compile(r"""(?<!\w)["'“‘](.{1,100}?)["'”’](?!\w)""")
_SEPARATORS = (r"(?:^| )- ", r"\][, ]*\[", "[;；]", r"\|", ",? or |, |[、，،]", ",", "/", " ")
"""What people put between items. The first of these that a text holds is the one meant."""


def without_comment(span: Span) -> Span:
    """`span` less trailing white space, and less a comment of the one kind that cannot be mistaken for text."""
    return span._replace(end=span.start + len(_COMMENT.sub("", span.text.rstrip()).rstrip()))


def as_text(span: Span, column: int, *, sure: bool = True) -> Fix:
    """Quotes for one line, or `|` for several. `column` is that of the key, or of the `-`, that `span` belongs to."""
    source = span.source
    before = source.text[source.line_start(span.start) : span.start]
    if "\n" not in span.text and before.strip():
        return span.fix("Put quotes round the text", quoted(span.text), sure=sure)
    return as_block(span, column, span.text, sure=sure)


def as_block(span: Span, column: int, text: str, *, sure: bool = True) -> Fix:
    source = span.source
    lead = source.text[source.line_start(span.start) : span.start]
    first, _, rest = text.partition("\n")
    lines = textwrap.dedent(lead + text)
    if lead.strip() or lines.startswith(" "):
        lines = f"{first}\n{textwrap.dedent(rest)}"
        sure = sure and bool(lead.strip())
    body = textwrap.indent(lines.rstrip("\n"), " " * (column + 2))
    start = len(source.text[: span.start].rstrip())
    opening = source.text[source.line_start(start) : start]
    header = "|" if re.search(r"\b(?:template|user|assistant|system):$", opening) else "|-"
    sure = sure and opening.endswith(":")
    return source.span(start, span.end).fix(
        "Write `|`, and the text indented below it", f" {header}\n{body}", sure=sure
    )


def items_in(text: str) -> list[str]:
    """The items of a list that was typed without YAML's brackets, or with other signs between them."""
    text = re.sub(r"^[\[({［]+(.*?)[\])}］]+[.,;]?$", r"\1", text.strip())
    if len(in_quotes := _QUOTED_ITEM.findall(text)) > 1:
        return in_quotes
    separator = next((sign for sign in _SEPARATORS if re.search(sign, text)), ",")
    return [item.strip() for item in re.split(separator, text) if item.strip()]


def as_list(span: Span, items: list[str], *, sure: bool) -> Fix:
    title = "Put commas between the items" if span.text.startswith("[") else "Put it between `[` and `]`"
    return span.fix(title, flow(items), sure=sure)


def as_long_form(words: Span, slot: Slot, column: int, indent: int) -> Fix:
    """A short form's words on a line of their own, under their key. `column` is that of the key above them."""
    source, key = words.source, slot.short_key
    before = source.text[source.line_start(words.start) : words.start]
    start = words.start - len(before) + len(before.rstrip())
    line = f"{' ' * indent}{key}: {shifted(words.text, indent - column)}"
    return source.span(start, words.end).fix(f"Move the words to `{key}:`", f"\n{line}" if before.strip() else line)


def report_short_form(found: Findings, key: Span, slot: Slot, fix: Offer) -> None:
    message = f"This key cannot be added while the words above stand alone. They need a key too, `{slot.short_key}`."
    found.error("short-form", key, message, "", fix)


def shifted(text: str, columns: int) -> str:
    """Every line after the first, moved to the right, or to the left as far as it can go."""
    return re.sub(r"\n( *)(?=.)", lambda lead: "\n" + " " * (len(lead[1]) + columns), text)


def report_needs_quotes(
    found: Findings, span: Span, column: int, *, sure: bool = True, likelier: Sequence[Fix | None] = ()
) -> None:
    """Text that YAML takes for structure. `likelier` has the fixes for what else it may be meant as."""
    text = span.text
    if text.startswith(("'", '"')):
        mark, message = span, "This text starts with a quote mark, so YAML expects it to end at the next one."
    elif text.startswith(("- ", "? ", *"[]{}&*!|>@`%,#")):
        mark = span._replace(end=span.source.line_end(span.start)) if "\n" in text else span
        sign = "a backtick" if text[0] == "`" else f"`{text[0]}`"
        message = f"This text starts with {sign}, which has a special meaning in YAML."
    elif colon := re.search(r":(?=\s|$)", text):
        mark = span.source.span(span.start + colon.start(), span.start + colon.end())
        message = "This colon makes YAML read the text before it as a key."
    elif lost := re.search(r"(?<=\s)#.*", text):
        mark = span.source.span(span.start + lost.start(), span.start + lost.end())
        return report_cut(found, mark, as_text(span, column, sure=False))
    else:
        mark, message = span, "YAML does not read this as one text."
    help = "" if sure or likelier else "If all of it is meant as text, write it as below."
    return found.error("needs-quotes", mark, message, help, [*likelier, as_text(span, column, sure=sure)])


def report_cut(found: Findings, lost: Span, fix: Fix | None) -> None:
    help = "If it is a comment, type two spaces before the `#` and one after it, on the same line as the key."
    offer = [fix]
    if fix and not fix.sure and lost.source.text[lost.source.line_start(lost.start) : lost.start].strip():
        start = len(lost.source.text[: lost.start].rstrip())
        offer.append(lost._replace(start=start).fix("Keep it as a comment", f"  # {lost.text[1:].lstrip()}"))
    found.error("cut-by-comment", lost, "YAML takes this for a comment, so it would be cut from the text.", help, offer)


def report_backslash(found: Findings, span: Span, offset: int) -> None:
    """`span` is double-quoted text, and the backslash `offset` characters into it may not be meant as an escape."""
    inner, mark = span.text[1:-1], span.source.span(span.start + offset, span.start + offset + 2)
    has_real_escapes = re.search(r'\\"|(?<=.)\\\\|\\n(?![a-z])|\n', inner) or any(
        re.search(r"\\[nt]", word)
        and not (re.search(r"\\[^nt]", word) or SUSPECT_ESCAPE.search(word) or DOUBTFUL_ESCAPE.search(word))
        for word in inner.split()
    )
    offer = [span.fix("Use single quotes, which keep backslashes", "'" + inner.replace("'", "''") + "'")]
    if has_real_escapes:
        offer = [mark.fix("Type the backslash twice, which keeps it", f"\\{mark.text}", sure=False)]
    name, code = _SPACE_ESCAPES.get(mark.text, ("another character", ""))
    if code and (has_real_escapes or not SUSPECT_ESCAPE.search(span.text)):
        offer.append(mark.fix(f"If {name} is meant, write `{code}`", code))
    message = f"Between double quotes, `{mark.text}` is a code for {name}, so this text would be changed."
    help = "Text below a `|` has no such codes." if len(offer) > 1 or has_real_escapes else ""
    found.error("backslash", mark, message, help, offer)


def character_name(character: str) -> str:
    """With its article, as in "a tab"."""
    if character == "\t":
        return "a tab"
    names = {"\x85": "next-line mark", "\u2028": "line separator", "\ufeff": "byte-order mark"}
    name = names.get(character) or unicodedata.name(character, "control character").lower()
    return f"{'an' if name[0] in 'aeio' else 'a'} {name} (U+{ord(character):04X})"


def report_odd_ending(found: Findings, line: Span) -> bool:
    """YAML lets only plain spaces follow a `|`, a closing quote or a closing bracket."""
    if odd := re.compile(r"[^\S \t\n]").search(line.text, len(line.text.rstrip())):
        span = line._replace(start=line.start + odd.start())
        message = f"This line ends in an invisible character, {character_name(odd[0])}."
        found.error("bad-character", span, message, "", span.fix("Remove it", ""))
    return bool(odd)


def report_missing_space(found: Findings, span: Span, sign: str) -> None:
    """`span` is what stands in place of `sign` and a space."""
    odd = next((c for c in span.text if c not in f"{sign} "), None)
    fix = span.fix(f"Write `{sign}` and a space", sign if span.end == span.source.line_end(span.end) else f"{sign} ")
    if odd:
        message = f"YAML needs a plain `{sign}` and a space here, not {character_name(odd)}."
        found.error("bad-character", span, message, "", fix)
    else:
        found.error("missing-space", span, f"YAML needs a space after this `{sign}`.", "", fix)


def indented(title: str, columns: Mapping[Span, int], *, sure: bool) -> Fix:
    """Each span, which starts a line's text, moved to its column."""
    edits = (Edit(line.source.line_start(line.start), line.start, " " * column) for line, column in columns.items())
    return Fix(title, tuple(edits), sure)


def report_under_indented(found: Findings, columns: Mapping[Span, int], *others: Fix, sure: bool = False) -> None:
    """`columns` says where each line should start."""
    first = next(iter(columns))
    effect = "YAML takes it for a comment and drops it" if first.text.startswith("#") else "the text ends before it"
    message = f"This line is indented less than the `|` or `>` text it stands in, so {effect}."
    what = "it" if len(columns) == 1 else f"these {len(columns)} lines"
    fix = indented(f"Indent {what} like the rest of the text", columns, sure=sure)
    found.error("under-indented", first, message, "", [fix, *others])


def report_false_bar(found: Findings, span: Span, column: int) -> bool:
    """Report unquoted text whose first line is a character that only looks like `|`."""
    if not (false_bar := re.match(r"[｜¦│Il\\/!] *\n\s*", span.text)):
        return False
    bar = span._replace(end=span.start + 1)
    offer = [bar.fix("Write `|`", "|")]
    if bar.text == "I":
        offer.append(as_block(span, column, f"I {span.text[false_bar.end() :]}")._replace(title="Keep it as a word"))
    message = f"YAML needs the upright bar `|` here, not `{bar.text}`."
    found.error("bad-character", bar, message, "", offer)
    return True


def lines_of(key: Node, value: Node) -> Span:
    """The whole lines of a pair in a block mapping."""
    source = key.source
    return source.span(source.line_start(key.start), source.line_end(max(value.span.end, key.end)) + 1)


def report_unclosed(found: Findings, span: Span) -> None:
    line = span.source.span(span.start, span.source.line_end(span.start))
    fix = line.fix("Close the quote", line.text.rstrip().removesuffix("”") + span.text[0], sure=False)
    found.error("unclosed-quote", line._replace(end=line.start + 1), "This quote is never closed.", "", fix)
