"""What `+`, `-`, `*` and their like give, and where that is not what their author meant."""

from jinja2 import nodes

from promptc_runtime import model

from ....diagnostics import Fix
from ..context import Context
from ..guesses import described_type
from ..shapes import DATE, NUMBER, UNKNOWN, Operand, Shape
from . import numbers


def check(here: Context, node: nodes.BinExpr, left: Operand, right: Operand) -> Shape:
    sign, shapes = node.operator, (left[1], right[1])
    kinds = {shape.kind for shape in shapes}
    if _may_be_an_amount(left[1]) and _rounds_only_the_last(here, node, left[1]):
        return UNKNOWN
    if sign in "+-" and ("date" in kinds or (sign == "-" and all(map(_may_be_a_date, shapes)))):
        return _with_dates(here, node, left, right)
    if sign == "+" and kinds == {"text"} and _is_doubtful_sum(here, node, left, right):
        return UNKNOWN
    if _joins_or_repeats(node, *shapes):
        return Shape("text" if "text" in kinds else "list")
    if sign == "+" and any(shape.kind == "text" and not shape.origin for shape in shapes):
        other = left[0] if left[1].kind != "text" else right[0]
        fix = _joined(here, node, sure=True)
        here.error("text-as-number", other, "`+` cannot join this to text.", "`~` joins anything.", fix)
        return UNKNOWN
    numbers.check(here, *left)
    numbers.check(here, *right)
    return UNKNOWN if "unknown" in kinds and sign in "+-*%" else NUMBER


def _joins_or_repeats(node: nodes.BinExpr, left: Shape, right: Shape) -> bool:
    """Whether the sign is meant for text or lists, as in `"Dear " + name`, `"-" * 20` and `"%d" % days`."""
    shapes, kinds = (left, right), {left.kind, right.kind}
    if node.operator == "+":
        return kinds - {"unknown"} in ({"text"}, {"list"}) and not (left.reads_as_amounts and right.reads_as_amounts)
    if node.operator == "*" and len(kinds) == 2 and kinds & {"text", "list"}:
        is_entered = any(shape.kind == "text" and (shape.argument or shape.origin == "table") for shape in shapes)
        is_sum = isinstance(node.left, nodes.Add) and left.kind == "text"
        return not (is_entered or is_sum or left.reads_as_amounts or right.reads_as_amounts)
    return node.operator == "%" and left.kind == "text" and not left.origin


def _may_be_an_amount(shape: Shape) -> bool:
    """A date is none, and nor is the `€` in `currency + price | decimals`."""
    return shape.is_free_text or shape.reads_as_amounts or shape.kind not in ("text", "date")


def _rounds_only_the_last(here: Context, node: nodes.BinExpr, left: Shape) -> bool:
    """Report `total / 3 | round(2)`, where the filter takes only the 3."""
    last = node.right
    if not (isinstance(last, nodes.Filter) and last.name in ("round", "decimals") and last.node):
        return False
    source, (start, end) = here.text.value, here.parsed.extent(last)
    if source[:start].rstrip().endswith("("):
        return False
    whole: nodes.Node = node
    while isinstance(parent := here.parsed.parent(whole), nodes.BinExpr) and parent.right is whole:
        if isinstance(parent, nodes.And | nodes.Or):
            break
        whole = parent
    first, bar = here.parsed.extent(whole)[0], source.rfind("|", start, last.lineno)
    fixes = [here.fix.write((first, end), f"({source[first:bar].rstrip()}) {source[bar:end]}", sure=True)]
    may_join = node.operator == "+" and left.is_free_text and described_type(left.argument) != "number"
    is_sure = isinstance(last.node, nodes.Const) or (last.name == "decimals" and not may_join)
    if not is_sure:
        fixes.append(here.fix.write(last, f"({source[start:end]})"))
    message = f"`{last.name}` takes only {here.named(last.node)} here, and not the result."
    report = here.error if is_sure else here.warning
    report("text-as-number", last, message, "Brackets say what a filter takes.", fixes)
    return True


def _joined(here: Context, node: nodes.BinExpr, *, sure: bool = False) -> Fix | None:
    """The same with `~` for each `+` of its chain."""
    while isinstance(parent := here.parsed.parent(node), nodes.Add) and parent.left is node:
        node = parent
    parts: list[nodes.Expr] = [node]
    while isinstance(first := parts[0], nodes.Add):
        parts[:1] = first.left, first.right
    return here.fix.write(node, " ~ ".join(map(here.parsed.operand, parts)), sure=sure)


def _is_doubtful_sum(here: Context, node: nodes.BinExpr, left: Operand, right: Operand) -> bool:
    """Report `net + tax`, where people type both as text, or one of them and the other is an amount."""
    shapes = (left[1], right[1])
    if not any(s.is_free_text for s in shapes) or not all(s.is_free_text or s.reads_as_amounts for s in shapes):
        return False
    meant = described_type(left[1].argument) or described_type(right[1].argument)
    is_sum = meant == "number" or any(shape.reads_as_amounts for shape in shapes)
    message = f"{here.named(left[0])} and {here.named(right[0])} are text, so `+` joins them: 40 and 5 give `405`."
    free = next(shape for shape in shapes if shape.is_free_text)
    help = f"{here.fix.type_advice(free, 'number').replace('the argument', 'each argument')} To join text, write `~`."
    fixes = [here.fix.retype_terms(node, "number"), _joined(here, node)]
    report = here.error if is_sum else here.warning
    report("text-as-number", node, message, help, fixes)
    return True


def _may_be_a_date(shape: Shape) -> bool:
    is_described_so = shape.is_free_text and described_type(shape.argument) == "date"
    return shape.kind == "date" or shape.reads_as_dates or is_described_so


def _with_dates(here: Context, node: nodes.BinExpr, left: Operand, right: Operand) -> Shape:
    sign, kinds = node.operator, (left[1].kind, right[1].kind)
    other_node, other = right if left[1].kind == "date" else left
    if kinds == ("date", "date") and sign == "+":
        help = "Add a number of days to a date, or take one date from another to get the days between them."
        fix = here.fix.write(node, f"{here.parsed.operand(left[0])} - {here.parsed.operand(right[0])}")
        here.error("text-as-number", node, "Two dates cannot be added.", help, fix)
    elif kinds == ("number", "date") and sign == "-":
        fix = here.fix.write(node, f"{here.parsed.operand(right[0])} - {here.parsed.operand(left[0])}")
        here.error("text-as-number", node, "A date cannot be taken from a number.", "", fix)
    elif other.kind in ("date", "number", "unknown"):
        return DATE if other.kind == "number" else NUMBER if other.kind == "date" else UNKNOWN
    elif sign == "-" and (other.is_free_text or _may_be_a_date(other)):
        if "date" in kinds and not other.is_free_text:
            return NUMBER
        _report_text_as_date(here, node, other_node, other)
    elif sign == "+" and other.is_free_text and described_type(other.argument) != "number":
        message = f"{here.named(other_node)} is text, so `+` puts it after the date, and adds no days."
        fixes = [here.fix.retype_terms(other_node, "number"), _joined(here, node)]
        here.warning("text-as-number", node, message, here.fix.type_advice(other, "number"), fixes)
    elif sign == "+" and other.kind == "text" and not (other.is_free_text or other.reads_as_numbers):
        return Shape("text")
    else:
        numbers.check(here, other_node, other)
    return UNKNOWN


def _report_text_as_date(here: Context, node: nodes.BinExpr, other_node: nodes.Expr, other: Shape) -> None:
    help, fixes = "`date` makes it one.", [here.fix.filtered(other_node, "date", sure=True)]
    if other.is_free_text:
        meant = described_type(other.argument)
        kinds: list[model.ArgumentType] = [meant] if meant in ("date", "number") else ["date", "number"]
        help = f"{here.fix.type_advice(other, 'date')} For a number of days, give it `type: number`."
        fixes = [
            here.fix.retype_terms(node, kind, sure=True) for kind in kinds if kind == "date" or other_node is node.right
        ]
    message = f"{here.named(other_node)} is text, but is used as a date."
    here.error("text-as-number", other_node, message, help, fixes)
