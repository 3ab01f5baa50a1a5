"""A compiled catalog, as plain data. This is the bundle format: change it only together with `FORMAT`.

Each format adds only optional keys and new kinds of value to the one before, so one reader serves all.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Annotated, Any, ClassVar, Literal, NotRequired

from pydantic import Field, TypeAdapter
from pydantic_core import to_json
from typing_extensions import TypedDict

FORMAT = 3

ArgumentType = Literal["text", "number", "boolean", "list", "date"]
CallerFact = Literal["user.name", "user.email", "user.department"]
Role = Literal["user", "assistant", "system"]
Json = dict[str, Any]


class Argument(TypedDict):
    """One value that a prompt asks for. The default is text, as a client would send it.

    `labels` maps choices to their labels. `choices_from` is only ever in a manifest, in place of a table's `choices`:
    it is the digest of that list as JSON. A number, a date or a list is read in its `locale`.
    """

    name: str
    required: bool
    type: NotRequired[ArgumentType]
    title: NotRequired[str]
    description: NotRequired[str]
    default: NotRequired[str]
    choices: NotRequired[list[str]]
    choices_from: NotRequired[str]
    labels: NotRequired[dict[str, str]]
    suggestions: NotRequired[list[str]]
    locale: NotRequired[str]
    default_from: NotRequired[CallerFact]


class SharedChoices(list[str]):
    """A table's choices. There can be 100,000, so all the arguments that have them hold one list."""

    @cached_property
    def digest(self) -> str:
        return digest(encode(self))

    @cached_property
    def memo(self) -> Json:
        return {}


class File(TypedDict):
    """An attached file. Its content is stored under `digest`, and the text of a PDF under `text`."""

    path: str
    uri: str
    mime_type: str
    digest: str
    size: int
    is_text: bool
    text: NotRequired[str]


class Entry(TypedDict):
    """What is needed to list a prompt and its files. `body` is the digest of its `Body` as JSON.

    `output` is the digest of the JSON Schema that the model's answer is to fit. `deprecated` is the notice that
    the description starts with.
    """

    name: str
    description: str
    arguments: list[Argument]
    body: str
    title: NotRequired[str]
    aliases: NotRequired[list[str]]
    tags: NotRequired[list[str]]
    icon: NotRequired[File]
    meta: NotRequired[Json]
    files: NotRequired[list[File]]
    deprecated: NotRequired[str]
    locale: NotRequired[str]
    output: NotRequired[str]


class Template(TypedDict):
    """Jinja source. `partials` and `verbatim` map the paths it names to digests: of a `Template` as JSON, of text."""

    source: str
    partials: NotRequired[dict[str, str]]
    verbatim: NotRequired[dict[str, str]]


class _Message(TypedDict):
    role: Role
    when: NotRequired[Template]


class TextMessage(_Message):
    kind: Literal["text"]
    text: Template


class FileMessage(_Message):
    """Sends one of the entry's files. `variant_key` of the arguments in `chosen_by` finds its index in `variants`."""

    kind: Literal["resource", "image", "audio"]
    chosen_by: list[str]
    variants: dict[str, int]


class DocumentMessage(_Message):
    """A resource whose text is written in the prompt."""

    kind: Literal["document"]
    uri: Template
    text: Template
    mime_type: str


class LinkMessage(_Message):
    kind: Literal["link"]
    uri: Template
    name: NotRequired[Template]
    description: NotRequired[Template]
    mime_type: NotRequired[str]


class RepeatMessage(TypedDict):
    """Sends its messages once for each item. `loop` is the inside of a `for` tag, as in `row in tickets`."""

    kind: Literal["repeat"]
    loop: Template
    messages: "list[Message]"
    when: NotRequired[Template]


Message = Annotated[
    TextMessage | FileMessage | DocumentMessage | LinkMessage | RepeatMessage, Field(discriminator="kind")
]


class Body(TypedDict):
    """What is needed to render a prompt. Each name maps to a digest: of its value, or its `StoredTable`, as JSON."""

    messages: list[Message]
    variables: dict[str, str]
    tables: NotRequired[dict[str, str]]


class Info(TypedDict):
    """How the server introduces itself. `label` names the release."""

    name: str
    title: NotRequired[str]
    instructions: NotRequired[str]
    label: NotRequired[str]


class Manifest(TypedDict):
    """Line n of `bodies.jsonl` is the `Body` of prompt n, and `files` lists the digests of the rest."""

    format: int
    promptc: str
    server: Info
    prompts: list[Entry]
    files: list[str]


@dataclass(frozen=True, slots=True)
class Prompt:
    """One version of one prompt, whole: it keeps alive the partials and attachments that it was compiled with."""

    is_current: ClassVar[bool] = True
    """False for the stand-ins that the compiler serves while a folder is being edited."""

    entry: Entry
    blobs: Mapping[str, bytes] = field(default_factory=dict, compare=False)
    """Content by digest. It may hold other prompts' too."""
    format: int = FORMAT
    origin: "Prompt | None" = field(default=None, compare=False, repr=False)
    """For a copy with one caller's defaults, the prompt whose compiled templates it shares."""
    memo: Json = field(default_factory=dict, compare=False, repr=False, init=False)
    """Whatever is costly to derive, for as long as this version lives."""

    @property
    def body(self) -> bytes:
        """A `Body` as JSON. It is left alone until the prompt is first asked for."""
        return self.blobs[self.entry["body"]]

    def ready(self) -> "Prompt":
        """The version to render. A stand-in may give another, or raise `RenderError`."""
        return self


@cache
def adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def encode(data: object) -> bytes:
    return to_json(data)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def variant_key(choices: list[str]) -> str:
    return json.dumps(choices, ensure_ascii=False)
