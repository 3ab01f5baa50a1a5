"""Fixes for a template's mistakes: to the tag itself, and to the arguments that it uses."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from jinja2 import nodes

from promptc_runtime import model
from promptc_runtime.words import listed, quoted

from ...diagnostics import Fix, Source, fixes
from ...format.names import is_argument_name
from ...source.writer import flow, raw
from .argument_fixes import Keys, change_file, fits, set_keys, with_argument
from .parsing.tree import Parsed, Place
from .scope import Scope
from .shapes import Shape

Advice = tuple[str, list[Fix | None]]
"""A diagnostic's help and its fixes."""

_SUMS = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div)


class TagFixes:
    """Each method gives None where its fix cannot be made, as where it would have to change two files."""

    def __init__(self, parsed: Parsed, scope: Scope, prompt: Source) -> None:
        self.parsed, self.scope, self.text, self.prompt = parsed, scope, parsed.text, prompt

    def write(self, place: Place, new: str, *, sure: bool = False) -> Fix | None:
        """In a partial none is sure, since a name there may mean something else in another prompt."""
        start, end = place if isinstance(place, tuple) else self.parsed.extent(place)
        return self.text.fix(f"Write {quoted(new)}", (start, end, new), sure=sure and not self.parsed.is_partial)

    def filtered(self, node: nodes.Expr, filters: str, *, sure: bool = False) -> Fix | None:
        is_alone = isinstance(self.parsed.parent(node), nodes.Output | nodes.Filter | nodes.For | nodes.Compare)
        new = f"{self.parsed.operand(node)} | {filters}"
        return self.write(node, new if is_alone else f"({new})", sure=sure)

    def as_text(self, place: tuple[int, int]) -> Fix | None:
        return self.text.fix("Keep it as text", (*place, raw(self.text.value[slice(*place)])), sure=False)

    def as_flag(self, comparison: nodes.Node | None, subject: nodes.Expr, flag: bool | None) -> Fix | None:
        """`subject` alone, or with `not`, in place of its comparison with yes or no."""
        if flag is None or not isinstance(comparison, nodes.Compare) or comparison.ops[0].op not in ("eq", "ne"):
            return None
        lead = "" if flag == (comparison.ops[0].op == "eq") else "not "
        return self.write(comparison, lead + self.parsed.operand(subject), sure=True)

    def as_blank(self, place: Place, name: str) -> Fix | None:
        """The argument is added too, if there is none of that name. For a partial, that is a second fix."""
        blank = self.write(place, f"{{{{ {name} }}}}")
        return blank if self.scope.peek(name) or self.parsed.is_partial else self.declare(name, also=blank)

    def declare(
        self, name: str, keys: Mapping[str, str | list[str]] | None = None, also: Fix | None = None
    ) -> Fix | None:
        """Add an argument, and make the fix `also` to the template."""
        if not is_argument_name(name) or name in self.scope.own:
            return None
        details = "".join(f", with `{key}: {flow(value)}`" for key, value in (keys or {}).items())
        change = partial(with_argument, name=name, keys=keys or {})
        if not self.parsed.is_partial or also:
            return self.change(f"Add the argument `{name}`{details}", change, also)
        title = f"Add the argument `{name}` to `{self.prompt.path}`{details}"
        fix = change_file(self.scope.reader.found, self.prompt, title, change)
        return fix and fix._replace(source=self.prompt)

    def retype(
        self, names: Sequence[str], kind: model.ArgumentType, also: Fix | None = None, *, sure: bool = False
    ) -> Fix | None:
        if not all((argument := self.scope.own.get(name)) and fits(argument, kind) for name in names):
            return None
        dropped = dict.fromkeys(("choices", "suggestions") if kind == "boolean" else ())
        title = f"Give {listed(names, 'and')} `type: {kind}`"
        return self.give(names, title, {"type": kind, **dropped}, also, sure=sure)

    def retype_terms(self, node: nodes.Node, kind: model.ArgumentType, *, sure: bool = False) -> Fix | None:
        """Give the type to each text argument of the sum or the comparison that `node` is part of."""
        while kind == "number" and isinstance(parent := self.parsed.parent(node), _SUMS):
            node = parent
        arguments = filter(None, map(self.scope.own.get, dict.fromkeys(_terms(node))))
        return self.retype([argument["name"] for argument in arguments if "type" not in argument], kind, sure=sure)

    def type_advice(self, shape: Shape, kind: model.ArgumentType) -> str:
        """The argument may be declared in another file than the one with the mistake."""
        where = " in the prompt that includes this" if self.parsed.is_partial else ""
        if shape.argument and shape.argument["name"] not in self.scope.own:
            where = " in `promptc.yaml`"
        return f"Give the argument `type: {kind}`{where}."

    def give(
        self, names: Sequence[str], title: str, keys: Keys, also: Fix | None = None, *, sure: bool = False
    ) -> Fix | None:
        def change(text: str) -> str:
            for name in names:
                text = set_keys(text, name, keys)
            return text

        return self.change(title, change, also, sure=sure) if names and self.scope.own.keys() >= {*names} else None

    def change(
        self, title: str, change: Callable[[str], str], also: Fix | None = None, *, sure: bool = False
    ) -> Fix | None:
        """A change to the prompt's keys, after the fix `also` to its template."""
        if self.parsed.is_partial:
            return None
        first, found = also.edits if also else (), self.scope.reader.found
        return change_file(found, self.text.source, title, lambda text: change(fixes.apply(text, first)), sure=sure)


def _terms(node: nodes.Node) -> list[str]:
    if isinstance(node, nodes.BinExpr | nodes.Compare | nodes.Operand):
        return [name for child in node.iter_child_nodes() for name in _terms(child)]
    return [node.name] if isinstance(node, nodes.Name) else []
