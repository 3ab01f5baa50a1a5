"""A key that is written twice, and the ways to keep both of its values."""

import re

from promptc_runtime.words import quoted

from ..diagnostics import Edit, Findings, Fix, Related
from .nodes import MESSAGE_KINDS, Pair, Scalar
from .repairs import lines_of, shifted


def report_duplicate(found: Findings, first: Pair, second: Pair) -> None:
    key = second[0]
    lead = key.source.span(key.source.line_start(key.start), key.start)
    help, offer = "Keep one of the two, or put both values under one key.", list[Fix]()
    if key.value in (*MESSAGE_KINDS, "role", "content") and lead.text.endswith("  "):
        help, offer = "", [lead.fix("Start a new message with `-`", f"{lead.text[:-2]}- ", sure=False)]
    elif not key.in_flow and not lead.text.strip():
        offer = _joined(first, second)
        if not offer or isinstance(second[1], Scalar):
            pairs = {"Remove the first": lines_of(*first), "Remove the second": lines_of(*second)}
            offer += [old.fix(title, "", sure=False) for title, old in pairs.items() if old.text.lstrip()[0] != "-"]
    message = f"{quoted(key.value)} is written twice, so one of its values would be lost."
    found.error("duplicate-key", key.span, message, help, offer, Related(first[0].span, "first written here"))


def _joined(first: Pair, second: Pair) -> list[Fix]:
    """The lines below the second key after those below the first, if both are of one kind."""
    upper, lower = lines_of(*first), lines_of(*second)
    bodies = [re.match(r"[^:\n]*: *(?:\|-?)?\n+(( *).+)", lines.text, re.DOTALL) for lines in (upper, lower)]
    if not bodies[0] or not bodies[1] or type(first[1]) is not type(second[1]):
        return []
    body = shifted(f"\n{bodies[1][1].rstrip()}", len(bodies[0][2]) - len(bodies[1][2]))
    end = upper.start + len(upper.text.rstrip("\n"))
    return [Fix("Put both under the first", (Edit(end, end, body), Edit(lower.start, lower.end, "")), False)]
