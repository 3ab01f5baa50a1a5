"""Walks a template's statements with the shape of each name, and has each of its tags checked on the way."""

import re
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import reduce

from jinja2 import nodes

from promptc_runtime import model
from promptc_runtime.words import quoted

from ....diagnostics import Related, did_you_mean
from ....format.names import RESERVED
from ...scopes import Partial, Walker, imported_names
from .. import partials, shapes
from ..context import Context, PromptState
from ..parsing.tree import Parsed
from ..prose import commands
from ..shapes import LOOP, TEXT, UNKNOWN, Locals, Shape
from . import conditions, loops, printing
from .expressions import check_condition, shape_of

_OPTIONS = re.compile(r"(ignore\s+missing|without\s+context)[\s+-]*(?:with\s+context[\s+-]*)?%\}$")


def walk(prompt: PromptState, parsed: Parsed, names: Locals, included_at: Related | None = None) -> model.Template:
    """Check a template or a partial, and give its compiled form."""
    here, first = Context(prompt, parsed), len(prompt.found)
    if parsed not in prompt.seen:
        prompt.seen[parsed] = included_at
        prompt.found += parsed.found
        prompt.doubts.may_grow |= parsed.may_grow
        if parsed.form == "text":
            commands.report(prompt.found, parsed.text, parsed.pieces)
    if parsed.tree:
        _Checker(here).check(parsed.tree, names)
        if parsed.is_unusual and not prompt.found.failed:
            prompt.found += parsed.refusals
    else:
        prompt.is_whole = False
    prompt.relate(first, included_at)
    return here.template


class _Checker(Walker[Shape]):
    unknown = UNKNOWN

    def __init__(self, here: Context) -> None:
        self.here = here

    def check(self, tree: nodes.Template, names: Locals) -> None:
        """A message's `when` and `for` are only a tag's head. Their guards and names last for the message."""
        match self.here.parsed.form, tree.body:
            case "when", [nodes.If(test=test)]:
                self.tested(test, names)
                self.assume(test, names)
            case "for", [nodes.For() as loop]:
                names.update(self.enter_loop(loop, names).maps[0])
            case _:
                self.walk(tree.body, names)

    def value_of(self, node: nodes.Node, names: Locals) -> Shape:
        """What is set may be absent, since the name can be tested afterwards."""
        parsed = self.here.parsed
        if isinstance(node, nodes.Tuple) and re.search(r"\d,\d", parsed.typed(node)):
            is_unpacked = isinstance(getattr(parsed.parent(node), "target", None), nodes.Tuple)
            is_bracketed = parsed.text.value.endswith("(", 0, parsed.extent(node)[0])
            if re.search(r"\d,\d{3}\b", parsed.typed(node)) or not (is_unpacked or is_bracketed):
                conditions.report_comma(self.here, node)
        return shape_of(self.here, node, names, may_be_absent=True)

    def printed(self, node: nodes.Expr, names: Locals) -> None:
        if not printing.report_phrase(self.here, node, names):
            printing.check(self.here, node, shape_of(self.here, node, names), names)

    def tested(self, node: nodes.Node, names: Locals) -> None:
        first = len(self.here.found)
        check_condition(self.here, node, names)
        if len(self.here.found) == first:
            conditions.check_can_hold(self.here, node, names)

    def otherwise(self, node: nodes.If) -> None:
        conditions.check_else(self.here, node)

    def item_of(self, loop: nodes.For, names: Locals) -> Shape:
        assert isinstance(loop.iter, nodes.Expr)
        items = shape_of(self.here, loop.iter, names, may_be_absent=True)
        loops.check_is_list(self.here, loop.iter, items)
        if items.kind != "list" or not isinstance(loop.target, nodes.Name):
            self.here.doubt(loop.iter, names)
        return items.each()

    def made_by(self, node: nodes.For | nodes.Macro | nodes.AssignBlock) -> Shape:
        if isinstance(node, nodes.For):
            return replace(LOOP)
        if isinstance(node, nodes.Macro):
            return Shape("macro", macro=node)
        return UNKNOWN if node.filter else TEXT

    def partial(self, node: Partial, names: Locals) -> dict[str, Shape]:
        here = self.here
        if option := _OPTIONS.search(here.text.value, *here.parsed.tag_at(node.lineno)):
            message = f"`{' '.join(option[1].split())}` is not available."
            here.error("not-available", option.span(1), message, "Remove these words.")
        exports = partials.include(here, node.template, names, walk)
        if exports is None or not here.prompt.is_whole:
            return {}
        if isinstance(node, nodes.Import):
            return {node.target: Shape("module", exports=exports)}
        imported = {}
        for alias, name in imported_names(node).items():
            if name in exports:
                imported[alias] = exports[name]
            else:
                place = here.parsed.word_at(here.parsed.extent(node.template)[1], name)
                message = f"That file has no macro {quoted(name)}."
                here.error("unknown-field", place, message, did_you_mean(name, exports))
        return imported

    def define(self, node: nodes.Node, name: str, value: Shape, names: Locals) -> None:
        if name in RESERVED or (value.macro and name in ("range", "verbatim")):
            place, message = (
                self.here.parsed.word_at(node.lineno, name),
                f"Templates keep the word `{name}` for themselves.",
            )
            self.here.error("not-available", place, message, "Choose another name.")
        names[name] = replace(value)  # guards tell one setting of a name from another by its shape's identity

    def set_key(self, target: nodes.Node) -> None:
        self.here.error("not-available", target, "A key of a value cannot be set.", "Set a name of its own.")

    def merge(self, name: str, values: list[Shape], names: Locals, *, may_be_unset: bool) -> Shape:
        if may_be_unset and self.here.peek(name, names):
            values = [*values, names.get(name) or self.here.scope.use(name) or UNKNOWN]
        if len(values) == 1 and values[0].macro:
            return values[0]
        return reduce(shapes.either, values).without_values()

    def set_in_loop(self, name: str, names: Locals) -> None:
        names[name] = replace(names[name], is_set_in_loop=True)

    def block(self) -> AbstractContextManager[None]:
        return self.here.guards.block()

    def assume(self, test: nodes.Node | None, names: Locals, *, holds: bool = True) -> None:
        self.here.guard(test, names, holds=holds)
