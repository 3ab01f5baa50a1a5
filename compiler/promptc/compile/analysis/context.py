"""What each check is given: one template, as one prompt uses it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from jinja2 import nodes

from promptc_runtime import model
from promptc_runtime.words import quoted

from ...diagnostics import Code, Offer, Parts, Related, Source
from .doubts import Doubts
from .guards import Guard, Guards
from .parsing.tree import Parsed, Place, names_in
from .scope import Scope
from .shapes import Locals, Shape
from .tag_fixes import TagFixes


class Included(NamedTuple):
    digest: str
    exports: dict[str, Shape]


class PromptState:
    """What the walks through all of one prompt's templates share."""

    def __init__(self, scope: Scope, source: Source) -> None:
        self.scope, self.source, self.found = scope, source, scope.reader.found
        self.guards, self.doubts = Guards(scope), Doubts()
        self.blobs: dict[str, bytes] = {}
        self.seen: dict[Parsed, Related | None] = {}
        """Every template and partial that was met, and the tag that first brought it in."""
        self.is_whole = True
        """False if something could not be read, which may have used any argument."""
        self.included: dict[tuple[object, ...], Included] = {}
        """The present template's partials, by their path and the local names that they were given."""
        self.including: list[str] = []
        """The paths of the partials that the walk is inside."""
        self.tested_texts: dict[str, dict[int, tuple[Context, nodes.Name]]] = {}
        """Where each argument of free text is a condition by itself, by the node's id."""

    def store(self, content: bytes) -> str:
        digest = model.digest(content)
        self.blobs[digest] = content
        return digest

    def relate(self, first: int, included_at: Related | None) -> None:
        """Have the diagnostics from `first` on say how their partial came in."""
        for n, found in enumerate(self.found[first:], first):
            if included_at and found not in self.scope.settings.mistakes:
                self.found[n] = replace(found, related=(*found.related, included_at))


class Context:
    def __init__(self, prompt: PromptState, parsed: Parsed) -> None:
        self.prompt, self.parsed, self.text = prompt, parsed, parsed.text
        self.scope, self.found, self.guards = prompt.scope, prompt.found, prompt.guards
        self.fix = TagFixes(parsed, self.scope, prompt.source)
        self.template = model.Template(source=parsed.text.value)
        """The compiled form, to which the walk adds each file that the template names."""
        self.reported = range(0)
        """The offsets of the last unknown name, which can be several to Jinja, as `order-id` is."""

    def error(
        self, code: Code, place: Place, message: str, help: str = "", fix: Offer = None, parts: Parts | None = None
    ) -> None:
        self.found.error(code, self.parsed.span(place), message, help, fix, **self._parts(place, parts))

    def warning(
        self, code: Code, place: Place, message: str, help: str = "", fix: Offer = None, parts: Parts | None = None
    ) -> None:
        self.found.warning(code, self.parsed.span(place), message, help, fix, **self._parts(place, parts))

    def _parts(self, place: Place, given: Parts | None) -> Parts:
        """Unless `given` says otherwise, a mistake is about the arguments in the nearest expression that has any."""
        node = place if isinstance(place, nodes.Node) else None
        arguments: list[str] = []
        while isinstance(node, nodes.Expr) and not arguments:
            arguments = sorted(filter(self.scope.argument, names_in(node)))
            node = self.parsed.parent(node)
        return {"arguments": tuple(arguments), **(given or {})}

    def named(self, node: nodes.Node) -> str:
        """As a message quotes it."""
        return quoted(self.parsed.typed(node))

    def peek(self, name: str, names: Locals) -> Shape | None:
        return names.get(name) or self.scope.peek(name)

    def guard(self, test: nodes.Node | None, names: Locals, *, holds: bool = True) -> None:
        """What follows, up to the end of the guards' block, is reached only if `test` comes out so."""
        self.guards.append(Guard(self.parsed, test, holds, {**self.scope.local, **names}))

    def doubt(self, node: nodes.Node, names: Locals, fussy: Iterable[nodes.Node] = ()) -> None:
        """A rendering might fail at `node`. `fussy` are the parts of it for which only some values will do."""
        doubts = self.prompt.doubts
        doubts.places.append((self.parsed, node))
        for name in {name for part in fussy for name in names_in(part)}:
            if (shape := self.peek(name, names)) and not shape.is_closed:
                doubts.needs_real_values = True
