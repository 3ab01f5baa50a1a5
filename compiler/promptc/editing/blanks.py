"""Renames an argument, a variable or a table together with its uses."""

from dataclasses import dataclass
from typing import Literal, get_args

from promptc_runtime import PromptcError
from promptc_runtime.words import quoted

from ..diagnostics import Edit
from ..format.names import argument_name_from, is_argument_name
from ..source import edits
from ..source.nodes import Node, Scalar
from .meaning import Renaming, Values
from .templates import Template, rewrite_prompt, rewrite_shared_text

Section = Literal["arguments", "variables", "tables"]


@dataclass(frozen=True)
class BlankRenaming(Renaming):
    section: Section
    old: str
    new: str

    @property
    def subject(self) -> str:
        return self.old

    def values(self, before: Values) -> Values:
        return {self.new if name == self.old else name: value for name, value in before.items()}

    def where_declared(self, text: str) -> str:
        if not is_argument_name(self.new):
            raise PromptcError(f"A name holds letters, digits and `_`. Try `{argument_name_from(self.new)}`.")
        if _declares(edits.tree(text), self.new):
            raise PromptcError(f"The name {quoted(self.new)} is taken. Choose another.")
        return self._follow(edits.rename(text, (self.section, self.old), self.new))

    def where_used(self, text: str) -> str:
        if _declares(edits.tree(text), self.new):
            raise PromptcError(f"It has a {quoted(self.new)} of its own. Choose another name.")
        return self._follow(text)

    def in_shared_text(self, text: str) -> str:
        return rewrite_shared_text(text, self._edits)

    def _follow(self, text: str) -> str:
        text = rewrite_prompt(text, self.old, self._edits)
        root = edits.tree(text)
        for argument in root.names("arguments"):
            source = root.find("arguments", argument, "choices_from")
            if isinstance(source, Scalar) and source.value.partition(".")[0] == self.old:
                renamed = self.new + source.value.removeprefix(self.old)
                text = edits.put(text, ("arguments", argument, "choices_from"), renamed)
        for number in range(len(root.at("examples").children())):
            if root.find("examples", number, "arguments", self.old):
                text = edits.rename(text, ("examples", number, "arguments", self.old), self.new)
        return text

    def _edits(self, template: Template) -> list[Edit]:
        if self.new in template.names.defined:
            raise PromptcError(f"The wording uses {quoted(self.new)} for a loop or a `set`. Choose another name.")
        if self.old in template.names.mixed:
            raise PromptcError(f"The wording also gives {quoted(self.old)} a value with `set`. Rename that first.")
        return [Edit(use.lineno, use.lineno + len(self.old), self.new) for use in template.uses(self.old)]


def _declares(root: Node, name: str) -> bool:
    return any(root.find(section, name) for section in get_args(Section))
