"""The conditions that must hold for a place in a template to be reached."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from jinja2 import TemplateSyntaxError, nodes

from promptc_runtime import PromptcError, model
from promptc_runtime.render import budget
from promptc_runtime.templating.sandbox import Compiled
from promptc_runtime.templating.syntax import ScanError

from .parsing.tree import Parsed, names_in
from .scope import Scope
from .shapes import Shape

_MOST_TRIES = 200


class Guard(NamedTuple):
    parsed: Parsed
    test: nodes.Node | None
    """None where the conditions cannot be known, as in a macro."""
    holds: bool
    names: Mapping[str, Shape]
    """The names that the template and the `for` messages round it had set, as they stood at the test."""


class Guards(list[Guard]):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    @contextmanager
    def block(self) -> Iterator[None]:
        """What is added inside ends with this."""
        depth = len(self)
        try:
            yield
        finally:
            del self[depth:]

    def let_through(self, subject: nodes.Node, values: Sequence[Any], names: Mapping[str, Shape]) -> list[Any]:
        """Those of `values` with which `subject` surely can get here. Where there is doubt, none."""
        if not self:
            return list(values)
        if not isinstance(subject, nodes.Name):
            return []
        name = subject.name
        return [
            value
            for value in values[: _MOST_TRIES // len(self) + 1]
            if all(self._can_be(g, g.test, g.holds, self._given(g, name, value, names)) for g in self)
        ]

    def _given(self, guard: Guard, name: str, value: Any, names: Mapping[str, Shape]) -> dict[str, Any]:
        """A name that has been set again since the guard is another name."""
        return {name: value} if guard.names.get(name) is (names.get(name) or self.scope.local.get(name)) else {}

    def _can_be(self, guard: Guard, node: nodes.Node | None, wanted: bool, given: dict[str, Any]) -> bool:
        if isinstance(node, nodes.Not):
            return self._can_be(guard, node.node, not wanted, given)
        if isinstance(node, nodes.And | nodes.Or):
            sides = (self._can_be(guard, side, wanted, given) for side in (node.left, node.right))
            return all(sides) if isinstance(node, nodes.And) == wanted else any(sides)
        if node is None:
            return False
        others = names_in(node) - given.keys()
        if any(name in guard.names for name in others):
            return False  # a local name may have been derived from the subject
        constants = {name: value for name in others if (value := self.scope.variable(name)) is not None}
        if others - constants.keys():
            return not names_in(node) & given.keys()
        return _outcome(guard.parsed.typed(node), constants | given, self.scope.locale) == wanted


def _outcome(condition: str, values: dict[str, Any], locale: str | None) -> bool | None:
    try:
        with budget({}, locale=locale):
            return bool(_compiled(condition).render(values))
    except (PromptcError, ScanError, TemplateSyntaxError, SyntaxError, KeyError):  # its mistakes are reported elsewhere
        return None


@lru_cache(maxsize=64)
def _compiled(condition: str) -> Compiled:
    return Compiled(model.Template(source=condition), condition=True)
