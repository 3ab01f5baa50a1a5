"""Takes an expression apart into the fields of the dialog that would write it. `static/studio/wording/` writes it.

Each function gives None for what does not have the dialog's shape.
"""

from collections.abc import Collection
from decimal import Decimal

from jinja2 import nodes

from promptc_runtime.model import Json

from ....compile.outline import Writer

_OPERATIONS = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div)
_SENTENCE = 'A[:-1] | join(", ") ~ {} ~ A[-1] if A | length > 1 else A'
_PLACES = (nodes.Name, nodes.Getattr, nodes.Getitem)


def value(node: nodes.Node, tables: Collection[str]) -> Json | None:
    """A value, the steps of a calculation that start from it, and the filter that prints the result."""
    printed = {"name": "", "argument": None}
    if sentence := list_as_sentence(node):
        node, last_joint = sentence
        printed = {"name": "sentence", "argument": last_joint}
    elif grouped := with_thousands(node):
        node, places = grouped
        printed = {"name": "grouped", "argument": places}
    elif isinstance(node, nodes.Filter) and node.node and node.name != "float":
        if node.kwargs or len(node.args) > 1 or not all(isinstance(given, nodes.Const) for given in node.args):
            return None
        printed = {"name": node.name, "argument": _constant(node.args[0]) if node.args else None}
        node = node.node
    steps: list[Json] = []
    while isinstance(node, _OPERATIONS):
        steps.insert(0, {"operator": node.operator, "operand": _operand(node.right, tables)})
        node = node.left
    steps.insert(0, {"operator": "", "operand": _operand(node, tables)})
    if not all(step["operand"] for step in steps):
        return None
    return {"steps": steps, "printed": printed}


def list_as_sentence(node: nodes.Node) -> tuple[nodes.Node, str] | None:
    """The list, and the words before its last item, of what prints as "a, b and c"."""
    match node:
        case nodes.CondExpr(expr1=nodes.Concat(nodes=[_, nodes.Const(value=str(joint)) as last, _]), expr2=items):
            pattern = Writer(lambda part: "A" if part == items else None)(node)
            if items and pattern == _SENTENCE.format(Writer()(last)):
                return items, joint
    return None


def with_thousands(node: nodes.Node) -> tuple[nodes.Node, str] | None:
    """The number, and how many decimals, of what prints as 1,234.50 whatever the locale."""
    match node:
        case nodes.Filter(name="decimals", args=[nodes.Const() as places, *marks]) if node.node:
            if marks == [nodes.Const("."), nodes.Const(",")]:
                return node.node, _constant(places)
    return None


def _operand(node: nodes.Node, tables: Collection[str]) -> Json | None:
    node = bare(node)
    unsigned = node.node if isinstance(node, nodes.Neg) else node
    if isinstance(unsigned, nodes.Const):
        return {"what": "#", "number": Writer()(node)} if type(unsigned.value) in (int, Decimal) else None
    if cell := table_cell(node, tables):
        table, row, column = cell
        return {"what": table, "row": Writer()(row), "column": column}
    return {"what": Writer()(node)} if is_place(node) else None


def bare(node: nodes.Node) -> nodes.Node:
    """Without the `float` that makes a number of a cell or a fixed value."""
    match node:
        case nodes.Filter(name="float", node=nodes.Node() as inner, args=[], kwargs=[]):
            return inner
    return node


def key_of(node: nodes.Node) -> tuple[nodes.Node, str] | None:
    """The two parts of `row.Price` or `row["Unit price"]`."""
    match node:
        case nodes.Getattr():
            return node.node, node.attr
        case nodes.Getitem(arg=nodes.Const(value=str(key))):
            return node.node, key
    return None


def table_cell(node: nodes.Node, tables: Collection[str]) -> tuple[str, nodes.Node, str] | None:
    """The table, the row and the column of `prices[plan].EUR`."""
    match key_of(node):
        case nodes.Getitem(node=nodes.Name(name=table), arg=row), str(column) if table in tables:
            if is_place(row) or isinstance(row, nodes.Const):
                return table, row, column
    return None


def is_place(node: nodes.Node) -> bool:
    """Whether it is a name, or a key below one."""
    while parts := key_of(node):
        node = parts[0]
    return isinstance(node, nodes.Name)


def _constant(node: nodes.Node) -> str:
    assert isinstance(node, nodes.Const)
    return node.value if isinstance(node.value, str) else Writer()(node)


def clauses(node: nodes.Node) -> tuple[str, list[nodes.Node]]:
    """`and` or `or`, and what it joins. A check that only keeps an empty blank out of a comparison is left out."""
    if not isinstance(node, nodes.Or):
        return "and", _without_guards(_joined(node, nodes.And))
    parts = []
    for part in _joined(node, nodes.Or):
        inner = _without_guards(_joined(part, nodes.And))
        parts.append(inner[0] if len(inner) == 1 else part)
    return "or", parts


def _joined(node: nodes.Node, joint: type[nodes.BinExpr]) -> list[nodes.Node]:
    if isinstance(node, joint):
        return _joined(node.left, joint) + _joined(node.right, joint)
    return [node]


def _without_guards(parts: list[nodes.Node]) -> list[nodes.Node]:
    return [part for part, later in zip(parts, [*parts[1:], None], strict=True) if not _guards(part, later)]


def _guards(part: nodes.Node, later: nodes.Node | None) -> bool:
    if not (isinstance(part, nodes.Test) and part.name == "defined" and isinstance(later, nodes.Compare)):
        return False
    return part.node == subject(later) and all(other.op in ("gt", "gteq", "lt", "lteq") for other in later.ops)


def subject(clause: nodes.Node) -> nodes.Node | None:
    """What a clause is about: the first value that it names."""
    return next((node for node in (clause, *clause.find_all(_PLACES)) if is_place(node)), None)


def condition(node: nodes.Node) -> Json:
    """Each clause has a `test` such as `B <= A <= C`, in which `A` is its subject, and `B` and `C` are its values."""
    joint, parts = clauses(node)
    return {"joint": joint, "clauses": [_clause(part) for part in parts]}


def _clause(clause: nodes.Node) -> Json:
    about, values = subject(clause), []

    def letter(node: nodes.Node) -> str | None:
        match node:
            case _ if node == about:
                return "A"
            case nodes.Const(value=int() | str() | Decimal()) if not isinstance(node.value, bool):
                values.append(Writer()(node))
            case nodes.Neg(node=nodes.Const(value=int() | Decimal())):
                values.append(Writer()(node))
            case nodes.Name(name="today"):
                return None
            case nodes.Name():
                return "?"  # whatever it is called, it is none of the letters
            case _:
                return None
        return "B" if len(values) == 1 else "C"

    test = Writer(letter)(clause)
    return {"subject": Writer()(about) if about else "", "test": test, "values": values}
