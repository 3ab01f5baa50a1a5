"""Says what is wrong with one value that is not a `|` block, by asking the parser about that value alone."""

import re
import textwrap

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
    elif slot.text_only and _is_structure_below(span):
        _structure_below(found, span, column)
    elif not (report_false_bar(found, span) or (not slot.text and _not_text(found, span, slot))):
        _text(found, span, slot, column, node)


def _not_text(found: Findings, span: Span, slot: Slot) -> bool:
    """Report a list or a group of keys that is not laid out as one."""
    text = span.text
    help = "Press Enter before it, and indent it like the lines that it belongs with."
    if before_key := re.match(r"\[[^\[\]]*\],? +(?=\w+: )", text):
        found.error("yaml-syntax", span.part(before_key.end(), len(text)), "Each key needs a line of its own.", help)
    elif slot.item and slot.item.text_only and "\n" not in text and not _is_one_flow_list(text):
        found.error("wrong-type", span, "YAML cannot read this as a list.", LIST_HELP)
    elif re.match(r"- |[\w-]+:(?: |$)", text):
        found.error("yaml-syntax", span, "This cannot start on the line of its key.", help)
    else:
        return False
    return True


def _text(found: Findings, span: Span, slot: Slot, column: int, node: Node | None) -> None:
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
        report_needs_quotes(found, span, column, sure=not _may_be_yaml(span, node))


def _is_one_flow_list(text: str) -> bool:
    """Not `[a], [b]`, `["a" "b"]` or `[a, b].`"""
    return text.startswith("[") and not re.search(r"""\][^\]]*[\]\w.,;]|["']\s+["']""", text)


def _is_structure_below(span: Span) -> bool:
    """Whether the lines below a key that takes text may as well be meant as keys, such as `en:` and `de:`."""
    lead = span.lead
    outer = re.findall(r"(?m)^(\S.*)(\n *- )?", textwrap.dedent(lead + span.text))
    keys = [re.match(r"(?:- )?([\w-]+(?: \w+)?):(?: |$)", line) for line, _ in outer]
    if lead.strip() or not all(keys):
        return False
    is_uniform = len(keys) > 1 and len({bool(dash) for _, dash in outer}) == 1
    return is_uniform or any(key and key[1][0].islower() for key in keys)


def _structure_below(found: Findings, span: Span, column: int) -> None:
    """Where YAML can read it, validation says more, since it knows the other meanings."""
    if not _alone("\n" + " " * span.source.column(span.start) + span.text):
        report_needs_quotes(found, span, column, sure=False)


def _may_be_yaml(span: Span, node: Node | None) -> bool:
    """Whether the author may have meant an anchor, a tag, a list or another key, and not text."""
    text = span.text
    if name := re.match(r"[&*]([\w-]+)", text):
        twin = ("*" if text[0] == "&" else "&") + name[1]
        return "\n" in text or bool(re.search(rf"[:-] +{re.escape(twin)}(?![\w-])", span.source.text))
    return bool(
        re.match(r"!!|!(?:include|ref|env)\b|\| |- (?:user|assistant|role):", text, re.IGNORECASE)
        or re.search(r" # |  #", text.rpartition("\n")[2])
        or (node and re.fullmatch(r"\[.*,.*\]", text))
    )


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
    elif is_closed:
        otherwise = "Text below a `|` needs no quotes round it, and may hold any."
        report_needs_quotes(found, span, column, sure=False, otherwise=otherwise)
    else:
        report_needs_quotes(found, span, column, sure=text.count(sign) % 2 == 0 and " #" not in text)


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
