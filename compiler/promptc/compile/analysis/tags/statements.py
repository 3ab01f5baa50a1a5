"""Walks a template's statements, with Jinja's rules on where a name is visible."""

import dataclasses
import re
from functools import reduce

from jinja2 import nodes

from promptc_runtime.words import quoted

from ....diagnostics import did_you_mean
from ....format.names import RESERVED
from .. import partials, shapes
from ..context import Context
from ..shapes import LOOP, TEXT, UNKNOWN, Locals, Shape
from . import conditions, loops, printing
from .expressions import check_condition, shape_of

_OPTIONS = re.compile(r"(ignore\s+missing|without\s+context)[\s+-]*(?:with\s+context[\s+-]*)?%\}$")


def walk(here: Context, body: list[nodes.Node], names: Locals) -> None:
    macros: list[nodes.Macro] = []
    for node in body:
        _statement(here, node, names, macros)
    for macro in macros:  # last, because a macro sees what is set after it
        inner = names.new_child(dict.fromkeys(("varargs", "kwargs"), UNKNOWN))
        for parameter in macro.args:
            _bind(here, parameter, UNKNOWN, inner)
        for default in macro.defaults:
            shape_of(here, default, inner)
        with here.guards.block():
            here.guard(None, inner)
            walk(here, macro.body, inner)


def _statement(here: Context, node: nodes.Node, names: Locals, macros: list[nodes.Macro]) -> None:
    match node:
        case nodes.Output():
            for child in node.nodes:
                if not isinstance(child, nodes.TemplateData):
                    printing.check(here, child, shape_of(here, child, names))
        case nodes.If() if here.parsed.form == "when":
            check_condition(here, node.test, names)
            here.guard(node.test, names)
        case nodes.If():
            with here.guards.block():
                _branches(here, node, names, macros)
        case nodes.For() if here.parsed.form == "for":
            names.update(_loop_head(here, node, names).maps[0], loop=LOOP)
        case nodes.For():
            _loop(here, node, names)
        case nodes.Assign():
            _bind(here, node.target, _value(here, node.node, names), names)
        case nodes.AssignBlock() | nodes.FilterBlock():
            walk(here, node.body, names.new_child())
            shape_of(here, node.filter, names)
            if isinstance(node, nodes.AssignBlock):
                _bind(here, node.target, UNKNOWN if node.filter else TEXT, names)
        case nodes.With():
            inner = names.new_child()
            for target, value in zip(node.targets, node.values, strict=True):
                _bind(here, target, _value(here, value, names), inner)
            walk(here, node.body, inner)
        case nodes.Macro():
            _define(here, node, node.name, Shape("macro", macro=node), names)
            macros.append(node)
        case nodes.Include() | nodes.Import() | nodes.FromImport():
            _partial(here, node, names)


def _value(here: Context, node: nodes.Node, names: Locals) -> Shape:
    """What is set may be absent, since the name can be tested afterwards."""
    if isinstance(node, nodes.Tuple) and re.search(r"\d,\d{3}\b", here.parsed.typed(node)):
        conditions.report_comma(here, node)
    return shape_of(here, node, names, may_be_absent=True)


def _loop_head(here: Context, node: nodes.For, names: Locals) -> Locals:
    """The names inside the loop. Its `if` is added to the guards."""
    assert isinstance(node.iter, nodes.Expr)
    items = shape_of(here, node.iter, names, may_be_absent=True)
    loops.check_is_list(here, node.iter, items)
    if items.kind != "list" or not isinstance(node.target, nodes.Name):
        here.doubt(node.iter, names)
    _bind(here, node.target, items.each(), inner := names.new_child())
    if node.test:
        check_condition(here, node.test, inner)
        here.guard(node.test, inner)
    return inner


def _loop(here: Context, node: nodes.For, names: Locals) -> None:
    with here.guards.block():
        walk(here, node.body, body := _loop_head(here, node, names).new_child({"loop": LOOP}))
    for name in (body.maps[0].keys() & names.keys()) - {"loop"}:
        names[name] = dataclasses.replace(names[name], is_set_in_loop=True)
    walk(here, node.else_, names.new_child())


def _branches(here: Context, node: nodes.If, names: Locals, macros: list[nodes.Macro]) -> None:
    """What a branch sets is visible after the `if`."""
    outcomes = []
    conditions.check_branches(here, [branch.test for branch in (node, *node.elif_)])
    for test, body in (*((branch.test, branch.body) for branch in (node, *node.elif_)), (None, node.else_)):
        inner = names.new_child()
        if test:
            check_condition(here, test, names)
            here.guard(test, names)
        for child in body:
            _statement(here, child, inner, macros)
        if test:
            here.guards[-1] = here.guards[-1]._replace(holds=False)
        outcomes.append(inner.maps[0])
    for name in {name for outcome in outcomes for name in outcome}:
        options = [outcome[name] for outcome in outcomes if name in outcome]
        if len(options) < len(outcomes) and here.peek(name, names):  # some branch leaves it as it was
            options.append(names.get(name) or here.scope.use(name) or UNKNOWN)
        is_one_macro = len(options) == 1 and options[0].macro
        names[name] = options[0] if is_one_macro else reduce(shapes.either, options).without_values()


def _bind(here: Context, target: nodes.Node, shape: Shape, names: Locals) -> None:
    if isinstance(target, nodes.Name):
        _define(here, target, target.name, shape, names)
    elif isinstance(target, nodes.Tuple):
        for item in target.items:
            _bind(here, item, UNKNOWN, names)
    else:
        message = "A key of a value cannot be set."
        here.error("not-available", target, message, "Set a name of its own.")


def _define(here: Context, node: nodes.Node, name: str, shape: Shape, names: Locals) -> None:
    if name in RESERVED or (shape.macro and name in ("range", "verbatim")):
        message = f"Templates keep the word `{name}` for themselves."
        here.error("not-available", here.parsed.word_at(node.lineno, name), message, "Choose another name.")
    names[name] = shape


def _partial(here: Context, node: nodes.Include | nodes.Import | nodes.FromImport, names: Locals) -> None:
    if option := _OPTIONS.search(here.text.value, *here.parsed.tag_at(node.lineno)):
        message = f"`{' '.join(option[1].split())}` is not available."
        here.error("not-available", option.span(1), message, "Remove these words.")
    exports = partials.include(here, node.template, names)
    if isinstance(node, nodes.Import):
        module = Shape("module", exports=exports) if exports is not None and here.templates.is_whole else UNKNOWN
        _define(here, node, node.target, module, names)
    for item in node.names if isinstance(node, nodes.FromImport) else ():
        name, alias = item if isinstance(item, tuple) else (item, item)
        if exports is not None and name not in exports and here.templates.is_whole:
            place = here.parsed.word_at(here.parsed.extent(node.template)[1], name)
            here.error("unknown-field", place, f"That file has no macro {quoted(name)}.", did_you_mean(name, exports))
        _define(here, node, alias, (exports or {}).get(name, UNKNOWN), names)
