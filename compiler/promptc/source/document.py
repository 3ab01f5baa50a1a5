"""Reads one YAML file as its author typed it, or says where and why it cannot."""

import re
from itertools import islice

from promptc_runtime import limits

from ..diagnostics import MOST_PER_FILE, Findings, Source
from . import lost_text
from .advice import KEY_IN_TEXT, character_name
from .duplicates import report_duplicate
from .nodes import List, Map, Node, Scalar, Slot
from .parser import Unreadable, parse

_FORBIDDEN = r"\A\ufeff|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]"
_PASSED_BY_YAML = "\r\x85\u2028\u2029\ufeff"
"""The parser refuses the other forbidden characters, so a file that it reads need not be searched for them."""
_MOST_VALUES = 5000
"""A larger file that YAML can read is left to validation, since `layout` would take seconds over it."""
_LINE_BREAKS = "\x0b\x0c\x85\u2028\u2029"


def read(source: Source, slot: Slot, found: Findings) -> Node | None:
    """The tree, which is an empty `Scalar` for an empty file, or None if its layout is wrong."""
    try:
        root, duplicates = parse(source)
    except Unreadable as problem:
        found += _forbidden_characters(source) or _explain(source, slot, problem) or _fall_back(source, problem)
        return None
    if any(character in source.text for character in _PASSED_BY_YAML) and (slips := _forbidden_characters(source)):
        found += slips
        return None
    is_suspect = duplicates or not fits(root, slot)
    if is_suspect and len([*root.scalars(), *duplicates]) <= _MOST_VALUES and (slips := _explain(source, slot)):
        found += slips
        return None
    for first, second in duplicates[:MOST_PER_FILE]:
        report_duplicate(found, first, second)
    lost_text.check(found, root, slot)
    return root


def _forbidden_characters(source: Source) -> Findings:
    found = Findings()
    for match in islice(re.finditer(_FORBIDDEN, source.text), MOST_PER_FILE):
        span = source.span(*match.span())
        message = f"There is an invisible character here that YAML cannot keep: {character_name(match[0])}."
        help = "Delete it, and press Enter in its place." if match[0] in _LINE_BREAKS else "Delete it."
        found.error("bad-character", span, message, help + " Such characters come along when text is pasted.")
    return found


def fits(node: Node, slot: Slot) -> bool:
    """Whether the tree has the expected outline. If not, the cause may be a slip in the layout."""
    if isinstance(node, Scalar):
        return not node.value or (slot.text and not (slot.keys and _holds_a_key(node, slot)))
    if isinstance(node, List):
        return slot.item is not None and all(fits(item, slot.item) for item in node.items)
    assert isinstance(node, Map)
    for name, (key, value) in node.pairs.items():
        inner = slot.keys.get(name) or (None if _starts_invisibly(key) else slot.value)
        if not (inner and fits(value, inner)):
            return False
    return not slot.text_only


def _holds_a_key(short_form: Scalar, slot: Slot) -> bool:
    words = () if short_form.style else KEY_IN_TEXT.findall(short_form.value)
    return bool(re.match(r"\w+[:：]", short_form.value)) or any(word.lower() in slot.keys for word in words)


def _starts_invisibly(key: Scalar) -> bool:
    """Indentation that is not made of plain spaces becomes part of the key."""
    return not key.style and (key.value[:1].isspace() or key.value.startswith(("\u200b", "\ufeff")))


def _explain(source: Source, slot: Slot, problem: Unreadable | None = None) -> Findings:
    if (problem and problem.is_past_limit) or source.text.count("\n") > limits.YAML_VALUES:
        return Findings()
    from .layout import explain  # a catalog with no mistakes starts sooner without it

    try:
        return explain(source, slot)
    except Unreadable as deep:
        return _fall_back(source, problem or deep)


def _fall_back(source: Source, problem: Unreadable) -> Findings:
    found = Findings()
    start = min(problem.offset, len(source.text.rstrip()))
    span = source.span(start).line
    if problem.code == "too-deep":
        message = f"Lists and keys are nested more than {limits.NESTING} deep here."
        found.error("too-deep", span, message, "Use fewer levels.")
    elif problem.code == "too-large":
        message = f"This file has more than {limits.YAML_VALUES:,} keys and values."
        found.error("too-large", span, message, "Split it, or move the data into a file to attach.")
    elif problem.code == "second-document":
        rest = source.span(start, len(source.text))
        # After an indented line, it may be a rule that fell out of a `|` text.
        sure = not source.text[source.line_start(max(0, start - 1)) :].startswith((" ", "\n"))
        fix = rest.fix("Remove it", "", sure=sure) if rest.text.strip() == "---" else None
        help = "A file holds one prompt. If the `---` is part of a `|` text, indent it like the rest of that text."
        found.error("second-document", span, "This line starts a second YAML document.", help, fix)
    else:
        help = "Check the indentation here and above. Put quotes round text that holds `:`, `#`, `&`, `*` or `[`."
        found.error(problem.code, span, "YAML cannot read this.", help)
    return found
