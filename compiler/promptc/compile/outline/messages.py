"""A prompt's messages, with each of their templates written out."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from jinja2 import TemplateSyntaxError, nodes
from pydantic_core import from_json

from promptc_runtime import PromptcError, model, tables
from promptc_runtime.templating import syntax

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
    with reading():
        body, constants = constants_of(prompt)
        start = Place({"source": ""}, constants, prompt.entry.get("locale"))
        return written_out(body, start, Wording(constants, prompt.blobs, notation))


def constants_of(prompt: model.Prompt) -> tuple[model.Body, dict[str, Any]]:
    """Its body, and its variables and tables."""
    body: model.Body = from_json(prompt.body)
    variables = {name: json.loads(prompt.blobs[key]) for name, key in body["variables"].items()}
    # A table is read only once while something holds it, so the prompt does.
    prompt.memo["tables"] = {name: tables.load(key, prompt.blobs) for name, key in body.get("tables", {}).items()}
    return body, variables | prompt.memo["tables"]


def written_out(body: model.Body, start: Place, wording: Wording) -> Outline:
    steps = list(_steps(body["messages"], start, wording))
    return Outline(steps, wording.extras(), wording.tables, wording.mentioned)


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, syntax.ScanError, TemplateSyntaxError) as error:
        # The compiler lets none of these through, but a bundle can be edited.
        raise PromptcError("A bundle holds a damaged prompt. Build it again.") from error


def variants(message: model.FileMessage, entry: model.Entry) -> Iterator[tuple[list[str], model.File]]:
    """Each file that a message can send, after the choices that select it, as in `region is EU`."""
    for key, index in sorted(message["variants"].items()):
        choices = zip(message["chosen_by"], json.loads(key), strict=True)
        yield [f"{name} is {choice or 'left out'}" for name, choice in choices], entry["files"][index]


def _steps(messages: Sequence[model.Message], outer: Place, wording: Wording) -> Iterator[Step]:
    for message in messages:
        texts, place = {}, outer
        if "when" in message:
            place = replace(outer, template=message["when"])
            test = _parsed(syntax.parse_condition, place).test
            if (holds := place.holds(test, wording.blobs)) is False:
                continue
            if holds is None:
                texts["when"], place = wording.condition(test, place), place.assuming(test, True)
        if message["kind"] == "repeat":
            yield from _repeated(message, texts, replace(place, template=message["loop"]), wording)
        elif message["kind"] == "text" or message["kind"] == "document" or message["kind"] == "link":
            templates: Mapping[str, Any] = message
            keys = [key for key in ("uri", "name", "description", "text") if key in message]
            yield Step(message, texts | {key: wording.of(replace(place, template=templates[key])) for key in keys})
        else:
            yield Step(wording.possible(message, place), texts)


def _repeated(message: model.RepeatMessage, texts: dict[str, str], place: Place, wording: Wording) -> list[Step]:
    loop: nodes.For = _parsed(syntax.parse_loop, place)
    if (passages := wording.passages(loop, place)) is None:
        words, inside = wording.open_loop(loop, place)
        return [Step(message, texts | {"loop": words}, list(_steps(message["messages"], inside, wording)))]
    steps = []
    for passage in passages:
        inner = [step for each in passage.rounds for step in _steps(message["messages"], each, wording)]
        steps += [Step(message, {"when": passage.condition}, inner)] if passage.condition else inner
    return [Step(message, texts, steps)] if texts else steps


def _parsed(parse: Any, place: Place) -> Any:
    """The `if` or `for` tag that a `when` or a `for` key stands for."""
    tree: nodes.Template = parse(syntax.scan_condition(place.template["source"]))
    return tree.body[0]
