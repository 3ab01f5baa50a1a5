"""The messages for slips that can show both in a file that parses and in one that does not."""

import re
import unicodedata
from collections.abc import Mapping

from ..diagnostics import Findings, Fix, Offer, Span
from .nodes import Slot
from .repairs import as_text, indented
from .writer import DOUBTFUL_ESCAPE, SUSPECT_ESCAPE, in_single_quotes

KEY_IN_TEXT = re.compile(r"\b(\w+)(?: *[:：=]| \[| (?:number|boolean|yes|no)$)")
"""A word in unquoted text that is followed by what follows a key."""

LIST_HELP = "A list has commas between `[` and `]`, as in `[small, large]`, or one item a line, each after `- `."

_SPACE_ESCAPES = {"\\t": ("a tab", "\\x09"), "\\n": ("a line break", "\\x0a")}


def report_short_form(found: Findings, key: Span, slot: Slot, fix: Offer) -> None:
    message = f"This key cannot be added while the words above stand alone. They need a key too, `{slot.short_key}`."
    found.error("short-form", key, message, "", fix)


def long_form_help(slot: Slot) -> str:
    """How to give more keys to something that also has a short form."""
    return f"Each key has a line of its own, indented below the name, as in `{slot.short_key}: …`."


def report_needs_quotes(found: Findings, span: Span, column: int, *, sure: bool, otherwise: str = "") -> None:
    """Report text that YAML takes for structure. `otherwise` says how to write what else it may be meant as."""
    text = span.text
    if text.startswith(("'", '"')):
        mark, message = span, "This text starts with a quote mark, so YAML expects it to end at the next one."
    elif text.startswith(("- ", "? ", *"[]{}&*!|>@`%,#")):
        mark = span.line if "\n" in text else span
        sign = "a backtick" if text[0] == "`" else f"`{text[0]}`"
        message = f"This text starts with {sign}, which has a special meaning in YAML."
    elif colon := re.search(r":(?=\s|$)", text):
        mark = span.part(*colon.span())
        message = "This colon makes YAML read the text before it as a key."
    elif lost := re.search(r"(?<=\s)#.*", text):
        return report_cut(found, span.part(*lost.span()), as_text(span, column, sure=False))
    else:
        mark, message = span, "YAML does not read this as one text."
    help = "" if sure else f"{otherwise} If all of it is meant as text, write it as below.".lstrip()
    return found.error("needs-quotes", mark, message, help, as_text(span, column, sure=sure))


def report_cut(found: Findings, lost: Span, fix: Fix | None) -> None:
    help = "If it is a comment, type two spaces before the `#` and one after it, on the same line as the key."
    offer = [fix]
    if fix and lost.lead.strip():
        offer.append(lost.with_gap.fix("Keep it as a comment", f"  # {lost.text[1:].lstrip()}"))
    found.error("cut-by-comment", lost, "YAML takes this for a comment, so it would be cut from the text.", help, offer)


def report_backslash(found: Findings, span: Span, offset: int) -> None:
    """`span` is double-quoted text, and the backslash `offset` characters into it may not be meant as an escape."""
    inner, mark = span.text[1:-1], span.part(offset, offset + 2)
    has_real_escapes = re.search(r'\\"|(?<=.)\\\\|\\n(?![a-z])|\n', inner) or any(
        re.search(r"\\[nt]", word)
        and not (re.search(r"\\[^nt]", word) or SUSPECT_ESCAPE.search(word) or DOUBTFUL_ESCAPE.search(word))
        for word in inner.split()
    )
    offer = [span.fix("Use single quotes, which keep backslashes", in_single_quotes(inner), sure=True)]
    if has_real_escapes:
        offer = [mark.fix("Type the backslash twice, which keeps it", f"\\{mark.text}")]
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
        found.error("bad-character", span, message, "", span.fix("Remove it", "", sure=True))
    return bool(odd)


def report_missing_space(found: Findings, span: Span, sign: str) -> None:
    """`span` is what stands in place of `sign` and a space."""
    odd = next((c for c in span.text if c not in f"{sign} "), None)
    ends_line = span.end == span.source.line_end(span.end)
    fix = span.fix(f"Write `{sign}` and a space", sign if ends_line else f"{sign} ", sure=True)
    if odd:
        message = f"YAML needs a plain `{sign}` and a space here, not {character_name(odd)}."
        found.error("bad-character", span, message, "", fix)
    else:
        found.error("missing-space", span, f"YAML needs a space after this `{sign}`.", "", fix)


def report_under_indented(found: Findings, columns: Mapping[Span, int], *others: Fix, sure: bool = False) -> None:
    """`columns` says where each line should start."""
    first = next(iter(columns))
    effect = "YAML takes it for a comment and drops it" if first.text.startswith("#") else "the text ends before it"
    message = f"This line is indented less than the `|` or `>` text it stands in, so {effect}."
    what = "it" if len(columns) == 1 else f"these {len(columns)} lines"
    fix = indented(f"Indent {what} like the rest of the text", columns, sure=sure)
    found.error("under-indented", first, message, "", [fix, *others])


def report_false_bar(found: Findings, span: Span) -> bool:
    """Report unquoted text whose first line is a character that only looks like `|`."""
    if not re.match(r"[｜¦│Il\\/!] *\n", span.text):
        return False
    bar = span.part(0, 1)
    is_a_bar = bar.text in "｜¦│"
    message = f"YAML needs the upright bar `|` here, not `{bar.text}`."
    help = "" if is_a_bar else "If it is part of the text, put quotes round the whole text."
    found.error("bad-character", bar, message, help, bar.fix("Write `|`", "|", sure=is_a_bar))
    return True


def report_unclosed(found: Findings, span: Span) -> None:
    line = span.line
    fix = line.fix("Close the quote", line.text.rstrip().removesuffix("”") + span.text[0], sure=False)
    found.error("unclosed-quote", line.part(0, 1), "This quote is never closed.", "", fix)
