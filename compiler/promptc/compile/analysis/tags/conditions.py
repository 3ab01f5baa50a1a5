"""Conditions that come out the same way whatever is entered."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

from jinja2 import nodes

from promptc_runtime.values import parse_boolean
from promptc_runtime.words import quoted

from ....diagnostics import Fix
from ..context import Context
from ..guesses import described_type, tests_for_choice, without_commas
from ..parsing.tree import in_quotes, names_in
from ..shapes import Shape

CONDITIONS = (nodes.If, nodes.CondExpr, nodes.Not, nodes.And, nodes.Or)

_OPPOSITES = {"false": "true", "False": "True", "FALSE": "TRUE", "No": "Yes", "off": "on", "0": "1"}


def check(here: Context, node: nodes.Expr, shape: Shape) -> None:
    """For a value that is taken as yes or no."""
    if isinstance(node, nodes.Tuple):
        report_comma(here, node)
    elif isinstance(node, nodes.Const) and not shape.origin:
        _check_constant(here, node)
    elif shape.reads_as_no or (_asks_yes_or_no(shape) and not _guards_itself(here, node)):
        _report_text(here, node, shape)
    elif isinstance(node, nodes.Name) and _is_required_text(here, shape) and not _guards_itself(here, node):
        _report_required_text(here, node, shape)


def _asks_yes_or_no(shape: Shape) -> bool:
    return shape.is_free_text and described_type(shape.argument) == "boolean"


def _guards_itself(here: Context, node: nodes.Expr) -> bool:
    """`{% if why %}Reason: {{ why }}{% endif %}` is about text, and gives the right text whatever is entered."""
    branch = here.parsed.parent(node)
    while isinstance(branch, nodes.And | nodes.Or):
        branch = here.parsed.parent(branch)
    tested = names_in(node)
    return isinstance(branch, nodes.If) and any(tested & names_in(part) for part in branch.body)


def _report_text(here: Context, node: nodes.Expr, shape: Shape) -> None:
    opposites = [_OPPOSITES[word] for word in shape.values if word in _OPPOSITES]
    word = in_quotes(next(filter(parse_boolean, (*shape.values, *opposites, "yes"))))
    message = f"{here.named(node)} is text, and any text counts as true here, even `no`."
    if isinstance(node, nodes.Const):  # the key that `selectattr` looks at
        help = "Say which text counts."
        fixes = [here.fix.write(node, f'{here.parsed.typed(node)}, "eq", {word}')]
    elif shape.argument and isinstance(node, nodes.Name):
        help = here.fix.type_advice(shape, "boolean")
        fix = here.fix.retype([node.name], "boolean", sure=shape.is_free_text or len(shape.values) == 2)
        fixes = [fix or here.fix.write(node, f"{node.name} == {word}")]
    else:
        help = f"{'Cells' if shape.origin == 'table' else 'Variables'} are always text. Say which text counts."
        fixes = [here.fix.write(node, f"{here.parsed.operand(node)} == {word}")]
    here.error("text-as-condition", node, message, help, fixes)


def _is_required_text(here: Context, shape: Shape) -> bool:
    """In a partial, the same test may serve other prompts, in which the argument is optional."""
    if shape.kind != "text" or not shape.argument or here.parsed.is_partial or here.found.crowded:
        return False
    return shape.argument["required"] and shape.argument["name"] in here.scope.own


def _report_required_text(here: Context, node: nodes.Expr, shape: Shape) -> None:
    name = here.parsed.typed(node)
    fixes = [here.fix.write(node, f"{name} == {in_quotes(choice)}") for choice in shape.values[:3]]
    fixes.append(here.fix.give([name], f"Let people leave `{name}` blank", {"required": "no"}))
    parents = [here.parsed.parent(use) for use in here.parsed.uses[name]]
    if not shape.values and all(isinstance(parent, (*CONDITIONS, nodes.Output)) for parent in parents):
        is_printed = any(isinstance(parent, nodes.Output) for parent in parents)
        fixes.insert(len(fixes) if is_printed else 0, here.fix.retype([name], "boolean"))
    message = f"`{name}` must be filled in, and any text counts as true here, even `no`."
    help = "Say which choice counts." if shape.values else "For yes or no, give it `type: boolean`."
    help += " If it may be left blank, give it `required: no`."
    here.warning("constant-condition", node, message, help, fixes)


def _check_constant(here: Context, node: nodes.Const) -> None:
    """`true` and `false` are how a passage is switched on and off, so they pass."""
    parent, typed = here.parsed.parent(node), here.parsed.typed(node)
    before = parent.left if isinstance(parent, nodes.And | nodes.Or) and parent.right is node else None
    while isinstance(before, nodes.And | nodes.Or) and isinstance(before.right, nodes.Const):
        before = before.left
    if isinstance(before, nodes.And | nodes.Or):
        before = before.right
    if isinstance(before, nodes.Compare) and not isinstance(node.value, bool):
        message = f"{quoted(typed)} is not compared with anything, so it always counts as true."
        here.error("text-as-condition", node, message, "Compare each.", _compared_too(here, node, before))
    elif isinstance(node.value, str):
        tests = tests_for_choice(here.scope, node.value)
        if here.scope.peek(node.value) or re.search("==|[<>]", node.value):
            tests.append(node.value)
        message = f"{quoted(typed)} is text between quotes, so this condition is always the same."
        help = f"Compare an argument with it, as in `size == {typed}`." if not tests else ""
        fixes = [here.fix.write(node, test, sure=True) for test in tests]
        here.error("constant-condition", node, message, help, fixes)


def _compared_too(here: Context, node: nodes.Const, before: nodes.Compare) -> Fix | None:
    """`tone == "a" or "b"` reads well."""
    sign = {"eq": "==", "ne": "!="}.get(before.ops[0].op)
    subject, typed, parent = here.parsed.operand(before.expr), here.parsed.typed(node), here.parsed.parent(node)
    if before.ops[0].op == "in" and isinstance(before.expr, nodes.Const):
        return here.fix.write(node, f"{typed} in {here.parsed.operand(before.ops[0].expr)}")
    if sign and isinstance(parent, nodes.And | nodes.Or) and parent.left is before:
        first = here.parsed.typed(before.ops[0].expr)
        new = f"{subject} {'in' if sign == '==' else 'not in'} [{first}, {typed}]"
        if not isinstance(getattr(here.parsed.parent(parent), "right", None), nodes.Const):
            return here.fix.write(parent, new, sure=True)
    is_mixed = parent is not None and parent.find(nodes.And)  # in `a and b == 1 or 2`, `a` may be meant for both
    return here.fix.write(node, f"{subject} {sign} {typed}", sure=sign == "==" and not is_mixed) if sign else None


class _WithConstant(NamedTuple):
    """A comparison such as `total > 50`."""

    subject: nodes.Expr
    sign: str
    value: Any


def _with_constant(node: nodes.Node) -> _WithConstant | None:
    match node:
        case nodes.Compare(expr=subject, ops=[nodes.Operand(op=sign, expr=nodes.Const(value=value))]):
            return _WithConstant(subject, sign, value)
    return None


def check_pair(here: Context, node: nodes.And | nodes.Or) -> None:
    """No value equals two others, and every value differs from one of two."""
    left, right = _with_constant(node.left), _with_constant(node.right)
    is_and = isinstance(node, nodes.And)
    if not left or not right or left.subject != right.subject or left.value == right.value:
        return
    if left.sign == right.sign == ("eq" if is_and else "ne"):
        word = "or" if is_and else "and"
        new = f"{here.parsed.typed(node.left)} {word} {here.parsed.typed(node.right)}"
        needs_brackets = isinstance(here.parsed.parent(node), nodes.And)
        fix = here.fix.write(node, f"({new})" if needs_brackets else new, sure=True)
        message = f"{here.named(left.subject)} has one value, so this {'never' if is_and else 'always'} holds."
        here.error("constant-condition", node, message, f"It needs `{word}`.", fix)


def check_branches(here: Context, tests: list[nodes.Node]) -> None:
    """After `if total > 50`, an `elif total > 100` is never reached."""
    for (before, a), (test, b) in pairwise((test, _with_constant(test)) for test in tests):
        if not (a and b and (a.subject, a.sign) == (b.subject, b.sign)):
            continue
        are_numbers = not isinstance(a.value, str | None) and not isinstance(b.value, str | None)
        is_covered = are_numbers and a.sign.startswith("gt" if b.value > a.value else "lt")
        if a.value == b.value or is_covered:
            message = f"This is never reached, since {here.named(before)} above it holds first."
            help = (
                "Change one of the two." if a.value == b.value else "Move this branch, with its text, above that one."
            )
            here.warning("constant-condition", test, message, help)


def report_comma(here: Context, node: nodes.Tuple) -> None:
    """`total > 1,000` and `size == "S", "M"` are each a pair of values, and a pair is always true."""
    typed, fix = here.parsed.typed(node), None
    first = node.items[0] if node.items else None
    if (number := without_commas(typed)) != typed:
        fix = here.fix.write(node, number)
    elif isinstance(first, nodes.Compare) and first.ops[0].op in ("eq", "in"):
        items = ", ".join(map(here.parsed.typed, (first.ops[0].expr, *node.items[1:])))
        fix = here.fix.write(node, f"{here.parsed.operand(first.expr)} in [{items}]")
    help = "A number has no commas, a list has `[ ]` round it, and conditions are joined by `and` or `or`."
    message = "The comma splits this into separate values."
    here.error("constant-condition", node, message, help, fix)
