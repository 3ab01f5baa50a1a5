"""One place in a file's tree, with what may stand there."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, reduce

from ...diagnostics import Findings, Fix
from ...source import edits
from ...source.nodes import List, Location, Map, Node, Slot


@lru_cache(maxsize=1)
def _tags(text: str) -> str:
    return "\n".join(re.findall(r"\{[{%][^{}]*\}|\{\w+\}|\b(?:when|for):.*", text))


@dataclass(slots=True)
class Place:
    found: Findings
    root: Map
    outline: Slot
    lost: list[Location]
    """Where something is missing because of a mistake that was reported. Later checks keep quiet about these."""
    location: tuple[str | int, ...] = ()

    def at(self, *location: str | int) -> "Place":
        return Place(self.found, self.root, self.outline, self.lost, location)

    def under(self, *steps: str | int) -> "Place":
        return self.at(*self.location, *steps)

    @property
    def parent(self) -> "Place":
        return self.at(*self.location[:-1])

    @property
    def node(self) -> Node:
        return self.root.at(*self.location)

    @property
    def key(self) -> Node:
        return self.root.key_at(*self.location)

    @property
    def slot(self) -> Slot:
        return reduce(Slot.under, self.location, self.outline)

    @property
    def name(self) -> str:
        """The nearest key."""
        return next((step for step in reversed(self.location) if isinstance(step, str)), "")

    @property
    def keys(self) -> list[str]:
        return self.root.names(*self.location)

    @property
    def parts(self) -> list["Place"]:
        node = self.root.find(*self.location)
        return list(map(self.under, range(len(node.items)) if isinstance(node, List) else self.keys))

    @property
    def above(self) -> "Place | None":
        """The key before this one."""
        keys = self.parent.keys
        return self.parent.under(keys[n - 1]) if (n := keys.index(self.name)) else None

    @property
    def in_prompt(self) -> bool:
        return "template" in self.outline.keys

    def is_used(self, name: str) -> bool:
        """Whether a tag or a condition in this file has the word, other than as a filter."""
        tags = _tags(self.root.source.text)
        return name in tags and bool(re.search(rf"(?<![\w.])(?<!\|)(?<!\| ){re.escape(name)}(?!\w)", tags))

    def fix(self, title: str, change: Callable[[str, Location], str], *, sure: bool = False) -> Fix | None:
        """`change` gets the file's text and this location, and is made of `source.edits`."""
        source = self.root.source
        # In `root`, a misspelt key may have been mended and an item set aside. The edit is made in the text as typed.
        steps = (self.at(*self.location[: n + 1]) for n in range(len(self.location)))
        location = [step.key.data() if isinstance(step.location[-1], str) else step.location[-1] for step in steps]

        def checked(text: str) -> str:
            typed = edits.tree(text).find(*location)
            if not typed or typed.start != self.node.start:
                raise edits.CannotEdit("Mend the other mistakes first.")
            return change(text, location)

        return edits.fix(source, title, checked, sure=sure) if edits.is_affordable(self.found, source) else None
