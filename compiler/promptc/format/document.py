"""One file, read once: its tree with the span of every value, its definition, and its mistakes."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from ..diagnostics import Findings, Source
from ..source import document
from ..source.nodes import Map, Node
from .definitions import Definition, slot
from .validation import Validated, validate

D = TypeVar("D", bound=Definition)


@dataclass(frozen=True)
class Document(Generic[D]):
    source: Source
    tree: Node | None
    """As typed, with any text that YAML would lose reported and put back. None if the layout is wrong."""
    validated: Validated[D] | None
    """What could be made out, if the tree is a mapping."""
    diagnostics: Findings

    @property
    def definition(self) -> D | None:
        return self.validated.value if self.validated else None


def read_document(source: Source, model: type[D]) -> Document[D]:
    found = Findings()
    tree = document.read(source, slot(model), found)
    return Document(source, tree, validate(model, tree, found) if isinstance(tree, Map) else None, found)
