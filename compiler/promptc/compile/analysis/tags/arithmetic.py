"""What `+`, `-`, `*` and their like give, and where that is not what their author meant."""

from decimal import Decimal

from jinja2 import nodes

from promptc_runtime.words import quoted

from ....diagnostics import Fix
from ..context import Context
from ..parsing.tree import in_quotes
from ..shapes import DATE, NUMBER, UNKNOWN, Operand, Shape
from ..tag_fixes import Advice
from . import numbers


def check(here: Context, node: nodes.BinExpr, left: Operand, right: Operand) -> Shape:
    sign, shapes = node.operator, (left[1], right[1])
    kinds = {shape.kind for shape in shapes}
    if _report_range(here, node) or _report_slash(here, node) or _report_filtered_term(here, node, left[1]):
        return UNKNOWN
    if (sign in "+-" and "date" in kinds) or (sign == "-" and _are_dates_as_text(*shapes)):
        return _with_dates(here, node, left, right)
    terms = _as_entered(here, *left), _as_entered(here, *right)
    if sign == "+" and _may_be_a_sum(*terms):
        _report_sum_or_join(here, node, next(term for term in terms if term.is_free_text))
        return UNKNOWN
    if _joins_or_repeats(node, *shapes):
        return Shape("text" if "text" in kinds else "list")
    if sign == "+" and any(shape.kind == "text" and not shape.origin for shape in shapes):
        other = left[0] if left[1].kind != "text" else right[0]
        fix = _joined(here, node)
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
    if left.is_printed_number or right.is_printed_number:
        return False
    if node.operator == "*" and len(kinds) == 2 and kinds & {"text", "list"}:
        is_entered = any(shape.kind == "text" and (shape.argument or shape.origin == "table") for shape in shapes)
        is_sum = isinstance(node.left, nodes.Add) and left.kind == "text"
        return not (is_entered or is_sum or left.reads_as_amounts or right.reads_as_amounts)
    return node.operator == "%" and left.kind == "text" and not left.origin


def _may_be_an_amount(shape: Shape) -> bool:
    """A date is none, and nor is the `€` in `currency + price | decimals`."""
    if shape.kind == "text":
        return shape.is_free_text or shape.reads_as_amounts or shape.is_printed_number
    return shape.kind != "date"


def _report_range(here: Context, node: nodes.BinExpr) -> bool:
    """`10-50` may be a range, a text or minus 40. Between brackets, it is the subtraction."""
    low, high, parent = node.left, node.right, here.parsed.parent(node)
    if not (isinstance(node, nodes.Sub) and isinstance(low, nodes.Const) and isinstance(high, nodes.Const)):
        return False
    if not all(isinstance(end.value, int | Decimal) for end in (low, high)) or low.value >= high.value:
        return False
    if _is_bracketed(here, node) or isinstance(parent, nodes.Add | nodes.Sub):
        return False
    typed = here.parsed.typed(node)
    message = f"`{typed}` is a subtraction here, which gives {low.value - high.value}."
    help = "A range looks like `10 <= seats <= 50`, text has quotes, and a subtraction that is meant has brackets."
    here.error("two-readings", node, message, help, _readings_of_range(here, node))
    return True


def _report_slash(here: Context, node: nodes.BinExpr) -> bool:
    """In `seats == 10/20`, the slash may mean "or". Between brackets, it is the division."""
    parent = here.parsed.parent(node)
    if not (isinstance(node, nodes.Div) and isinstance(parent, nodes.Compare)):
        return False
    are_numbers = isinstance(node.left, nodes.Const) and isinstance(node.right, nodes.Const)
    if parent.ops[0].op not in ("eq", "ne") or not are_numbers or _is_bracketed(here, node):
        return False
    help = "One of several looks like `seats in [10, 20]`, text has quotes, and a division that is meant has brackets."
    here.error("two-readings", node, f"`{here.parsed.typed(node)}` is a division here.", help)
    return True


def _is_bracketed(here: Context, node: nodes.Expr) -> bool:
    start, end = here.parsed.extent(node)
    return here.text.value[:start].rstrip().endswith("(") and here.text.value[end:].lstrip().startswith(")")


def _readings_of_range(here: Context, node: nodes.Sub) -> list[Fix | None]:
    """Those that suit what it is compared with."""
    typed, low, high = map(here.parsed.typed, (node, node.left, node.right))
    as_text, as_subtraction = here.fix.write(node, in_quotes(typed)), here.fix.write(node, f"({typed})")
    match parent := here.parsed.parent(node):
        case nodes.Compare(expr=nodes.Name(name=name), ops=[nodes.Operand(op=sign)]):
            if (here.scope.peek(name) or UNKNOWN).kind == "text":
                return [as_text]
            as_range = here.fix.write(parent, f"{low} <= {name} <= {high}")
            return {"eq": [as_range, as_subtraction], "in": [as_range], "notin": []}.get(sign, [as_subtraction])
        case nodes.For():
            return []
    return [as_text, as_subtraction]


def _report_filtered_term(here: Context, node: nodes.BinExpr, left: Shape) -> bool:
    """In `total / 3 | round(2)`, the filter takes only the 3."""
    last = node.right
    if not (isinstance(last, nodes.Filter) and last.node):
        return False
    shapes_a_number = last.name in ("round", "abs", "decimals", "money") and _may_be_an_amount(left)
    prints_a_date = last.name == "date" and last.args and left.kind == "date"
    changes_nothing = last.name == "int" and isinstance(last.node, nodes.Const) and type(last.node.value) is int
    if not (shapes_a_number or prints_a_date or changes_nothing):
        return False
    if here.text.value[: here.parsed.extent(last)[0]].rstrip().endswith("("):
        return False
    message = f"`{last.name}` takes only {here.named(last.node)} here, and not the result."
    sign, call = node.operator, here.parsed.typed(last).rpartition("|")[2].strip()
    help = f"For the result, brackets go round the calculation, as in `(a {sign} b) | {call}`."
    report = here.error
    if last.name in ("round", "abs") and not isinstance(last.node, nodes.Const):
        help += f" The last value alone is `a {sign} (b | {call})`."
        report = here.warning
    report("text-as-number", last, message, help)
    return True


def _joined(here: Context, node: nodes.BinExpr) -> Fix | None:
    """The same with `~` for each `+` of its chain."""
    while isinstance(parent := here.parsed.parent(node), nodes.Add) and parent.left is node:
        node = parent
    parts: list[nodes.Expr] = [node]
    while isinstance(first := parts[0], nodes.Add):
        parts[:1] = first.left, first.right
    joined = " ~ ".join(map(here.parsed.operand, parts))
    fix = here.fix.write(node, joined)
    return fix and fix._replace(title=f"Join them as text: {quoted(joined)}")


def _as_entered(here: Context, node: nodes.Expr, shape: Shape) -> Shape:
    """The argument's own shape, for `a or 0` and `a | replace(",", "")`, which are still what people typed."""
    match node:
        case nodes.Or(left=inner) | nodes.Filter(name="replace", node=nodes.Expr() as inner):
            return _as_entered(here, inner, shape)
        case nodes.Name(name=name) if name not in here.parsed.defined_names:
            entered = here.scope.peek(name)
            if entered and entered.is_free_text and shape.kind in ("text", "unknown"):
                return entered
    return shape


def _may_be_a_sum(left: Shape, right: Shape) -> bool:
    """Whether people type one side as text, and the other is typed too or is an amount."""
    if left.is_free_text:
        return right.is_free_text or right.reads_as_amounts
    return right.is_free_text and left.reads_as_amounts


def _report_sum_or_join(here: Context, node: nodes.BinExpr, free: Shape) -> None:
    both = f"{here.named(node.left)} and {here.named(node.right)}"
    message = f"Are {both} numbers to add, or texts to join? As text, 40 and 5 give `405`."
    fixes = [here.fix.retype_terms(node, "number"), _joined(here, node)]
    here.error("text-as-number", node, message, *here.fix.type_advice(free, "number", fixes, "`~` joins texts."))


def _are_dates_as_text(left: Shape, right: Shape) -> bool:
    if left.reads_as_dates:
        return right.reads_as_dates or right.is_free_text
    return right.reads_as_dates and left.is_free_text


def _with_dates(here: Context, node: nodes.BinExpr, left: Operand, right: Operand) -> Shape:
    sign, kinds = node.operator, (left[1].kind, right[1].kind)
    other_node, other = right if left[1].kind == "date" else left
    if (sign, kinds) in (("+", ("date", "date")), ("-", ("number", "date"))):
        help = "`today - 7` is a week ago, and `due - today` gives the days between two dates."
        here.error("text-as-number", node, "Dates cannot be calculated with in this way.", help)
    elif other.kind in ("date", "number", "unknown"):
        return DATE if other.kind == "number" else NUMBER if other.kind == "date" else UNKNOWN
    elif sign == "-" and (other.is_free_text or other.reads_as_dates):
        if "date" in kinds and not other.is_free_text:
            return NUMBER
        _report_text_as_date(here, node, other_node, other)
    elif sign == "+" and other.is_free_text:
        message = f"{here.named(other_node)} is text, so `+` puts it after the date, and adds no days."
        fixes = [here.fix.retype_terms(other_node, "number"), _joined(here, node)]
        here.error("text-as-number", node, message, *here.fix.type_advice(other, "number", fixes))
    elif sign == "+" and other.kind == "text" and not other.reads_as_numbers:
        return Shape("text")
    else:
        numbers.check(here, other_node, other)
    return UNKNOWN


def _report_text_as_date(here: Context, node: nodes.BinExpr, other_node: nodes.Expr, other: Shape) -> None:
    advice = Advice("`date` makes it one.", here.fix.filtered(other_node, "date"))
    if other.is_free_text:
        fixes = [here.fix.retype_terms(node, "date")]
        if other_node is node.right:
            fixes.append(here.fix.retype_terms(node, "number"))
        advice = here.fix.type_advice(other, "date", fixes, "For a number of days, give it `type: number`.")
    here.error("text-as-number", other_node, f"{here.named(other_node)} is text, but is used as a date.", *advice)
