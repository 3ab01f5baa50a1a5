"""What stands between `{{` and `}}`, where it is not what its author meant to be sent."""

import re

from jinja2 import nodes

from promptc_runtime.words import quoted

from ..context import Context
from ..guesses import default_as_expression
from ..shapes import Shape
from . import conditions, loops

_CASES = ("capitalize", "lower", "title", "trim", "upper")


def check(here: Context, node: nodes.Expr, shape: Shape) -> None:
    if shape.kind in ("macro", "module", "loop"):
        fix = here.fix.write(node, "loop.index") if shape.kind == "loop" else None
        help = "" if fix else "Call a macro with `()` after its name."
        here.error("bad-call", node, f"{here.named(node)} is not a value, so it cannot be printed.", help, fix)
        return
    match node:
        case nodes.Name():
            if shape.kind == "list" and not here.found.crowded:
                loops.check_printed_list(here, node)
        case nodes.Filter(node=nodes.Name() as subject) if node.name in _CASES and not here.found.crowded:
            loops.check_printed_list(here, subject)
        case nodes.Const():
            _check_constant(here, node)
        case nodes.Tuple() if re.search(r"\d,\d", here.parsed.typed(node)):
            conditions.report_comma(here, node)
        case nodes.Tuple(items=[first, *_]) if all(isinstance(item, nodes.Name) for item in node.items):
            blanks = [f"{{{{ {here.parsed.typed(item)} }}}}" for item in node.items]
            fixes = [here.fix.write(here.parsed.tag_at(first.lineno), between.join(blanks)) for between in (" ", ", ")]
            here.warning("bare-value", node, "A blank holds one name. This is printed as a list.", "", fixes)


def _check_constant(here: Context, node: nodes.Const) -> None:
    tag = here.parsed.tag_at(node.lineno)
    if isinstance(node.value, str) and here.scope.own.get(node.value):
        message = f"Between quotes, `{node.value}` is a word, and not what people enter."
        fixes = [here.fix.write(node, node.value), here.text.fix("Keep the word", (*tag, node.value))]
        here.warning("bare-value", node, message, "", fixes)
    elif re.fullmatch(r"\{\{ *\d\d? *\}\}", here.parsed.typed_tag(node)):
        names = list(here.scope.own)
        if 0 < node.value <= len(names):
            fix = here.fix.write(node, names[node.value - 1])
        else:
            fix = here.fix.declare(f"value_{node.value}", also=here.fix.write(node, f"value_{node.value}"))
        message = f"This only prints the number {node.value}. A blank has a name, as in `{{{{ customer }}}}`."
        here.error("bare-value", tag, message, "", [fix, here.fix.as_text(tag)])


def check_quoted_tags(here: Context, node: nodes.Const) -> None:
    """`"Dear {{ name }}"` inside a tag. Alone in one, it is a way to keep the braces."""
    blank = isinstance(node.value, str) and "{{" in node.value and re.search(r"\{\{ *(\w+) *\}\}", node.value)
    if blank and here.scope.peek(blank[1]) and not isinstance(here.parsed.parent(node), nodes.Output):
        message = f"Between quotes, {quoted(blank[0])} is sent as it stands."
        fix = here.fix.write(node, f"({new})") if (new := default_as_expression(node.value)) else None
        here.warning("not-a-template", node, message, "`~` joins text and values.", fix)
