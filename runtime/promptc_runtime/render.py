"""From a compiled prompt and a request's arguments to MCP messages."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from fractions import Fraction
from functools import partial
from typing import Any

from . import content, notation, output, tables
from .arguments import bind
from .dates import Date
from .errors import AbsentError, EmptyError, RenderError, UnknownValueError
from .model import Body, File, Json, Message, Prompt, adapter, variant_key
from .templating.budget import Rendering, current, spend_on_file
from .templating.sandbox import Compiled, Loop
from .values import to_text

Attach = Callable[[Prompt, str, File], Json]

_TEXT_KEYS = ("text", "uri", "name", "description")


class _Step:
    """One message, with its templates compiled."""

    def __init__(self, message: Message) -> None:
        self.message = message
        self.when = Compiled(message["when"], condition=True) if "when" in message else None
        self.texts = {key: Compiled(message[key]) for key in _TEXT_KEYS if key in message}  # type: ignore[literal-required]
        if message["kind"] == "repeat":
            self.loop, self.inner = Loop(message["loop"]), [*map(_Step, message["messages"])]


class _Program:
    """A prompt's body, parsed and compiled."""

    def __init__(self, prompt: Prompt) -> None:
        self.partials: dict[str, Compiled] = {}
        try:
            body: Body = adapter(Body).validate_json(prompt.body)
            self.variables = {name: json.loads(prompt.blobs[key]) for name, key in body["variables"].items()}
            self.variables |= {name: tables.load(key, prompt.blobs) for name, key in body.get("tables", {}).items()}
            self.steps = [*map(_Step, body["messages"])]
        except Exception as error:  # the compiler lets none of these through, but a bundle can be edited
            raise RenderError("its compiled form is damaged. Build the catalog again") from error


@contextmanager
def budget(
    blobs: Mapping[str, bytes], partials: dict[str, Compiled] | None = None, locale: str | None = None
) -> Iterator[None]:
    """The templates rendered inside share one request's limits, and its locale."""
    token = current.set(Rendering(blobs, {} if partials is None else partials))
    locale_token = notation.current.set(locale)
    try:
        yield
    finally:
        notation.current.reset(locale_token)
        current.reset(token)


def render(
    prompt: Prompt, given: Mapping[str, object], today: str | None = None, attach: Attach = content.block
) -> Json:
    """The result of `prompts/get`, as it goes on the wire. A caller that needs no file's content gives `attach`."""
    messages = conversation(prompt, given, today, attach)
    for message in messages:
        if message["role"] == "system":  # MCP has no such role
            message["role"] = "user"
    return {"description": prompt.entry["description"], "messages": messages}


def conversation(
    prompt: Prompt, given: Mapping[str, object], today: str | None = None, attach: Attach = content.block
) -> list[Json]:
    """The messages, each with the role that its author gave it, and then the instruction that `output` adds."""
    prompt = prompt.ready()
    messages = written_messages(prompt, given, today, attach)
    if "output" in prompt.entry:
        messages.append(output.instruction(prompt))
    return messages


def written_messages(
    prompt: Prompt, given: Mapping[str, object], today: str | None = None, attach: Attach = content.block
) -> list[Json]:
    """Only the messages that the author wrote."""
    prompt = prompt.ready()
    entry = prompt.entry
    arguments = bind(entry["name"], entry["arguments"], given)
    messages: list[Json] = []
    try:
        memo = (prompt.origin or prompt).memo
        program = memo.get("program") or memo.setdefault("program", _Program(prompt))
        with budget(prompt.blobs, program.partials, entry.get("locale")):
            values = {"today": Date(today or date.today()), **program.variables, **arguments}
            _send(prompt, attach, messages, program.steps, values)
        if not messages:
            raise EmptyError("it has nothing to send for these values")
    except RenderError as error:
        message = f"The prompt `{entry['name']}` could not be rendered: {error}."
        if name := _looked_up(error, prompt, arguments):
            complaint = "is not among the values that this prompt can look up."
            raise UnknownValueError(f"{message} Check the argument `{name}`.", name, complaint=complaint) from error
        raise type(error)(message) from error
    return messages


def _looked_up(error: RenderError, prompt: Prompt, values: dict[str, Any]) -> str | None:
    """The argument whose value a template did not find. A choice that is not found is the author's mistake."""
    if not isinstance(error, AbsentError) or not isinstance(error.key, str | int | Fraction):
        return None
    for argument in prompt.entry["arguments"]:
        value = values[argument["name"]]
        entered = value if isinstance(value, list) else [value]
        if "choices" not in argument and _spelling(error.key) in map(_spelling, entered):
            return argument["name"]
    return None


def _spelling(value: object) -> str:
    return to_text(value).strip().casefold()


def _send(prompt: Prompt, attach: Attach, sent: list[Json], steps: list[_Step], values: dict[str, Any]) -> None:
    for step in steps:
        if step.when and not step.when.render(values):
            continue
        if step.message["kind"] == "repeat":
            step.loop.run(values, partial(_send, prompt, attach, sent, step.inner))
        elif block := _content(prompt, step, values, attach):
            sent.append({"role": step.message["role"], "content": block})


def _content(prompt: Prompt, step: _Step, values: dict[str, Any], attach: Attach) -> Json | None:
    message, texts = step.message, {key: template.render(values) for key, template in step.texts.items()}
    assert message["kind"] != "repeat"
    if message["kind"] == "text":
        text = texts["text"]
        return {"type": "text", "text": text} if text and not text.isspace() else None
    if message["kind"] == "document":
        return {"type": "resource", "resource": {**texts, "mimeType": message["mime_type"]}}
    if message["kind"] == "link":
        mime_type = {"mimeType": message["mime_type"]} if "mime_type" in message else {}
        return {"type": "resource_link", **texts, "name": texts.get("name") or texts["uri"], **mime_type}
    key = variant_key([to_text(values[name]) for name in message["chosen_by"]])
    if key not in message["variants"]:
        raise RenderError("it has no file to attach for these choices")
    file = prompt.entry["files"][message["variants"][key]]
    spend_on_file(file["size"])
    return attach(prompt, message["kind"], file)
