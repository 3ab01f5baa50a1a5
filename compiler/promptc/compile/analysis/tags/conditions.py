"""Conditions that come out the same way whatever is entered."""

import re
from decimal import Decimal

from jinja2 import nodes

from promptc_runtime.cells import NumberCell

from ....diagnostics import Related
from .. import contradictions, descriptions
from ..context import Context, PromptState
from ..guards import Guard
from ..parsing.tree import in_quotes, names_in
from ..shapes import UNKNOWN, Locals, Shape
from ..tag_fixes import Advice

ONE_OF_SEVERAL = 'One of several values is tested as in `size in ["S", "M"]`.'


def check(here: Context, node: nodes.Expr, shape: Shape) -> None:
    """For a value that is taken as yes or no."""
    if isinstance(node, nodes.Tuple):
        report_comma(here, node)
    elif isinstance(node, nodes.Const) and not shape.origin:
        _check_constant(here, node)
    elif shape.reads_as_no or _asks_for_yes_or_no(here, node, shape):
        _report_text(here, node, shape)
    elif shape.column and any(isinstance(cell, NumberCell) and not cell.order for cell in shape.values):
        _report_zero(here, node)
    elif isinstance(node, nodes.Name) and is_required_text(here, shape) and not _guards_itself(here, node):
        _report_required_text(here, node, shape)
    elif isinstance(node, nodes.Name) and shape.is_free_text and shape.argument is here.scope.own.get(node.name):
        here.prompt.tested_texts.setdefault(node.name, {})[id(node)] = here, node


def check_only_tested(prompt: PromptState) -> None:
    """Report free text that only conditions use. Its words reach nobody, so people take it for yes or no."""
    for name, tests in prompt.tested_texts.items():
        uses = [use for parsed in prompt.seen for use in parsed.uses.get(name, ())]
        if prompt.is_whole and len(uses) == len(tests):
            here, node = next(iter(tests.values()))
            message = f"`{name}` is text that is never sent, and any text counts as true here, even `no`."
            fixes = [here.fix.retype([name], "boolean"), here.fix.write(node, f"({name} | length > 0)")]
            more = f"`{name} | length > 0` asks whether anything was typed."
            here.warning("text-as-condition", node, message, *here.fix.type_advice(UNKNOWN, "boolean", fixes, more))


def _asks_for_yes_or_no(here: Context, node: nodes.Expr, shape: Shape) -> bool:
    return shape.is_free_text and descriptions.says_yes_or_no(shape.argument) and not _guards_itself(here, node)


def _guards_itself(here: Context, node: nodes.Expr) -> bool:
    """`{% if why %}Reason: {{ why }}{% endif %}` is about text, and gives the right text whatever is entered."""
    branch = here.parsed.parent(node)
    while isinstance(branch, nodes.And | nodes.Or):
        branch = here.parsed.parent(branch)
    tested = names_in(node)
    return isinstance(branch, nodes.If) and any(tested & names_in(part) for part in branch.body)


def _report_text(here: Context, node: nodes.Expr, shape: Shape) -> None:
    advice = Advice('Say which text counts, as in `row.Active == "yes"` or `selectattr("Active", "eq", "yes")`.')
    if shape.argument and isinstance(node, nodes.Name):
        fix = here.fix.retype([node.name], "boolean")
        advice = here.fix.type_advice(shape, "boolean", fix, f'Or say which text counts: `{node.name} == "yes"`.')
    message = f"{here.named(node)} is text, and any text counts as true here, even `no`."
    report = here.error if shape.reads_as_no else here.warning  # a description proves nothing
    report("text-as-condition", node, message, *advice)


def _report_zero(here: Context, node: nodes.Expr) -> None:
    message = f"{here.named(node)} can be a cell that holds 0, and any cell that is filled in counts as true here."
    help = "`row.Stock | float(0) != 0` asks whether it is not 0, and `row.Stock | length > 0` whether it is filled in."
    fixes = []
    if not isinstance(node, nodes.Const):  # which is a heading, in `selectattr`
        cell = here.parsed.operand(node)
        fixes = [here.fix.write(node, f"({cell} | {test})") for test in ("float(0) != 0", "length > 0")]
    here.error("text-as-condition", node, message, help, fixes)


def is_required_text(here: Context, shape: Shape) -> bool:
    """In a partial, the same test may serve other prompts, in which the argument is optional."""
    if shape.kind != "text" or not shape.argument or here.parsed.is_partial or here.found.crowded:
        return False
    return shape.argument["required"] and shape.argument["name"] in here.scope.own


def _report_required_text(here: Context, node: nodes.Name, shape: Shape) -> None:
    name = node.name
    fixes = [here.fix.give([name], f"Let people leave `{name}` blank", {"required": "no"})]
    if shape.values:
        help = f"Say which choice counts, as in `{name} == {in_quotes(shape.values[0])}`."
    else:
        help = "For yes or no, give it `type: boolean`."
        fixes.insert(0, here.fix.retype([name], "boolean"))
    help += " If it may be left blank, give it `required: no`."
    message = f"`{name}` must be filled in, and any text counts as true here, even `no`."
    here.warning("constant-condition", node, message, help, fixes, {"kind": "required-text"})


def _check_constant(here: Context, node: nodes.Const) -> None:
    """`true` and `false`, or `1` and `0` alone, are how a passage is switched on and off, so they pass."""
    is_joined = isinstance(here.parsed.parent(node), nodes.And | nodes.Or)
    if isinstance(node.value, str) or (is_joined and not isinstance(node.value, bool)):
        message = f"{here.named(node)} is not compared with anything, so it always counts the same."
        help = f'A comparison looks like `size == "S"`. {ONE_OF_SEVERAL}'
        here.error("text-as-condition" if is_joined else "constant-condition", node, message, help)


def check_pair(here: Context, node: nodes.And | nodes.Or) -> None:
    """No value equals two others, and every value differs from one of two."""
    sign, outcome = ("eq", "never") if isinstance(node, nodes.And) else ("ne", "always")
    compared = []
    for side in (node.left, node.right):
        match side:
            case nodes.Compare(expr=subject, ops=[nodes.Operand(op=op, expr=nodes.Const(value=value))]) if op == sign:
                compared.append((subject, value))
    match compared:
        case [(subject, value), (other, other_value)] if subject == other and value != other_value:
            message = f"{here.named(subject)} has one value, so this {outcome} holds."
            here.error("constant-condition", node, message, f"{ONE_OF_SEVERAL} `not in` is the opposite.")


def check_shared_comparison(here: Context, node: nodes.Or, names: Locals) -> None:
    """In `price or total > 100`, only `total` is compared."""
    match node.left, node.right:
        case nodes.Name(name=name), nodes.Compare(ops=[nodes.Operand(expr=nodes.Const(value=int() | Decimal()))]):
            shape = here.peek(name, names) or UNKNOWN
            if shape.kind == "number" and shape.argument and shape.argument["required"]:
                message = f"`{name}` is not compared with anything, so any value but 0 counts as true."
                help = "Each side of `or` is a whole comparison, as in `price > 100 or total > 100`."
                here.warning("two-readings", node.left, message, help)


def check_can_hold(here: Context, test: nodes.Node, names: Locals) -> None:
    """Report a condition that those round it, or its own parts, rule out."""
    if here.found.crowded:
        return
    guard = Guard(here.parsed, test, True, {**here.scope.local, **names})
    others = contradictions.excluding(here.scope, _own_guards(here), guard)
    if others is not None:
        _report_never_sent(here, test, others, f"{here.named(test)} never holds here, so what it guards is never sent.")


def check_else(here: Context, node: nodes.If) -> None:
    """Report an `else` that a condition further out rules out. One after branches that cover every case is harmless."""
    *guards, last = _own_guards(here)
    outer = guards[: len(guards) - len(node.elif_)]
    if outer and not here.found.crowded and (others := contradictions.excluding(here.scope, outer, last)):
        assert last.test
        message = f"{here.named(last.test)} always holds here, so the text after its `else` is never sent."
        _report_never_sent(here, last.test, others, message)


def _own_guards(here: Context) -> list[Guard]:
    """A partial's branch that this prompt rules out may serve another prompt."""
    return [guard for guard in here.guards if guard.parsed is here.parsed or not here.parsed.is_partial]


def _report_never_sent(here: Context, test: nodes.Node, others: list[Guard], message: str) -> None:
    related = []
    for other in others:
        assert other.test
        label = "it is reached only if this holds" if other.holds else "it is reached only if this does not hold"
        related.append(Related(other.parsed.span(other.test), label))
    help = "Change one of the conditions, or move the passage." if others else "No value meets all of its parts."
    here.found.warning("constant-condition", here.parsed.span(test), message, help, None, *related)


def check_split_number(here: Context, node: nodes.Const) -> None:
    """Report `default(2,500)` and `[1,000]`, where the digits after the comma cannot be a value of their own."""
    if not re.fullmatch(r"\d,\d", here.text.value[max(0, node.lineno - 2) : node.lineno + 1]):
        return
    match parent := here.parsed.parent(node):
        case nodes.Filter(name="default" | "d"):
            report_comma(here, parent)
        case nodes.List() if here.parsed.typed(node).startswith("00"):
            report_comma(here, parent)


def report_comma(here: Context, node: nodes.Node) -> None:
    """`total > 1,000` and `size == "S", "M"` are each a pair of values, and a pair is always true."""
    help = f"A number has only digits and a dot, as in `1000.5`. {ONE_OF_SEVERAL}"
    here.error("constant-condition", node, "The comma splits this into separate values.", help)
