"""The values that templates work with, and how each one prints."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from jinja2 import Undefined

from . import limits
from .errors import RenderError

YES = frozenset({"yes", "true", "on", "y", "1"})
NO = frozenset({"no", "false", "off", "n", "0"})

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)")
_PRECISE = Context(prec=2 * limits.NUMBER_DIGITS)


class _AsTyped:
    typed: str

    def __str__(self) -> str:
        return self.typed

    __repr__ = __str__


class _Whole(_AsTyped, int):
    pass


class _Fractional(_AsTyped, Fraction):
    """A fraction and not a float, so that 0.1 + 0.2 is 0.3."""


class _NoText(str):
    pass


NO_TEXT = _NoText()
NO_ITEMS: list[str] = []
"""Arguments that were left out. They are empty, and `default` and `is defined` know them by identity."""


class Absent(Undefined):
    """A key that is not there. It can be tested for, but printing it fails, since a gap would go unnoticed."""


def is_left_out(value: object) -> bool:
    return value is NO_TEXT or value is NO_ITEMS or isinstance(value, Undefined)


def as_typed(value: Fraction, typed: str) -> int | Fraction:
    number = _Whole(value.numerator) if value.denominator == 1 else _Fractional(value)
    number.typed = typed
    return number


def parse_number(typed: str) -> int | Fraction | None:
    typed = typed.strip()
    plain = unicodedata.normalize("NFKC", typed[: 2 * limits.NUMBER_DIGITS]).replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(plain) or sum(map(str.isdigit, plain)) > limits.NUMBER_DIGITS:
        return None
    return as_typed(Fraction(plain), typed)


def parse_boolean(typed: str) -> bool | None:
    word = typed.strip().lower()
    return True if word in YES else False if word in NO else None


def to_text(value: Any) -> str:
    """A value as the model sees it: never in Python's spelling."""
    match value:
        case str():
            return value
        case bool():
            return "yes" if value else "no"
        case _AsTyped() | int():
            return str(value)
        case Fraction():
            decimal = _PRECISE.divide(value.numerator, value.denominator)
            return f"{decimal:f}" if decimal == value else f"{Decimal(repr(float(value))):f}"
        case list() | tuple():
            return ", ".join(map(to_text, value))
        case Absent():
            raise RenderError(value._undefined_message)
        case None | Undefined():
            return ""
        case Mapping():
            return ", ".join(f"{to_text(key)}: {to_text(item)}" for key, item in value.items())
    raise RenderError("it prints a macro or a method, not its result. Add `()` after the name")
