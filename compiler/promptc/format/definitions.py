"""What authors may write. The schemas are generated from these models, so each description is also hover text."""

import json
from collections.abc import Hashable
from functools import cache, reduce
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, cast, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, model_validator

from promptc_runtime.model import ArgumentType, CallerFact
from promptc_runtime.values import parse_boolean

from ..source.nodes import ANYTHING, Slot

_NOT_PROSE = {
    *("type", "required", "draft", "role", "when", "aliases", "rules", "for", "as", "choices_from"),
    *("icon", "image", "audio", "resource", "file", "link", "uri", "mime_type"),
    *("locale", "output", "default_from", "header", "hidden_rows", "read_as"),
}
"""Keys whose value is a word or a path, so that a `#` after it starts a comment."""


def _flag(value: Any) -> Any:
    parsed = parse_boolean(value) if isinstance(value, str) else None
    return value if parsed is None else parsed


Flag = Annotated[bool, BeforeValidator(_flag), Field(strict=True)]
TextOrList = str | list[str]


def key(description: str, example: Any, default: Any = None, *, alias: str | None = None) -> Any:
    """`alias` is the key as authors write it, where Python keeps that word for itself."""
    if isinstance(default, list | dict):  # pydantic would make a deep copy for each file
        return Field(default_factory=type(default), description=description, examples=[example])
    return Field(default, description=description, examples=[example], alias=alias)


def as_typed(value: TextOrList) -> str:
    """A value as a client would send it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Definition(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    short: ClassVar[str | None] = None
    """The key that plain text stands for, where the whole mapping may be written as text."""

    @model_validator(mode="before")
    @classmethod
    def _long_form(cls, data: Any) -> Any:
        if isinstance(data, str) and cls.short:
            return {cls.short: data}
        if isinstance(data, dict) and not all(data.values()):  # an empty list or mapping is as good as left out
            keys = slot(cls).keys
            return {
                name: value for name, value in data.items() if not (name in keys and keys[name].is_left_empty(value))
            }
        return data


class Argument(Definition):
    """A value that is asked for when the prompt is used. Plain text here is short for its description."""

    short = "description"

    description: str = key("What to enter. Clients show this beside the field.", "The code to review.", "")
    title: str = key("A label to show in place of the argument's name.", "Source code", "")
    default: TextOrList | None = key("Used when nothing is entered. It makes the argument optional.", "python")
    default_from: CallerFact | None = key(
        "The default is the caller's own name, e-mail address or department, if the server knows it.", "user.name"
    )
    required: Flag | None = key("Set to `no` for an optional argument that has no default.", "no")
    type: ArgumentType = key(
        "What kind of value it is: text, number, boolean (yes or no), list or date.", "number", "text"
    )
    choices: list[str] | dict[str, str] | None = key(
        "The only values allowed: a list, or each value with a label. Clients offer them as a menu.",
        ["formal", "friendly"],
    )
    choices_from: str | None = key("In place of `choices`: a table's keys, or one of its columns.", "prices.Region")
    suggestions: list[str] | None = key("Values to offer. Any other may be entered too.", ["python", "go"])


class Table(Definition):
    """A spreadsheet that templates can use. Plain text here is short for its file."""

    short = "file"

    file: str = key("The path of a CSV, TSV or xlsx file.", "prices.xlsx", ...)
    sheet: str | None = key("Which sheet to read, if the workbook has several.", "2027")
    header: str | None = key("The number of the row that has the headings, or `3-4` for two rows.", "4")
    hidden_rows: Literal["skip", "keep"] | None = key("What to do with rows that are hidden or filtered out.", "skip")
    leave_out: list[str] = key("Rows that are no data, by their key or their first cell.", ["Accessories"], [])
    keep: list[str] = key("Rows that look like a total or a heading, and are data.", ["Total care"], [])
    read_as: dict[str, Literal["decimal point", "decimal comma", "day first", "month first", "text"]] = key(
        "How to read a column whose cells have two readings.", {"Price": "decimal comma"}, {}
    )
    key: str | None = key("The heading of the column by which a row is looked up.", "Plan")


class Resource(Definition):
    """A document to attach. Plain text here is short for its file."""

    short = "file"

    file: str | None = key("The file's path, beside this file or from the catalog's top folder.", "style-guide.md")
    text: str | None = key("In place of a file: the document's text, as a template. It needs a `uri`.", "{{ log }}")
    uri: str | None = key("The address that clients know the document by.", "style://python")
    mime_type: str | None = key("What kind of document it is. Worked out if left out.", "text/markdown")
    as_: Literal["text", "file"] | None = key(
        "Send a Word or PDF file as its text, or as the file.", "text", alias="as"
    )
    leave_out: list[str] = key("What the document's text may lack without a warning.", ["pictures", "charts"], [])


class Link(Definition):
    """An address that the client may open. Plain text here is short for its URI."""

    short = "uri"

    uri: str = key("The address. promptc never fetches it.", "https://example.com/handbook", ...)
    name: str | None = key("What to call the link. The address, if left out.", "Handbook")
    description: str | None = key("What is to be found there.", "How we work.")
    mime_type: str | None = key("What kind of document is there.", "text/html")


class Message(Definition):
    """One message: exactly one of user, assistant, system, resource, image, audio, link and for."""

    user: str | None = key("Text that the user says. `{{ name }}` puts in an argument.", "Review this: {{ code }}")
    assistant: str | None = key("Text that the assistant says.", "I'll start with the riskiest part.")
    system: str | None = key("Standing instructions. Chat apps get them as the user's text.", "You work in billing.")
    resource: Resource | None = key("A document to attach: text, Word or PDF.", "style-guide.md")
    image: str | None = key("The path of an image to attach.", "architecture.png")
    audio: str | None = key("The path of a sound file to attach.", "greeting.wav")
    link: Link | None = key("An address that the client may open.", "https://example.com/handbook")
    for_: str | None = key("Repeat the `messages` below for each row or item.", "row in tickets", alias="for")
    messages: "list[Message] | None" = key("With `for`: the messages to repeat.", [{"user": "{{ row.Ticket }}"}])
    when: str | None = key("Send this message only if the condition holds.", 'region == "EU"')
    role: Literal["user", "assistant"] | None = key(
        "Who sends this attachment or link: user (the default) or assistant.", "assistant"
    )


class Example(Definition):
    """Sample values, and what the prompt must say with them. Every check runs it."""

    name: str = key("What this example shows.", "An angry customer", "")
    arguments: dict[str, TextOrList] = key("The value of each argument.", {"code": "x = 1"}, {})
    contains: TextOrList = key("Text, or a list of texts, that the prompt must hold.", "this python code", [])
    not_contains: TextOrList = key("Text, or a list of texts, that the prompt must not hold.", "refund", [])
    equals: str | None = key("The prompt's whole text, to the letter.", "Say hello to Ada.")


class PromptFile(Definition):
    """One prompt. It needs either `template` or `messages`."""

    name: str | None = key("What clients call the prompt. The file's name, if left out.", "review_code")
    title: str = key("The name that people see in the menu.", "Code review", "")
    description: str = key("One sentence on what the prompt does, shown in the menu.", "Review a piece of code.", "")
    arguments: dict[str, Argument] = key("What to ask for, in this order.", {"code": "The code to review."}, {})
    variables: dict[str, JsonValue] = key(
        "Text, lists and mappings for this prompt alone.", {"signature": "The billing team"}, {}
    )
    tables: dict[str, Table] = key("Spreadsheets for this prompt alone.", {"prices": "prices.xlsx"}, {})
    template: str | None = key("The prompt's text. `{{ name }}` puts in an argument.", "Please review: {{ code }}")
    messages: list[Message] | None = key(
        "In place of `template`: a conversation, or text with attachments.",
        [{"resource": "style-guide.md"}, {"user": "Review this: {{ code }}"}],
    )
    output: str | None = key("The path of a JSON Schema that the model's answer is to fit.", "_schemas/answer.json")
    locale: str | None = key("How numbers and dates are written in this prompt, if not as in the catalog.", "de-DE")
    examples: list[Example] = key(
        "Sample values, which are the prompt's tests and its preview data.",
        [{"arguments": {"code": "x = 1"}, "contains": "x = 1"}],
        [],
    )
    aliases: list[str] = key("Former names, which are still listed and served.", ["code_review"], [])
    deprecated: str = key("A notice to show before the description.", "Use review_code instead.", "")
    draft: Flag = key("Set to `yes` to check and preview the prompt without serving it.", "yes", False)
    tags: list[str] = key("Words to search and filter by.", ["engineering"], [])
    icon: str | None = key("The path of a small image to show in the menu.", "icon.png")
    meta: dict[str, JsonValue] = key("Any data of your own. Clients get it as `_meta`.", {"owner": "support"}, {})


class SettingsFile(Definition):
    """`promptc.yaml`, in the catalog's top folder. Every key is optional."""

    name: str | None = key("The server's name. The folder's, if left out.", "acme")
    title: str = key("The server's name as people see it.", "Acme's prompts", "")
    instructions: str = key("What clients are told about the catalog as a whole.", "Prompts for support.", "")
    locale: str | None = key("How numbers and dates are entered, read from a CSV file, and printed.", "de-DE")
    variables: dict[str, JsonValue] = key(
        "Text, lists and mappings that every template can use.", {"company": "Acme"}, {}
    )
    tables: dict[str, Table] = key("Spreadsheets that every template can use.", {"prices": "prices.xlsx"}, {})
    arguments: dict[str, Argument] = key(
        "Shared arguments. A prompt gets one, after its own, when its templates use it.",
        {"tone": {"choices": ["formal", "friendly"], "default": "friendly"}},
        {},
    )
    rules: str | None = key("The path of a JSON Schema that every prompt file must also satisfy.", "_rules.json")


@cache
def slot(annotation: Any, prose: bool = True) -> Slot:
    """The outline of a model or a type, for the YAML reader."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if annotation is JsonValue:
        return ANYTHING
    if origin is Annotated:
        return slot(parts[0], prose)
    if origin in (Union, UnionType):
        return reduce(_either, (slot(part, prose) for part in parts if part is not NoneType))
    if origin is list:
        return Slot(item=slot(parts[0], prose))
    if origin is dict:
        return Slot(value=slot(parts[1], prose))
    if origin is not Literal and issubclass(annotation, Definition):
        return _outline(annotation, prose)
    return Slot(text=True, free=prose)


def _either(a: Slot, b: Slot) -> Slot:
    return Slot(text=a.text or b.text, free=a.free or b.free, item=a.item or b.item, value=a.value or b.value)


def _outline(model: type[Definition], prose: bool) -> Slot:
    outline = Slot(text=bool(model.short), free=prose and bool(model.short))
    words = (_NOT_PROSE | {"name"}) if model is PromptFile else _NOT_PROSE
    for attribute, field in model.model_fields.items():
        name, kind = field.alias or attribute, cast(Hashable, field.annotation)
        holds_itself = model is Message and name == "messages"
        outline.keys[name] = Slot(item=outline) if holds_itself else slot(kind, name not in words)
    return outline
