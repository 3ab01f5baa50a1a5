"""The first line of an imported file, by which a later import knows the prompt however it was edited or moved."""

import re

from promptc_runtime import model

from .definition import Definition

_LINE = re.compile(r"(?m)^# Imported from .* \[([0-9a-f]{16})\]\r?$")


def line(origin: str, mark: str) -> str:
    """Without its `# `."""
    return f"Imported from {' '.join(origin.split())} [{mark}]"


def found_in(source: str) -> str | None:
    return match[1] if (match := _LINE.search(source)) else None


def fingerprint(definition: Definition, *, is_bare: bool = False) -> str:
    """Stands for what the source says, wherever in a file or a library it says so.

    Catalogs keep it, so a change here brings every prompt in a second time. Release 0.1.0 took system messages for the
    user's, and its marks are bare: without attachments and inferred arguments.
    """
    about = [definition.name, definition.title, definition.description]
    texts = [[message.role.replace("system", "user"), message.original] for message in definition.messages]
    if not is_bare:
        texts += ([model.digest(attachment.content)] for attachment in definition.attachments.values())
    left_out = definition.inferred if is_bare else ()
    arguments = [[*vars(argument).values()] for key, argument in definition.arguments.items() if key not in left_out]
    return model.digest(model.encode([about, texts, arguments]))[:16]
