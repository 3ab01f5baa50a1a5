"""Whether some conditions can all hold at once. Where there is doubt, they can.

Each value that the conditions compare with constants is tried with those constants and with what lies between them.
"""

import math
import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import Any, NamedTuple

from jinja2 import nodes

from promptc_runtime.dates import parse_date

from .guards import Guard
from .parsing.tree import names_in
from .scope import Scope
from .shapes import UNKNOWN, Shape

_MOST_GUARDS = 20
_MOST_CHOICES = 50
_MOST_TRIES = 2000
_ORDERS = {"lt": operator.lt, "lteq": operator.le, "gt": operator.gt, "gteq": operator.ge}
_NEGATED = {"ne": "eq", "notin": "in"}
_MIRRORED = {"lt": "gt", "lteq": "gteq", "gt": "lt", "gteq": "lteq", "eq": "eq", "ne": "ne"}

Values = dict[Hashable, Any]
Test = Callable[[Values], bool]


def excluding(scope: Scope, guards: Sequence[Guard], last: Guard) -> list[Guard] | None:
    """The fewest of `guards` under which `last` cannot hold. Empty if it never does, and None if it can."""
    assert last.test
    related = [guard for guard in guards[-_MOST_GUARDS:] if guard.test and names_in(last.test) & names_in(guard.test)]
    if not related and not _has_several_parts(last.test):
        return None
    if _can_hold(scope, [*related, last]) or not _can_hold(scope, related):  # the latter was reported further out
        return None
    for guard in list(related):
        others = [other for other in related if other is not guard]
        if not _can_hold(scope, [*others, last]):
            related = others
    return related


def _has_several_parts(test: nodes.Node) -> bool:
    return isinstance(test, nodes.And) or (isinstance(test, nodes.Compare) and len(test.ops) > 1)


def _can_hold(scope: Scope, guards: list[Guard]) -> bool:
    reader = _Reader(scope)
    tests = [(reader.test(guard, guard.test), guard.holds) for guard in guards if guard.test]
    candidates = {key: list(_candidates(subject)) for key, subject in reader.subjects.items()}
    if math.prod(map(len, candidates.values())) > _MOST_TRIES:
        return True
    for chosen in product(*candidates.values()):
        values = dict(zip(candidates, chosen, strict=True))
        if all(test(values) == holds for test, holds in tests):
            return True
    return False


class _Subject(NamedTuple):
    """A value that is tested, and the constants that it is compared with."""

    shape: Shape
    constants: set[Any]
    is_shared: bool
    """Whether a partial tests it, and so other prompts may give it other choices."""


def _candidates(subject: _Subject) -> Iterator[Any]:
    """Values that between them give every outcome of the subject's comparisons. None is a value left out."""
    shape = subject.shape
    if not (shape.argument and shape.argument["required"]):
        yield None
    if shape.kind == "text" and shape.argument and 0 < len(shape.values) <= _MOST_CHOICES and not subject.is_shared:
        yield from shape.values
        return
    numbers = sorted({0, *(value for value in subject.constants if not isinstance(value, str))})
    yield from (numbers[0] - 1, *numbers, numbers[-1] + 1)
    yield from (Fraction(low + high, 2) for low, high in pairwise(numbers))
    if shape.kind not in ("number", "date"):
        yield from (value for value in subject.constants if isinstance(value, str))


class _Reader:
    """Turns conditions into functions of their subjects' values, and collects those subjects."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.subjects: dict[Hashable, _Subject] = {}

    def test(self, guard: Guard, node: nodes.Node) -> Test:
        if isinstance(node, nodes.Not):
            inner = self.test(guard, node.node)
            return lambda values: not inner(values)
        if isinstance(node, nodes.And | nodes.Or):
            sides = [self.test(guard, node.left), self.test(guard, node.right)]
            combine = all if isinstance(node, nodes.And) else any
            return lambda values: combine(side(values) for side in sides)
        if isinstance(node, nodes.Compare):
            lefts = (node.expr, *(step.expr for step in node.ops))
            steps = [
                self._comparison(guard, left, step.op, step.expr) for left, step in zip(lefts, node.ops, strict=False)
            ]
            return lambda values: all(step(values) for step in steps)
        key = self._subject(guard, node)
        return lambda values: bool(values[key])

    def _comparison(self, guard: Guard, left: nodes.Expr, sign: str, right: nodes.Expr) -> Test:
        if isinstance(left, nodes.Const) and not isinstance(right, nodes.Const) and sign in _MIRRORED:
            left, sign, right = right, _MIRRORED[sign], left
        if sign in _NEGATED:
            opposite = self._comparison(guard, left, _NEGATED[sign], right)
            return lambda values: not opposite(values)
        constants = _constants(right, self._shape(guard, left), is_list=sign == "in")
        if sign != "in" and not isinstance(right, nodes.Const):  # `a < b` is as `a - b < 0`
            if repr(left) > repr(right):
                left, sign, right = right, _MIRRORED[sign], left
            left, constants = nodes.Sub(left, right), [0]
        if not constants or (sign in _ORDERS and isinstance(constants[0], str)):
            return self._opaque(guard, nodes.Compare(left, [nodes.Operand(sign, right)]))
        key = self._subject(guard, left)
        self.subjects[key].constants.update(constants)
        if sign in _ORDERS:
            return lambda values: isinstance(values[key], int | Fraction) and _ORDERS[sign](values[key], constants[0])
        return lambda values: values[key] in constants

    def _opaque(self, guard: Guard, node: nodes.Node) -> Test:
        """A test of which nothing is known, but that it comes out the same each time."""
        key = self._subject(guard, nodes.Not(node))
        return lambda values: bool(values[key])

    def _subject(self, guard: Guard, node: nodes.Node) -> Hashable:
        settings = frozenset(id(guard.names[name]) for name in names_in(node) if name in guard.names)
        key = repr(node), settings
        self.subjects.setdefault(key, _Subject(self._shape(guard, node), set(), guard.parsed.is_partial))
        return key

    def _shape(self, guard: Guard, node: nodes.Node) -> Shape:
        if not isinstance(node, nodes.Name):
            return UNKNOWN
        return guard.names.get(node.name) or self.scope.peek(node.name) or UNKNOWN


def _constants(node: nodes.Expr, subject: Shape, *, is_list: bool) -> list[Any]:
    """The texts and numbers that the node spells, with a date as a number. Empty if it is anything else."""
    constants: list[Any] = []
    if is_list and not isinstance(node, nodes.List | nodes.Tuple):
        return []
    for item in node.iter_child_nodes() if is_list else [node]:
        if not isinstance(item, nodes.Const) or item.value in (None, ""):
            return []
        if not isinstance(item.value, str):
            constants.append(Fraction(item.value))
        elif subject.kind == "text":
            constants.append(item.value)
        elif subject.kind == "date" and str(parse_date(item.value)) == item.value:
            constants.append(int(item.value.replace("-", "")))
        elif subject.kind == "unknown" and item.value[0].isalpha():  # a cell may equal two spellings of one number
            constants.append(item.value)
        else:
            return []
    return constants
