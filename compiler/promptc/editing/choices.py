"""Renames one choice of an argument, together with the conditions, the default and the examples that name it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from jinja2 import nodes

from promptc_runtime import PromptcError
from promptc_runtime.arguments import split_list
from promptc_runtime.words import quoted

from ..diagnostics import Edit
from ..source import edits
from ..source.nodes import List, Location, Map, Node, Scalar
from .meaning import Renaming, Values
from .templates import Template, rewrite_prompt, rewrite_shared_text


@dataclass(frozen=True)
class ChoiceRenaming(Renaming):
    argument: str
    old: str
    new: str

    @property
    def subject(self) -> str:
        return self.argument

    def values(self, before: Values) -> Values:
        given = before.get(self.argument)
        if given is None:
            return before
        if isinstance(given, list):
            return before | {self.argument: [*map(self._renamed, given)]}
        return before | {self.argument: self._answer(given)}

    def masked(self, said: str) -> str:
        """A prompt that prints the choice is meant to print the new one."""
        names = sorted((self.old, self.new), key=len, reverse=True)
        return re.sub("|".join(map(re.escape, names)), "\0", said, flags=re.IGNORECASE)

    def where_declared(self, text: str) -> str:
        location = ("arguments", self.argument, "choices")
        choices = edits.tree(text).find(*location)
        names = list(choices.data()) if isinstance(choices, Map | List) else []
        if self.old not in names:
            raise PromptcError(f"There is no choice {quoted(self.old)}.")
        if not self.new.strip() or self.new in names:
            raise PromptcError("Give the choice a name that no other choice has.")
        if isinstance(choices, Map):
            text = edits.rename(text, (*location, self.old), self.new)
            text = self._in_answer(text, (*location, self.new))  # a label that only repeats the choice
        else:
            text = edits.put(text, (*location, names.index(self.old)), self.new)
        return self.where_used(self._in_answer(text, ("arguments", self.argument, "default")))

    def where_used(self, text: str) -> str:
        text = rewrite_prompt(text, self.argument, self._edits)
        for number in range(len(edits.tree(text).at("examples").children())):
            text = self._in_answer(text, ("examples", number, "arguments", self.argument))
        return text

    def in_shared_text(self, text: str) -> str:
        return rewrite_shared_text(text, self._edits)

    def in_failed_example(self, text: str, offset: int) -> str:
        """What the prompt must say has the old choice in it, if the prompt prints that."""
        root, word = edits.tree(text), re.compile(rf"(?<!\w){re.escape(self.old)}(?!\w)")
        for location, phrase in _phrases(root):
            if phrase.start <= offset <= phrase.end:
                return edits.put(text, location, word.sub(lambda _: self.new, phrase.value))
        return text

    def _renamed(self, choice: str) -> str:
        return self.new if choice.strip().casefold() == self.old.casefold() else choice

    def _answer(self, typed: str) -> str | list[str]:
        """One text may name several choices."""
        items = split_list(typed)
        if self._renamed(typed) == typed and [*map(self._renamed, items)] != items:
            return [*map(self._renamed, items)]
        return self._renamed(typed)

    def _in_answer(self, text: str, location: Location) -> str:
        node = edits.tree(text).find(*location)
        if isinstance(node, List):
            return edits.put(text, location, [self._renamed(item.value) for item in node.scalars()])
        return edits.put(text, location, self._answer(node.value)) if isinstance(node, Scalar) else text

    def _edits(self, template: Template) -> Iterator[Edit]:
        uses = {use.lineno for use in template.uses(self.argument)}
        for test in template.tree.find_all((nodes.Compare, nodes.Test, nodes.Getitem)):
            if any(name.lineno in uses for name in test.find_all(nodes.Name)):
                for constant in test.find_all(nodes.Const):
                    yield from self._respelt(template.source, constant.lineno)

    def _respelt(self, source: str, at: int) -> Iterator[Edit]:
        """An edit if the old choice is written at `at`, in quotes or as a number."""
        for mark in "\"'":
            if source.startswith(typed := mark + self.old + mark, at):
                is_plain = mark not in self.new and "\\" not in self.new
                new = mark + self.new + mark if is_plain else json.dumps(self.new, ensure_ascii=False)
                yield Edit(at, at + len(typed), new)
        number = re.compile(r"[\d.]+").match(source, at)
        if number and number[0] == self.old:
            yield Edit(at, number.end(), self.new)


def _phrases(root: Node) -> Iterator[tuple[Location, Scalar]]:
    """What the examples say that the prompt must hold."""
    for number in range(len(root.at("examples").children())):
        for key in ("contains", "equals"):
            node = root.find("examples", number, key)
            if isinstance(node, Scalar):
                yield ("examples", number, key), node
            elif node:
                yield from ((("examples", number, key, n), item) for n, item in enumerate(node.scalars()))
