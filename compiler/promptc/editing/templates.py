"""Finds the templates in a prompt's file, for a rename that has to change them."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from jinja2 import TemplateSyntaxError, nodes

from promptc_runtime.templating import syntax

from ..compile.scopes import Names, names_of
from ..diagnostics import Edit, fixes
from ..source import edits
from ..source.nodes import List, Location, Map, Node, Scalar


class Template(NamedTuple):
    source: str
    tree: nodes.Template
    names: Names

    def uses(self, name: str) -> list[nodes.Name]:
        """Where it means the argument or the fixed value of this name, and no variable of its own."""
        return [use for use in self.names.free if use.name == name]


Rewrite = Callable[[Template], Iterable[Edit]]


def rewrite_shared_text(source: str, rewrite: Rewrite) -> str:
    return fixes.apply(source, set(rewrite(_parse(source))))


def rewrite_prompt(text: str, name: str, rewrite: Rewrite) -> str:
    """Make the edits that `rewrite` gives, in each template in which no message's `for` has taken over `name`."""
    root = edits.tree(text)
    for key in ("template", "messages"):
        for location, template in _templates(root.child(key), (key,), name):
            if made := set(rewrite(template)):
                text = edits.put(text, location, fixes.apply(template.source, made))
    return text


def _templates(node: Node | None, location: Location, name: str) -> Iterator[tuple[Location, Template]]:
    if isinstance(node, Scalar):
        yield location, _parse(node.value, str(location[-1]))
    elif isinstance(node, List):
        for number, item in enumerate(node.items):
            yield from _templates(item, (*location, number), name)
    elif isinstance(node, Map):
        loop = node.child("for")
        is_hidden = isinstance(loop, Scalar) and name in _parse(loop.value, "for").names.defined
        for key in node.pairs:
            if key in ("for", "when") or not is_hidden:
                yield from _templates(node.child(key), (*location, key), name)


def _parse(source: str, key: str = "") -> Template:
    try:
        if key == "for":
            tree = syntax.parse_loop(syntax.scan_condition(source))
        elif key == "when":
            tree = syntax.parse_condition(syntax.scan_condition(source))
        else:
            tree, _ = syntax.parse(source, syntax.scan(source))
    except (syntax.ScanError, TemplateSyntaxError):
        raise edits.CannotEdit("Mend the mistakes in the wording first.") from None
    return Template(source, tree, names_of(tree))
