"""Text that some AI app takes for a shell command, and runs on the computer of whoever uses the prompt."""

import re
from collections.abc import Iterator, Sequence

from promptc_runtime.templating.syntax import Piece

from ....diagnostics import Findings
from ....source.nodes import Scalar

_FORMS = (
    (
        re.compile(r"!`[^`]+`"),
        "opencode, and Claude Code in a skill,",
        "Put a space after the `!`, or use other quotes.",
    ),
    (re.compile(r"(?:```|~~~)!"), "Claude Code, in a skill,", "Remove the `!`."),
    (re.compile(r"!\{(?![{%#])[^}\n]{1,1000}\}"), "Gemini CLI, in a command file,", "Put a space after the `!`."),
)


def runnable(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each such place, and the apps that would run it, as the subject of a sentence."""
    return ((match, apps) for match, apps, _ in _find(text))


def _find(text: str) -> Iterator[tuple[re.Match[str], str, str]]:
    for pattern, apps, help in _FORMS if "!" in text else ():
        for match in pattern.finditer(text):
            yield match, apps, help


def report(found: Findings, text: Scalar, pieces: Sequence[Piece] = ()) -> None:
    """`pieces` are those of a template, whose comments are never sent."""
    for match, apps, help in _find(_without_comments(text.value, pieces)):
        if found.crowded:
            return
        found.warning("runs-command", text.part(*match.span()), f"{apps} would run this as a shell command.", help)


def _without_comments(source: str, pieces: Sequence[Piece]) -> str:
    if not pieces or "!" not in source:
        return source
    return "".join(" " * (p.end - p.start) if p.kind == "comment" else source[p.start : p.end] for p in pieces)
