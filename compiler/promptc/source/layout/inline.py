"""Says what is wrong with one value that is not a `|` block, by asking the parser about that value alone."""

import re
import textwrap

from ...diagnostics import Findings, Fix, Source, Span
from ..advice import report_backslash, report_false_bar, report_needs_quotes, report_odd_ending, report_unclosed
from ..nodes import Map, Node, Scalar, Slot
from ..parser import Unreadable, parse
from ..repairs import as_block, as_list, items_in, without_comment
from ..writer import in_quotes, in_single_quotes, quote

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
    elif not (report_false_bar(found, span, column) or (not slot.text and _not_text(found, span, slot, column))):
        _text(found, span, slot, column, node)


def _not_text(found: Findings, span: Span, slot: Slot, column: int) -> bool:
    """Report a list or a group of keys that is not laid out as one."""
    text = span.text
    if key := re.match(r"\[[^\[\]]*\](,? +)(?=\w+: )", text):
        gap = span.part(*key.span(1))
        fix = gap.fix("Move it to the next line", "\n" + " " * column)
        found.error("yaml-syntax", span._replace(start=gap.end), "Each key needs a line of its own.", "", fix)
    elif slot.item and slot.item.text_only and "\n" not in text and not _is_one_flow_list(text):
        found.error(
            "wrong-type", span, "YAML cannot read this as a list.", "", as_list(span, items_in(text), sure=False)
        )
    elif re.match(r"- |[\w-]+:(?: |$)", text):
        found.error("yaml-syntax", span, "This cannot start on the line of its key.", "", _on_next_line(span, column))
    else:
        return False
    return True


def _text(found: Findings, span: Span, slot: Slot, column: int, node: Node | None) -> None:
    text = span.text
    if text[0] in "\"'":
        _quoted(found, span, column)
    elif text[0] in "[{" and not slot.text_only and not text.startswith(("{{", "{%", "{#")) and _is_flow(text, slot):
        _flow(found, span, slot)
    elif (header := re.match(r"[|>][-+]?\s+", text)) and ("\n" in text or text.count("|") == 1):
        fix = as_block(span, column, text[header.end() :], sure=text[0] == "|")
        found.error("yaml-syntax", span, f"Text cannot start on the same line as `{text[0]}`.", "", fix)
    else:
        keys = _as_keys(span, slot, column) if slot.text and slot.keys else []
        report_needs_quotes(found, span, column, sure=not _may_be_yaml(span, node), likelier=keys)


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


def _on_next_line(span: Span, column: int) -> Fix:
    below = re.compile(rf".*\n( {{{column + 1},}})").match(span.source.text, span.start)
    gap = span.part(0, 0).with_gap
    return gap.fix("Move it to the next line", "\n" + (below[1] if below else " " * (column + 2)))


def _as_keys(span: Span, slot: Slot, column: int) -> list[Fix]:
    """For `How big. choices: [S, M]` or `How big (default: M)`, where a short form has keys on its own line."""
    words, *rest = re.split(rf"(?i)(?:^|[,;]?(?<! ) +\(?)({'|'.join(slot.keys)}): +", span.text)
    if not rest or "\n" in span.text:
        return []
    lines = [f"{slot.short_key}: {quote(words)}"] if words else []
    for key, value in zip(rest[::2], rest[1::2], strict=True):
        lines.append(f"{key.lower()}: {value.rstrip('.' if '(' in value else '.)')}")
    return [span.with_gap.fix("Give each key a line", "".join(f"\n{' ' * (column + 2)}{line}" for line in lines))]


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
        found.error("needs-quotes", span, message, "", span.fix("Type it twice", in_single_quotes(inner)))
    elif sign not in text[1:]:
        report_unclosed(found, span)
    else:
        sure = not is_closed and text.count(sign) % 2 == 0 and " #" not in text
        inside = [span.fix("Keep the inner quotes only", in_quotes(inner))] if is_closed and "\n" not in text else []
        if triple := re.fullmatch(rf"(?s){sign * 3}\s*(.*?)\s*{sign * 3}", text):
            inside = [as_block(span, column, triple[1])._replace(title="Write `|` in place of the quotes")]
        report_needs_quotes(found, span, column, sure=sure, likelier=inside)


def _flow(found: Findings, span: Span, slot: Slot) -> None:
    text = span.text
    opener, closer = text[0], "]" if text[0] == "[" else "}"
    with_commas = re.sub(rf"(?<![,{{ ]) +(?=(?:{'|'.join(slot.keys)}): )", ", ", text) if slot.keys else text
    if text.count(opener) > text.count(closer):
        closed = re.sub(r"^([^({]*)[)}]$", r"\1", text) + closer
        fix = span.fix(f"Add `{closer}` after the last item", closed, sure=False)
        found.error("yaml-syntax", span, f"This `{opener}` is never closed.", "", fix)
    elif with_commas != text and _alone(with_commas):
        fix = span.fix("Put a comma before each key", with_commas)
        found.error("yaml-syntax", span, "Between `{` and `}`, keys are separated by commas.", "", fix)
    else:
        quotes = _with_quoted_values(span) if text.endswith(closer) else None
        message = f"Something between `{opener}` and `{closer}` holds a character that has a special meaning in YAML."
        help = "Put quotes round each value that is more than plain words, and a comma between values."
        found.error("needs-quotes", span, message, "" if quotes else help, quotes)


def _with_quoted_values(span: Span) -> Fix | None:
    """For a list or a mapping in brackets, if it is clear where each of its values ends."""
    text = span.text
    if re.search(r"""["'\n]|: *\[|,\S|, +,""", text):
        return None
    if text[0] == "[":
        items = [quote(item.strip(), in_flow=True) for item in text[1:-1].split(",")]
    else:
        pairs = (item.strip().partition(": ") for item in re.split(r", (?=[\w-]+: )", text[1:-1]))
        items = [f"{key}: {quote(value, in_flow=True)}" for key, _, value in pairs]
    rewritten = text[0] + ", ".join(items) + text[-1]
    return span.fix("Put quotes round it", rewritten) if rewritten != text and _alone(rewritten) else None
