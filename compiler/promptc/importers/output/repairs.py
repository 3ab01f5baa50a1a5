"""What to give up when the compiler refuses an imported prompt: as little as will do."""

import dataclasses
import re

from promptc_runtime import RequestError, model
from promptc_runtime.arguments import convert
from promptc_runtime.words import listed

from ...diagnostics import Diagnostic
from ...format.definitions import as_typed
from .. import blanks
from ..definition import Argument, Definition
from .tidying import tidy

_ABOUT_TYPES = ("bad-value", "wrong-type", "conflicting-keys", "impossible-comparison")


def repair(definition: Definition, error: Diagnostic) -> bool:
    """False if there is nothing left to give up."""
    if _drop_attachment(definition, error):
        return True
    if error.code == "bad-example":
        return _drop_examples(definition)
    return (error.code in _ABOUT_TYPES and _loosen(definition, error)) or _as_text(definition, error)


def _drop_attachment(definition: Definition, error: Diagnostic) -> bool:
    for source, attachment in definition.attachments.items():
        if attachment.path in (error.span.source.path, error.span.text):
            del definition.attachments[source]
            definition.hold_back(f"One of its files cannot be attached: {error.message}")
            return True
    return False


def _drop_examples(definition: Definition) -> bool:
    before, arguments = definition.examples, definition.arguments
    fitting = [given for given in before if all(_fits(arguments[key], value) for key, value in given.items())]
    definition.examples = fitting if len(fitting) < len(before) else []
    definition.note("A sample whose values do not fit the arguments is left out.")
    return bool(before)


def _fits(argument: Argument, value: str | list[str]) -> bool:
    compiled = model.Argument(name=argument.name, required=True, type=argument.kind)
    if argument.choices:
        compiled["choices"] = argument.choices
    try:
        convert(compiled, as_typed(value))
    except RequestError:
        return False
    return bool(as_typed(value).strip())


def _is_sound(argument: Argument) -> bool:
    """Whether the default, the choices and the type agree."""
    bare = dataclasses.replace(argument, choices=[])
    options = argument.choices or argument.suggestions
    return (
        (not argument.default or _fits(argument, argument.default))
        and all(_fits(bare, option) for option in options)
        and len({option.strip().casefold() for option in options}) == len(options)
        and not (argument.choices and argument.type == "boolean")
    )


def _loosen(definition: Definition, error: Diagnostic) -> bool:
    """Let arguments take any text: only those that the error is about, if that can be told."""
    typed = [a for a in definition.arguments.values() if a.choices or a.type in ("number", "boolean")]
    source, span = error.span.source, error.span
    tag = re.split(r"\{[{%]", source.text[source.line_start(span.start) : span.end])[-1]
    last_named = [a for word in re.findall(r"\w+", tag) for a in typed if a.name == word][-1:]
    loosened = [argument for argument in typed if not _is_sound(argument)] or last_named or typed
    for argument in loosened:
        argument.suggestions = argument.choices or (["true", "false"] if argument.type == "boolean" else [])
        argument.type, argument.choices = "list" if argument.type == "list" else "text", []
    if loosened:
        names = listed((argument.name for argument in loosened), "and")
        definition.note(f"Any text is taken for {names}, since the declaration did not hold: {error.message}")
    return bool(loosened)


def _as_text(definition: Definition, error: Diagnostic) -> bool:
    if not definition.has_logic:
        return False
    messages, definition.messages, definition.partials = definition.messages, [], {}
    definition.has_logic = False
    for argument in definition.arguments.values():
        argument.is_used = False
    for message in messages:
        blanks.add(definition, message.role, message.original)
    definition.hold_back(f"Its tags are left as text, apart from plain placeholders. {error.message}")
    definition.set_aside = {key: a for key, a in definition.arguments.items() if not a.is_used}
    definition.arguments = {key: a for key, a in definition.arguments.items() if a.is_used}
    tidy(definition)
    return True
