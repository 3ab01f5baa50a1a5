"""What to give up when the compiler refuses an imported prompt: as little as will do."""

import dataclasses

from promptc_runtime import RequestError, model
from promptc_runtime.arguments import convert
from promptc_runtime.words import listed

from ...diagnostics import Diagnostic
from ...format.definitions import as_typed
from .. import blanks
from ..definition import Argument, Definition
from .tidying import tidy

_ABOUT_TYPES = ("bad-value", "wrong-type", "conflicting-keys", "impossible-comparison")


def repair(definition: Definition, errors: list[Diagnostic]) -> bool:
    """Change the definition so that the first error goes. False if there is nothing left to give up."""
    broken_rules = [error for error in errors if error.code == "house-rule"]
    if broken_rules:
        was_draft = definition.is_draft
        for rule in broken_rules:
            definition.hold_back(f"{rule.message} {rule.help}".strip())
        return not was_draft  # only a rule against drafts stops a draft
    error = errors[0]
    if _drop_attachment(definition, error) or _drop_output(definition, error):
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


def _drop_output(definition: Definition, error: Diagnostic) -> bool:
    if definition.output is None or definition.output_path not in (error.span.source.path, error.span.text):
        return False
    definition.output, definition.output_path = None, ""
    definition.hold_back(f"The schema of its answer is left out: {error.message}")
    return True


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
    named = [argument for argument in typed if argument.name in error.parts.get("arguments", ())]
    loosened = [argument for argument in typed if not _is_sound(argument)] or named or typed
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
