"""Follows a prompt's templates through every branch and partial, and gives their compiled form."""

from collections import ChainMap
from dataclasses import replace

from jinja2 import nodes

from promptc_runtime import model

from ...diagnostics import Related, Source
from ...source.nodes import Scalar
from . import partials, prose
from .context import Context
from .doubts import Doubts
from .guards import Guards
from .parsing import parse
from .parsing.tree import Form, Parsed
from .prose import commands
from .scope import Scope
from .shapes import Locals
from .tags import statements


class Templates:
    """The templates of one prompt."""

    def __init__(self, scope: Scope, source: Source) -> None:
        self.scope, self.source, self.found = scope, source, scope.reader.found
        self.guards, self.doubts = Guards(scope), Doubts()
        self.blobs: dict[str, bytes] = {}
        self.seen: dict[Parsed, Related | None] = {}
        """Every template and partial that was met, and the tag that first brought it in."""
        self.is_whole = True
        """False if something could not be read, which may have used any argument."""
        self.included: dict[tuple[object, ...], partials.Included] = {}
        """The present template's partials, by their path and the local names that they were given."""
        self.including: list[str] = []
        """The paths of the partials that the walk is inside."""

    def store(self, content: bytes) -> str:
        self.blobs[key := model.digest(content)] = content
        return key

    def lower(self, text: Scalar, form: Form = "text", names: Locals | None = None) -> model.Template:
        """`names` gets the names that a message's `for` sets."""
        self.included.clear()
        try:
            template = self.walk(parsed := parse(text, form), ChainMap() if names is None else names)
        except RecursionError:
            self.found.error("too-deep", text.span, "This template and its partials are nested too deeply.")
            self.is_whole = False
            return model.Template(source=text.value)
        if form == "text" and not self.guards and not self.scope.local and self._always_speaks(parsed):
            self.doubts.may_be_empty = False
        return template

    def walk(self, parsed: Parsed, names: Locals, included_at: Related | None = None) -> model.Template:
        here, first = Context(self, parsed), len(self.found)
        if parsed not in self.seen:
            self.seen[parsed] = included_at
            self.found += parsed.found
            self.doubts.may_grow |= parsed.may_grow
            if parsed.form == "text":
                commands.report(self.found, parsed.text, parsed.pieces)
        if not parsed.tree:
            self.is_whole = False
        else:
            statements.walk(here, parsed.tree.body, names)
            if parsed.is_unusual and not self.found.failed:
                self.found += parsed.refusals
        self._relate(first, included_at)
        return here.template

    def check_prose(self) -> set[str]:
        """For when every template is lowered. Gives the names that were meant to be used, but are only text."""
        meant = set()
        for parsed, included_at in self.seen.items():
            first = len(self.found)
            meant |= prose.check(Context(self, parsed))
            self._relate(first, included_at)
        return meant

    def _relate(self, first: int, included_at: Related | None) -> None:
        """Have the diagnostics from `first` on say how their partial came in."""
        for n, found in enumerate(self.found[first:], first):
            if included_at and found not in self.scope.settings.mistakes:
                self.found[n] = replace(found, related=(*found.related, included_at))

    def _always_speaks(self, parsed: Parsed) -> bool:
        """Whether the template gives some text, whatever is entered."""
        for output in parsed.tree.body if parsed.tree else ():
            for part in output.nodes if isinstance(output, nodes.Output) else ():
                if isinstance(part, nodes.TemplateData) and part.data.strip():
                    return True
                argument = self.scope.argument(part.name) if isinstance(part, nodes.Name) else None
                if argument and argument["required"]:
                    return True
        return False
