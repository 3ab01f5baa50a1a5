"""Tags in text that is no template, such as a title or a variable."""

import re

from promptc_runtime.errors import quoted

from ....diagnostics import Findings
from ....source.nodes import Node

TAG = re.compile(r"\{\{\s*[^\W\d][\w.]*\s*(?:\|[^{}]*)?\}\}|\{%\s*(?:if|for|include)\b[^{}]*%\}")


def warn_of_tags(found: Findings, node: Node | None, what: str) -> None:
    """For text that is sent as it stands."""
    for scalar in node.scalars() if node else ():
        if "{" in scalar.value and (tag := TAG.search(scalar.value)):
            message = f"{what} is not a template, so {quoted(tag[0])} is sent as it stands."
            fix = scalar.fix("Take the braces away", (*tag.span(), tag[0].strip("{%} ")), sure=False)
            fix = fix if what in ("`title`", "`description`") else None
            found.warning("not-a-template", scalar.part(*tag.span()), message, "Write the text itself here.", fix)
