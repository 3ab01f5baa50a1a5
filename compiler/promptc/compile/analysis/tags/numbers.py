"""A value that is used as a number, and is none or not the one that was meant."""

import re
from collections.abc import Sequence

from jinja2 import nodes

from promptc_runtime import notation
from promptc_runtime.values import is_ambiguous, number_in
from promptc_runtime.words import listed, quoted

from ....diagnostics import Fix
from ..context import Context
from ..shapes import AMOUNT, KIND_WORDS, SAMPLE, Shape
from ..tag_fixes import Advice


def check(here: Context, node: nodes.Expr, shape: Shape) -> None:
    """For a value that must be a number."""
    if shape.kind == "number" and (argument := shape.argument):
        _check_unambiguous(here, node, [argument.get("default", ""), *argument.get("choices", ())[:SAMPLE]])
    elif shape.kind in ("text", "date", "list", "mapping"):
        message = f"{here.named(node)} is {KIND_WORDS[shape.kind]}, but is used as a number."
        here.error("text-as-number", node, message, *_advice(here, node, shape))


def _advice(here: Context, node: nodes.Expr, shape: Shape) -> Advice:
    if shape.kind == "date":
        return Advice("Take one date from another to get days, or use its `.year`, `.month` or `.day`.")
    if shape.kind != "text":
        return Advice("Its items are counted as in `names | length`.")
    if shape.is_printed_number:
        return Advice('`decimals` and `money` give text, so they come last, as in `(price * seats) | money("EUR")`.')
    if shape.argument:
        fixes = [here.fix.retype_terms(node, "number")]
        parent = here.parsed.parent(node)
        if isinstance(parent, nodes.Add | nodes.Sub):
            fixes.append(here.fix.retype_terms(parent if isinstance(parent, nodes.Sub) else node, "date"))
        return here.fix.type_advice(shape, "number", fixes)
    if isinstance(node, nodes.Const):
        return Advice("A number has no quotes, no commas and no unit, as in `1500.5`.", without_quotes(here, node))
    if shape.not_numbers and not _has_numbers(shape):
        wrong = quoted(shape.not_numbers[0])
        return Advice(f"It is {wrong}. It must be the number alone, with no commas and no units.")
    return Advice("`float` makes it a number.", here.fix.filtered(node, "float"))


def _has_numbers(shape: Shape) -> bool:
    return any(number_in(text, shape.locale) is not None for text in shape.values)


def without_quotes(here: Context, node: nodes.Expr) -> Fix | None:
    """For a number between quotes, unless it has two readings or leading zeros."""
    if isinstance(node, nodes.Const) and re.fullmatch(r"(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,2})?", str(node.value)):
        return here.fix.write(node, str(node.value), sure=True)
    return None


def check_literal(here: Context, node: nodes.Const) -> None:
    """`1.000` is a thousand in much of the world."""
    if isinstance(node.value, str):
        return
    typed, locale = here.parsed.typed(node), here.scope.locale
    has_decimal_comma = locale and notation.with_decimal_mark("1.5", locale) != "1.5"
    goes_on = re.compile(r",\d").match(here.text.value, node.lineno + len(typed))  # `1.000,50` has its own message
    if is_ambiguous(typed) and not goes_on and (typed.endswith("0") or has_decimal_comma):
        large, small = notation.clear_spellings(typed)
        fixes = [here.fix.write(node, large), here.fix.write(node, small)]
        message = f"In a tag, a dot starts the decimals, so `{typed}` is not {large}."
        here.warning("text-as-number", node, message, "", fixes)


def check_convertible(here: Context, node: nodes.Expr, shape: Shape) -> None:
    """For `int`, `float` and `decimals`. Where a condition may keep a value away, a rendering has to tell."""
    if shape.kind != "text" or not shape.origin:
        return
    is_sure = not (here.guards or shape.is_picked) or not _has_numbers(shape)
    if shape.origin != "table":
        _check_unambiguous(here, node, shape.values[:SAMPLE])
    if is_sure and shape.not_numbers:
        wrong = shape.not_numbers[0]
        message = f"{here.named(node)} can be {quoted(wrong)}, which is not a number."
        help = "A number has no commas and no units."
        if shape.origin == "table" and not AMOUNT.fullmatch(wrong):
            help += " Mend the cell, or say what to use in its place, as in `| float(0)`."
        here.error("text-as-number", node, message, help)


def check_replaceable(here: Context, node: nodes.Expr, shape: Shape) -> None:
    """For `float(0)`, which is for a cell such as `n/a`, and must not turn a price into 0."""
    cells = shape.not_numbers if shape.kind == "text" and shape.origin == "table" else []
    if wrong := next(filter(AMOUNT.fullmatch, cells), None):
        message = f"{here.named(node)} can be {quoted(wrong)}, which is not a number and would be replaced."
        help = "A number has no commas and no units. Mend the cell."
        here.error("text-as-number", node, message, help)


def _check_unambiguous(here: Context, node: nodes.Expr, typed: Sequence[str]) -> None:
    if here.scope.locale:
        return
    if value := next((text for text in typed if is_ambiguous(text) and text.endswith("0")), None):
        help = f"Where it is set, change it to {listed(notation.clear_spellings(value))}."
        here.warning("text-as-number", node, f"{here.named(node)} can be `{value}`, which has two readings.", help)


def check_items(here: Context, node: nodes.Filter, item: Shape) -> None:
    """For a filter that adds or orders. As text, `10` comes before `9`."""
    if item.kind != "text" or not node.node or (item.column and node.name != "sum"):  # a column has its own type
        return
    message = f"The items of {here.named(node.node)} are text, in which `10` comes before `9`, and cannot be added."
    help = '`float` makes each a number, as in `rows | map(attribute="price") | map("float") | sum`.'
    is_disordered = item.is_data and item.reads_as_numbers and len({*map(len, item.values[:SAMPLE])}) > 1
    if node.name == "sum" or is_disordered:
        here.error("text-as-number", node.node, message, help)
    elif item.argument and node.name != "sort":  # `[paid, owed] | max`
        more = 'For the alphabet\'s order, put `| map("string")` after the list.'
        here.warning("text-as-number", node.node, message, *here.fix.type_advice(item, "number", None, more))


def check_selection(here: Context, node: nodes.Filter, item: Shape, limit: Shape) -> None:
    """For `selectattr("Price", "gt", 10)`."""
    if item.kind == "text" and (limit.kind == "number" or limit.reads_as_numbers):
        message = f"This compares text with the number {here.named(node.args[-1])}."
        help = "Pick the items in a loop, as in `{% for row in rows if row.Price | float > 10 %}`."
        here.error("text-as-number", node.args[-1], message, help)
