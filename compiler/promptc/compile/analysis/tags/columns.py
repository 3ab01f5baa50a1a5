"""A table's cells where their column's type decides what happens: in comparing, ordering and converting them."""

from jinja2 import nodes

from promptc_runtime.cells import DateCell, NumberCell, TimeCell, UnclearCell, Valued
from promptc_runtime.words import quoted

from ..context import Context
from ..shapes import KIND_WORDS, Operand, Shape

_TYPES: dict[type, str] = {NumberCell: "number", DateCell: "date", TimeCell: "time"}
_NOUNS = KIND_WORDS | {"time": "a time"}
_CONVERTING = ("float", "int", "decimals", "money", "date")
_ORDERING = ("sort", "min", "max", "groupby")


def type_of(shape: Shape) -> str:
    """`number`, `date` or `time` for a cell that has such a value, and else the shape's kind."""
    if not shape.column:
        return shape.kind
    if len(shape.values) == 1:
        return _TYPES.get(type(shape.values[0]), "text")
    table, heading = shape.column
    return table.types.get(heading, "text")


def is_unclear(here: Context, shape: Shape, *, is_order: bool = False, may_be_text: bool = False) -> bool:
    """Whether the cells' values, or their order, are not known. If so, their table's definition gets the question.

    With `may_be_text`, this use would also work if the author took the column as text.
    """
    if not shape.column:
        return False
    table, heading = shape.column
    if not may_be_text:
        here.scope.calculated_columns.add((table.digest, heading))
    has_no_order = is_order and type_of(shape) in ("unclear", "mixed")
    if has_no_order or (heading in table.memo["questions"] and UnclearCell in map(type, shape.values)):
        here.scope.unclear_columns.add((table.digest, heading))
        return True
    return False


def check_filter(here: Context, node: nodes.Filter, subject: Shape, items: Shape) -> bool:
    """True if the other checks have nothing to add. `items` is what the filter looks at in each item."""
    first = node.args[0].value if node.args and isinstance(node.args[0], nodes.Const) else None
    if node.name in _CONVERTING:
        return is_unclear(here, subject)
    if node.name == "map" and first in _CONVERTING:
        return is_unclear(here, items)
    if node.name == "sum":
        return is_unclear(here, items, is_order=True) or (type_of(items) == "number" and _check_all(here, node, items))
    if node.name in _ORDERING:
        columns = (items, *_several_columns(node, items))
        unclear = [is_unclear(here, column, is_order=True, may_be_text=True) for column in columns]
        return any(unclear)
    return False


def _check_all(here: Context, node: nodes.Filter, items: Shape) -> bool:
    """A sum passes over empty cells, and over no others."""
    if items.column and not items.is_picked and items.not_numbers:
        message = f"This adds up a column that has {quoted(items.not_numbers[0])}, which is not a number."
        help = 'Mend the cell, or say what to use in its place, as in `map(attribute="…") | map("float", 0) | sum`.'
        here.error("text-as-number", node, message, help)
    return bool(items.column)


def _several_columns(node: nodes.Filter, row: Shape) -> list[Shape]:
    """Those in `sort(attribute="Region,Price")`."""
    typed = next((keyword.value for keyword in node.kwargs if keyword.key == "attribute"), None)
    if row.table is None or not isinstance(typed, nodes.Const):
        return []
    headings = [str(typed.value), *str(typed.value).split(",")]
    return [column for heading in headings if (column := row.field(heading))]


def check_comparison(here: Context, left: Operand, right: Operand, *, is_order: bool) -> bool:
    """True if a column's type decides the comparison, so that the checks for text do not apply."""
    if not left[1].column:
        left, right = right, left
    (node, cell), (other_node, other) = left, right
    is_text = other.kind == "text" and not other.column
    if not cell.column or (is_text and not is_order):
        return False
    unclear = [is_unclear(here, shape, is_order=is_order, may_be_text=other.kind == "text") for shape in (cell, other)]
    if any(unclear):
        return True
    own, others = type_of(cell), type_of(other)
    if own not in _TYPES.values():
        if others not in _TYPES.values() or not other.column:
            return False
    elif other.is_free_text or (is_text and own == "number"):
        return False
    if others not in (own, "unknown") and not is_text:
        if not is_order and other.column:
            return False
        nouns = [_NOUNS.get(kind, "text") for kind in (own, others)]
        message = f"{here.named(node)} is {nouns[0]}, and {here.named(other_node)} is {nouns[1]}."
        here.error("impossible-comparison", other_node, message, "Compare a column only with a value of its type.")
    elif is_order:
        _check_filled(here, node, cell)
        _check_filled(here, other_node, other)
    return True


def _check_filled(here: Context, node: nodes.Expr, shape: Shape) -> None:
    """Where a condition may keep a cell away, a rendering has to tell."""
    if not shape.column or here.guards or shape.is_picked:
        return
    wrong = next((cell for cell in shape.values if not isinstance(cell, Valued)), None)
    if wrong is not None:
        what = quoted(wrong) if wrong.strip() else "empty"
        message = f"{here.named(node)} can be {what}, which is neither more nor less than {_NOUNS[type_of(shape)]}."
        here.error("impossible-comparison", node, message, "Mend the cell, or pass over such rows first, with `if`.")
