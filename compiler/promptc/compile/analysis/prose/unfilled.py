"""Tags in text that is no template, such as a title or a variable."""

import re
from collections.abc import Iterator

from promptc_runtime.words import quoted

from ....diagnostics import Findings
from ....source.nodes import Node, Scalar
from ..argument_fixes import Declared

_TAG = re.compile(r"\{\{\s*[^\W\d][\w.]*\s*(?:\|[^{}]*)?\}\}|\{%\s*(?:if|for|include)\b[^{}]*%\}")


def warn_of_tags(found: Findings, node: Node | None, what: str) -> None:
    help = "Write the text itself here. Tags work in `template`, in `messages` and in the files that these `include`."
    for text, tag in _tags(node):
        message = f"{what} is not a template, so {quoted(tag[0])} is sent as it stands."
        found.warning("not-a-template", text.part(*tag.span()), message, help, kind="plain-text", words=tag[0])


def check_default(declared: Declared) -> None:
    for text, tag in _tags(declared.node.child("default")):
        message = f"A default is plain text, so {quoted(tag[0])} is sent as it stands."
        declared.report_default("not-a-template", text.part(*tag.span()), message)


def _tags(node: Node | None) -> Iterator[tuple[Scalar, re.Match[str]]]:
    """The first in each text."""
    for text in node.scalars() if node else ():
        if "{" in text.value and (tag := _TAG.search(text.value)):
            yield text, tag
