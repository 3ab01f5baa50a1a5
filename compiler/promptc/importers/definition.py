"""What every reader gives: one prompt in promptc's terms, and what could not be brought along."""

import re
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from promptc_runtime import limits
from promptc_runtime.model import ArgumentType
from promptc_runtime.words import quoted

from ..format.names import argument_name_from, is_argument_name
from ..source.writer import literal
from .doubts import Keys, Notes

_KINDS: tuple[ArgumentType, ...] = ("number", "boolean", "list")
ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "model", "ai", "bot", "gpt"), "assistant"),
}


class Skipped(NamedTuple):
    """Something that is not a prompt."""

    reason: str
    place: str = ""


class Failed(NamedTuple):
    """Something that should have given a prompt."""

    reason: str
    place: str = ""
    headings: Sequence[str] = ()
    """A table's columns, if it is not clear which of them holds the prompts."""


class Unreadable(Exception):
    """Ends the reading of one file. Its text is a sentence for the report."""


@dataclass
class Argument:
    """Its fields, in this order, go into a prompt's mark: see `marks.of_wording`."""

    name: str
    description: str = ""
    title: str = ""
    default: str | list[str] | None = None
    required: bool | None = None
    """None where the source does not say."""
    type: str = ""
    """One of promptc's types, `object`, or empty where the source does not say."""
    choices: list[str] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)
    is_used: bool = False

    @property
    def is_required(self) -> bool:
        return self.required is not False and self.default is None

    @property
    def kind(self) -> ArgumentType:
        return next((kind for kind in _KINDS if kind == self.type), "text")


class Message(NamedTuple):
    role: str
    template: str
    """Gives the text exactly. The writer makes up for the final line break that a template loses."""
    original: str
    """As it stood in the source."""


class Attachment(NamedTuple):
    kind: str
    """The key of its message."""
    path: str
    """As the text names it, until the destination gives it its place in the catalog."""
    content: bytes
    after: int
    """How many of the messages stand before it."""


@dataclass
class Definition:
    name: str = ""
    title: str = ""
    description: str = ""
    place: str = ""
    """Where in its file the prompt is, if the file has several."""
    tags: list[str] = field(default_factory=list)
    arguments: dict[str, Argument] = field(default_factory=dict)
    """By the source's name for each. A field of an object is `object.field`."""
    set_aside: dict[str, Argument] = field(default_factory=dict)
    """Arguments that a draft will need once its tags are mended."""
    messages: list[Message] = field(default_factory=list)
    partials: dict[str, str] = field(default_factory=dict)
    """Template source by the path that includes it. A partial stands before those that include it."""
    attachments: dict[Hashable, Attachment] = field(default_factory=dict)
    """By the file that each came from."""
    meta: dict[str, str] = field(default_factory=dict)
    examples: list[Mapping[str, Any]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """The names of settings and columns. Never their values, which may be secret."""
    notes: Notes = field(default_factory=dict)
    locale: str = ""
    output: dict[str, Any] | None = None
    """The JSON Schema of the model's answer."""
    output_path: str = ""
    """Where the destination puts that."""
    title_columns: Sequence[str] = ()
    """The columns that may hold its title, for a row of a table that has no column known to."""
    is_command: bool = False
    """Whether it is surely a prompt of its own, even if another prompt attaches its file."""
    has_logic: bool = False
    """Whether a template holds more than text and placeholders."""
    _names: set[str] = field(default_factory=set)

    @property
    def is_draft(self) -> bool:
        return any(self.notes.values())

    def note(self, sentence: str) -> None:
        self.notes.setdefault(sentence, False)

    def hold_back(self, sentence: str) -> None:
        """Make the prompt a draft."""
        self.notes[sentence] = True

    def needs_shell(self, command: str) -> None:
        self.hold_back(f"The shell command {quoted(command)} is not run. Ask for its output with an argument.")

    def needs_file(self, path: str) -> None:
        self.hold_back(
            f"The file {quoted(path)} is not attached. Copy it into the catalog, and add it as a `resource`."
        )

    def leave_out(self, data: Mapping[str, Any], carried: Iterable[str]) -> None:
        known = {"name", "title", "description", "tags", *carried}
        self.left_out += [key for key, value in data.items() if key not in known and value]
        self.take_doubts(data, known)

    def take_doubts(self, data: Mapping[str, Any], carried: Container[str]) -> None:
        """Those about a key that is left out stay untold, since they quote values, which may be secret."""
        for key, doubts in data.doubts.items() if isinstance(data, Keys) else ():
            if key in carried:
                self.notes |= doubts

    def argument(self, key: str) -> Argument:
        """The argument that the source calls `key`, made if it is new."""
        if key not in self.arguments:
            owner = self.arguments.get(key.rpartition(".")[0]) if "." in key else None
            is_optional = owner and not owner.is_required
            self.arguments[key] = Argument(self._free_name(key), required=False if is_optional else None)
        return self.arguments[key]

    def _free_name(self, key: str) -> str:
        flat = key.replace(".", "_")
        name = wanted = flat if is_argument_name(flat) else argument_name_from(key.lower())
        number = 1
        while name in self._names:
            number += 1
            name = f"{wanted}_{number}"
        self._names.add(name)
        return name

    def reserve(self, names: Iterable[str]) -> None:
        """Keep names that a template sets from being given to a new argument."""
        self._names.update(names)

    def fields(self, key: str) -> list[str]:
        return [other for other in self.arguments if other.startswith(f"{key}.")]

    def use(self, key: str) -> str:
        argument = self.argument(key)
        argument.is_used = True
        return argument.name

    def placeholder(self, key: str) -> str:
        return f"{{{{ {self.use(key)} }}}}"

    def add(self, role: str, template: str, original: str) -> None:
        if role.lower() not in ROLES:
            self.hold_back(f"MCP has no role {quoted(role)}, so that message is now the user's.")
        if template.strip():
            self.messages.append(Message(ROLES.get(role.lower(), "user"), template, original))


Result = Definition | Skipped | Failed


class PlainText(str):
    """What `fill` puts in as text, and not as a tag."""


def refuse_too_long(text: str) -> None:
    if len(text) > limits.SOURCE_BYTES:
        raise Unreadable(f"Its text is larger than the limit of {limits.SOURCE_BYTES // limits.MIB} MiB.")


def fill(text: str, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str | None]) -> str:
    """Template source for `text`, with what `replace` gives for each match. All else stays as it is."""
    refuse_too_long(text)
    parts: list[str] = []
    run, position = [], 0
    for match in pattern.finditer(text):
        if (tag := replace(match)) is not None:
            run.append(text[position : match.start()])
            position = match.end()
            if isinstance(tag, PlainText):
                run.append(tag)
            else:
                parts += literal("".join(run)), tag
                run.clear()
    return "".join([*parts, literal("".join([*run, text[position:]]))])
