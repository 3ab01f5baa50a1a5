"""The values that a request can give a name."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jinja2 import nodes

from promptc_runtime import RequestError
from promptc_runtime.argument_types import type_of
from promptc_runtime.arguments import convert, when_left_out
from promptc_runtime.model import Argument
from promptc_runtime.values import is_left_out, to_text

OTHER = "\0 other"
"""Stands for every text that is no key of the table in which it is looked up."""


@dataclass(frozen=True, eq=False)
class Input:
    """An argument, or a loop's name for an item of a list argument."""

    argument: Argument

    @property
    def name(self) -> str:
        return self.argument["name"]

    @property
    def is_list(self) -> bool:
        return type_of(self.argument) == "list"

    @property
    def is_always_given(self) -> bool:
        return self.argument["required"] or bool(self.argument.get("default", "").strip())

    @property
    def is_always_true(self) -> bool:
        """Whether `{% if name %}` holds for every request."""
        return self.is_always_given and type_of(self.argument) in ("text", "list", "date")

    @cached_property
    def values(self) -> list[Any] | None:
        """All that it can be. None if it is entered freely."""
        if type_of(self.argument) == "boolean":
            return [True, False]
        if self.is_list or "choices" not in self.argument:
            return None
        values = self.read(self.argument["choices"])
        if not self.is_always_given:
            values.append(when_left_out(self.argument))
        return values

    def read(self, texts: Iterable[str]) -> list[Any]:
        """What a template gets for each of these texts, less those that would be refused."""
        if type_of(self.argument) == "text":
            return list(texts)
        free = self.argument.copy()
        free.pop("choices", None)
        values = []
        for text in texts:
            with suppress(RequestError):
                values.append(convert(free, text))
        return values

    def item(self, name: str) -> "Input":
        """One item of this list."""
        return Input(self.argument | {"name": name, "type": "text", "required": True})

    def test_for(self, value: Any) -> nodes.Expr:
        """The condition that it has this value."""
        name = nodes.Name(self.name, "load")
        if value is True:
            return name
        if value is False:
            return nodes.Not(name)
        if is_left_out(value):
            return nodes.Test(name, "undefined", [], [], None, None)
        wanted: nodes.Expr = nodes.Const(to_text(value))
        if value is OTHER:
            wanted = nodes.Name("anything else", "load")
        return nodes.Compare(name, [nodes.Operand("eq", wanted)])


Case = dict[Input, Any]
"""A value for each of a few inputs."""


def label(value: Any) -> str:
    """An input's value, at the head of a row."""
    if value is OTHER:
        return "(anything else)"
    if is_left_out(value):
        return "(not given)"
    return to_text(value)


def test_for(case: Case) -> nodes.Expr:
    """The condition that each input has its value in this case."""
    first, *others = (each.test_for(value) for each, value in case.items())
    for other in others:
        first = nodes.And(first, other)
    return first
