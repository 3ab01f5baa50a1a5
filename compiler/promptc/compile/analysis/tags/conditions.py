"""Conditions that come out the same way whatever is entered."""

import re
from typing import Any, NamedTuple

from jinja2 import nodes

from promptc_runtime.values import parse_boolean
from promptc_runtime.words import quoted

from ....diagnostics import Related
from .. import contradictions, descriptions
from ..context import Context
from ..guards import Guard
from ..parsing.tree import in_quotes, names_in
from ..shapes import Locals, Shape
from ..spelling import tests_for_choice
from ..tag_fixes import Advice

CONDITIONS = (nodes.If, nodes.CondExpr, nodes.Not, nodes.And, nodes.Or)

_ONE_OF_SEVERAL = 'One of several values is tested as in `size in ["S", "M"]`.'
_OPPOSITES = {"false": "true", "False": "True", "FALSE": "TRUE", "No": "Yes", "off": "on", "0": "1"}


def check(here: Context, node: nodes.Expr, shape: Shape) -> None:
    """For a value that is taken as yes or no."""
    if isinstance(node, nodes.Tuple):
        report_comma(here, node)
    elif isinstance(node, nodes.Const) and not shape.origin:
        _check_constant(here, node)
    elif shape.reads_as_no or _asks_for_yes_or_no(here, node, shape):
        _report_text(here, node, shape)
    elif isinstance(node, nodes.Name) and is_required_text(here, shape) and not _guards_itself(here, node):
        _report_required_text(here, node, shape)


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
    opposites = [_OPPOSITES[word] for word in shape.values if word in _OPPOSITES]
    word = in_quotes(next(filter(parse_boolean, (*shape.values, *opposites, "yes"))))
    message = f"{here.named(node)} is text, and any text counts as true here, even `no`."
    if isinstance(node, nodes.Const):  # the key that `selectattr` looks at
        advice = Advice("Say which text counts.", here.fix.write(node, f'{here.parsed.typed(node)}, "eq", {word}'))
    elif shape.argument and isinstance(node, nodes.Name):
        fix = here.fix.retype([node.name], "boolean") or here.fix.write(node, f"{node.name} == {word}")
        advice = here.fix.type_advice(shape, "boolean", fix)
    else:
        fix = here.fix.write(node, f"{here.parsed.operand(node)} == {word}")
        advice = Advice(f"Say which text counts, as in `== {word}`.", fix)
    here.error("text-as-condition", node, message, *advice)


def is_required_text(here: Context, shape: Shape) -> bool:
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
    here.warning("constant-condition", node, message, help, fixes, {"kind": "required-text"})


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
        here.error("text-as-condition", node, message, _ONE_OF_SEVERAL)
    elif isinstance(node.value, str):
        tests = tests_for_choice(here.scope, node.value)
        if here.scope.peek(node.value) or re.search("==|[<>]", node.value):
            tests.append(node.value)
        message = f"{quoted(typed)} is text between quotes, so this condition is always the same."
        help = f"A comparison looks like `size == {typed}`." if not tests else ""
        fixes = [here.fix.write(node, test) for test in tests]
        here.error("constant-condition", node, message, help, fixes)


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
        fix = here.fix.write(node, f"({new})" if needs_brackets else new)
        message = f"{here.named(left.subject)} has one value, so this {'never' if is_and else 'always'} holds."
        here.error("constant-condition", node, message, f"It needs `{word}`.", fix)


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


def report_comma(here: Context, node: nodes.Tuple) -> None:
    """`total > 1,000` and `size == "S", "M"` are each a pair of values, and a pair is always true."""
    help = _ONE_OF_SEVERAL
    if re.search(r"\d,\d", here.parsed.typed(node)):
        help = "In a tag, a number has only digits and a dot, as in `1000.5`."
    here.error("constant-condition", node, "The comma splits this into separate values.", help)
