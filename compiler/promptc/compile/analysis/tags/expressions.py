"""Works out the shape of an expression, and has each of its parts checked on the way."""

from jinja2 import nodes

from promptc_runtime.templating import library
from promptc_runtime.values import to_text

from .. import partials, shapes
from ..context import Context
from ..shapes import BOOLEAN, LIST, NUMBER, TEXT, UNKNOWN, Locals, Shape
from . import arithmetic, calls, comparisons, conditions, filters, keys, loops, numbers, printing, unknown_names

_COMPARING_TESTS = {"eq": "eq", "equalto": "eq", "ne": "ne", "in": "in", "gt": "gt", "lt": "lt", "ge": "gt", "le": "lt"}
_BUILT_IN = {
    "range": "It needs a number, as in `range(3)`.",
    "verbatim": 'It needs a path, as in `verbatim("file.md")`.',
}
_SAFE_TESTS = ("defined", "undefined", "none", "string", "number")


def check_condition(here: Context, node: nodes.Node, names: Locals) -> None:
    if isinstance(node, nodes.And | nodes.Or):
        check_condition(here, node.left, names)
        with here.guards.block():
            here.guard(node.left, names, holds=isinstance(node, nodes.And))
            check_condition(here, node.right, names)
        conditions.check_pair(here, node)
        if isinstance(node, nodes.Or):
            conditions.check_shared_comparison(here, node, names)
    elif isinstance(node, nodes.Expr):
        conditions.check(here, node, shape_of(here, node, names, may_be_absent=True))


def shape_of(here: Context, node: nodes.Node | None, names: Locals, *, may_be_absent: bool = False) -> Shape:
    """With `may_be_absent`, the template is ready for a key that only some choices have."""
    if here.found.full:
        return UNKNOWN
    match node:
        case nodes.Name() if node.lineno in here.reported:  # the second half of `order-id`
            return UNKNOWN
        case nodes.Name():
            shape = names.get(node.name) or here.scope.use(node.name) or unknown_names.report(here, node, names)
            if shape.is_set_in_loop:
                loops.report_lost(here, node)
            return shape
        case nodes.Const():
            printing.check_quoted_tags(here, node)
            numbers.check_literal(here, node)
            conditions.check_split_number(here, node)
            return shapes.of_values([node.value], locale=here.scope.locale)
        case nodes.Getattr():
            owner = _owner(here, node, names, may_be_absent)
            return keys.field(here, node, owner, node.attr, names, may_be_absent=may_be_absent)
        case nodes.Getitem():
            return _item(here, node, names, may_be_absent)
        case nodes.Filter():
            prints = node.name in library.TEXT_FILTERS and node.name != "join"
            subject = shape_of(here, node.node, names, may_be_absent=not prints and node.name not in ("int", "float"))
            return filters.apply(here, node, subject, _arguments(here, node, names), names)
        case nodes.Test():
            return _test(here, node, names)
        case nodes.Call():
            return _call(here, node, names)
        case nodes.Compare():
            return _comparison(here, node, names)
        case nodes.Not():
            check_condition(here, node.node, names)
            return BOOLEAN
        case nodes.And() | nodes.Or():
            left = shape_of(here, node.left, names, may_be_absent=True)
            is_compared = isinstance(here.parsed.parent(node), nodes.Compare)
            # `size == ("S" or "M")` compares only with `"S"`, and `(home or work) == "DE"` only `home`.
            if isinstance(node.left, nodes.Const) or (is_compared and conditions.is_required_text(here, left)):
                conditions.check(here, node.left, left)
            holds = isinstance(node, nodes.And)
            return shapes.either(left, _guarded(here, node.right, node.left, holds, names, may_be_absent))
        case nodes.BinExpr():
            return _arithmetic(here, node, names)
        case nodes.UnaryExpr():
            numbers.check(here, node.node, shape_of(here, node.node, names))
            return NUMBER
        case nodes.CondExpr():
            check_condition(here, node.test, names)
            first = _guarded(here, node.expr1, node.test, True, names, may_be_absent)
            return shapes.either(first, _guarded(here, node.expr2, node.test, False, names, may_be_absent))
        case nodes.List() | nodes.Tuple() if all(isinstance(item, nodes.Const) for item in node.items):
            for item in node.find_all(nodes.Const):
                conditions.check_split_number(here, item)
            return shapes.of_values([[item.as_const() for item in node.items]])
        case nodes.List():
            items = [shape_of(here, item, names) for item in node.items]
            is_typed_text = all(item.is_free_text for item in items)
            return Shape("list", item=items[0]) if is_typed_text else LIST
        case nodes.Node():
            for child in node.iter_child_nodes():
                shape_of(here, child, names)
            return TEXT if isinstance(node, nodes.Concat) else UNKNOWN
    return UNKNOWN


def _guarded(
    here: Context, node: nodes.Expr | None, test: nodes.Expr, holds: bool, names: Locals, may_be_absent: bool
) -> Shape:
    with here.guards.block():
        here.guard(test, names, holds=holds)
        return shape_of(here, node, names, may_be_absent=may_be_absent)


def _comparison(here: Context, node: nodes.Compare, names: Locals) -> Shape:
    is_order = any(op.op not in ("eq", "ne", "in", "notin") for op in node.ops)
    parts = (node.expr, *(op.expr for op in node.ops))
    operands = [(part, shape_of(here, part, names, may_be_absent=not is_order)) for part in parts]
    for op, left, right in zip(node.ops, operands, operands[1:], strict=False):
        comparisons.check(here, op.op, left, right)
        is_alike = left[1].kind == right[1].kind != "unknown"
        if op.op not in ("eq", "ne") and not is_alike and (is_order or right[1].kind != "list"):
            here.doubt(node, names)
    return BOOLEAN


def _arithmetic(here: Context, node: nodes.BinExpr, names: Locals) -> Shape:
    left, right = (node.left, shape_of(here, node.left, names)), (node.right, shape_of(here, node.right, names))
    if node.operator not in "+-*":
        here.doubt(node, names, [node])
    elif (left[1].kind, right[1].kind) != ("number", "number"):
        here.doubt(node, names)
    return arithmetic.check(here, node, left, right)


def _owner(here: Context, node: nodes.Getattr | nodes.Getitem, names: Locals, may_be_absent: bool) -> Shape:
    """A key of something absent fails at once, but a cell of a table's absent row is only absent too."""
    inner = node.node.node if isinstance(node.node, nodes.Getitem) else None
    table = isinstance(inner, nodes.Name) and here.peek(inner.name, names)
    return shape_of(here, node.node, names, may_be_absent=bool(may_be_absent and table and table.origin == "table"))


def _item(here: Context, node: nodes.Getitem, names: Locals, may_be_absent: bool) -> Shape:
    owner = _owner(here, node, names, may_be_absent)
    if isinstance(node.arg, nodes.Slice):
        return _slice(here, node.node, owner, node.arg, names)
    key = shape_of(here, node.arg, names)
    has_keys = owner.kind == "mapping" or bool(owner.table is not None and owner.table.key)
    if isinstance(node.arg, nodes.Const) and key.values and (has_keys or key.kind == "text"):
        return keys.field(here, node, owner, to_text(key.values[0]), names, may_be_absent=may_be_absent)
    if has_keys:
        return keys.chosen(here, node, owner, key, names, may_be_absent=may_be_absent)
    return keys.position(here, node, owner, key, names)


def _slice(here: Context, subject: nodes.Expr, owner: Shape, bounds: nodes.Slice, names: Locals) -> Shape:
    if owner.kind not in ("text", "date"):
        loops.check_is_list(here, subject, owner)
    for bound in filter(None, (bounds.start, bounds.stop, bounds.step)):
        numbers.check(here, bound, shape_of(here, bound, names))
    if owner.kind == "list":
        return Shape("list", item=owner.each().picked())
    return TEXT if owner.kind in ("text", "date") else UNKNOWN


def _arguments(here: Context, node: nodes.Call | nodes.Filter | nodes.Test, names: Locals) -> list[Shape]:
    if spread := node.dyn_args or node.dyn_kwargs:
        message = "`*` and `**` cannot spread values into a call."
        here.error("not-available", spread, message, "Write each value.")
    is_passed_on = isinstance(node, nodes.Call) or node.name in ("default", "d")
    for keyword in node.kwargs:
        shape_of(here, keyword.value, names, may_be_absent=is_passed_on)
    return [shape_of(here, argument, names, may_be_absent=is_passed_on) for argument in node.args]


def _test(here: Context, node: nodes.Test, names: Locals) -> Shape:
    subject, given = shape_of(here, node.node, names, may_be_absent=True), _arguments(here, node, names)
    if calls.check_exists(here, node, node.name, node.lineno, is_filter=False):
        if node.name in ("odd", "even", "divisibleby"):
            numbers.check(here, node.node, subject)
        elif node.name in _COMPARING_TESTS and given:
            comparisons.check(here, _COMPARING_TESTS[node.name], (node.node, subject), (node.args[0], given[0]))
        elif node.name in ("true", "false"):
            conditions.check(here, node.node, subject)
    if node.name not in _SAFE_TESTS:
        here.doubt(node, names, node.args)
    return BOOLEAN


def _call(here: Context, node: nodes.Call, names: Locals) -> Shape:
    callee = node.node
    name = callee.name if isinstance(callee, nodes.Name) else ""
    if name in _BUILT_IN:
        return _built_in(here, node, name, names)
    if name and name not in names and (not here.scope.peek(name) or name == "today"):
        calls.report_unknown_function(here, node, name, names)
        return UNKNOWN
    given = _arguments(here, node, names)
    here.doubt(node, names, [node])
    if isinstance(callee, nodes.Getattr):
        owner = shape_of(here, callee.node, names)
        shape = keys.method(here, callee, owner)
        if (callee.attr, owner.kind, shape) == ("get", "mapping", UNKNOWN) and given and given[0].kind == "text":
            found = [mapping.get(key) for mapping in owner.values[:100] for key in given[0].values[:100]]
            return owner.part(found)
    else:
        shape = shape_of(here, callee, names)
    if shape.macro:
        calls.check_macro(here, node, shape.macro)
    elif shape.kind not in ("unknown", "loop"):
        help = "A value stands without round brackets. To look something up in it, use square ones: `prices[plan]`."
        here.error("bad-call", callee, f"{here.named(callee)} is a value, so it cannot be called.", help)
    return TEXT if shape.macro else UNKNOWN


def _built_in(here: Context, node: nodes.Call, name: str, names: Locals) -> Shape:
    given = _arguments(here, node, names)
    if node.kwargs or not 1 <= len(given) <= (3 if name == "range" else 1):
        here.error("bad-call", node, f"`{name}` cannot be used so.", _BUILT_IN[name])
    elif name == "verbatim":
        partials.verbatim(here, node.args[0])
    if name == "verbatim":
        return TEXT
    for argument, shape in zip(node.args, given, strict=True):
        numbers.check(here, argument, shape)
    here.doubt(node, names, node.args)
    return Shape("list", item=NUMBER)
