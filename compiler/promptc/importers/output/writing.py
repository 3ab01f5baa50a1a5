"""From a definition to the files that a careful person would have written."""

import re
import textwrap
from collections.abc import Collection
from typing import Any

from promptc_runtime.words import listed

from ...source.writer import comment, dump
from .. import lookalikes
from ..definition import Argument, Definition
from ..naming import safe_name
from ..prose import first_sentence


def left_out(definition: Definition) -> list[str]:
    return [f"Not carried over: {listed(definition.left_out, 'and', most=100)}."] if definition.left_out else []


def prompt_file(definition: Definition, name: str, shared: Collection[str]) -> str:
    """The file's text, less its mark. `shared` are the names that the settings give every prompt."""
    messages, arguments = _messages(definition, shared), definition.arguments
    is_template = len(messages) == 1 and "user" in messages[0]
    data: dict[str, Any] = {
        "title": definition.title or ("" if definition.name.isascii() or definition.name == name else definition.name),
        "description": definition.description or _description(definition, name),
        "draft": "true" if definition.is_draft else "",
        "tags": definition.tags,
        "meta": {safe_name(column).lower(): value for column, value in definition.meta.items()},
        "arguments": _arguments(arguments),
        "template" if is_template else "messages": messages[0]["user"] if is_template else messages,
        "locale": definition.locale,
        "output": definition.output_path,
        "examples": [{"arguments": {arguments[k].name: v for k, v in given.items()}} for given in definition.examples],
    }
    return _comments(definition) + dump({key: value for key, value in data.items() if value})


def _comments(definition: Definition) -> str:
    notes = [f"Draft: {note}" if is_draft else note for note, is_draft in definition.notes.items()]
    lines = [line for note in (*notes, *left_out(definition)) for line in _wrapped(note)]
    if definition.set_aside:
        lines += ["Those tags need these arguments too:", dump(_arguments(definition.set_aside), "  ")]
    return comment("\n".join(lines)) if lines else ""


def _messages(definition: Definition, shared: Collection[str]) -> list[dict[str, str]]:
    has_turns = any(message.role != "system" for message in definition.messages)  # model APIs need one
    messages = []
    for message in definition.messages:
        template = lookalikes.marked_as_text(definition, message.template, shared)
        messages.append({message.role if has_turns else "user": _as_block(template)})
    for placed, attachment in enumerate(definition.attachments.values()):
        messages.insert(attachment.after + placed, {attachment.kind: attachment.path})
    return messages


def _as_block(template: str) -> str:
    """A text of several lines gets the final break that a template loses, and so is written as a `|` block."""
    return template + "\n" if "\n" in template else template


def _wrapped(note: str) -> list[str]:
    if len(note) <= 118:
        return [note]
    return textwrap.wrap(note, 118, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def _description(definition: Definition, name: str) -> str:
    sentences = (first_sentence(message.template) for message in definition.messages)
    return next(filter(None, sentences), definition.title or name)


def _arguments(arguments: dict[str, Argument]) -> dict[str, Any]:
    return {argument.name: _argument(key, argument) for key, argument in arguments.items()}


def _argument(key: str, argument: Argument) -> Any:
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[\s_.-]+", " ", key).strip() or argument.name
    data = {
        "description": argument.description or words.capitalize(),
        "title": argument.title,
        "type": "" if argument.kind == "text" else argument.kind,
        "choices": argument.choices,
        "suggestions": argument.suggestions,
        "default": argument.default,
        "required": "false" if argument.required is False and not argument.default else "",
    }
    data = {key: value for key, value in data.items() if value}
    return data if len(data) > 1 else data["description"]
