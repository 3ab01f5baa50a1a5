"""Says what is wrong with one value that is not a `|` block, by asking the parser about that value alone."""

import re

from ...diagnostics import Findings, Source, Span
from ..advice import (
    LIST_HELP,
    long_form_help,
    report_backslash,
    report_false_bar,
    report_needs_quotes,
    report_odd_ending,
    report_unclosed,
)
from ..nodes import Map, Node, Scalar, Slot
from ..parser import Unreadable, parse
from ..repairs import as_block, without_comment
from ..writer import in_single_quotes, quote

_BAD_ESCAPE = re.compile(
    r"""(?<!\\)(?:\\\\)*(\\)"""
    r"""(?![0abtnvfre "/\\N_LP\t\n]|x[\da-fA-F]{2}|u[\da-cefA-CEF][\da-fA-F]{3}|U00[01][\da-fA-F]{5})"""
)
_LIST_HELP = f'{LIST_HELP} Quotes go round an item that is more than plain words, as in `["#billing", sales]`.'
_STARTS_LIKE_A_KEY = re.compile(r"(?:- )?[\w-]+:(?: |$)")
_KEY_OR_MESSAGE_BELOW = re.compile(r"\n *(?:- )?[a-z_]+:(?: |\n|$)")
_MAY_BE_YAML = re.compile(r"[&*][\w-]+(?:\s|$)|![!\w]|\||- \w+:|[\[{]\s*\w+:\s|\[.*,.*\]$|(?s:.*)(?: # |  #).*$")
"""An anchor, a tag, a message, keys, a list or a comment, which its author may not have meant as text."""


def _alone(text: str) -> Node | None:
    try:
        root, duplicates = parse(Source("", "k: " + text.replace("\n", "\n ")))
    except Unreadable as problem:
        if problem.is_past_limit:
            raise
        return None
    is_lossy = duplicates and text.startswith("\n")
    return root.at("k") if isinstance(root, Map) and len(root.pairs) == 1 and not is_lossy else None


def examine(found: Findings, whole: Span, slot: Slot, column: int) -> None:
    """`whole` runs from the value's start to the end of its last line."""
    if quote(whole.text) == whole.text:  # plain words
        return
    node = _alone(whole.text)
    span = without_comment(whole)
    text = span.text
    if isinstance(node, Scalar) or (node and not slot.text_only) or not text:
        return
    if span.text != whole.text and text[0] in "\"'[{" and _alone(text) and report_odd_ending(found, whole):
        return
    if column < 0:
        help = "A prompt's text goes indented below `template: |`."
        found.error("yaml-syntax", span, "This line belongs to no key.", help)
    elif slot.text_only and not span.lead.strip() and _STARTS_LIKE_A_KEY.match(text):
        if not _alone("\n" + span.lead + text):  # where YAML can read it, validation knows the other meanings
            report_needs_quotes(found, span, column, sure=False)
    elif not (report_false_bar(found, span) or (not slot.text and _not_text(found, span, slot))):
        _text(found, span, slot, column)


def _not_text(found: Findings, span: Span, slot: Slot) -> bool:
    """Report a list or a group of keys that is not laid out as one."""
    text = span.text
    if slot.item and slot.item.text_only and "\n" not in text:
        found.error("wrong-type", span, "YAML cannot read this as a list.", _LIST_HELP)
    elif re.match(r"- |[\w-]+:(?: |$)", text):
        help = "Press Enter before it, and indent it like the lines that it belongs with."
        found.error("yaml-syntax", span, "This cannot start on the line of its key.", help)
    elif not slot.item and text.startswith("{{"):
        help = "A name is declared without brackets, as in `customer: Their name.`"
        found.error("yaml-syntax", span.line, "YAML cannot read this as a key.", help)
    else:
        return False
    return True


def _text(found: Findings, span: Span, slot: Slot, column: int) -> None:
    text = span.text
    if text[0] in "\"'":
        _quoted(found, span, column)
    elif text[0] in "[{" and not slot.text_only and not text.startswith(("{{", "{%", "{#")) and _is_flow(text, slot):
        _flow(found, span)
    elif (header := re.match(r"[|>][-+]?\s+", text)) and ("\n" in text or text.count("|") == 1):
        fix = as_block(span, column, text[header.end() :], sure=text[0] == "|")
        found.error("yaml-syntax", span, f"Text cannot start on the same line as `{text[0]}`.", "", fix)
    elif slot.text and any(f"{key}: " in text.lower() for key in slot.keys):
        report_needs_quotes(found, span, column, sure=False, otherwise=long_form_help(slot))
    else:
        may_be_more = _MAY_BE_YAML.match(text) or _KEY_OR_MESSAGE_BELOW.search(text)
        report_needs_quotes(found, span, column, sure=slot.text and not may_be_more)


def _is_flow(text: str, slot: Slot) -> bool:
    """Where text would do too, `[draft] Reply` is text."""
    return not slot.text or bool(re.fullmatch(r"\[[^\[\]]*,[^\[\]]*\]?|\{\s*\w+:.*", text, re.DOTALL))


def _quoted(found: Findings, span: Span, column: int) -> None:
    text, sign = span.text, span.text[0]
    inner = text[1:-1]
    is_closed = len(text) > 1 and text.endswith(sign)
    if sign == '"' and is_closed and (bad := _BAD_ESCAPE.search(text) or re.search(r'(\\)"$', text)):
        report_backslash(found, span, bad.start(1))
    elif sign == "'" and is_closed and "'" in inner and "'" not in re.sub(r"(?<=\w)'(?=\w)", "", inner):
        message = "An apostrophe ends these single quotes too early."
        found.error("needs-quotes", span, message, "", span.fix("Type it twice", in_single_quotes(inner), sure=True))
    elif sign not in text[1:]:
        report_unclosed(found, span)
    else:
        otherwise = "Text below a `|` needs no quotes round it, and may hold any."
        report_needs_quotes(found, span, column, sure=False, otherwise=otherwise)


def _flow(found: Findings, span: Span) -> None:
    """Report a list or a group of keys in brackets that YAML cannot read."""
    text = span.text
    opener, closer, example = "{", "}", '{description: "Size: S or M", default: S}'
    if text[0] == "[":
        opener, closer, example = "[", "]", '["#billing", sales]'
    help = f"Commas separate the values, and quotes go round any that is more than plain words, as in `{example}`."
    if text.count(opener) > text.count(closer):
        found.error("yaml-syntax", span, f"This `{opener}` is never closed.", help)
    else:
        found.error("needs-quotes", span, f"YAML cannot read what is between `{opener}` and `{closer}`.", help)
