"""What a form shows at each field: why its value is refused, how it was read, or the choices that match it."""

import math
from collections.abc import Mapping

from promptc_runtime import RequestError, model, notation
from promptc_runtime.argument_types import type_of
from promptc_runtime.arguments import convert
from promptc_runtime.model import Json
from promptc_runtime.values import digits_of, is_ambiguous

from . import choices
from .form import Value, Values, answers, as_text, check, held


def example_form(prompt: model.Prompt, name: str, given: Mapping[str, str]) -> Json:
    values = held(prompt, given)
    return {"name": name, "values": values, "notes": notes(prompt, values)}


def notes(prompt: model.Prompt, values: Values) -> dict[str, Json]:
    """By the field's name. Each names the value that it is about, since more may have been typed when it arrives."""
    given, found = answers(prompt, values), {}
    for argument in prompt.entry["arguments"]:
        name = argument["name"]
        if given.get(name) and (note := _note(argument, given[name])):
            found[name] = note | {"value": values[name]}
    return found


def complaint(error: RequestError) -> Json:
    return {"text": f"This {error.complaint}", "is_wrong": True}


def _note(argument: model.Argument, answer: Value) -> Json:
    note: Json = {}
    if choices.is_searched(argument):
        typed = answer if isinstance(answer, str) else answer[-1]
        note = {"text": "", "is_wrong": False, "matches": choices.search(argument, typed)}
    try:
        check(argument, answer)
        reading = _reading(argument, as_text(answer))
    except RequestError as error:
        return note | complaint(error)
    return {"text": f"Read as {reading}", "is_wrong": False} if reading else note


def _reading(argument: model.Argument, typed: str) -> str:
    """A number or a date in a form that cannot be taken for another. Empty for any other value."""
    value, locale = convert(argument, typed), argument.get("locale")
    if "choices" in argument or type_of(argument) not in ("number", "date"):
        return ""
    if type_of(argument) == "date":
        return notation.format_date(value.value, "long", locale)
    if not locale and is_ambiguous(typed):
        return f"typed. It could be {' or '.join(notation.clear_spellings(typed))}."
    digits = digits_of(value)
    shown = notation.with_decimal_mark(digits, locale)
    if is_ambiguous(digits):
        return f"{shown} (between {math.floor(value)} and {math.ceil(value)})"
    return shown
