"""What an expression comes to in each case that can reach it. The runtime does the working out.

The cases are few where the inputs have choices, are yes or no, or only pick a row. The conditions that lead to a place
rule some of them out.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any, NamedTuple, Self

from jinja2 import Undefined, nodes

from promptc_runtime import PromptcError
from promptc_runtime.errors import LimitError
from promptc_runtime.render import budget
from promptc_runtime.tables import Table
from promptc_runtime.templating.sandbox import Loop
from promptc_runtime.values import Absent, to_text

from .constants import Place, as_path, look_up
from .expressions import Writer
from .inputs import OTHER, Case, Input

MOST_CASES = 300_000
"""For all the expressions of one prompt."""
FAILED = Absent()
"""The value of an expression that ends the rendering with an error."""

_SPELLING = ("lower", "upper", "trim", "title", "capitalize", "string")
_FUNCTIONS = ("range", "verbatim")

_Ranges = dict[Input, Sequence[Any]]
_Test = Callable[[Case], bool | None]


@dataclass
class Effort:
    """The cases that a prompt has taken. Past the limit, nothing that depends on an input is worked out."""

    cases: int = 0

    @property
    def is_past_limit(self) -> bool:
        return self.cases > MOST_CASES

    def allows(self, cases: int) -> bool:
        self.cases += cases
        return not self.is_past_limit


class Alias(NamedTuple):
    """A name that `set` gave to an expression."""

    node: nodes.Node
    place: "Situation"


class _Assumption(NamedTuple):
    test: nodes.Node
    place: "Situation"
    holds: bool


@dataclass(frozen=True)
class Situation(Place):
    """A place in a template, with all that is known of the requests that reach it."""

    blobs: Mapping[str, bytes]
    names: Mapping[str, Input | Alias]
    assumed: tuple[_Assumption, ...] = ()
    fixed: Case = field(default_factory=dict)
    macros: Mapping[str, tuple[nodes.Macro, "Situation"]] = field(default_factory=dict)
    """By the words that call each."""
    is_in_macro: bool = False
    effort: Effort = field(default_factory=Effort)

    def with_values(self, values: Mapping[str, Any]) -> Self:
        return replace(self.without(set(values)), constants={**self.constants, **values})

    def with_name(self, name: str, meaning: Input | Alias) -> Self:
        return replace(self.without({name}), names={**self.names, name: meaning})

    def without(self, names: set[str]) -> Self:
        if names.isdisjoint(self.names) and names.isdisjoint(self.constants):
            return self
        kept = {name: meaning for name, meaning in self.names.items() if name not in names}
        return replace(super().without(names), names=kept)

    def assuming(self, test: nodes.Node, holds: bool) -> Self:
        return replace(self, assumed=(*self.assumed, _Assumption(test, self, holds)))

    def in_case(self, case: Case) -> Self:
        return replace(self, fixed=self.fixed | case)

    def expanded(self, node: nodes.Node) -> tuple[nodes.Node, "Situation"]:
        """The expression that a name stands for, and where to read it. Any other node is given back."""
        alias = self.meaning(node)
        if not isinstance(alias, Alias):
            return node, self
        return alias.place.reached_from(self).expanded(alias.node)

    def reached_from(self, other: "Situation") -> Self:
        """This place's names, for the requests that reach `other`."""
        return replace(self, assumed=other.assumed, fixed=other.fixed, is_in_macro=other.is_in_macro)

    def without_aliases(self) -> Self:
        return self.without({name for name, meaning in self.names.items() if isinstance(meaning, Alias)})

    def is_closed(self, node: nodes.Node) -> bool:
        """Whether an expression means the same wherever it is written out."""
        return all(source is not None or name == "today" for name, source in self.sources(node))

    def meaning(self, node: nodes.Node) -> Input | Alias | None:
        return self.names.get(node.name) if isinstance(node, nodes.Name) else None

    def sources(self, node: nodes.Node) -> Iterator[tuple[str, Any]]:
        """Each name that an expression draws on, with its `Input` or its constant. None if it has neither."""
        for name in _names_in(node):
            meaning = self.names.get(name)
            if isinstance(meaning, Alias):
                yield from meaning.place.sources(meaning.node)
            else:
                yield name, meaning or self.constants.get(name)

    def uses_data(self, node: nodes.Node) -> bool:
        """Whether it draws on a variable or a table."""
        return any(source is not None and not isinstance(source, Input) for _, source in self.sources(node))

    def holds(self, test: nodes.Node, blobs: Mapping[str, bytes]) -> bool | None:
        ranges = self._ranges_of_test(test)
        cases = self._cases(ranges)
        if cases is None:
            return None
        answer = self._test(test, set(ranges))
        answers = set()
        for case in cases:
            answers.add(answer(case))
            if len(answers) > 1:
                return None
        return answers.pop() if answers else False

    def cases(self, *expressions: nodes.Node) -> list[Case] | None:
        """The cases that reach this place, as far as these expressions tell them apart. None if there is no end."""
        ranges: _Ranges = {}
        if not all(self._add_ranges(node, ranges) for node in expressions):
            return None
        cases = self._cases(ranges)
        if cases is None:
            return None
        distinct = {tuple(id(case[each]) for each in ranges): case for case in cases}
        return [{each: case[each] for each in ranges} for case in distinct.values()]

    def value(self, node: nodes.Node, case: Case) -> Any:
        match node:
            case nodes.Name(name=name):
                return self._named(name, case)
            case nodes.Const(value=str(text)):
                return text
            case nodes.Getattr() if (value := look_up(node, self.constants)) is not None:
                return value
            case nodes.Compare(expr=left, ops=[nodes.Operand(op="eq", expr=right)]):
                sides = self.value(left, case), self.value(right, case)
                if all(type(side) is str for side in sides):  # the commonest condition needs no compiling
                    return sides[0] == sides[1]
        rounds = self._run(f"value in [{_source(node)}]", _names_in(node), case)
        return rounds[0]["value"] if rounds else FAILED

    def text(self, node: nodes.Node, case: Case) -> str | None:
        """What an expression prints. None if it fails."""
        value = self.value(node, case)
        if value is FAILED:
            return None
        try:
            with budget(self.blobs, locale=self.locale):
                return to_text(value)
        except PromptcError:
            return None

    def items(self, loop: nodes.For, case: Case) -> list[dict[str, Any]] | None:
        """The names that a loop sets in each of its rounds. None if it fails."""
        names = {name for part in (loop.iter, loop.test) if part for name in _names_in(part)}
        return self._run(Writer(as_path).loop(loop), names & {*self.names, *self.constants}, case)

    def _named(self, name: str, case: Case) -> Any:
        meaning = self.names.get(name)
        if isinstance(meaning, Alias):
            return meaning.place.value(meaning.node, case)
        return case[meaning] if meaning else self.constants[name]

    def _run(self, head: str, names: frozenset[str] | set[str], case: Case) -> list[dict[str, Any]] | None:
        """Run the head of a `for` tag, which is how the runtime hands out values and not text."""
        values = {name: self._named(name, case) for name in names}
        rounds: list[dict[str, Any]] = []
        try:
            with budget(self.blobs, locale=self.locale):
                _compile(head, tuple(self.template.get("verbatim", {}).items())).run(values, rounds.append)
        except LimitError:
            raise
        except PromptcError:
            return None
        return rounds

    def _add_ranges(self, node: nodes.Node, ranges: _Ranges) -> bool:
        """Add the values of each input that `node` depends on. False if it depends on anything else."""
        node, place = self.expanded(node)
        if place is not self:
            return place._add_ranges(node, ranges)
        match node:
            case nodes.Name(name=name):
                meaning = self.meaning(node)
                if isinstance(meaning, Input) and meaning.values is not None:
                    ranges[meaning] = meaning.values
                    return True
                return name in self.constants
            case nodes.Call(node=nodes.Name(name=name)) if name in _FUNCTIONS:
                return all(self._add_ranges(part, ranges) for part in node.args)
            case nodes.Filter(node=None):
                return False
            case nodes.Getitem(node=owner, arg=key):
                if typed := self._typed(key):
                    return self._add_keys(typed, owner, ranges, is_indexed=True)
            case nodes.Compare(expr=key, ops=[nodes.Operand(op="in" | "notin", expr=owner)]):
                if typed := self._typed(key):
                    return self._add_keys(typed, owner, ranges, is_indexed=False)
            case nodes.Call(node=nodes.Getattr(node=owner, attr="get"), args=[key, *others]):
                if typed := self._typed(key):
                    has_keys = self._add_keys(typed, owner, ranges, is_indexed=True)
                    return has_keys and all(self._add_ranges(part, ranges) for part in others)
        return all(self._add_ranges(part, ranges) for part in node.iter_child_nodes())

    def _typed(self, key: nodes.Node) -> Input | None:
        """The input that is entered freely, if `key` is that or another spelling of it."""
        key, place = self.expanded(key)
        if isinstance(key, nodes.Filter) and key.node and key.name in _SPELLING and not key.args:
            return place._typed(key.node)
        meaning = place.meaning(key)
        if isinstance(meaning, Input) and meaning.values is None and not meaning.is_list:
            return meaning
        return None

    def _add_keys(self, typed: Input, owner: nodes.Node, ranges: _Ranges, *, is_indexed: bool) -> bool:
        """An input that is only looked up in `owner` is one of its keys, or else `OTHER`."""
        if not self.uses_data(owner) or not self._add_ranges(owner, ranges):
            return False
        cases = replace(self, assumed=()).cases(owner)
        if cases is None:
            return False
        keys: list[str] = []
        for case in cases:
            found = _keys_of(self.value(owner, case), is_indexed=is_indexed)
            if found is None:
                return False
            keys += found
        _widen(ranges, typed, typed.read(dict.fromkeys(keys)))
        return True

    def _ranges_of_test(self, test: nodes.Node) -> _Ranges:
        """Those of each part of a condition that can be worked out."""
        ranges: _Ranges = {}
        for part, place in self._parts(test):
            more = dict(ranges)
            if place._add_ranges(part, more):
                ranges = more
        return ranges

    def _parts(self, test: nodes.Node) -> Iterator[tuple[nodes.Node, "Situation"]]:
        test, place = self.expanded(test)
        if isinstance(test, nodes.And | nodes.Or | nodes.Not):
            for part in test.iter_child_nodes():
                yield from place._parts(part)
        else:
            yield test, place

    def _inputs(self, node: nodes.Node) -> set[Input]:
        return {source for _, source in self.sources(node) if isinstance(source, Input)}

    def _cases(self, wanted: _Ranges) -> Iterator[Case] | None:
        """Each case that the assumptions allow, with the inputs that they tie to these. None if there are too many."""
        ranges, waiting, tied = dict(wanted), list(self.assumed), []
        while ranges and (found := [each for each in waiting if each.place._inputs(each.test) & ranges.keys()]):
            for each in found:
                for more, values in each.place._ranges_of_test(each.test).items():
                    if more.values is None:
                        _widen(ranges, more, values)
                    ranges.setdefault(more, values)
            tied += found
            waiting = [each for each in waiting if not any(each is other for other in found)]
        ranges |= {each: [value] for each, value in self.fixed.items() if each in ranges and value is not OTHER}
        if ranges and not self.effort.allows(prod(map(len, ranges.values()))):
            return None
        tests = [(each.place._test(each.test, set(ranges)), each.holds) for each in tied]
        cases = (dict(zip(ranges, values, strict=True)) for values in product(*ranges.values()))
        return (case for case in cases if all(test(case) in (holds, None) for test, holds in tests))

    def _test(self, test: nodes.Node, given: set[Input]) -> _Test:
        """A function that answers a condition for a case of these inputs. It gives None where it cannot."""
        test, place = self.expanded(test)
        if isinstance(test, nodes.Not):
            inner = place._test(test.node, given)
            return lambda case: _opposite(inner(case))
        if isinstance(test, nodes.And | nodes.Or):
            sides = place._test(test.left, given), place._test(test.right, given)
            return lambda case: _joined(sides, case, decides=isinstance(test, nodes.Or))
        inputs = place._inputs(test)
        is_open = any(source is None for _, source in place.sources(test))
        if is_open or not inputs <= given:
            answer = place._whatever_is_entered(test)
            return lambda case: answer
        takes_other = place._add_ranges(test, {})

        def answer_in(case: Case) -> bool | None:
            if not takes_other and any(case[each] is OTHER for each in inputs):
                return None
            return bool(place.value(test, case))

        return answer_in

    def _whatever_is_entered(self, test: nodes.Node) -> bool | None:
        """The answer to a condition on an input that is entered freely, where there can be only one."""
        match test:
            case nodes.Name() if isinstance(meaning := self.meaning(test), Input) and meaning.is_always_true:
                return True
            case nodes.Compare(expr=item, ops=[nodes.Operand(op="in" | "notin" as sign, expr=owner)]):
                picked = self.meaning(owner)
                if isinstance(picked, Input) and picked.is_list and self.cases(item) == [{}]:
                    choices = picked.argument.get("choices")
                    if choices and self.value(item, {}) not in choices:
                        return sign == "notin"
        return None


def _opposite(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def _joined(sides: Sequence[_Test], case: Case, *, decides: bool) -> bool | None:
    """`and` or `or`. One side that comes to `decides` settles it."""
    answers = [side(case) for side in sides]
    if decides in answers:
        return decides
    return None if None in answers else not decides


def _keys_of(owner: Any, *, is_indexed: bool) -> list[str] | None:
    if isinstance(owner, Table) and owner.key:
        return list(owner.by_key)
    if isinstance(owner, Undefined):
        return []
    if isinstance(owner, dict) or (isinstance(owner, list) and not is_indexed):
        return [to_text(key) for key in owner]
    return None


def _widen(ranges: _Ranges, typed: Input, values: Sequence[Any]) -> None:
    keys = dict.fromkeys([*ranges.get(typed, ()), *values])
    keys.pop(OTHER, None)
    ranges[typed] = [*keys, OTHER]


@lru_cache(maxsize=1024)
def _names_in(node: nodes.Node) -> frozenset[str]:
    if isinstance(node, nodes.Name):
        return frozenset([node.name])
    found = (node, *node.find_all((nodes.Name, nodes.Call)))
    called = {id(each.node) for each in found if isinstance(each, nodes.Call)}
    uses = (each for each in found if isinstance(each, nodes.Name))
    return frozenset(use.name for use in uses if not (use.name in _FUNCTIONS and id(use) in called))


@lru_cache(maxsize=1024)
def _source(node: nodes.Node) -> str:
    return Writer(as_path)(node)


@lru_cache(maxsize=256)
def _compile(head: str, files: tuple[tuple[str, str], ...]) -> Loop:
    return Loop({"source": head, "verbatim": dict(files)})
