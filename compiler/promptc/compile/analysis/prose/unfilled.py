"""Tags in text that is no template, such as a title or a variable."""

import re
from collections.abc import Iterator

from promptc_runtime.words import quoted

from ....diagnostics import Findings, Fix
from ....source.nodes import Node, Scalar
from ..argument_fixes import Declared
from ..scope import Scope

_TAG = re.compile(r"\{\{\s*[^\W\d][\w.]*\s*(?:\|[^{}]*)?\}\}|\{%\s*(?:if|for|include)\b[^{}]*%\}")


def warn_of_tags(found: Findings, node: Node | None, what: str) -> None:
    for text, tag in _tags(node):
        fix = None
        if what in ("`title`", "`description`"):
            fix = text.fix("Take the braces away", (*tag.span(), tag[0].strip("{%} ")))
        _report(found, text, tag, what, "Write the text itself here.", fix)


def check_default(declared: Declared) -> None:
    for text, tag in _tags(declared.node.child("default")):
        message = f"A default is plain text, so {quoted(tag[0])} is sent as it stands."
        declared.report_default("not-a-template", text.part(*tag.span()), message)


def check_variables(scope: Scope, node: Node) -> None:
    help = "Write the text itself here, or move it to a file that templates `include`, where tags do work."
    for text, tag in _tags(node):
        _report(scope.reader.found, text, tag, "A variable", help, None)


def _tags(node: Node | None) -> Iterator[tuple[Scalar, re.Match[str]]]:
    """The first in each text."""
    for text in node.scalars() if node else ():
        if "{" in text.value and (tag := _TAG.search(text.value)):
            yield text, tag


def _report(found: Findings, text: Scalar, tag: re.Match[str], what: str, help: str, fix: Fix | None) -> None:
    message = f"{what} is not a template, so {quoted(tag[0])} is sent as it stands."
    found.warning("not-a-template", text.part(*tag.span()), message, help, fix, kind="plain-text", words=tag[0])
