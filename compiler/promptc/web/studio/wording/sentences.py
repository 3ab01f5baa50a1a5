"""Tags in the words that skills use, but with the labels that the form shows in place of names."""

from collections.abc import Mapping

from jinja2 import nodes

from promptc_runtime.model import Json

from ....compile.outline.expressions import TIGHTEST
from ....exporters.english import English
from . import forms

_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
_DATE_ORDER = {"gt": "is after", "gteq": "is on or after", "lt": "is before", "lteq": "is on or before"}


def spoken(name: str) -> str:
    """A name that has no label, as in "Brand voice" for `brand_voice`."""
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]


class Sentences:
    def __init__(self, scope: Json) -> None:
        self._blanks = {blank["name"]: blank for blank in scope["blanks"]}
        self.tables = [table["name"] for table in scope["tables"]] + scope["unread_tables"]
        self._write = English(scope["blanks"], self.tables).writer(self._instead)
        self._items: Mapping[str, str] = {}
        self._choices: dict[str, str] = {}

    def value(self, node: nodes.Node, items: Mapping[str, str]) -> str:
        """`items` has the words for the names that the repeats around it have set."""
        self._items, self._choices = items, {}
        return self._write(node)

    def condition(self, node: nodes.Node, items: Mapping[str, str]) -> str:
        self._items = items
        joint, parts = forms.clauses(node)
        return f" {joint} ".join(map(self._clause, parts))

    def item(self, source: nodes.Node) -> str:
        return "row" if isinstance(source, nodes.Name) and source.name in self.tables else "item"

    def _blank(self, node: nodes.Node | None) -> Json:
        return self._blanks.get(node.name, {}) if isinstance(node, nodes.Name) else {}

    def _clause(self, clause: nodes.Node) -> str:
        about = forms.subject(clause)
        blank, write = self._blank(about), self._write
        self._choices = {choice["value"]: choice["label"] for choice in blank.get("choices") or ()}
        is_date = blank.get("type") == "date" or about == nodes.Name("today", "load")
        match clause:
            case nodes.Compare(ops=[nodes.Operand(op="lteq") as middle, nodes.Operand(op="lteq") as last]):
                return f"{write(middle.expr)} is from {write(clause.expr)} to {write(last.expr)}"
            case nodes.Compare(ops=[nodes.Operand(op=order) as other]) if is_date and order in _DATE_ORDER:
                return f"{write(clause.expr)} {_DATE_ORDER[order]} {write(other.expr)}"
            case nodes.Compare(expr=nodes.Const(), ops=[nodes.Operand(op="in" | "notin") as other]):
                verb = "includes" if other.op == "in" else "does not include"
                return f"{write(_any_case(other.expr))} {verb} {write(clause.expr)}"
            case nodes.Compare():
                return write(nodes.Compare(_any_case(clause.expr), clause.ops))
            case nodes.And() | nodes.Or():
                return f"({write.condition(clause)})"
        return write.condition(clause)

    def _instead(self, node: nodes.Node) -> str | None:
        write = self._write
        if sentence := forms.list_as_sentence(node):
            return f"{write(sentence[0])}, as a sentence"
        if grouped := forms.with_thousands(node):
            return f"{write(grouped[0])} with {grouped[1]} decimals and commas"
        if cell := forms.table_cell(node, self.tables):
            table, row, column = cell
            return f"{column} for {write(row)} in {spoken(table)}"
        match node, forms.key_of(node):
            case nodes.Name(name=name), _:
                return self._name(name)
            case nodes.Const(value=str(text)), _:
                return self._choices.get(text, text)
            case nodes.Filter(), _ if forms.bare(node) is not node:
                return write(forms.bare(node), TIGHTEST)
            case nodes.Filter(name="money", node=nodes.Node() as amount, args=[code]), _:
                return f"{write(amount)}, in {write(code)}"
            case nodes.Add() | nodes.Sub() | nodes.Mul() | nodes.Div(), _:
                return self._calculation(node)
            case _, (nodes.Name(name="loop"), "index"):
                return "Number"
            case _, (nodes.Name(name=name), str(key)) if name in self._items:
                return key
            case _, (nodes.Node() as group, str(key)) if group != nodes.Name("loop", "load"):
                return f"{write(group)}: {key}"
        return None

    def _name(self, name: str) -> str:
        if name in self._items:
            return self._items[name]
        if name in self._blanks:
            return str(self._blanks[name]["label"])
        if name in self.tables:
            return f"The table {spoken(name)}"
        return "Today's date" if name == "today" else spoken(name)

    def _calculation(self, node: nodes.BinExpr) -> str:
        left, right = self._write(node.left), self._write(node.right)
        if isinstance(node, nodes.Mul | nodes.Div) and isinstance(node.left, nodes.Add | nodes.Sub):
            left = f"({left})"
        if isinstance(node.right, nodes.BinExpr):
            right = f"({right})"
        return f"{left} {_SIGNS[node.operator]} {right}"


def _any_case(node: nodes.Node) -> nodes.Node:
    """Without the `lower` by which a comparison ignores capitals."""
    match node:
        case nodes.Filter(name="lower", node=nodes.Node() as inner):
            return inner
    return node
