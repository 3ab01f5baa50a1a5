"""Finds valid YAML that gives other text than its author typed."""

import re
from itertools import pairwise

from ..diagnostics import Edit, Findings, Fix, Span
from .advice import (
    LIST_LINE,
    as_block,
    as_text,
    report_backslash,
    report_missing_space,
    report_unclosed,
    report_under_indented,
    without_comment,
)
from .nodes import List, Map, Node, Scalar, Slot
from .writer import CURLY_QUOTED, SUSPECT_ESCAPE, quote, quoted

_HASH = re.compile(r"([ \t]*)#")
_COMMENT_LINES = re.compile(r"(?: *(?:#.*)?\n)* *(?:#.*)?")
_HEADING = re.compile(r"#{2,6} \w[^#]*|# (?!TODO|NOTE|FIXME|End\b|EOF)[^\W\d_a-z]\S*(?: \S+){0,4}(?<![.!])")
_WIDE_COMMA = re.compile("[、，،]")
_NOT_PROSE = Slot(text=True)


def check(found: Findings, node: Node, slot: Slot, key: Scalar | None = None) -> None:
    """`key` is the one that `node` stands under, if it is not an item of a list."""
    if isinstance(node, Map):
        if node.flow:
            _unspaced_keys(found, node)
            _split_text(found, node, slot)
        kind = node.child("type")
        for name, (inner, value) in node.pairs.items():
            is_typed = name == "default" and kind and kind.data() in ("number", "boolean")
            check(found, value, _NOT_PROSE if is_typed else slot.under(name), inner)
    elif isinstance(node, List):
        if node.flow:
            _split_items(found, node, key)
        for item in node.items:
            check(found, item, slot.under(0))
    elif isinstance(node, Scalar) and not found.full:
        _scalar(found, node, slot, key)


def _column(node: Node, key: Scalar | None) -> int:
    return node.source.column(key.start if key else max(0, node.source.text.rfind("-", 0, node.start)))


def _scalar(found: Findings, node: Scalar, slot: Slot, key: Scalar | None) -> None:
    if node.style in ("|", ">"):
        _dropped_heading(found, node, _column(node, key))
        if node.style == ">":
            _folded(found, node, key)
        return
    span = node.span
    if node.style == '"' and "\\" in span.text:
        suspect = SUSPECT_ESCAPE.search(span.text) if slot.free else re.search(r'(?<!\\)\\[^\\"]', span.text)
        if suspect and not (key and key.value == "when"):
            report_backslash(found, span, re.compile(r"\\[^\\]").search(span.text, suspect.start()).start())  # type: ignore[union-attr]
    if not node.style and _cut(found, node, slot, key):
        return
    if "\n" in span.text:
        if node.style and re.search(rf"\n {{0,{_column(node, key)}}}(?:- )?[a-z_]+:(?: |$)", span.text):
            report_unclosed(found, span)
        else:
            _folded(found, node, key)
    elif not node.style and CURLY_QUOTED.fullmatch(node.value):
        message = "These curly quotes are not YAML's quotes, so they stay in the text."
        help = "To keep them, put straight quotes round the whole."
        found.warning(
            "kept-quotes", span, message, help, span.fix("Use straight quotes", quoted(node.value[1:-1]), sure=False)
        )


def _cut(found: Findings, node: Scalar, slot: Slot, key: Scalar | None) -> bool:
    source = node.source
    below = bool(key and "\n" in source.text[key.end : node.start]) and not node.in_flow
    if below and key and slot.text_only and (lost := re.compile(r"\n *(#.*)").search(source.text, key.end, node.start)):
        whole = source.span(lost.start(1), node.end)
        return _report_cut(found, source.span(*lost.span(1)), as_text(whole, _column(node, key), sure=False))
    if below and slot.text_only and (lost := re.compile(r"\s*\n( *)(#.*)").match(source.text, node.end)):  # noqa: SIM102
        if len(lost[1]) >= source.column(node.start):
            whole = source.span(node.start, lost.end())
            return _report_cut(found, source.span(*lost.span(2)), as_text(whole, _column(node, key), sure=False))
    gap = _HASH.match(source.text, node.end)
    is_in_string = key and key.value == "when" and (node.value.count('"') % 2 or node.value.count("'") % 2)
    if not gap or not (slot.free or is_in_string):
        return False
    rest = source.span(gap.end() - 1, source.line_end(node.end))
    is_spaced = rest.text[1:2] in ("", " ")
    if is_spaced and gap[1].count(" ") >= 2:
        return False
    whole = without_comment(source.span(node.start if node.value else rest.start, rest.end))
    sure = gap[1] == " " and not is_spaced and not re.match(r"#(?:TODO|FIXME|NOTE)", rest.text)
    fix = None if node.in_flow else as_text(whole, _column(node, key), sure=sure)
    node.start, node.end, node.value = whole.start, whole.end, whole.text  # so that later checks see what was meant
    return _report_cut(found, rest, fix)


def _report_cut(found: Findings, lost: Span, fix: Fix | None) -> bool:
    help = "If it is a comment, type two spaces before the `#` and one after it, on the same line as the key."
    found.error("cut-by-comment", lost, "YAML takes this for a comment, so it would be cut from the text.", help, fix)
    return True


def _dropped_heading(found: Findings, node: Scalar, column: int) -> None:
    """A comment just after a block may be its last line. At the key's own indentation, it mostly is a comment."""
    text = node.source.text
    after = _COMMENT_LINES.match(text, node.source.line_start(node.end))
    if not after or not (comment := re.compile(r"(?m)^( *)(#.*)").search(text, *after.span())):
        return
    # A comment is about what follows it, so one with nothing more at its level is likelier a heading.
    is_last = after.end() == len(text) or node.source.column(after.end()) < len(comment[1])
    first = re.compile(r"\n( *)\S").search(text, node.start, node.end)
    if len(comment[1]) > column or (
        (is_last or comment[2].startswith("##")) and _HEADING.fullmatch(comment[2].rstrip())
    ):
        report_under_indented(found, [node.source.span(*comment.span(2))], len(first[1]) if first else column + 2)


def _folded(found: Findings, node: Scalar, key: Scalar | None) -> None:
    source, span = node.source, node.span
    start = source.line_end(node.start) if node.style == ">" else node.start + bool(node.style)
    lines = list(re.compile(r"( *+)(.+)").finditer(source.text, start, node.end))
    for above, line in pairwise(lines):
        is_joined = source.text.count("\n", above.end(), line.start()) == 1 and not above[2].endswith(("\\n", "\\"))
        if node.style == ">" and (len(above[1]), len(line[1])) != (len(lines[0][1]),) * 2:
            continue  # YAML keeps the line breaks round a line that is indented further
        if is_joined and (LIST_LINE.match(line[2]) or above[2].startswith(("```", "~~~", "# ", "## "))):
            fix = None
            if node.style == ">":
                fix = source.span(node.start, node.start + 1).fix("Write `|`, which keeps the lines", "|")
            elif not node.in_flow and not (node.style and re.search(r"\\|''", span.text)):
                fix = as_block(span, _column(node, key), span.text[1:-1] if node.style else span.text)
            message = "YAML joins this line to the one above, so the model would get one long line."
            help = "" if fix else "Write `|` after the key, and the text indented below it."
            return found.error("folded-lines", source.span(*line.span(2)), message, help, fix)
    return None


def _split_items(found: Findings, node: List, key: Scalar | None) -> None:
    plain = [item for item in node.items if isinstance(item, Scalar) and not item.style]
    runs = [[item] for item in plain[:1]]
    for left, right in pairwise(plain):
        if right.start == left.end + 1 and left.value[-1:].isdigit() and right.value[:1].isdigit():
            runs[-1].append(right)
        else:
            runs.append([right])
    is_spaced = ", " in node.span.text
    for run in (run for run in runs if not found.full):
        span = node.source.span(run[0].start, run[-1].end)
        if len(run) > 1 and (is_spaced or re.fullmatch(r"\D*\d{1,3}(?:,\d{3})+(?:\D.*)?", span.text)):
            sure = bool(re.search(r",\d{3}(?!\d)", span.text)) and (is_spaced or ",0" in span.text)
            message = f"The comma splits `{span.text}` into {len(run)} items."
            help = "If they are separate items, put a space after each comma."
            run[0].value, node.items = span.text, [item for item in node.items if item not in run[1:]]
            found.error(
                "split-by-comma", span, message, help, span.fix("Put quotes round it", quoted(span.text), sure=sure)
            )
        elif _WIDE_COMMA.search(span.text):
            sure = len(node.items) == 1 and bool(key and key.value in ("choices", "suggestions", "tags", "aliases"))
            items = ", ".join(quote(item.strip(), in_flow=True) for item in _WIDE_COMMA.split(span.text) if item)
            message = "Only a plain comma separates items, so this is one item."
            help = "If it is meant as one, put quotes round it."
            found.error("split-by-comma", span, message, help, span.fix("Use plain commas", items, sure=sure))


def _unspaced_keys(found: Findings, node: Map) -> None:
    """`{type:number}` is one key with no value."""
    for name, (key, value) in list(node.pairs.items()):
        if value.start == value.end and not key.style and (match := re.match(r"(\w+)[:：](?!/)", name)):
            report_missing_space(found, key.part(match.end(1), match.end()), ":")
            rest = Scalar(node.source, key.start + match.end(), key.end, name[match.end() :], "", True)
            del node.pairs[name]
            node.pairs.setdefault(match[1], (key, rest))


def _split_text(found: Findings, node: Map, slot: Slot) -> None:
    """In `{description: Short, sweet}`, the comma ends the text and `sweet` becomes a key."""
    text: Scalar | None = None
    ends: dict[Scalar, int] = {}
    for name, (key, value) in list(node.pairs.items()):
        if (
            text
            and value.start == value.end
            and ":" not in node.source.text[key.end : value.start]
            and name not in slot.keys
        ):
            ends[text] = key.end
            del node.pairs[name]
        else:
            text = value if isinstance(value, Scalar) and value.value and not value.style else None
    for text, end in ends.items():
        span = node.source.span(text.start, end)
        fix = Fix("Put quotes round the text", (Edit(span.start, end, quoted(span.text)),), "\n" not in span.text)
        found.error(
            "split-by-comma", span, "Between `{` and `}`, a comma ends the text, so the rest would be lost.", "", fix
        )
