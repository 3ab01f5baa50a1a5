"""A prompt's fields, and the values in them. What a form shows is used as it is or refused, and never replaced."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress

from promptc_runtime import PromptcError, RequestError, model
from promptc_runtime.argument_types import example, type_of
from promptc_runtime.arguments import choice_key, convert, split_list
from promptc_runtime.model import Json
from promptc_runtime.values import to_text

from . import choices

Value = str | list[str]
Values = Mapping[str, Value]
"""What is in a form. A list is its items, and everything else is text. A field that was not touched is left out."""

_MOST_CHOICES_SENT = 1000
"""The studio builds conditions from a field's choices, also where the form searches them."""


def fields(arguments: Iterable[model.Argument]) -> list[Json]:
    return [_field(argument) for argument in arguments]


def _field(argument: model.Argument) -> Json:
    field: Json = {
        "name": argument["name"],
        "label": label(argument),
        "type": type_of(argument),
        "required": argument["required"],
        "description": argument.get("description", ""),
        "default": _held(argument, argument.get("default", "")),
        "example": example(argument),
        "suggestions": argument.get("suggestions", []),
        "choices": None,
        "matches": None,
    }
    if 0 < len(argument.get("choices", ())) <= _MOST_CHOICES_SENT:
        field["choices"] = [choices.option(argument, choice) for choice in argument["choices"]]
    if choices.is_searched(argument):
        field["matches"] = choices.search(argument, "")
    return field


def label(argument: model.Argument) -> str:
    words = argument["name"].replace("_", " ")
    return argument.get("title") or words[0].upper() + words[1:]


def held(prompt: model.Prompt, given: Mapping[str, str]) -> dict[str, Value]:
    """A client's values as the controls hold them: a choice as declared, a switch as yes or no, a list as items."""
    return {a["name"]: _held(a, given[a["name"]]) for a in prompt.entry["arguments"] if a["name"] in given}


def _held(argument: model.Argument, typed: str) -> Value:
    kind = type_of(argument)
    if not typed.strip():
        return typed
    if kind == "list":
        with suppress(RequestError):
            return list(convert(argument, typed))
        return split_list(typed, argument.get("locale"))
    if choices.is_searched(argument):
        return typed
    if "choices" in argument:
        return _declared(argument, typed)
    if kind != "date":
        with suppress(RequestError):
            return to_text(convert(argument, typed))
    return typed


def _declared(argument: model.Argument, typed: str) -> str:
    """The choice that this text or label means, as its author wrote it."""
    key = choice_key(argument, typed)
    spellings = [*((choice, choice) for choice in argument["choices"]), *argument.get("labels", {}).items()]
    return next((choice for choice, spelling in spellings if choice_key(argument, spelling) == key), typed)


def answers(prompt: model.Prompt, values: Values) -> dict[str, Value]:
    """What the form shows as filled in."""
    found = {}
    for argument in prompt.entry["arguments"]:
        name = argument["name"]
        answer = _answer(argument, values.get(name, ""))
        # An empty box shows its default in grey. A list whose ticks were all taken off shows nothing.
        is_unticked = answer == [] and name in values and "choices" in argument and "default" in argument
        if answer or is_unticked:
            found[name] = answer
    return found


def _answer(argument: model.Argument, value: Value) -> Value:
    kind, items = type_of(argument), [value] if isinstance(value, str) else value
    if kind == "list":
        return [item.strip() for item in items if item.strip()]
    text = "\n".join(items)
    if kind == "boolean" and text not in ("yes", "no"):  # a switch that is off is an answer
        return "no" if argument["required"] else ""
    return text if text.strip() else ""


def check(argument: model.Argument, answer: Value) -> None:
    """Raise `RequestError` unless each choice in the answer is one that the form offers."""
    if "choices" not in argument or type_of(argument) == "boolean":
        return
    if choices.is_searched(argument):
        try:
            convert(argument, as_text(answer))
        except RequestError:
            raise RequestError.about(argument["name"], "is not in the list. Choose one of the matches.") from None
    elif not {*([answer] if isinstance(answer, str) else answer)} <= {*argument["choices"]}:
        raise RequestError.about(argument["name"], "has a choice that is no longer offered. Choose again.")


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def as_sent(prompt: model.Prompt, given: Values) -> dict[str, str]:
    """The answers as a client would send them. Raises `RequestError` for a choice that is not offered."""
    for argument in prompt.entry["arguments"]:
        if argument["name"] in given:
            check(argument, given[argument["name"]])
    return {name: as_text(value) for name, value in given.items()}


def missing(prompt: model.Prompt, given: Values) -> list[model.Argument]:
    return [a for a in prompt.entry["arguments"] if a["required"] and a["name"] not in given]


def missing_labels(prompt: model.Prompt, given: Values) -> str:
    """For a sentence. Empty if no required value is missing."""
    *others, last = [label(argument) for argument in missing(prompt, given)] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def complete(prompt: model.Prompt, values: Values) -> dict[str, Value]:
    """The answers, if no required one is missing."""
    given = answers(prompt, values)
    if labels := missing_labels(prompt, given):
        names = [argument["name"] for argument in missing(prompt, given)]
        raise RequestError(f"Fill in {labels} first.", names[0], missing=names)
    return given


def explained(prompt: model.Prompt, error: PromptcError) -> str:
    """An error's sentence for a form, which shows an argument's label and not its name."""
    if isinstance(error, RequestError) and error.complaint:
        for argument in prompt.entry["arguments"]:
            if argument["name"] == error.argument:
                return f"“{label(argument)}” {error.complaint}"
    return str(error)
