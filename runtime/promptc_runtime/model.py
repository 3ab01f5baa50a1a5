"""A compiled catalog, as plain data. This is the bundle format: change it only together with `FORMAT`."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict

FORMAT = 1

ArgumentType = Literal["text", "number", "boolean", "list"]
Role = Literal["user", "assistant"]
Json = dict[str, Any]


class Argument(TypedDict):
    """One value that a prompt asks for. The default is text, as a client would send it."""

    name: str
    required: bool
    type: NotRequired[ArgumentType]
    title: NotRequired[str]
    description: NotRequired[str]
    default: NotRequired[str]
    choices: NotRequired[list[str]]
    suggestions: NotRequired[list[str]]


class File(TypedDict):
    """An attached file. Its content is stored under `digest`."""

    path: str
    uri: str
    mime_type: str
    digest: str
    size: int
    is_text: bool


class Entry(TypedDict):
    """What is needed to list a prompt and its files. `body` is the digest of its `Body` as JSON."""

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


Message = Annotated[TextMessage | FileMessage | DocumentMessage | LinkMessage, Field(discriminator="kind")]


class Body(TypedDict):
    """What is needed to render a prompt. `variables` maps names to the digests of their values as JSON."""

    messages: list[Message]
    variables: dict[str, str]


class Info(TypedDict):
    """How the server introduces itself."""

    name: str
    title: NotRequired[str]
    instructions: NotRequired[str]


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

    entry: Entry
    blobs: Mapping[str, bytes] = field(default_factory=dict, compare=False)
    """Content by digest. It may hold other prompts' too."""
    problem: str = ""
    """For a file that has never compiled, the diagnostics to answer with."""
    outdated: str = ""
    """For the last good version of a file that is broken now, the notice that its description ends in."""
    memo: Json = field(default_factory=dict, compare=False, repr=False, init=False)
    """Whatever is costly to derive, for as long as this version lives."""

    @property
    def body(self) -> bytes:
        """A `Body` as JSON. It is left alone until the prompt is first asked for."""
        return self.blobs[self.entry["body"]]


@cache
def adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def encode(data: object) -> bytes:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def variant_key(choices: list[str]) -> str:
    return json.dumps(choices, ensure_ascii=False)
