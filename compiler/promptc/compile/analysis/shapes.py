"""What is known at build time about the value of an expression."""

import re
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import filterfalse, islice
from typing import Any, Literal

from jinja2 import nodes

from promptc_runtime import dates, model
from promptc_runtime.argument_types import TYPES
from promptc_runtime.tables import Table
from promptc_runtime.templating.library import LOOP_KEYS
from promptc_runtime.values import number_in, parse_boolean, parse_number

Kind = Literal["text", "number", "boolean", "date", "list", "mapping", "macro", "module", "loop", "unknown"]
Origin = Literal["argument", "variable", "table", ""]

KIND_WORDS: dict[str, str] = {kind: info.noun for kind, info in TYPES.items()}
KIND_WORDS |= {"text": "text", "mapping": "a group of keys"}
AMOUNT = re.compile(r"\W{0,2}\d[\d.,]*(?: ?\S{1,8})?")
SAMPLE = 200
"""How many of a column's cells say what kind of thing it holds."""
_WHOLE_NUMBER = re.compile(r"-?\d{1,15}")
_PLAIN_NUMBER = re.compile(r"-?\d{1,15}\.\d\d?")
_KINDS: dict[type, Kind] = {
    str: "text",
    bool: "boolean",
    int: "number",
    Decimal: "number",
    list: "list",
    dict: "mapping",
}


@dataclass(frozen=True, eq=False)
class Shape:
    kind: Kind = "unknown"
    values: Sequence[Any] = ()
    """Every value that it can have, if they are known."""
    origin: Origin = ""
    argument: model.Argument | None = None
    item: "Shape | None" = None
    macro: nodes.Macro | None = None
    exports: "dict[str, Shape] | None" = None
    """The keys of a module, a date or `loop`."""
    table: Table | None = None
    """The table that this is, or is a row of."""
    column: tuple[Table, str] | None = None
    """The table and the heading that this is a cell of."""
    is_picked: bool = False
    """Whether a filter or a slice has let only some of `values` through."""
    is_set_in_loop: bool = False
    """Whether a loop has set this name since, which has no effect outside that loop."""
    is_printed_number: bool = False
    """Whether `decimals` or `money` made this text."""
    locale: str | None = None
    """How `float` and `date` read its texts."""

    def each(self) -> "Shape":
        """What a loop over this gives."""
        if self.item:
            return self.item
        collections = self.values if self.kind in ("list", "mapping") else ()
        if self.table is not None:
            return TEXT
        return self._inner([item for collection in collections for item in collection])

    def part(self, values: Sequence[Any]) -> "Shape":
        """The shape of some values from inside this one."""
        return of_values(values, self.origin, self.locale)

    def _inner(self, values: Sequence[Any]) -> "Shape":
        shape = self.part(values)
        return shape.picked() if self.is_picked else shape

    def picked(self) -> "Shape":
        return replace(self, is_picked=True)

    def key_names(self) -> list[str]:
        if self.table is not None:
            return list(self.table.columns if self.kind == "mapping" else self.table.by_key)
        if self.kind == "mapping":
            return list(dict.fromkeys(key for value in self.values for key in value))
        return list(self.exports or ())

    def field(self, key: str) -> "Shape | None":
        """None if this surely has no such key."""
        if self.table is not None and self.kind == "list":
            row = self.table.row(key)
            return replace(self.each(), values=[row]) if row else None
        if self.table is not None:
            return self._column(self.table, key) if key in (*self.table.columns, *self.table.hidden) else None
        if self.kind == "mapping" and self.values:
            found = [value[key] for value in self.values if key in value]
            return self._inner(found) if found else None
        if self.kind in ("unknown", "mapping") and not key.startswith("__"):
            return UNKNOWN
        return (self.exports or {}).get(key)

    def _column(self, table: Table, heading: str) -> "Shape":
        memo = table.memo.setdefault("columns", {}) if self.values is table else {}
        if heading not in memo:
            cells = list(dict.fromkeys(row[heading] for row in self.values))
            memo[heading] = Shape("text", cells, "table", column=(table, heading))
        column: Shape = memo[heading]
        return column.picked() if self.is_picked else column

    def may_be_row_of(self, table: Table) -> bool:
        if self.table is not None:
            return self.kind == "mapping" and self.table.digest == table.digest
        return not (self.origin == "variable" and self.values)

    def without_values(self) -> "Shape":
        return replace(self, values=(), argument=None, item=None, table=None)

    @property
    def is_data(self) -> bool:
        """Whether it comes from a variable or a table, where everything is text."""
        return self.origin in ("variable", "table")

    @property
    def is_free_text(self) -> bool:
        return self.kind == "text" and self.origin == "argument" and not self.values

    @property
    def is_closed(self) -> bool:
        """Whether every value that it can have is known at build."""
        return self.is_data or bool(self.values) or self.kind in ("boolean", "loop", "macro", "module")

    @property
    def reads_as_numbers(self) -> bool:
        return self.kind == "text" and any(self.values) and not self.not_numbers

    @property
    def reads_as_amounts(self) -> bool:
        """Such as `12.50` or `$5`."""
        return self.kind == "text" and bool(self.origin) and any(map(AMOUNT.fullmatch, self.values[:SAMPLE]))

    @property
    def reads_as_dates(self) -> bool:
        filled = filter(None, self.values[:SAMPLE])
        return self.kind == "text" and any(self.values) and all(dates.parse_date(text, self.locale) for text in filled)

    @cached_property
    def not_numbers(self) -> list[str]:
        """Those of its texts that `float` would refuse."""
        doubtful = filterfalse(_WHOLE_NUMBER.fullmatch, self.values)  # much faster than parsing 100,000 cells
        if not self.locale:
            doubtful = filterfalse(_PLAIN_NUMBER.fullmatch, doubtful)
        return [*islice((text for text in doubtful if text.strip() and number_in(text, self.locale) is None), 1000)]

    @cached_property
    def reads_as_no(self) -> bool:
        """Whether this is text that its author may take for a boolean."""
        if self.kind != "text":
            return False
        typed = self.values
        if self.argument and not typed:
            typed = [self.argument.get("default", ""), *self.argument.get("suggestions", ())]
        words = [word for word in typed if word]
        if self.origin == "variable":
            return any(parse_boolean(word) is False for word in words)
        if self.origin == "table":  # one `NO` among countries says nothing
            return all(parse_boolean(w) is not None for w in words) and not all(map(parse_boolean, words))
        is_yes_or_no = all(parse_boolean(word) is not None and not word.isdigit() for word in words)
        return bool(words and self.origin) and (is_yes_or_no or {"yes", "no"} <= {w.lower() for w in words})


Locals = ChainMap[str, Shape]
"""The names that the template itself has set, at one place in it."""
Operand = tuple[nodes.Expr, Shape]

UNKNOWN, TEXT, NUMBER, BOOLEAN, LIST = Shape(), Shape("text"), Shape("number"), Shape("boolean"), Shape("list")
PRINTED_NUMBER = Shape("text", is_printed_number=True)
PRINTED_DATE = Shape("text")
DATE = Shape("date", exports=dict.fromkeys(dates.KEYS, NUMBER))
_LOOP_KEYS = {key: NUMBER if "index" in key or key == "length" else UNKNOWN for key in LOOP_KEYS}
LOOP = Shape("loop", exports=_LOOP_KEYS | {"first": BOOLEAN, "last": BOOLEAN})


def of_values(values: Sequence[Any], origin: Origin = "", locale: str | None = None) -> Shape:
    kinds = {_KINDS.get(type(value), "unknown") for value in values}
    if len(kinds) != 1 or "unknown" in kinds:
        return UNKNOWN
    return Shape(kinds.pop(), [Fraction(v) if isinstance(v, Decimal) else v for v in values], origin, locale=locale)


def of_table(table: Table) -> Shape:
    return Shape("list", origin="table", item=Shape("mapping", table, "table", table=table), table=table)


def can_be_left_out(argument: model.Argument) -> bool:
    """So that a template gets no value for it, not even a default."""
    return not argument["required"] and not argument.get("default", "").strip()


def of_argument(argument: model.Argument, locale: str | None) -> Shape:
    kind, choices = argument.get("type", "text"), argument.get("choices", [])
    if kind == "list":
        return Shape(kind, (), "argument", argument, Shape("text", choices, "argument", locale=locale))
    if kind == "date":
        return replace(DATE, origin="argument", argument=argument)
    if kind != "number":
        return Shape(kind, choices, "argument", argument, locale=locale)
    memo = choices.memo if isinstance(choices, model.SharedChoices) else {}
    if "as numbers" not in memo:
        memo["as numbers"] = [parse_number(choice, argument.get("locale")) for choice in choices]
    return Shape(kind, memo["as numbers"], "argument", argument)


def either(first: Shape, second: Shape) -> Shape:
    if first is second:
        return first
    if first.kind != second.kind or first.kind in ("macro", "module"):
        return UNKNOWN
    if first.is_free_text and second.is_free_text:
        return Shape("text", origin="argument")
    return DATE if first.kind == "date" else Shape(first.kind)
