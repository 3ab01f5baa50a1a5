"""The types that an argument can have, and what messages, listings and forms say of each."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

from . import limits, notation
from .model import Argument, ArgumentType


class TypeInfo(NamedTuple):
    label: str
    """Its name in a menu."""
    noun: str
    """What it takes, in a sentence."""
    sample: str
    """A value that fits in every locale."""
    offers: tuple[str, ...] = ()
    """What completion offers."""


TYPES: dict[ArgumentType, TypeInfo] = {
    "text": TypeInfo("Text", "any text", "x"),
    "number": TypeInfo("Number", "a number", "1"),
    "boolean": TypeInfo("Yes or no", "yes or no", "yes", ("yes", "no")),
    "list": TypeInfo("List", "a list", "x"),
    "date": TypeInfo("Date", "a date", "2000-01-01"),
}

LOCAL_TYPES = ("number", "date", "list")
"""Those that are read in a locale."""

_A_NUMBER = Decimal("1234.5")
_A_DATE = date(2030, 12, 31)


def type_of(argument: Argument) -> ArgumentType:
    return argument.get("type", "text")


def example(argument: Argument) -> str:
    """A number or a date as this argument's locale writes it. Empty where an example would tell nothing."""
    locale = argument.get("locale")
    match type_of(argument):
        case "number" if locale:
            return notation.format_grouped(_A_NUMBER, locale)
        case "date" if locale:
            return notation.format_date(_A_DATE, "short", locale)
        case "date":
            return _A_DATE.isoformat()
    return ""


def hint(argument: Argument) -> str:
    """A sentence on what to enter, for an argument without choices. Empty where there is nothing to say."""
    kind = type_of(argument)
    noun = TYPES[kind].noun.capitalize()
    if kind == "boolean":
        return f"{noun}."
    if shown := example(argument):
        return f"{noun}, such as {shown.removesuffix('.')}."
    return ""


def wanted(argument: Argument) -> str:
    """What a value must be, for the message that refuses one."""
    kind, digits = type_of(argument), f"of {limits.NUMBER_DIGITS} digits at most"
    if kind == "number" and "locale" in argument:
        return f"a number such as {example(argument)}, as {argument['locale']} writes it, without units, {digits}"
    if kind == "number":
        return f"a number such as 1500 or -2.5, without commas or units, {digits}"
    if kind == "date":
        return f"a date that exists, with its whole year, such as {example(argument)} or 31 December 2030"
    return {"text": "given as Unicode text", "list": "text, or a list of texts"}.get(kind, TYPES[kind].noun)
