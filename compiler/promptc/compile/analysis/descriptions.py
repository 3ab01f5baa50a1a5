"""What an argument's description, default or choices say outright in words, where its keys say something else.

Each leads to a question. No check takes a type or a value from a description.
"""

import re

from promptc_runtime import model
from promptc_runtime.argument_types import TYPES
from promptc_runtime.words import quoted

from ...diagnostics import Offer, Span
from ...format import definitions
from ...format.words import OTHER_TYPES
from ...source.nodes import List
from .argument_fixes import Declared
from .parsing.tree import in_quotes

_OPTIONAL = re.compile(
    r"(?i)[(\[](?:optional|if any|if known|not required|facultatif|opcional)[)\]]|^optional(?=\s*(?:$|[.:,;(–-]))"
    r"|(?<=[.,;–-] )optional\.?$|\b(?:leave (?:it |this )?|(?:can|may) be (?:left )?)(?:blank|empty)\b"
    r"|\b(?:default ?[:=]|defaults to|default is) *[\"']?[^\s\"'(),;][^\"'(),;]{0,40}?[\"']?(?=\)|\.?$)"
)
_DAY = r"(?i)=?(?:today|now|current date|today's date|tomorrow|yesterday)(?:\(\))?(?: ?[-+] ?\d+(?: days?)?)?"
_NOTHING = ("blank", "empty", "null", "nothing", "optional", "(blank)", "(empty)", "(optional)", "~")


def check(declared: Declared, definition: definitions.Argument) -> None:
    argument, choices = declared.argument, declared.node.child("choices")
    is_required_unasked = definition.required is None and definition.default is None
    if "default" in argument and "choices" not in argument and "suggestions" not in argument:
        _check_default(declared, argument["default"].strip())
    if isinstance(choices, List) and len(choices.items) == 1:
        _check_range(declared, choices.items[0].span)
    if isinstance(choices, List) and is_required_unasked:
        _check_marked_choice(declared, choices)
    if definition.description:
        _check_type_word(declared, definition.description.strip())
    if definition.description and is_required_unasked:
        _check_optional(declared)


def says_yes_or_no(argument: model.Argument | None) -> bool:
    answers = r"yes ?(?:/|or) ?no|y/n|true ?(?:/|or) ?false|ja ?(?:/|oder) ?nein|oui ?(?:/|ou) ?non|s[ií] ?(?:/|o) ?no"
    return _says(argument, rf"\b(?:{answers})\b|^whether\b(?!.*\bor (?!not))")


def says_list(argument: model.Argument | None) -> bool:
    return _says(argument, r"\blist of\b|\bcommas?\b|\bone (?:per|a|on each) line")


def _says(argument: model.Argument | None, pattern: str) -> bool:
    return bool(argument and re.search(pattern, argument.get("description", "")[:300].lower()))


def _warn(declared: Declared, span: Span, message: str, help: str, fixes: Offer, kind: str = "") -> None:
    declared.found.warning("said-in-words", span, message, help, fixes, kind=kind, arguments=(declared.name,))


def _check_range(declared: Declared, only: Span) -> None:
    """`1-5` as the only choice."""
    if re.fullmatch(r"\d\d? ?(?:-|–|\.\.\.?|to) ?\d\d?", only.text):
        message, help = f"{quoted(only.text)} is one choice, not a range.", "List each number, as in `[1, 2, 3]`."
        _warn(declared, only, message, help, only.fix("Keep it as one choice", in_quotes(only.text)))


def _check_marked_choice(declared: Declared, choices: List) -> None:
    """`warm (default)` among the choices."""
    for item in choices.scalars():
        if item.value.lower().endswith("(default)"):
            message = "`(default)` is only part of this choice's text, and is sent with it."
            help = "A default has a key of its own, as in `{choices: [warm, formal], default: warm}`."
            _warn(declared, item.span, message, help, declared.give("Keep it required", {"required": "yes"}))


def _check_default(declared: Declared, default: str) -> None:
    is_day = re.fullmatch(_DAY, default)
    if not is_day and default.lower() not in _NOTHING:
        return
    fixes = [
        declared.give("Let it be left blank", {"required": "no", "default": None}),
        declared.give("Keep the word", {"suggestions": [default]}),
    ]
    span = declared.node.at("default").span
    if is_day:
        message = f"This default is the word {quoted(default)}, and not a date."
        declared.report_default("said-in-words", span, message, fixes)
    else:
        message = f"The word {quoted(default)} is sent when this is left blank."
        _warn(declared, span, message, "For nothing at all, put `required: no` here.", fixes, "default-is-word")


def _check_type_word(declared: Declared, words: str) -> None:
    """`seats: number`, where the short form makes `number` the description."""
    kind = words if words in TYPES else OTHER_TYPES.get(words, "text")
    if (
        kind != "text"
        and words != declared.name
        and not declared.node.child("description")
        and "type" not in declared.argument
    ):
        message = f"{quoted(words)} is only the description of `{declared.name}`, which takes any text."
        fix = declared.give(f"Give it `type: {kind}`", {"type": kind, "description": None})
        _warn(declared, declared.node.span, message, "", fix)


def _check_optional(declared: Declared) -> None:
    text = declared.node.scalar("description")
    if said := _OPTIONAL.search(text.value):
        message = f"The description says that `{declared.name}` may be left out, but it must be filled in."
        fixes = [
            declared.give("Give it `required: no`", {"required": "no"}),
            declared.give("Keep it required", {"required": "yes"}),
        ]
        _warn(
            declared,
            text.part(*said.span()),
            message,
            "Only `default` or `required: no` makes it optional.",
            fixes,
            "says-optional",
        )
