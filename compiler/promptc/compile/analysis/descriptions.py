"""What an argument's description, default or choices say of it in words, where its keys say something else."""

import re

from promptc_runtime import model
from promptc_runtime.words import quoted

from ...diagnostics import Span
from ...format import definitions
from ...source.nodes import List
from .argument_fixes import Declared, fits
from .guesses import default_as_expression
from .parsing.tree import in_quotes

_TYPE_WORDS: dict[str, model.ArgumentType] = {
    **dict.fromkeys(("number", "integer", "int", "float", "numeric", "decimal"), "number"),
    **dict.fromkeys(("boolean", "bool", "checkbox", "yes/no"), "boolean"),
    **dict.fromkeys(("list", "array"), "list"),
    "date": "date",
}
_OPTIONAL = re.compile(
    r"(?i)[(\[](?:optional|if any|if known|not required|facultatif|opcional)[)\]]|^optional(?=\s*(?:$|[.:,;(–-]))"
    r"|(?<=[.,;–-] )optional\.?$|\b(?:leave (?:it |this )?|(?:can|may) be (?:left )?)(?:blank|empty)\b"
)
_DEFAULT = re.compile(
    r"(?i)\b(?:default ?[:=]|defaults to|default is) *[\"']?([^\s\"'(),;][^\"'(),;]{0,40}?)[\"']?(?:\)|\.?$)"
)
_NOTHING = ("blank", "empty", "null", "nothing", "optional", "(blank)", "(empty)", "(optional)", "~")


def check(declared: Declared, definition: definitions.Argument) -> None:
    argument, choices = declared.argument, declared.node.child("choices")
    if "default" in argument and "choices" not in argument and "suggestions" not in argument:
        _check_default(declared, argument["default"].strip())
    if isinstance(choices, List) and len(choices.items) == 1:
        _check_range(declared, choices.items[0].span)
    if isinstance(choices, List) and definition.required is None and definition.default is None:
        _check_marked_choice(declared, choices)
    if definition.description:
        _check_description(declared, definition)


def _check_range(declared: Declared, only: Span) -> None:
    """`1-5` as the only choice."""
    ends = re.fullmatch(r"(\d\d?) ?(?:-|–|\.\.\.?|to) ?(\d\d?)", only.text)
    if ends and (numbers := [*map(str, range(int(ends[1]), int(ends[2]) + 1))]):
        offered = [declared.give("List each number", {"choices": numbers}), only.fix("Keep it", in_quotes(ends[0]))]
        declared.found.warning("said-in-words", only, f"{quoted(ends[0])} is one choice, not a range.", "", offered)


def _check_marked_choice(declared: Declared, choices: List) -> None:
    """`warm (default)` among the choices."""
    for item in choices.scalars():
        if marked := re.fullmatch(r"(?i)(.+?) ?\(default\)", item.value):
            plain = [marked[1] if choice == item.value else choice for choice in declared.argument["choices"]]
            offered = [
                declared.give(f"Give it `default: {marked[1]}`", {"choices": plain, "default": marked[1]}),
                declared.give("Keep it required", {"required": "yes"}),
            ]
            message = "`(default)` is only part of this choice's text, and is sent with it."
            declared.found.warning("said-in-words", item.span, message, "", offered)


def _check_default(declared: Declared, default: str) -> None:
    span = declared.node.at("default").span
    if "{" not in default and default_as_expression(default):
        message = f"This default is the word {quoted(default)}, and not a date."
        keep = declared.give("Keep the word", {"suggestions": [default]})
        help = f"{declared.default_advice()} If the word is meant, list it under `suggestions` too."
        declared.found.warning("said-in-words", span, message, help, [declared.default_in_template(), keep])
    elif default.lower() in _NOTHING:
        offered = [
            declared.give("Let it be left blank", {"required": "no", "default": None}),
            declared.give("Keep the word", {"suggestions": [default]}),
        ]
        message = f"The word {quoted(default)} is sent when this is left blank."
        declared.found.warning("said-in-words", span, message, "For nothing at all, put `required: no` here.", offered)


def _check_description(declared: Declared, definition: definitions.Argument) -> None:
    text, words = declared.node.scalar("description"), definition.description.strip()
    kind = _TYPE_WORDS.get(words)
    if kind and words != declared.name and not declared.node.child("description") and "type" not in declared.argument:
        message = f"{quoted(words)} is this argument's description here, and its type is text."
        offered = declared.give(f"Give it `type: {kind}`", {"type": kind, "description": None})
        declared.found.warning("said-in-words", text.span, message, "", offered)
    elif definition.required is not None or definition.default is not None:
        return
    elif said := _DEFAULT.search(text.value):
        argument = declared.argument | {"default": said[1]}
        is_choice = said[1].casefold() in map(str.casefold, argument.get("choices", [said[1]]))
        is_usable = is_choice and fits(argument, argument.get("type", "text"))
        keys = {"default": said[1]} if is_usable else {"required": "no"}
        _report_required(declared, text.part(*said.span(1)), "has a default", keys)
    elif said := _OPTIONAL.search(text.value):
        _report_required(declared, text.part(*said.span()), "is optional", {"required": "no"})


def _report_required(declared: Declared, span: Span, claim: str, keys: dict[str, str]) -> None:
    [(key, value)] = keys.items()
    message = f"The description says that `{declared.name}` {claim}, but it must be filled in."
    offered = [declared.give(f"Give it `{key}: {value}`", keys), declared.give("Keep it required", {"required": "yes"})]
    help = "Only `default` or `required: no` makes it optional."
    declared.found.warning("said-in-words", span, message, help, offered)


def is_meant_to_be_worked_out(default: str) -> bool:
    return bool(default_as_expression(default))
