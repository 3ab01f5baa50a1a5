"""What to give up when the compiler refuses an imported prompt: as little as will do."""

from promptc_runtime import RequestError, model
from promptc_runtime.arguments import convert
from promptc_runtime.errors import listed

from ..definitions import as_typed
from ..diagnostics import Diagnostic
from .definition import Definition
from .writing import settle

_ABOUT_TYPES = ("bad-value", "wrong-type", "conflicting-keys", "impossible-comparison")


def repair(definition: Definition, error: Diagnostic) -> bool:
    """False if there is nothing left to give up."""
    if error.code == "bad-example":
        return _drop_examples(definition)
    return (error.code in _ABOUT_TYPES and _loosen(definition, error)) or _as_text(definition, error)


def _drop_examples(definition: Definition) -> bool:
    before = definition.examples
    fitting = [given for given in before if all(_fits(definition, *pair) for pair in given.items())]
    definition.examples = fitting if len(fitting) < len(before) else []
    definition.note("A sample whose values do not fit the arguments is left out.")
    return bool(before)


def _fits(definition: Definition, key: str, value: str | list[str]) -> bool:
    argument = definition.arguments[key]
    kind = argument.type if argument.type in ("number", "boolean", "list") else "text"
    compiled = model.Argument(name=argument.name, required=True, type=kind)  # type: ignore[typeddict-item]
    if argument.choices:
        compiled["choices"] = argument.choices
    try:
        convert(compiled, as_typed(value))
    except RequestError:
        return False
    return bool(as_typed(value).strip())


def _loosen(definition: Definition, error: Diagnostic) -> bool:
    """Let an argument take any text: the one that the error is about, if that can be told."""
    typed = {k: a for k, a in definition.arguments.items() if a.choices or a.type in ("number", "boolean")}
    line = error.span.source.text[error.span.source.line_start(error.span.start) : error.span.end]
    named = [key for key, a in typed.items() if f"`{a.name}`" in error.message + error.help or a.name in line]
    for argument in (typed[key] for key in named or typed):
        argument.type = "list" if argument.type == "list" else "text"
        argument.suggestions, argument.choices = argument.choices, []
    if typed:
        definition.note(f"{listed(named or typed, 'and')} now takes any text. As it was declared: {error.message}")
    return bool(typed)


def _as_text(definition: Definition, error: Diagnostic) -> bool:
    if not definition.has_logic:
        return False
    messages, definition.messages, definition.partials = definition.messages, [], {}
    definition.has_logic = False
    for argument in definition.arguments.values():
        argument.is_used = False
    for message in messages:
        definition.add_plain(message.role, message.original)
    definition.hold_back(f"Its tags are left as text, apart from plain placeholders. {error.message}")
    settle(definition)
    return True
