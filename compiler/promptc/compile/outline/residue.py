"""Takes variables and tables out of an expression, and leaves what it needs of them.

Each part that can be worked out becomes its value, or a reference to a `Lookup`. So `prices[plan].Cost * 2` gives away
neither the cost nor another column. It keeps track of anything that has to be given away and is never sent.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from decimal import Decimal
from enum import Enum, auto
from fractions import Fraction
from typing import Any

from jinja2 import Undefined, nodes

from promptc_runtime.cells import DateCell
from promptc_runtime.tables import Table
from promptc_runtime.values import Cell, digits_of, to_text

from .cases import FAILED, Situation
from .expressions import Writer, constant
from .inputs import OTHER, Case, test_for
from .lookups import Lookups, without_needless

FAILURE = nodes.Name("stop, and say that the prompt cannot be used with these inputs", "load")

_MOST_NAMED_CASES = 5
_ORDERINGS = ("gt", "gteq", "lt", "lteq")
_FORMATTING = ("money", "decimals", "date", "float", "int", "round", "upper", "lower", "trim", "title", "default")


class Use(Enum):
    """What a template does with a value."""

    SENT = auto()
    """It is printed, or what is printed is made from it."""
    LIMIT = auto()
    """It is compared by `<` or `>`."""
    MATCH = auto()
    """It is compared by `==` or `in`."""
    TESTED = auto()


class Residue:
    """For one prompt. `constants` are its variables and tables."""

    def __init__(self, constants: Mapping[str, Any]) -> None:
        self.lookups = Lookups()
        self.uses: dict[str, set[Use]] = defaultdict(set)
        """Of each name that is left for the model to follow."""
        self.has_exact_values = False
        self._constants = constants
        self._whole: set[str] = set()
        self._printed: list[tuple[nodes.Node, Situation]] = []
        self._sent: set[str] = set()
        self._not_sent: dict[str, set[str]] = defaultdict(set)

    def given_away(self) -> Iterator[str]:
        """A sentence for each way in which the result holds more than a rendering can send. None holds a value."""
        for name in sorted(self._whole):
            yield f"Which parts of `{name}` it can send cannot be worked out."
        sent = self._sent | set(self._formatted()) if self._not_sent else set()
        for expression, texts in self._not_sent.items():
            if not texts <= sent:
                yield f"It needs `{expression}`, and may never send that."

    def printed(self, node: nodes.Node, place: Situation, texts: Sequence[tuple[Case, str]]) -> None:
        """Note that these texts are written out for `node`."""
        self._printed.append((node, place))
        self._note(node, place, texts, Use.SENT)

    def picked_by(self, case: Case) -> None:
        """Note that something is sent in this case, so that its keys are no secret."""
        self._sent.update(_keys_in(case))

    def of(self, node: nodes.Node, place: Situation, use: Use) -> Any:
        """The expression, with values in the place of its variables and tables."""
        node, place = place.expanded(node)
        is_value = isinstance(node, nodes.Expr) and not isinstance(node, nodes.Slice)
        if is_value and place.uses_data(node) and (folded := self._folded(node, place, use)):
            return folded
        match node:
            case nodes.Name(name=name):
                self.uses[name].add(use)
                if name in place.constants:
                    self._whole.add(name)
                return node
            case nodes.CondExpr():
                return self._chosen(node, place, use)
            case nodes.And() | nodes.Or():
                right = place.assuming(node.left, isinstance(node, nodes.And))
                return type(node)(self.of(node.left, place, use), self.of(node.right, right, use))
            case nodes.Compare():
                use = Use.LIMIT if all(part.op in _ORDERINGS for part in node.ops) else Use.MATCH
            case nodes.Test() | nodes.Not():
                use = Use.TESTED
        result, tested = copy(node), _only_tested(node)
        for key, value in node.iter_fields():
            if isinstance(value, nodes.Node):
                setattr(result, key, self.of(value, place, use))
            elif isinstance(value, list) and not isinstance(node, nodes.Const):
                setattr(result, key, [self.of(part, place, Use.TESTED if part in tested else use) for part in value])
        return result

    def of_test(self, test: nodes.Node, place: Situation) -> Any:
        """The same for a condition that holds for some requests only."""
        test, place = place.expanded(test)
        if place.uses_data(test) and (cases := place.cases(test)) and cases != [{}]:
            answers = [(case, to_text(bool(place.value(test, case)))) for case in cases]
            return self._answered(test, place, without_needless(answers))
        if isinstance(test, nodes.Not):
            return nodes.Not(self.of_test(test.node, place))
        if not isinstance(test, nodes.And | nodes.Or):
            return self.of(test, place, Use.TESTED)
        beyond = place.assuming(test.left, isinstance(test, nodes.And))
        if place.holds(test.left, place.blobs) is not None:
            return self.of_test(test.right, place)
        if beyond.holds(test.right, place.blobs) is not None:
            return self.of_test(test.left, place)
        return type(test)(self.of_test(test.left, place), self.of_test(test.right, beyond))

    def _chosen(self, node: nodes.CondExpr, place: Situation, use: Use) -> Any:
        holds = place.holds(node.test, place.blobs)
        if holds is not None:
            return self.of(node.expr1 if holds else node.expr2 or nodes.Const(""), place, use)
        first = self.of(node.expr1, place.assuming(node.test, True), use)
        second = node.expr2 and self.of(node.expr2, place.assuming(node.test, False), use)
        return nodes.CondExpr(self.of_test(node.test, place), first, second)

    def _answered(self, test: nodes.Node, place: Situation, answers: Sequence[tuple[Case, str]]) -> nodes.Expr:
        """A condition as the few cases in which it holds or does not, or else as a column of yes and no."""
        self._note(test, place, [(case, "") for case, _ in answers], Use.TESTED)
        for wanted in ("yes", "no"):
            cases = [case for case, answer in answers if answer == wanted]
            has_other = any(value is OTHER for case in cases for value in case.values())
            if 0 < len(cases) <= _MOST_NAMED_CASES and not has_other:
                condition, *others = map(test_for, cases)
                for other in others:
                    condition = nodes.Or(condition, other)
                return condition if wanted == "yes" else nodes.Not(condition)
        column = nodes.Name(self.lookups.add("Answer", answers), "load")
        return nodes.Compare(column, [nodes.Operand("eq", nodes.Const("yes"))])

    def _folded(self, node: nodes.Node, place: Situation, use: Use) -> nodes.Expr | None:
        """None unless it comes to a plain value, or a list of them, in each of its cases."""
        cases = place.cases(node)
        if cases is None:
            return None
        values = [(case, place.value(node, case)) for case in cases]
        values = [(case, _given(value)) for case, value in values if value is not FAILED]
        if not all(_is_plain(value) for _, value in values):
            return None
        if not values:
            return FAILURE
        present = [(case, value) for case, value in values if value is not None]
        self._note(node, place, [(case, to_text(item)) for case, value in present for item in _items(value)], use)
        if cases == [{}]:
            return nodes.Const(self._exact(values[0][1]))
        texts = without_needless([(case, _as_cell(self._exact(value))) for case, value in values])
        return nodes.Name(f"({self.lookups.add(heading_of(node, place), texts)})", "load")

    def _exact(self, value: Any) -> Any:
        """A value that a model can calculate with as the server does."""
        if isinstance(value, list | tuple):
            return [self._exact_item(item) for item in value]
        if isinstance(value, Fraction):
            return Decimal(digits_of(value))
        exact = value
        if isinstance(value, DateCell):
            exact = value.value.isoformat()
        elif isinstance(value, Cell):
            exact = f"{Decimal(value.number):f}"
        if str(exact) == str(value):
            return value
        self.has_exact_values = True
        return f"{value} (= {exact})"

    def _exact_item(self, item: Any) -> Any:
        return digits_of(item) if isinstance(item, Fraction) else self._exact(item)

    def _note(self, node: nodes.Node, place: Situation, texts: Sequence[tuple[Case, str]], use: Use) -> None:
        """Note the values, and the keys of their rows, as sent or as needed."""
        given = {text for _, text in texts}.union(*(_keys_in(case) for case, _ in texts)) - {""}
        depends_on_inputs = any(case for case, _ in texts)
        if place.is_in_macro and depends_on_inputs:  # the conditions round its calls are not known here
            use = Use.TESTED
        if use is Use.SENT:
            self._sent |= given
        elif given and (depends_on_inputs or not self._is_wording(node, place, use)):
            self._not_sent[Writer()(node)] |= given

    def _is_wording(self, node: nodes.Node, place: Situation, use: Use) -> bool:
        """Whether a value that is never sent is a part of the prompt's logic, which a skill has to show.

        That is so of a limit in a variable, and of the cell by which a loop finds the row that was asked for.
        """
        sources = list(place.sources(node))
        if use is Use.LIMIT:
            return all(value is self._constants.get(name) and not isinstance(value, Table) for name, value in sources)
        return use is Use.MATCH and all(value is not self._constants.get(name) for name, value in sources)

    def _formatted(self) -> Iterator[str]:
        """The values that are sent in another form, as a price is through `money`."""
        for node, place in self._printed:
            node, place = place.expanded(node)
            while isinstance(node, nodes.Filter) and node.node and node.name in _FORMATTING:
                node, place = place.expanded(node.node)
            yield from filter(None, (place.text(node, case) for case in place.cases(node) or ()))


def _only_tested(node: nodes.Node) -> Sequence[nodes.Node]:
    """The arguments of a filter or a method that do not get into its result."""
    match node:
        case nodes.Filter(name="select" | "reject" | "selectattr" | "rejectattr"):
            return node.args
        case nodes.Filter(name="replace" | "trim") | nodes.Call(node=nodes.Getattr(attr="replace" | "split")):
            return node.args[:1]
    return ()


def heading_of(node: nodes.Node, place: Situation) -> str:
    """The name of the column or key that a value comes from, if there is just that."""
    node, place = place.expanded(node)
    match node:
        case nodes.Filter(node=nodes.Node() as inner) if node.name in _FORMATTING:
            return heading_of(inner, place)
        case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=str(name))):
            return " ".join(name.split())
    return "Value"


def fits_a_cell(text: str) -> bool:
    return text == text.strip() and "\n" not in text


def _given(value: Any) -> Any:
    return None if isinstance(value, Undefined) else value


def _as_cell(value: Any) -> str:
    if value is None:
        return "(not given)"
    return value if isinstance(value, str) and fits_a_cell(value) else constant(value)


def _items(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _is_plain(value: Any) -> bool:
    if isinstance(value, Table):
        return False
    return all(item is None or isinstance(item, str | int | float | Fraction) for item in _items(value))


def _keys_in(case: Case) -> set[str]:
    """The values of the inputs that are entered freely, which only a table could have told."""
    return {to_text(value) for each, value in case.items() if each.values is None and value is not OTHER}
