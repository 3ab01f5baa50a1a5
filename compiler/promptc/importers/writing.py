"""From a definition to the files that a careful person would have written."""

import re
import textwrap
from collections.abc import Collection
from typing import Any

from promptc_runtime.errors import listed

from ..source.writer import comment, dump
from . import lookalikes
from .declarations import values
from .definition import Argument, Definition
from .naming import safe_name
from .prose import Code, first_sentence

MARK = re.compile(r"(?m)^# Imported from .* \[([0-9a-f]{16})\]\r?$")
"""The line by which a later import knows a prompt, however its file has been edited, renamed or moved."""

_CONFLICT = re.compile(r"(?m)^([ \t]*+)(<{7}|>{7})(?= |$)")


def left_out(definition: Definition) -> list[str]:
    return [f"Not carried over: {listed(definition.left_out, 'and', most=100)}."] if definition.left_out else []


def settle(definition: Definition) -> None:
    """Drop what would only draw a warning or an error: unused arguments, and samples that lack a value."""
    used = {key: argument for key, argument in definition.arguments.items() if argument.is_used}
    owners = {key[:n] for key in used for n, character in enumerate(key) if character == "."}
    unused = [key for key in definition.arguments if key not in used and key not in owners]
    _note_unused(definition, [key for key in unused if key.rpartition(".")[0] not in (*used, *unused)])
    definition.arguments = used
    examples = []
    for sample in definition.examples:
        given = {key: value for key, value in values(definition, sample).items() if key in used}
        missing = [key for key, argument in used.items() if _is_required(argument) and key not in given]
        if sample and missing:
            definition.note(f"A sample with no value for {listed(missing)} is left out.")
        elif given and given not in examples:
            examples.append(given)
    definition.examples = [*examples]


def keep_conflict_markers(definition: Definition) -> None:
    """A catalog refuses git's markers, unless they are written so that they must be meant."""
    for n, message in enumerate(definition.messages):
        if "<<<<<<<" in message.template or ">>>>>>>" in message.template:
            if Code(message.template).outside(_CONFLICT):
                definition.hold_back("It holds the markers of a git conflict. Keep one side, unless they are meant.")
            definition.messages[n] = message._replace(template=_CONFLICT.sub(r'\1{{ "\2" }}', message.template))


def _note_unused(definition: Definition, keys: list[str]) -> None:
    text = "\n".join(lookalikes.sent_as_typed(message.template) for message in definition.messages) if keys else ""
    unfilled = [key for key in keys if re.search(rf"(?i)(?:[{{\[<%][ $.]*|\$){re.escape(key)}\b", text)]
    if unfilled:
        definition.hold_back(f"It declares {listed(unfilled, 'and')}, but spells that in a way that is not filled in.")
    if unused := [key for key in keys if key not in unfilled]:
        definition.note(f"No placeholder stands for {listed(unused, 'or')}, so people are not asked for that.")


def _is_required(argument: Argument) -> bool:
    return argument.required is not False and argument.default is None


def prompt_file(definition: Definition, name: str, heading: str, shared: Collection[str]) -> str:
    """`shared` are the names that the catalog's settings give every prompt."""
    notes = [f"Draft: {note}" if is_draft else note for note, is_draft in definition.notes.items()]
    lines = [line for note in (*notes, *left_out(definition)) for line in _wrapped(note)]
    if definition.set_aside:
        lines += ["Those tags need these arguments too:", dump(_arguments(definition.set_aside), "  ")]
    has_turns = any(message.role != "system" for message in definition.messages)  # model APIs need one
    messages = [
        {
            message.role if has_turns else "user": _as_block(
                lookalikes.marked_as_meant(definition, message.template, shared)
            )
        }
        for message in definition.messages
    ]
    messages += ({attachment.kind: attachment.path} for attachment in definition.attachments.values())
    is_template = len(messages) == 1 and "user" in messages[0]
    arguments = definition.arguments
    data: dict[str, Any] = {
        "title": definition.title,
        "description": definition.description or _description(definition, name),
        "draft": "true" if definition.is_draft else "",
        "tags": definition.tags,
        "meta": {safe_name(heading).lower(): value for heading, value in definition.meta.items()},
        "arguments": _arguments(arguments),
        "template" if is_template else "messages": messages[0]["user"] if is_template else messages,
        "examples": [{"arguments": {arguments[k].name: v for k, v in given.items()}} for given in definition.examples],
    }
    return comment("\n".join([heading, *lines])) + dump({key: value for key, value in data.items() if value})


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
