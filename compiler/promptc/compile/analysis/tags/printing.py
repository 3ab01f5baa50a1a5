"""What stands between `{{` and `}}`, where it is not what its author meant to be sent."""

import re

from jinja2 import nodes

from promptc_runtime.words import quoted

from ....diagnostics import Fix, Parts
from ...placeholders import name_for
from ..context import Context
from ..parsing.tree import AS_TEXT, names_in
from ..shapes import Locals, Shape
from . import conditions, loops

_OWN_BRACES = "Each value needs braces of its own, as in `{{ first }} {{ last }}`."
_CASES = ("capitalize", "lower", "title", "trim", "upper")
_VALUES = (nodes.Name, nodes.Getattr, nodes.Getitem, nodes.Filter)


def report_phrase(here: Context, node: nodes.Expr, names: Locals) -> bool:
    """Report `{{ terms and conditions }}` if it is meant as one name. Says whether it is."""
    if not isinstance(node, nodes.And | nodes.Or):
        return False
    words = here.parsed.typed(node)
    if not all(word.isidentifier() for word in words.split()):
        return False
    name = name_for(words)
    is_declared = here.peek(name, names)
    if not is_declared and any(here.peek(part, names) for part in names_in(node)):
        return False
    tag = here.parsed.tag_at(node.lineno)
    fixes = [here.fix.as_blank(tag, name), here.fix.as_text(tag)]
    parts: Parts = {} if is_declared else {"kind": "new-blank", "words": words}
    help = f"A name has no spaces, as in `{{{{ {name} }}}}`."
    here.error("unknown-variable", node, f"There is nothing called {quoted(words)}.", help, fixes, parts)
    return True


def _check_one_of_two(here: Context, node: nodes.And | nodes.Or, shape: Shape, names: Locals) -> None:
    """`{{ terms and conditions }}` prints only one of the two."""
    sides = _sides(node)
    if not all(isinstance(side, _VALUES) for side in sides):
        return
    first = shape
    if isinstance(sides[0], nodes.Name):
        first = here.peek(sides[0].name, names) or shape
    if isinstance(node, nodes.And) and first.kind not in ("boolean", "unknown"):
        _report_and(here, node, sides)
    if isinstance(node, nodes.Or) and conditions.is_required_text(here, first):
        _report_or(here, node, sides)


def _sides(node: nodes.BinExpr) -> list[nodes.Expr]:
    """The operands of a chain of `and`, or of `or`."""
    if isinstance(node.left, type(node)):
        return [*_sides(node.left), node.right]
    return [node.left, node.right]


def _report_and(here: Context, node: nodes.And, sides: list[nodes.Expr]) -> None:
    *tested, printed = map(here.parsed.typed, sides)
    fixes = [_each_printed(here, node, sides), here.fix.write(node, f"{printed} if {' and '.join(tested)}")]
    message = f"Inside a tag, `and` makes a condition, so only {quoted(printed)} is printed."
    here.error("two-readings", node, message, _OWN_BRACES, fixes)


def _report_or(here: Context, node: nodes.Or, sides: list[nodes.Expr]) -> None:
    name = here.parsed.typed(sides[0])
    optional = here.fix.give([name], f"Let people leave `{name}` blank", {"required": "no"})
    message = f"`{name}` must be filled in, so what follows `or` is never printed."
    here.warning("two-readings", node, message, _OWN_BRACES, [_each_printed(here, node, sides), optional])


def _each_printed(here: Context, node: nodes.BinExpr, sides: list[nodes.Expr]) -> Fix | None:
    blanks = [f"{{{{ {here.parsed.typed(side)} }}}}" for side in sides]
    return here.fix.write(here.parsed.tag_at(sides[0].lineno), f" {node.operator} ".join(blanks))


def check(here: Context, node: nodes.Expr, shape: Shape, names: Locals) -> None:
    if shape.kind in ("macro", "module", "loop"):
        help = "A macro is called as in `{{ greet() }}`, and a loop counts as in `{{ loop.index }}`."
        here.error("bad-call", node, f"{here.named(node)} is not a value, so it cannot be printed.", help)
        return
    match node:
        case nodes.Name():
            if shape.kind == "list" and not here.found.crowded:
                loops.check_printed_list(here, node)
        case nodes.Filter(node=nodes.Name() as subject) if node.name in _CASES and not here.found.crowded:
            loops.check_printed_list(here, subject)
        case nodes.And() | nodes.Or():
            _check_one_of_two(here, node, shape, names)
        case nodes.Const():
            _check_constant(here, node)
        case nodes.Tuple() if re.search(r"\d,\d", here.parsed.typed(node)):
            conditions.report_comma(here, node)
        case nodes.Tuple() if node.items and all(isinstance(item, nodes.Name) for item in node.items):
            here.warning("bare-value", node, "A blank holds one name. This is printed as a list.", _OWN_BRACES)


def _check_constant(here: Context, node: nodes.Const) -> None:
    tag = here.parsed.tag_at(node.lineno)
    if isinstance(node.value, str) and here.scope.own.get(node.value):
        message = f"Between quotes, `{node.value}` is a word, and not what people enter."
        fixes = [here.fix.write(node, node.value), here.text.fix("Keep the word", (*tag, node.value))]
        here.warning("bare-value", node, message, "", fixes)
    elif re.fullmatch(r"\{\{ *\d\d? *\}\}", here.parsed.typed_tag(node)):
        message = f"This only prints the number {node.value}. A blank has a name, as in `{{{{ customer }}}}`."
        here.error("bare-value", tag, message, AS_TEXT)


def check_quoted_tags(here: Context, node: nodes.Const) -> None:
    """`"Dear {{ name }}"` inside a tag. Alone in one, it is a way to keep the braces."""
    blank = isinstance(node.value, str) and "{{" in node.value and re.search(r"\{\{ *(\w+) *\}\}", node.value)
    if blank and here.scope.peek(blank[1]) and not isinstance(here.parsed.parent(node), nodes.Output):
        message = f"Between quotes, {quoted(blank[0])} is sent as it stands."
        here.warning("not-a-template", node, message, '`~` joins text and values, as in `"Dear " ~ name`.')
