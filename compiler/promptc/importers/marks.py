"""The first line of an imported file, by which a later import knows the prompt however it was edited or moved."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pydantic_core import PydanticSerializationError

from promptc_runtime import model

from .declarations import values
from .definition import Definition, Unreadable
from .naming import wanted_name

_LINE = re.compile(r"(?m)^# Imported from (.*) \[([0-9a-f]{16}(?:(?:-[0-9a-f]{6}){3})?)\]$\n?")
HALF_A_CHARACTER = "It holds half of a character, written as an escape such as `\\ud83d`."


class Mark(NamedTuple):
    """Digests of a prompt's parts. Releases before 0.3.0 wrote only `source`."""

    origin: str
    """The file, and the place in it."""
    source: str
    """All that the source says, wherever in a file or a library it says so."""
    name: str = ""
    text: str = ""
    """These two tell which prompt it is, once the source has changed."""
    written: str = ""
    """What the import wrote, which tells whether it was edited since."""

    @property
    def file(self) -> str:
        return self.origin.partition(", ")[0]

    @property
    def line(self) -> str:
        """Without its `# `."""
        return f"Imported from {self.origin} [{self.source}-{self.name}-{self.text}-{self.written}]"


def found_in(text: str) -> Mark | None:
    match = _LINE.search(text)
    return Mark(match[1], *match[2].split("-")) if match else None


def of(definition: Definition, origin: str) -> Mark:
    """The mark of a prompt that is not yet written."""
    examples = [values(Definition(), example) for example in definition.examples]
    rest = [definition.tags, definition.meta, examples, definition.partials, definition.output]
    try:
        source = _digest([of_wording(definition), rest])[:16]
    except (UnicodeEncodeError, PydanticSerializationError):
        raise Unreadable(HALF_A_CHARACTER) from None
    text = _digest([message.original for message in definition.messages])[:6]
    return Mark(" ".join(origin.split()), source, of_name(wanted_name(definition)), text)


def of_wording(definition: Definition) -> str:
    """The digest of a prompt's texts and arguments. It is the whole mark of release 0.2.0, so it must not change."""
    about = [definition.name, definition.title, definition.description]
    texts = [[message.role.replace("system", "user"), message.original] for message in definition.messages]
    texts += ([model.digest(attachment.content)] for attachment in definition.attachments.values())
    arguments = [[*vars(argument).values()] for argument in definition.arguments.values()]
    return _digest([about, texts, arguments])[:16]


def of_name(name: str) -> str:
    return _digest(name.casefold())[:6]


def of_files(prompt: str, others: Iterable[bytes]) -> str:
    """The digest of a prompt's file, less its mark, and of the files that it uses. Line ends do not count."""
    digests = {model.digest(content.replace(b"\r\n", b"\n")) for content in others}
    return _digest([_LINE.sub("", prompt).strip(), sorted(digests)])[:6]


def _digest(value: object) -> str:
    return model.digest(model.encode(value))
