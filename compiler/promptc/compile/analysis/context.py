"""One template as one prompt uses it: what each check is given."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from jinja2 import nodes

from promptc_runtime import model
from promptc_runtime.words import quoted

from ...diagnostics import Code, Offer
from .guards import Guard
from .parsing.tree import Parsed, Place, names_in
from .shapes import Locals, Shape
from .tag_fixes import TagFixes

if TYPE_CHECKING:
    from .templates import Templates


class Context:
    def __init__(self, templates: "Templates", parsed: Parsed) -> None:
        self.templates, self.parsed, self.text = templates, parsed, parsed.text
        self.scope, self.found, self.guards = templates.scope, templates.found, templates.guards
        self.fix = TagFixes(parsed, self.scope, templates.source)
        self.template = model.Template(source=parsed.text.value)
        """The compiled form, to which the walk adds each file that the template names."""
        self.reported = range(0)
        """The offsets of the last unknown name, which can be several to Jinja, as `order-id` is."""

    def error(self, code: Code, place: Place, message: str, help: str = "", fix: Offer = None) -> None:
        self.found.error(code, self.parsed.span(place), message, help, fix)

    def warning(self, code: Code, place: Place, message: str, help: str = "", fix: Offer = None) -> None:
        self.found.warning(code, self.parsed.span(place), message, help, fix)

    def named(self, node: nodes.Node) -> str:
        """As a message quotes it."""
        return quoted(self.parsed.typed(node))

    def peek(self, name: str, names: Locals) -> Shape | None:
        return names.get(name) or self.scope.peek(name)

    def guard(self, test: nodes.Node | None, names: Locals, *, holds: bool = True) -> None:
        """What follows, up to the end of the guards' block, is reached only if `test` comes out so."""
        self.guards.append(Guard(self.parsed, test, holds, dict(names)))

    def doubt(self, node: nodes.Node, names: Locals, fussy: Iterable[nodes.Node] = ()) -> None:
        """A rendering might fail at `node`. `fussy` are the parts of it for which only some values will do."""
        doubts = self.templates.doubts
        doubts.places.append((self.parsed, node))
        for name in {name for part in fussy for name in names_in(part)}:
            if (shape := self.peek(name, names)) and not shape.is_closed:
                doubts.needs_real_values = True
