"""From a compiled prompt and a request's arguments to MCP messages."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from typing import Any

from . import content
from .arguments import bind
from .errors import RenderError
from .model import Body, File, Json, Message, Prompt, adapter, variant_key
from .templating.budget import Rendering, current, spend_on_file
from .templating.sandbox import Compiled
from .values import to_text

Attach = Callable[[Prompt, str, File], Json]

_TEMPLATE_KEYS = ("when", "text", "uri", "name", "description")


class _Program:
    """A prompt's body, parsed and compiled."""

    def __init__(self, prompt: Prompt) -> None:
        self.partials: dict[str, Compiled] = {}
        try:
            body: Body = adapter(Body).validate_json(prompt.body)
            self.variables = {name: json.loads(prompt.blobs[key]) for name, key in body["variables"].items()}
            self.messages = [(message, _compile(message)) for message in body["messages"]]
        except Exception as error:  # the compiler lets none of these through, but a bundle can be edited
            raise RenderError("its compiled form is damaged. Build the catalog again") from error


def _compile(message: Mapping[str, Any]) -> dict[str, Compiled]:
    return {key: Compiled(message[key], condition=key == "when") for key in _TEMPLATE_KEYS if key in message}


@contextmanager
def budget(blobs: Mapping[str, bytes], partials: dict[str, Compiled] | None = None) -> Iterator[None]:
    """The templates rendered inside share one request's limits."""
    token = current.set(Rendering(blobs, {} if partials is None else partials))
    try:
        yield
    finally:
        current.reset(token)


def render(prompt: Prompt, given: Mapping[str, str], today: str | None = None, attach: Attach = content.block) -> Json:
    """The result of `prompts/get`, as it goes on the wire. A caller that needs no file's content gives `attach`."""
    entry = prompt.entry
    if prompt.problem:
        raise RenderError(prompt.problem)
    arguments = bind(entry["name"], entry["arguments"], given)
    messages = []
    try:
        program = prompt.memo.get("program") or prompt.memo.setdefault("program", _Program(prompt))
        values = {"today": today or date.today().isoformat(), **program.variables, **arguments}
        with budget(prompt.blobs, program.partials):
            for message, templates in program.messages:
                if "when" in templates and not templates["when"].render(values):
                    continue
                texts = {key: template.render(values) for key, template in templates.items() if key != "when"}
                if block := _content(prompt, message, texts, values, attach):
                    messages.append({"role": message["role"], "content": block})
    except RenderError as error:
        raise type(error)(f"The prompt `{entry['name']}` could not be rendered: {error}.") from None
    return {"description": entry["description"], "messages": messages}


def _content(
    prompt: Prompt, message: Message, texts: dict[str, str], values: dict[str, Any], attach: Attach
) -> Json | None:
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
