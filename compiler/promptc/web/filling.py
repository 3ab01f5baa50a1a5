"""A prompt's form and the messages that it gives, kept small enough to send after every keystroke."""

import dataclasses
import json
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress

from promptc_runtime import PromptcError, RequestError, content, model, notation, render
from promptc_runtime.argument_types import example, type_of
from promptc_runtime.arguments import convert, split_list
from promptc_runtime.flatten import flat_text, text_block
from promptc_runtime.model import Json
from promptc_runtime.values import digits_of, is_ambiguous, to_text

from ..compile.examples import sample_values

Value = str | list[str]
Values = Mapping[str, Value]
"""What is in a form. A list is its items, and everything else is text."""

_MOST_CHOICES = 1000
"""More than this are typed, with the first ones as suggestions."""
_SHOWN = 20_000
"""Characters of one message or document. `whole_text` gives all."""
_MOST_MESSAGES = 200
_CUT = "\n[… The preview stops here. The model gets all of it.]"


def fields(arguments: Iterable[model.Argument]) -> list[Json]:
    return [_field(argument) for argument in arguments]


def _field(argument: model.Argument) -> Json:
    choices, labels = argument.get("choices", []), argument.get("labels", {})
    return {
        "name": argument["name"],
        "label": _label(argument),
        "type": type_of(argument),
        "required": argument["required"],
        "description": argument.get("description", ""),
        "default": _held(argument, argument.get("default", "")),
        "example": example(argument),
        "choices": [{"value": c, "label": labels.get(c, c)} for c in choices] if _is_menu(argument) else None,
        "suggestions": [] if _is_menu(argument) else choices[:_MOST_CHOICES] or argument.get("suggestions", []),
    }


def _is_menu(argument: model.Argument) -> bool:
    return 0 < len(argument.get("choices", ())) <= _MOST_CHOICES


def _label(argument: model.Argument) -> str:
    words = argument["name"].replace("_", " ")
    return argument.get("title") or words[0].upper() + words[1:]


def held(prompt: model.Prompt, given: Mapping[str, str]) -> dict[str, Value]:
    """A client's values as the controls hold them: a choice as declared, a switch as yes or no, a list as items."""
    return {a["name"]: _held(a, given[a["name"]]) for a in prompt.entry["arguments"] if a["name"] in given}


def example_form(prompt: model.Prompt, name: str, given: Mapping[str, str]) -> Json:
    values = held(prompt, given)
    return {"name": name, "values": values, "notes": notes(prompt, values)}


def _held(argument: model.Argument, typed: str) -> Value:
    if type_of(argument) == "date" and "choices" not in argument:
        return typed
    with suppress(RequestError):
        value = convert(argument, typed) if typed.strip() else typed
        return value if isinstance(value, list) else to_text(value)
    return split_list(typed, argument.get("locale")) if argument.get("type") == "list" else typed


def answers(prompt: model.Prompt, values: Values) -> dict[str, Value]:
    """What the form shows as filled in. A value for a blank or a choice that has since gone is not."""
    return {a["name"]: value for a in prompt.entry["arguments"] if (value := _answer(a, values.get(a["name"], "")))}


def _answer(argument: model.Argument, value: Value) -> Value:
    kind, items = argument.get("type"), [value] if isinstance(value, str) else value
    if _is_menu(argument):
        items = [item for item in items if item in argument["choices"]]
    if kind == "list":
        return [item.strip() for item in items if item.strip()]
    text = "\n".join(items)
    if kind == "boolean" and text not in ("yes", "no"):  # a switch that is off is an answer
        return "no" if argument["required"] else ""
    return text if text.strip() else ""


def _as_sent(values: Values) -> dict[str, str]:
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}


def _missing(prompt: model.Prompt, given: Values) -> list[model.Argument]:
    return [a for a in prompt.entry["arguments"] if a["required"] and a["name"] not in given]


def missing_labels(prompt: model.Prompt, given: Values) -> str:
    """For a sentence. Empty if no required value is missing."""
    *others, last = [_label(argument) for argument in _missing(prompt, given)] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def complete(prompt: model.Prompt, values: Values) -> dict[str, Value]:
    """The answers, if no required one is missing."""
    given = answers(prompt, values)
    if labels := missing_labels(prompt, given):
        missing = [argument["name"] for argument in _missing(prompt, given)]
        raise RequestError(f"Fill in {labels} first.", missing[0], missing=missing)
    return given


def explained(prompt: model.Prompt, error: PromptcError) -> str:
    """An error's sentence for a form, which shows an argument's label and not its name."""
    if isinstance(error, RequestError) and error.complaint:
        for argument in prompt.entry["arguments"]:
            if argument["name"] == error.argument:
                return f"“{_label(argument)}” {error.complaint}"
    return str(error)


def with_labels(prompt: model.Prompt, sentence: str) -> str:
    return sentence


def notes(prompt: model.Prompt, values: Values) -> dict[str, Json]:
    """What to show under each field: why its value is refused, or how its number or date was read."""
    given, found = _as_sent(answers(prompt, values)), {}
    for argument in prompt.entry["arguments"]:
        name = argument["name"]
        try:
            if name in given and (reading := _reading(argument, given[name])):
                found[name] = {"value": values[name], "text": f"Read as {reading}", "is_wrong": False}
        except RequestError as error:
            found[name] = _complaint(values[name], error)
    return found


def _complaint(value: Value, error: RequestError) -> Json:
    return {"value": value, "text": f"This {error.complaint}", "is_wrong": True}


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


def whole_text(prompt: model.Prompt, values: Values) -> str:
    """What Copy gives. Nothing in it is made up or cut off."""
    try:
        result = render.render(prompt, _as_sent(complete(prompt, values)), attach=content.text_only)
    except RequestError as error:
        raise RequestError(explained(prompt, error), error.argument) from None
    return flat_text(result, prompt.entry.get("files", ()))


def conversation(prompt: model.Prompt, values: Values) -> Json:
    given = _as_sent(answers(prompt, values))
    missing = _missing(prompt, given)
    at_fields = notes(prompt, values)
    try:
        (messages, samples), refusal = _with_stand_ins(prompt, given, missing), ""
    except PromptcError as error:
        messages, samples, refusal = [], [], explained(prompt, error)
        if isinstance(error, RequestError) and error.complaint and error.argument in given:
            at_fields[error.argument] = _complaint(values[error.argument], error)
    blocks = [message["content"] for message in messages]
    written = [block.get("resource", block) for block in blocks if "file" not in block]
    characters = sum(len(part.get("text", "")) for part in written)
    for part in written:
        if len(part.get("text", "")) > _SHOWN:
            part["text"] = part["text"][:_SHOWN] + _CUT
    if len(messages) > _MOST_MESSAGES:
        files = [message for message in messages[_MOST_MESSAGES:] if "file" in message["content"]][:_MOST_MESSAGES]
        messages[_MOST_MESSAGES:] = [{"role": "user", "content": text_block(_CUT.strip())}, *files]
    as_mcp = [{**message, "role": "user"} if message["role"] == "system" else message for message in messages]
    return {
        "refusal": refusal,
        "messages": messages,
        "flat": flat_text({"messages": as_mcp}, prompt.entry.get("files", ())),
        "characters": characters,
        "attached": sum(block["file"]["size"] for block in blocks if "file" in block),
        "missing": [_label(argument) for argument in missing],
        "samples": samples,
        "notes": at_fields,
    }


def _with_stand_ins(
    prompt: model.Prompt, given: dict[str, str], missing: list[model.Argument]
) -> tuple[list[Json], list[str]]:
    """Missing values are marked. Where the prompt calculates with one or looks it up, samples are used, and named."""
    marks = {argument["name"]: f"⟦{_label(argument)}⟧" for argument in missing}
    typed = [a for a in missing if "choices" in a or a.get("type") in ("number", "date")]
    plain = {a["name"]: marks[a["name"]] for a in missing if a not in typed}
    if typed:
        with suppress(PromptcError):
            # If it renders with these left out, it only prints them, and so can print marks in their place.
            render.conversation(_redeclared(prompt, typed, as_text=False), given | plain, attach=_excerpt)
            return render.conversation(_redeclared(prompt, typed, as_text=True), given | marks, attach=_excerpt), []
    samples = sample_values(typed)
    named = [f"“{samples[argument['name']]}” for {_label(argument)}" for argument in typed]
    return render.conversation(prompt, given | plain | samples, attach=_excerpt), named


def _redeclared(prompt: model.Prompt, optional: list[model.Argument], *, as_text: bool) -> model.Prompt:
    """The same prompt, in which these arguments are optional and have no choices."""
    arguments = {argument["name"]: argument for argument in prompt.entry["arguments"]}
    for argument in optional:
        name, kind = argument["name"], "text" if as_text else argument.get("type", "text")
        arguments[name] = model.Argument(name=name, required=False, type=kind)
    return dataclasses.replace(prompt, entry={**prompt.entry, "arguments": list(arguments.values())})


def _excerpt(prompt: model.Prompt, kind: str, file: model.File) -> Json:
    """An attachment's block without its data, which the page fetches once by itself."""
    block: Json = {"type": kind, "mimeType": file["mime_type"], "file": file}
    if kind == "resource":
        block["resource"] = {"uri": file["uri"], "mimeType": file["mime_type"]}
        if key := file["digest"] if file["is_text"] else file.get("text"):
            text = prompt.blobs[key]
            block["resource"]["text"] = text[:_SHOWN].decode(errors="ignore") + (_CUT if len(text) > _SHOWN else "")
    return block
