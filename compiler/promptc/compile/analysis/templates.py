"""Follows a prompt's templates through every branch and partial, and gives their compiled form."""

from collections import ChainMap

from jinja2 import nodes

from promptc_runtime import model

from ...source.nodes import Scalar
from .context import Context, PromptState
from .parsing import parse
from .parsing.tree import Form, Parsed
from .prose import blanks, calculations, conditions
from .shapes import Locals
from .tags import statements
from .tags.conditions import check_only_tested


class Templates(PromptState):
    """The templates of one prompt."""

    def lower(self, text: Scalar, form: Form = "text", names: Locals | None = None) -> model.Template:
        """Check one template, and give its compiled form. `names` gets the names that a message's `for` sets."""
        self.included.clear()
        try:
            parsed = parse(text, form)
            template = statements.walk(self, parsed, ChainMap() if names is None else names)
        except RecursionError:
            self.found.error("too-deep", text.span, "This template and its partials are nested too deeply.")
            self.is_whole = False
            return model.Template(source=text.value)
        if form == "text" and not self.guards and not self.scope.local and self._always_speaks(parsed):
            self.doubts.may_be_empty = False
        return template

    def finish(self) -> set[str]:
        """Make the checks that need every template to be lowered: of the text outside tags, and of how names are used.

        Gives the names that were meant to be used, but are only text.
        """
        check_only_tested(self)
        meant = set()
        for parsed, included_at in self.seen.items():
            here, first = Context(self, parsed), len(self.found)
            meant |= conditions.check(here)
            meant |= blanks.check(here)
            if parsed.tree and parsed.form == "text":
                blanks.check_comments(here)
                calculations.check(here)
            self.relate(first, included_at)
        return meant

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
