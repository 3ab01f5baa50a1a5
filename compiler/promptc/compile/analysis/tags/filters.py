"""What each filter needs of the value that it is given, and what it gives."""

from dataclasses import replace
from operator import methodcaller

from jinja2 import nodes

from promptc_runtime import notation
from promptc_runtime.templating import library

from .. import descriptions
from ..context import Context
from ..shapes import DATE, LIST, NUMBER, PRINTED_DATE, PRINTED_NUMBER, TEXT, UNKNOWN, Locals, Shape
from . import calls, columns, comparisons, conditions, keys, loops, numbers

_TAKE_NUMBERS = ("truncate", "center", "wordwrap", "round", "batch", "slice", "decimals")
_PICK_ITEMS = ("select", "reject", "selectattr", "rejectattr", "unique")
_PICK_ONE = ("first", "last", "min", "max")
_NEED_A_LIST = ("join", "sort", "sum", "min", "max", "map", *_PICK_ITEMS)
_NEVER_FAIL = ("default", "d", "lower", "upper", "capitalize", "title", "trim", "urlencode", "wordcount", "string")
_NAME_ANOTHER = {"map": 0, "select": 0, "reject": 0, "selectattr": 1, "rejectattr": 1}
"""Which of its arguments is the name of another filter or a test."""


def apply(here: Context, node: nodes.Filter, subject: Shape, given: list[Shape], names: Locals) -> Shape:
    name, items = node.name, subject.each()
    if not calls.check_exists(here, node, name, node.lineno, is_filter=True):
        return UNKNOWN
    if node.node and (attribute := _attribute(node)):
        items = keys.attribute(here, attribute, node.node, items)
        if name in ("selectattr", "rejectattr") and len(node.args) == 1:
            conditions.check(here, attribute, items)
    match node.args[_NAME_ANOTHER.get(name, len(node.args)) :]:
        case [nodes.Const(value="eq" | "equalto" | "==" | "ne" | "!="), other] if name != "map":
            comparisons.check(here, "eq", (node.args[0], items), (other, given[-1]))
        case [
            nodes.Const(value="gt" | "ge" | "lt" | "le" | ">" | ">=" | "<" | "<=" | "greaterthan" | "lessthan"),
            _,
        ] if name != "map":
            if not columns.check_comparison(here, (node.args[0], items), (node.args[-1], given[-1]), is_order=True):
                numbers.check_selection(here, node, items, given[-1])
        case [nodes.Const(value=str(other)) as named, *_]:
            calls.check_exists(here, node, other, named.lineno, is_filter=name == "map")
    if name in _TAKE_NUMBERS and given:
        numbers.check(here, node.args[0], given[0])
    if name in ("money", "date"):
        _check_setting(here, node)
    if node.node and not columns.check_filter(here, node, subject, items):
        _check_subject(here, node, node.node, subject, items)
    if not _is_safe(node, subject):
        fussy = [node] if name in (*_PICK_ONE, "date", "map") else [*node.args, *node.kwargs]
        here.doubt(node, names, fussy)
    return _result(node, subject, items)


def _check_setting(here: Context, node: nodes.Filter) -> None:
    """The currency of `money`, or the style of `date`."""
    for setting in (*node.args, *(keyword.value for keyword in node.kwargs)):
        if not isinstance(setting, nodes.Const):
            continue
        if node.name == "money" and not notation.is_currency(setting.value):
            help = 'A currency has a code of three capitals, as in `money("EUR")`.'
            here.error("bad-call", setting, f"{here.named(setting)} is not a currency's code.", help)
        elif node.name == "date" and setting.value not in notation.DATE_STYLES:
            help = 'There are `date("short")` and `date("long")`. A date also has `.day`, `.month` and `.year`.'
            here.error("bad-call", setting, f"{here.named(setting)} is not a style of date.", help)


def _check_subject(here: Context, node: nodes.Filter, value: nodes.Expr, subject: Shape, items: Shape) -> None:
    name, is_plain = node.name, not (node.args or node.kwargs)
    if name in ("round", "abs"):
        numbers.check(here, value, subject)
    elif name in ("decimals", "money") or (name in ("int", "float") and is_plain):
        numbers.check_convertible(here, value, subject)
    elif name in ("int", "float"):
        numbers.check_replaceable(here, value, subject)
    elif (
        name in _NEED_A_LIST
        or (name in ("length", "count") and subject.kind not in ("text", "date"))
        or (name in ("length", "count", "first", "last") and descriptions.says_list(subject.argument))
    ):
        loops.check_is_list(here, value, subject)
    if name in ("sum", "min", "max", "sort") and subject.kind == "list":
        numbers.check_items(here, node, items)


def _is_safe(node: nodes.Filter, subject: Shape) -> bool:
    if node.name in ("join", "length", "count"):
        return subject.kind == "list" and not node.kwargs
    if node.name in ("int", "float", "round", "decimals") and not node.kwargs:
        is_number = subject.kind == "number" or subject.reads_as_numbers
        return is_number and all(isinstance(part, nodes.Const) and part.value in range(10) for part in node.args)
    return node.name in _NEVER_FAIL


def _attribute(node: nodes.Filter) -> nodes.Const | None:
    """The key of each item that the filter looks at, unless it is ready for the key to be absent."""
    keywords = {str(keyword.key): keyword.value for keyword in node.kwargs}
    is_first = node.name in ("selectattr", "rejectattr", "groupby", "sum") and node.args
    named = node.args[0] if is_first else keywords.get("attribute")
    if isinstance(named, nodes.Const) and isinstance(named.value, str) and "default" not in keywords:
        return None if "," in named.value or named.value.isdigit() else named
    return None


def _result(node: nodes.Filter, subject: Shape, items: Shape) -> Shape:
    name = node.name
    if subject.kind == "list":
        if name in (*_PICK_ITEMS, "list", "sort", "reverse"):
            return Shape("list", item=subject.each().picked() if name in _PICK_ITEMS else subject.each())
        if name in _PICK_ONE and (subject.each().kind == "mapping" or subject.each().is_free_text):
            return subject.each().picked()
        if name == "map" and _attribute(node):
            return Shape("list", item=items.picked())
    if name in library.NUMBER_FILTERS or name == "wordcount":
        return NUMBER
    if name in ("decimals", "money"):
        return PRINTED_NUMBER
    if name == "date":
        return PRINTED_DATE if node.args or node.kwargs else DATE
    if name in ("default", "d") and (subject.origin == "variable" or subject.is_free_text):
        return subject
    if name in ("lower", "upper", "trim") and subject.kind == "text" and subject.origin and not node.args:
        change = methodcaller("strip" if name == "trim" else name)
        values = [*map(change, subject.values)]
        return replace(subject, values=values, column=None, is_set_in_loop=False)
    return TEXT if name in library.TEXT_FILTERS else LIST if name in library.LIST_FILTERS else UNKNOWN
