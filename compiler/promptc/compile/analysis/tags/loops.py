"""Going through what is not a list, and names that do not hold what a loop's author expects."""

import re

from jinja2 import nodes

from ....diagnostics import Source
from ..context import Context
from ..shapes import KIND_WORDS, Shape
from ..tag_fixes import Advice


def check_is_list(here: Context, node: nodes.Expr, shape: Shape) -> None:
    if shape.kind in ("number", "boolean"):
        message = f"{here.named(node)} is {KIND_WORDS[shape.kind]}, not a list."
        here.error("text-as-list", node, message, "`range` makes a list of a number, as in `range(3)`.")
    elif shape.kind == "text" and (shape.origin or any("," in text for text in shape.values)):
        advice = Advice('`text.split(",")` makes a list of its parts, and `text | list` of its letters.')
        if shape.argument:
            fix = here.fix.retype([shape.argument["name"]], "list")
            advice = here.fix.type_advice(shape, "list", fix, advice.help)
        here.warning("text-as-list", node, f"{here.named(node)} is text, so this goes letter by letter.", *advice)


def report_lost(here: Context, node: nodes.Name) -> None:
    message = f"What a loop sets ends with the loop, so `{node.name}` still has the value it had before."
    help = "Use a filter such as `length`, `sum` or `select`, or `loop.index` inside the loop."
    here.warning("lost-in-loop", node, message, help)


def check_printed_list(here: Context, node: nodes.Name) -> None:
    """`{{ names }}` inside `for name in names`. Beside the item, as in `Ada (of Ada, Bo)`, it is likely meant."""
    loop = here.parsed.parent(node)
    while loop and not (isinstance(loop, nodes.For) and loop.iter == nodes.Name(node.name, "load")):
        loop = here.parsed.parent(loop)
    if not isinstance(loop, nodes.For) or not isinstance(loop.target, nodes.Name):
        return
    item, template = loop.target.name, Source("", here.text.value)
    line = template.line_start(node.lineno), template.line_end(node.lineno)
    if not re.compile(rf"\{{\{{-?\s*{re.escape(item)}\b").search(template.text, *line):
        message = f"`{node.name}` is the whole list, so it is repeated for each item. The item is `{item}`."
        fixes = [here.fix.write(node, item), here.fix.write(node, f'{node.name} | join(", ")')]
        here.warning("list-in-loop", node, message, "", fixes)
