"""What a key, a column, a row or a position leads to, and where it leads nowhere."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import filterfalse

from jinja2 import nodes

from promptc_runtime.arguments import when_left_out
from promptc_runtime.model import SharedChoices
from promptc_runtime.tables import Table
from promptc_runtime.templating import library
from promptc_runtime.values import is_left_out, to_text
from promptc_runtime.words import listed, quoted

from .. import shapes
from ..context import Context
from ..parsing.tree import in_quotes, with_key
from ..shapes import UNKNOWN, Locals, Shape
from ..spelling import likeliest
from ..tag_fixes import Advice

Lookup = nodes.Getattr | nodes.Getitem

_METHODS: dict[str, Collection[str]] = {
    "text": library.TEXT_METHODS,
    "date": library.TEXT_METHODS,
    "mapping": library.MAPPING_METHODS,
}
_LOOKUP = "An argument picks one as in `days[region]` or `prices[plan].Price`."
_NEEDS_A_KEY = Advice(
    "To look a row up, the table needs a `key`: the column to search, as in `{file: prices.csv, key: Plan}`.",
    parts={"kind": "needs-table-key"},
)
_MOST_ROWS = 1000
"""Past this many keys, a lookup is taken to reach every row, whose columns are worked out once for all prompts."""


def field(here: Context, node: Lookup, owner: Shape, key: str, names: Locals, *, may_be_absent: bool) -> Shape:
    _note_owner(here, node, owner)
    shape = owner.field(key)
    if shape is None:
        return _report_missing(here, node, key, _key_word(owner), _advice(here, node, owner, key))
    if shape.kind == "unknown":
        here.doubt(node, names)
    is_group = owner.kind == "mapping" and owner.table is None
    if is_group and (lacking := [value for value in owner.values if key not in value]):
        here.doubt(node, names)
        if not may_be_absent and not owner.is_picked and here.guards.let_through(node.node, lacking, names):
            message = f"{here.named(node.node)} does not always have the key `{key}`."
            help = f"Add it, or put this inside `{{% if {here.parsed.typed(node)} %}}`."
            fix = here.fix.filtered(node, 'default("")')
            here.error("unknown-field", node, message, help, fix)
    return shape


def method(here: Context, node: nodes.Getattr, owner: Shape) -> Shape:
    _note_owner(here, node, owner)
    if shape := owner.field(node.attr):
        return shape
    if node.attr in _METHODS.get(owner.kind, ()):
        return UNKNOWN
    return _report_missing(here, node, node.attr, "method", _method_advice(owner))


def chosen(
    here: Context, node: nodes.Getitem, owner: Shape, key: Shape, names: Locals, *, may_be_absent: bool
) -> Shape:
    """A key that is not written out, as in `days[region]`."""
    table = owner.table if owner.kind == "list" else None
    if table is None and len(owner.values) != 1:
        here.doubt(node, names, [node])
        return shapes.TEXT if owner.origin == "table" else UNKNOWN
    entries = owner.values[0] if table is None else table.by_key
    wanted, absent = key.values, _absent(key, entries, table)
    if wanted and key.argument and shapes.can_be_left_out(key.argument) and "" not in entries:
        absent = [*absent, when_left_out(key.argument)]
    if absent or not wanted:
        here.doubt(node, names, [node.arg])
    if key.origin == "argument" and absent and len([*filterfalse(is_left_out, absent)]) == len(wanted):  # all of them
        _report_absent(here, node, owner, absent)
    elif absent and not may_be_absent and not key.is_picked:
        _report_absent(here, node, owner, here.guards.let_through(node.arg, absent, names))
    if table is not None and not 0 < len(wanted) <= _MOST_ROWS:
        return owner.each().picked() if not wanted else owner.each()
    found = [entries[name] for value in wanted or entries if (name := to_text(value)) in entries]
    shape = owner.part(found) if table is None else replace(owner.each(), values=found)
    return shape if wanted else shape.picked()


def _absent(key: Shape, entries: Collection[str], table: Table | None) -> list[object]:
    """The values of `key` that lead nowhere. Choices from a table are many and shared, so theirs are remembered."""
    memo = key.values.memo if isinstance(key.values, SharedChoices) and table is not None else {}
    if (name := f"absent from {table.digest if table is not None else ''}") not in memo:
        memo[name] = [value for value in key.values if to_text(value).strip() not in entries and value not in entries]
    return memo[name]  # type: ignore[no-any-return]


def _report_absent(here: Context, node: nodes.Getitem, owner: Shape, absent: list[object]) -> None:
    typed, what, key = here.parsed.typed(node.node), _key_word(owner), here.parsed.typed(node.arg)
    help = f"Its {what}s are {listed(owner.key_names(), 'and')}."
    parent = here.parsed.parent(node)
    value = parent if owner.kind == "list" and isinstance(parent, Lookup) and parent.node is node else node
    fixes = [here.fix.filtered(value, 'default("")') if isinstance(here.parsed.parent(value), nodes.Output) else None]
    if chosen := [to_text(value) for value in absent if not is_left_out(value)]:
        if owner.kind == "list" and isinstance(node.node, nodes.Name):
            keys = {"choices_from": typed, "choices": None}
            fixes.insert(0, here.fix.give([key], f"Take the choices of `{key}` from `{typed}`", keys))
        message = f"{quoted(typed)} has no {what} for the choice {listed(chosen)}."
        here.error("unknown-field", node, message, help, fixes)
    elif absent:
        fixes.append(here.fix.give([key], f"Make `{key}` required", {"required": "yes"}))
        message = f"{quoted(key)} can be left out, and then {quoted(typed)} has no {what} for it."
        help = f"Give it a `default`, or put this inside `{{% if {key} %}}`."
        here.error("unknown-field", node, message, help, fixes, {"kind": "may-be-left-out"})


def position(here: Context, node: nodes.Getitem, owner: Shape, key: Shape, names: Locals) -> Shape:
    """An item by its number, as in `names[0]`."""
    here.doubt(node, names, [node])
    if owner.kind != "list":
        return UNKNOWN
    if key.kind == "text":
        advice = _NEEDS_A_KEY if owner.table is not None else Advice("Items are counted from 0, as in `names[0]`.")
        message = f"{here.named(node.node)} has no keys to look {here.named(node.arg)} up by."
        here.error("unknown-field", node, message, *advice)
    elif isinstance(node.arg, nodes.Const) and key.kind == "number" and owner.values:
        picked = [item for items in owner.values for n, item in enumerate(items) if n == key.values[0]]
        if not picked:
            message = f"{here.named(node.node)} has no item {key.values[0]}."
            here.error("unknown-field", node, message, "Items are counted from 0.")
        return owner.part(picked)
    elif node.arg == nodes.Const(1) and not re.search(r"\[0\]|first\b", here.text.value):
        help = "The first is `names[0]`. If the second is meant, `names[1:] | first` says so."
        here.warning("unknown-field", node, "Items are counted from 0, so this is the second.", help)
    item = owner.each()
    return item.picked() if item.kind == "mapping" else item.without_values()


def attribute(here: Context, named: nodes.Const, subject: nodes.Expr, item: Shape) -> Shape:
    """The key that a filter is told to look at in each item."""
    _note_owner(here, named, item)
    if item.kind != "mapping" or (item.table is None and "." in named.value):
        return UNKNOWN
    if shape := item.field(named.value):
        return shape
    what, keys = _key_word(item), item.key_names()
    guess, is_respelt = likeliest(named.value, keys)
    message = f"The items of {here.named(subject)} have no {what} {quoted(named.value)}."
    help = f"Did you mean `{guess}`?" if guess else f"Their {what}s are {listed(keys, 'and')}."
    fix = here.fix.write(named, in_quotes(guess), sure=is_respelt) if guess else None
    here.error("unknown-field", here.parsed.word_at(named.lineno, named.value), message, help, fix)
    return UNKNOWN


def _note_owner(here: Context, naming: nodes.Expr, owner: Shape) -> None:
    here.scope.owners.setdefault(id(naming), []).append(owner)


def _key_word(owner: Shape) -> str:
    if owner.table is None:
        return "key"
    return "column" if owner.kind == "mapping" else "row" if owner.table.key else "key"


def _report_missing(here: Context, node: Lookup, key: str, what: str, advice: Advice) -> Shape:
    message = f"{here.named(node.node)} has no {what} {quoted(key)}."
    here.error("unknown-field", here.parsed.word_at(node.lineno, key), message, *advice)
    return UNKNOWN


def _method_advice(owner: Shape) -> Advice:
    help = 'A filter follows its value, as in `name | upper` or `due | date("long")`.'
    if methods := _METHODS.get(owner.kind):
        help += f" Its methods are {listed(sorted(methods), 'and', 99)}."
    return Advice(help)


def _advice(here: Context, node: Lookup, owner: Shape, key: str) -> Advice:
    keys = owner.key_names()
    guess, is_respelt = likeliest(key, keys)
    if guess:
        new = with_key(here.parsed.typed(node.node), guess)
        return Advice(f"Did you mean `{guess}`?", here.fix.write(node, new, sure=is_respelt))
    if keys:
        return Advice(f"Its {_key_word(owner)}s are {listed(keys, 'and')}. {_LOOKUP}")
    if owner.table is not None:
        return _NEEDS_A_KEY
    return Advice("Only a group of keys, or a table's row, has keys. A filter follows a `|`, as in `name | upper`.")
