"""Lines that are neither a key nor an item, and belong to no text."""

import re

from ...diagnostics import Edit, Findings, Fix
from ..advice import LIST_HELP
from .levels import Levels
from .lines import Line, Lines

_FENCE = re.compile(r"(?:```+|~~~+)\w*\s*$")
_FENCE_MESSAGE = "This code fence came along when the text was copied. It is not part of the file."


def take_fences(found: Findings, lines: Lines) -> None:
    """Report a code fence round the whole file, and leave it out of `lines`."""
    if lines.all and _FENCE.match(lines.all[0].text):
        fences = [lines.all.pop(0)]
        if lines.all and _FENCE.match(lines.all[-1].text) and not lines.all[-1].lead:
            fences.append(lines.all.pop())
        fix = Fix("Remove the fence", tuple(_removal(fence, fence) for fence in fences), sure=True)
        found.error("code-fence", fences[0].span(), _FENCE_MESSAGE, "", fix)


def report(found: Findings, levels: Levels, first: Line) -> None:
    """Takes the stray lines that follow too."""
    rest = levels.lines.take_while(lambda line: line.indent > first.indent)
    rest += levels.lines.take_while(lambda line: not levels.starts_entry(line))
    lines = [line for line in (first, *rest) if not line.is_comment]
    if _FENCE.match(first.text):
        help = "Remove it, and whatever else was copied from round the prompt."
        found.error("code-fence", first.span(), _FENCE_MESSAGE, help, Fix("Remove it", (_removal(first, lines[-1]),)))
    elif levels.expects_item(first):
        found.error("wrong-type", first.span(), "This should be an item of a list.", LIST_HELP)
    else:
        report_no_key(found, first)


def report_no_key(found: Findings, line: Line, fix: Fix | None = None) -> None:
    help = "Each line is `key: value` or a `- item`. A prompt's text goes indented below `template: |`."
    help += " A comment starts with `#`."
    found.error("yaml-syntax", line.span(), "This line belongs to no key.", help, fix)


def _removal(first: Line, last: Line) -> Edit:
    return Edit(first.start - len(first.lead), last.span(0, len(last.text) + 1).end, "")
