"""Values between `[ ]` or `{ }` that YAML divides in other places than their author did."""

import re
from itertools import pairwise

from ...diagnostics import Findings, Span
from ..advice import LIST_HELP, report_missing_space
from ..nodes import List, Map, Node, Scalar, Slot
from ..writer import SEVERAL_ITEMS, in_quotes, quote

_WIDE_COMMA = re.compile("[、，،]")
_THOUSANDS = re.compile(r"(\D*)\d{1,3}(?:,\d{3})+(\D.*)?")
_PAIRS = {"(": ")", "“": "”", "«": "»", "「": "」", "（": "）"}
_MAY_SPLIT = re.compile(rf"[{''.join(_PAIRS)}]|{_WIDE_COMMA.pattern}|\d,\d")
_MOST_PIECES = 20
_LONGEST_WORDS = 70
"""A longer item is a sentence."""


def joined_items(found: Findings, node: List, key: Scalar) -> bool:
    """Report a list of words that has something other than YAML's commas between them, as `[a; b]` has."""
    items = _plain(node.items)
    if not items or len(items) < len(node.items) or "\n" in (typed := _text(items)).text:
        return False
    has_semicolon = node.flow and re.search("[;；]", typed.text)
    is_lone_choice = key.value == "choices" and len(items) == 1 and len(typed.text) < _LONGEST_WORDS
    if not (has_semicolon or (is_lone_choice and SEVERAL_ITEMS.search(typed.text))):
        return False
    report = found.error if has_semicolon and len(items) == 1 else found.warning
    message = f"YAML reads this as {'one item' if len(items) == 1 else 'items that end at the commas'}."
    keep = typed.fix("If that is meant, put quotes round each", ", ".join(in_quotes(item.value) for item in items))
    report("joined-items", typed, message, LIST_HELP, keep)
    return True


def split_items(found: Findings, node: List) -> None:
    typed = node.span.text
    if not _MAY_SPLIT.search(typed):
        return
    is_spaced = ", " in typed
    items, n = [], 0
    while n < len(node.items) and not found.full:
        run = _enclosed(node.items[n : n + _MOST_PIECES]) or _amount(node.items[n : n + _MOST_PIECES], is_spaced)
        if run:
            _report_split(found, run)
        elif isinstance(item := node.items[n], Scalar) and not item.style and _WIDE_COMMA.search(item.value):
            _report_wide(found, item.span)
        items.append(node.items[n])
        n += len(run) or 1
    node.items = items + node.items[n:]


def _plain(items: list[Node]) -> list[Scalar]:
    """The unquoted values that `items` start with."""
    plain = []
    for item in items:
        if not isinstance(item, Scalar) or item.style:
            break
        plain.append(item)
    return plain


def _text(run: list[Scalar]) -> Span:
    return run[0].source.span(run[0].start, run[-1].end)


def _enclosed(items: list[Node]) -> list[Scalar]:
    """The pieces of `Other (a, b)`, if `items` start with such."""
    plain = _plain(items)
    for opener, closer in _PAIRS.items() if plain else ():
        if plain[0].value.count(opener) > plain[0].value.count(closer):
            return next((plain[: n + 1] for n, item in enumerate(plain) if n and closer in item.value), [])
    return []


def _amount(items: list[Node], is_spaced: bool) -> list[Scalar]:
    """The pieces of `$1,000`, if `items` start with such. In a list with no spaces, `100,200` are two numbers."""
    run = _plain(items)
    for n, (left, right) in enumerate(pairwise(run), 1):
        if not (right.start == left.end + 1 and left.value[-1:].isdigit() and right.value[:1].isdigit()):
            run = run[:n]
            break
    return run if len(run) > 1 and (is_spaced or _looks_like_one_amount(_text(run).text)) else []


def _looks_like_one_amount(text: str) -> bool:
    amount = _THOUSANDS.fullmatch(text)
    return bool(amount and (amount[1] or amount[2] or ",0" in text))


def _report_split(found: Findings, run: list[Scalar]) -> None:
    span = _text(run)
    is_amount = ", " not in span.text
    fix = span.fix("Put quotes round it", in_quotes(span.text))
    help = "If they are separate items, put a space after each comma." if is_amount else ""
    found.error("split-by-comma", span, f"The comma splits `{span.text}` into {len(run)} items.", help, fix)
    run[0].value = span.text  # so that later checks see what was meant


def _report_wide(found: Findings, span: Span) -> None:
    items = ", ".join(quote(item.strip(), in_flow=True) for item in _WIDE_COMMA.split(span.text) if item)
    message = "Only a plain comma separates items, so this is one item."
    help = "If it is meant as one, put quotes round it."
    found.error("split-by-comma", span, message, help, span.fix("Use plain commas", items))


def unspaced_keys(found: Findings, node: Map) -> None:
    """`{type:number}` is one key with no value."""
    for name, (key, value) in list(node.pairs.items()):
        if value.start == value.end and not key.style and (match := re.match(r"(\w+)[:：](?!/)", name)):
            report_missing_space(found, key.part(match.end(1), match.end()), ":")
            rest = Scalar(node.source, key.start + match.end(), key.end, name[match.end() :], "", True)
            del node.pairs[name]
            node.pairs.setdefault(match[1], (key, rest))


def split_text(found: Findings, node: Map, slot: Slot) -> None:
    """In `{description: Short, sweet}`, the comma ends the text and `sweet` becomes a key."""
    text: Scalar | None = None
    ends: dict[Scalar, int] = {}
    for name, (key, value) in list(node.pairs.items()):
        has_no_value = value.start == value.end and ":" not in node.source.text[key.end : value.start]
        if text and has_no_value and name not in slot.keys:
            ends[text] = key.end
            del node.pairs[name]
        else:
            text = value if isinstance(value, Scalar) and value.value and not value.style else None
    for text, end in ends.items():
        span = node.source.span(text.start, end)
        fix = span.fix("Put quotes round the text", in_quotes(span.text))
        found.error(
            "split-by-comma", span, "Between `{` and `}`, a comma ends the text, so the rest would be lost.", "", fix
        )
