"""A prompt's messages, with each of their templates written out."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from jinja2 import TemplateSyntaxError, nodes

from promptc_runtime import PromptcError, model, tables
from promptc_runtime.templating import syntax

from ..scopes import names_of
from .constants import Place
from .page import Notation
from .wording import Wording


class Step(NamedTuple):
    message: model.Message
    texts: dict[str, str]
    """By the message's keys. `when` and `loop` are here only if they depend on the request."""
    inner: Sequence["Step"] = ()
    """The messages that it repeats."""


class Outline(NamedTuple):
    steps: list[Step]
    extras: list[tuple[str, str]]
    """Headings and texts for the variables, files and macros that the steps refer to."""
    tables: dict[str, tables.Table]
    """Those that the steps refer to. A cell that is the same for every request is filled in instead."""
    words: set[str]
    """Each name, key and quoted text in what depends on the request."""


def outline(prompt: model.Prompt, notation: Notation) -> Outline:
    try:
        body: model.Body = json.loads(prompt.body)
        constants = {name: json.loads(prompt.blobs[key]) for name, key in body["variables"].items()}
        # A table is read only once while something holds it, so the prompt does.
        prompt.memo["tables"] = {name: tables.load(key, prompt.blobs) for name, key in body.get("tables", {}).items()}
        constants |= prompt.memo["tables"]
        wording = Wording(constants, prompt.blobs, notation, prompt.entry.get("locale"))
        steps = list(_steps(body["messages"], constants, wording))
        return Outline(steps, wording.extras(), wording.tables, wording.mentioned)
    except (LookupError, TypeError, ValueError, syntax.ScanError, TemplateSyntaxError) as error:
        # The compiler lets none of these through, but a bundle can be edited.
        raise PromptcError("A bundle holds a damaged prompt. Build it again.") from error


def variants(message: model.FileMessage, entry: model.Entry) -> Iterator[tuple[list[str], model.File]]:
    """Each file that a message can send, after the choices that select it, as in `region is EU`."""
    for key, index in sorted(message["variants"].items()):
        choices = zip(message["chosen_by"], json.loads(key), strict=True)
        yield [f"{name} is {choice or 'left out'}" for name, choice in choices], entry["files"][index]


def _steps(messages: Sequence[model.Message], constants: Mapping[str, Any], wording: Wording) -> Iterator[Step]:
    for message in messages:
        texts = {}
        if "when" in message:
            place = Place(message["when"], constants, wording.locale)
            test = _parsed(syntax.parse_condition, place).test
            if (holds := place.holds(test, wording.blobs)) is False:
                continue
            if holds is None:
                texts["when"] = wording.writer(place).condition(test)
        if message["kind"] == "repeat":
            yield from _repeated(message, texts, constants, wording)
        else:
            templates: Mapping[str, Any] = message
            keys = [key for key in ("uri", "name", "description", "text") if key in message]
            yield Step(
                message, texts | {key: wording.of(Place(templates[key], constants, wording.locale)) for key in keys}
            )


def _repeated(
    message: model.RepeatMessage, texts: dict[str, str], constants: Mapping[str, Any], wording: Wording
) -> list[Step]:
    place = Place(message["loop"], constants, wording.locale)
    loop = _parsed(syntax.parse_loop, place)
    if (rounds := wording.rounds(loop, place)) is None:
        inside = place.without(names_of(nodes.Template([loop])).defined | {"loop"})
        texts["loop"], rounds = wording.writer(place).loop(loop), [inside]
    inner = [step for each in rounds for step in _steps(message["messages"], each.constants, wording)]
    return [Step(message, texts, inner)] if texts else inner


def _parsed(parse: Any, place: Place) -> Any:
    """The `if` or `for` tag that a `when` or a `for` key stands for."""
    tree: nodes.Template = parse(syntax.scan_condition(place.template["source"]))
    return tree.body[0]
