"""What a template's expressions come to before any request is made. The runtime does the working out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple, Self

from jinja2 import nodes

from promptc_runtime import PromptcError, model
from promptc_runtime.render import budget
from promptc_runtime.tables import Table
from promptc_runtime.templating import syntax
from promptc_runtime.templating.sandbox import Compiled
from promptc_runtime.values import to_text

from ..scopes import names_of
from .expressions import Writer

_NAMING_TAGS = ("for", "set", "with", "macro", "import", "from")


class _Parsed(NamedTuple):
    tree: nodes.Template
    loses_break: bool
    own_names: set[str]
    """Those that it gives a value anywhere, and so may hide a variable."""


@lru_cache(maxsize=256)
def parse(source: str) -> _Parsed:
    pieces = syntax.scan(source)
    tree, loses_break = syntax.parse(source, pieces)
    may_give_names = any(piece.tokens[0].value in _NAMING_TAGS for piece in pieces if piece.kind == "block")
    return _Parsed(tree, loses_break, names_of(tree).defined if may_give_names else set())


@lru_cache(maxsize=256)
def _compile(source: str, files: tuple[tuple[str, str], ...]) -> Compiled:
    return Compiled({"source": source, "verbatim": dict(files)})


@dataclass(frozen=True)
class Place:
    """A place in a template, and the values that are the same there for every request."""

    template: model.Template
    constants: Mapping[str, Any]
    locale: str | None

    def with_values(self, values: Mapping[str, Any]) -> Self:
        return replace(self, constants={**self.constants, **values})

    def without(self, names: set[str]) -> Self:
        return replace(self, constants={name: self.constants[name] for name in self.constants.keys() - names})

    def assuming(self, test: nodes.Node, holds: bool) -> Self:
        """The place that is reached only if `test` comes out so."""
        return self

    def work_out(self, node: nodes.Node, blobs: Mapping[str, bytes]) -> str | None:
        """What an expression prints, unless that depends on the request."""
        if (value := look_up(node, self.constants)) is not None:
            return to_text(value)
        if not self.is_constant(node):
            return None
        try:
            with budget(blobs, locale=self.locale):
                files = tuple(self.template.get("verbatim", {}).items())
                return _compile(f"{{{{ {Writer(as_path)(node)} }}}}", files).render(dict(self.constants))
        except PromptcError:
            return None

    def holds(self, test: nodes.Node, blobs: Mapping[str, bytes]) -> bool | None:
        """None if it depends on the request."""
        answer = self.work_out(nodes.Not(nodes.Not(test)), blobs)
        return None if answer is None else answer == "yes"

    def is_constant(self, node: nodes.Node) -> bool:
        match node:
            case nodes.Name():
                return node.name in self.constants
            case nodes.Call(node=nodes.Name(name="range" | "verbatim")):
                return all(map(self.is_constant, node.args))
        return all(map(self.is_constant, node.iter_child_nodes()))


def as_path(node: nodes.Node) -> str | None:
    """In the path after `verbatim`, a backslash is no escape."""
    match node:
        case nodes.Call(node=nodes.Name(name="verbatim"), args=[nodes.Const(value=path)]):
            return f"verbatim('{path}')" if '"' in path else f'verbatim("{path}")'
    return None


def look_up(node: nodes.Node, constants: Mapping[str, Any]) -> Any:
    """The value of a variable or a table, or of one of its keys. None for anything else."""
    match node:
        case nodes.Name(ctx="load"):
            return constants.get(node.name)
        case nodes.Getattr(node=owner, attr=key) | nodes.Getitem(node=owner, arg=nodes.Const(value=str(key))):
            mapping = look_up(owner, constants)
            if isinstance(mapping, Table):
                return mapping.row(key)
            return mapping.get(key) if isinstance(mapping, dict) else None
    return None


def loop_at(n: int, items: list[Any]) -> dict[str, Any]:
    """Jinja's `loop` in round `n`, from 0."""
    left = len(items) - n
    places = {"index": n + 1, "index0": n, "revindex": left, "revindex0": left - 1, "length": len(items)}
    beside = {key: items[m] for key, m in (("previtem", n - 1), ("nextitem", n + 1)) if 0 <= m < len(items)}
    return places | beside | {"first": n == 0, "last": left == 1, "depth": 1, "depth0": 0}
