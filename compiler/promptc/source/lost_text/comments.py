"""Text that YAML drops as a comment. `column` is always that of the value's key or dash."""

import re
from itertools import takewhile

from ...diagnostics import Findings, Source
from ..advice import report_cut, report_under_indented
from ..nodes import Scalar, Slot
from ..repairs import as_text, without_comment

_SAME_LINE = re.compile(r"([ \t]*)#")
_HASHTAGS = re.compile(r"(?!#TODO)(?:#\w[\w-]*,? *)+$", re.MULTILINE)
_NEXT_LINE = re.compile(r" *(\n\s*?)^( *)(#.*)", re.MULTILINE)
_COMMENT_LINE = re.compile(r"(?m)^( *)(#.*)")
_COMMENT_LINES = re.compile(r"(?: *(?:#.*)?\n)* *(?:#.*)?")
_NOTE = re.compile(
    r"#++ *(?:TODO|NOTE|FIXME|End\b|EOF|Copyright|©|[-=*]|$)|# +[a-z]|#[a-z_-]+:|.* #+$|.*\d[-./]\d\d?[-./]\d"
    r"|# (?:(?:Owner|Author|Maintainer|Contact|Version|Source|Status|Licen[cs]e|See)s?:|(?:Last )?\w+(?:ed|ten)\b"
    r"(?::| by | on | in |.*\b20\d\d\b))"
)
"""What people write in comments and seldom in a prompt: reminders, rulers, switched-off keys, dates and credits."""


def cut_from_text(found: Findings, node: Scalar, slot: Slot, key: Scalar | None, column: int) -> bool:
    """Report a comment that belongs to unquoted text."""
    if key and slot.text_only and slot.free and not node.in_flow and _cut_line(found, node, key, column):
        return True
    source = node.source
    gap = _SAME_LINE.match(source.text, node.end)
    if not gap:
        return False
    name = key.value if key else ""
    if name in ("tags", "choices") and not node.value and (words := _HASHTAGS.match(source.text, gap.end() - 1)):
        message = "YAML takes this for a comment, so the list would be empty."
        help = 'An item that starts with `#` needs quotes, as in `["#billing", "#sales"]`.'
        found.error("cut-by-comment", source.span(*words.span()), message, help)
    is_in_string = name == "when" and (node.value.count('"') % 2 or node.value.count("'") % 2)
    if not (slot.free or is_in_string):
        return False
    rest = source.span(gap.end() - 1).line
    is_spaced = rest.text[1:2] in ("", " ")
    if is_spaced and gap[1].count(" ") >= 2:
        return False
    whole = without_comment(source.span(node.start if node.value else rest.start, rest.end))
    report_cut(found, rest, None if node.in_flow else as_text(whole, column))
    node.start, node.end, node.value = whole.start, whole.end, whole.text  # so that later checks see what was meant
    return True


def _cut_line(found: Findings, node: Scalar, key: Scalar, column: int) -> bool:
    """A whole line before or after the text, indented as if it were part of it."""
    source = node.source
    if before := _COMMENT_LINE.search(source.text, key.end, node.start):
        lost, whole = before.span(2), (before.start(2), node.end)
    elif (after := _NEXT_LINE.match(source.text, node.end)) and len(after[2]) > column and node.value:
        lost, whole = after.span(3), (node.start, after.end())
    else:
        return False
    report_cut(found, source.span(*lost), as_text(source.span(*whole), column, sure=False))
    return True


def dropped_from_block(found: Findings, node: Scalar, column: int) -> None:
    """The comments just after a `|` or `>` block may be its last lines."""
    source = node.source
    after = _COMMENT_LINES.match(source.text, source.line_start(node.end))
    if not after or not (comments := list(_COMMENT_LINE.finditer(source.text, *after.span()))):
        return
    first = comments[0]
    if len(first[1]) > column or _may_be_text(source, first, after.end()):
        lines = takewhile(lambda comment: comment is first or not _NOTE.match(comment[2]), comments)
        columns = dict.fromkeys((source.span(*line.span(2)) for line in lines), node.indent or column + 2)
        note = f"{first[1][:column]}# NOTE: {first[2].lstrip('# ')}"
        report_under_indented(found, columns, source.span(*first.span()).fix("Mark it as a comment", note))


def _may_be_text(source: Source, comment: re.Match[str], next_key: int) -> bool:
    indent, words = len(comment[1]), comment[2].rstrip()
    is_set_apart, is_sentence = source.text.endswith("\n\n", 0, comment.start()), words.endswith(".")
    if _NOTE.match(words) or (is_set_apart and is_sentence):
        return False
    # A real comment describes the key below it. With no key below at its level, the line is probably text.
    if next_key == len(source.text) or source.column(next_key) < indent or words.startswith("##"):
        return True
    names_next_key = source.text[next_key : next_key + 4] in words.lower()
    return not (indent or is_set_apart or is_sentence or names_next_key)
