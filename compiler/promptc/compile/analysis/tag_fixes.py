"""Fixes for a template's mistakes: to the tag itself, and to the arguments that it uses."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from jinja2 import nodes

from promptc_runtime import model
from promptc_runtime.words import listed, quoted

from ...diagnostics import Fix, Offer, Parts, Source, fixes
from ...format.names import is_argument_name
from ...source.writer import raw
from .argument_fixes import Keys, about_keys, change_file, fits, set_keys, with_argument
from .parsing.tree import Parsed, Place
from .scope import Scope
from .shapes import Shape


class Advice(NamedTuple):
    """What a diagnostic says after its message."""

    help: str
    fixes: Offer = None
    parts: Parts | None = None


_SUMS = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div)


class TagFixes:
    """Each method gives None where its fix cannot be made, as where it would have to change two files."""

    def __init__(self, parsed: Parsed, scope: Scope, prompt: Source) -> None:
        self.parsed, self.scope, self.text, self.prompt = parsed, scope, parsed.text, prompt

    def write(self, place: Place, new: str, *, sure: bool = False) -> Fix | None:
        """In a partial none is sure, since a name there may mean something else in another prompt."""
        start, end = place if isinstance(place, tuple) else self.parsed.extent(place)
        return self.text.fix(f"Write {quoted(new)}", (start, end, new), sure=sure and not self.parsed.is_partial)

    def filtered(self, node: nodes.Expr, filters: str) -> Fix | None:
        is_alone = isinstance(self.parsed.parent(node), nodes.Output | nodes.Filter | nodes.For | nodes.Compare)
        new = f"{self.parsed.operand(node)} | {filters}"
        return self.write(node, new if is_alone else f"({new})")

    def as_text(self, place: tuple[int, int]) -> Fix | None:
        return self.text.fix("Keep it as text", (*place, raw(self.text.value[slice(*place)])))

    def as_blank(self, place: Place, name: str) -> Fix | None:
        """The argument is added too, if there is none of that name. For a partial, that is a second fix."""
        blank = self.write(place, f"{{{{ {name} }}}}")
        return blank if self.scope.peek(name) or self.parsed.is_partial else self.declare(name, also=blank)

    def declare(self, name: str, also: Fix | None = None) -> Fix | None:
        """Add an argument, and make the fix `also` to the template."""
        if not is_argument_name(name) or name in self.scope.own:
            return None
        change = partial(with_argument, name=name)
        if not self.parsed.is_partial or also:
            fix = self.change(f"Add the argument `{name}`", change, also)
            return fix and fix.about(kind="add-argument", arguments=(name,))
        title = f"Add the argument `{name}` to `{self.prompt.path}`"
        fix = change_file(self.scope.reader.found, self.prompt, title, change)
        return fix and fix._replace(source=self.prompt).about(kind="add-argument", arguments=(name,))

    def retype(self, names: Sequence[str], kind: model.ArgumentType) -> Fix | None:
        for name in names:
            argument = self.scope.own.get(name)
            if not argument or not fits(argument, kind, self.scope.locale):
                return None
        dropped = dict.fromkeys(("choices", "suggestions") if kind == "boolean" else ())
        return self.give(names, f"Give {listed(names, 'and')} `type: {kind}`", {"type": kind, **dropped})

    def retype_terms(self, node: nodes.Node, kind: model.ArgumentType) -> Fix | None:
        """Give the type to each text argument of the sum or the comparison that `node` is part of."""
        while kind == "number" and isinstance(parent := self.parsed.parent(node), _SUMS):
            node = parent
        arguments = filter(None, map(self.scope.own.get, dict.fromkeys(_terms(node))))
        return self.retype([argument["name"] for argument in arguments if "type" not in argument], kind)

    def type_advice(self, shape: Shape, kind: model.ArgumentType, fixes: Offer, more: str = "") -> Advice:
        """For an argument that needs a type. It may be declared in another file than the one with the mistake."""
        where = ""
        if shape.argument and shape.argument["name"] not in self.scope.own:
            where = " in `promptc.yaml`"
        elif self.parsed.is_partial:
            where = " in the prompt that includes this"
        help = f"Give the argument `type: {kind}`{where}. {more}".strip()
        return Advice(help, fixes, {"kind": "needs-type", "key": "type", "value": kind})

    def give(self, names: Sequence[str], title: str, keys: Keys) -> Fix | None:
        def change(text: str) -> str:
            for name in names:
                text = set_keys(text, name, keys)
            return text

        if not names or not self.scope.own.keys() >= {*names}:
            return None
        return about_keys(self.change(title, change), names, keys)

    def change(self, title: str, change: Callable[[str], str], also: Fix | None = None) -> Fix | None:
        """A change to the prompt's keys, after the fix `also` to its template."""
        if self.parsed.is_partial:
            return None
        first, found = also.edits if also else (), self.scope.reader.found
        return change_file(found, self.text.source, title, lambda text: change(fixes.apply(text, first)))


def _terms(node: nodes.Node) -> list[str]:
    if isinstance(node, nodes.BinExpr | nodes.Compare | nodes.Operand | nodes.Filter):
        return [name for child in node.iter_child_nodes() for name in _terms(child)]
    return [node.name] if isinstance(node, nodes.Name) else []
