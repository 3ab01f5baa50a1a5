"""Operators and rounding: exact on numbers, and checked for size before the work is done."""

import math
import operator
from collections.abc import Callable
from datetime import timedelta
from fractions import Fraction
from typing import Any

from jinja2 import Undefined

from .. import notation
from ..dates import Date, parse_date
from ..errors import LimitError, RenderError
from ..values import AmbiguousNumber, AmbiguousText, Cell, TypedText, is_ambiguous, is_left_out, number_in, to_text
from .budget import reserve, size, spend

_BITS = 4096
_BLANK = "it calculates with a blank. Say what to use in its place, as in `float(0)`, or test for it with `if`"

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": lambda base, exponent: Fraction(base) ** exponent,
}


def number(value: Any) -> int | Fraction:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, AmbiguousText):
        value.refuse()
    if isinstance(value, Cell):
        return Fraction(value.number)
    if not isinstance(value, int | Fraction):
        raise TypeError("not a number")
    return value


def to_number(value: Any, default: Any = None) -> Any:
    """A number, a cell or a text as a number. What is blank stays blank, since 0 would be a price that nobody gave."""
    locale = notation.current.get()
    if default is not None and is_left_out(value):
        return default
    if not isinstance(value, str) or isinstance(value, AmbiguousText):
        return calculate("+", number(value), 0)
    if isinstance(value, TypedText) and not locale and is_ambiguous(value):
        value.refuse()
    if (parsed := number_in(value, locale)) is not None:
        return calculate("+", parsed, 0)
    is_in_another_locale = locale and notation.number_readings(value)
    if default is not None and not is_in_another_locale:
        return default
    if not value.strip():
        return Undefined(_BLANK, exc=RenderError)  # type: ignore[arg-type]
    form = f"as {locale} writes it" if locale else "which has only digits, a sign and one `.`"
    raise RenderError(f"it calculates with text that is not a number, {form}")


def to_date(value: Any) -> Date:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, Date):
        return Date(value.value)
    if parsed := parse_date(to_text(value), notation.current.get()):
        return parsed
    raise RenderError("it calculates with text that is not a date with one reading, such as 2030-12-31")


def _with_dates(sign: str, left: Any, right: Any) -> Date | int:
    if sign == "-" and isinstance(right, str):
        return (to_date(left).value - to_date(right).value).days
    if sign == "+" and isinstance(right, Date):
        left, right = right, left
    days = OPERATORS[sign](0, number(right))
    if days != int(days):
        raise RenderError("it moves a date by a number of days that is not whole")
    try:
        return Date(to_date(left).value + timedelta(int(days)))
    except OverflowError:
        raise RenderError("it moves a date past the years 1 to 9999") from None


def calculate(sign: str, left: Any, right: Any) -> Any:
    if isinstance(left, Cell | int | Fraction) and isinstance(right, Cell | int | Fraction):
        left, right = number(left), number(right)
    for operand in (left, right):
        if isinstance(operand, AmbiguousNumber):
            operand.refuse()
    has_date = isinstance(left, Date) or isinstance(right, Date)
    joins_texts = sign == "+" and isinstance(left, str) and isinstance(right, str)
    if has_date and sign in ("+", "-") and not joins_texts:
        return _with_dates(sign, left, right)
    if sign == "*" and isinstance(right, str | list | tuple):
        left, right = right, left
    if sign in ("+", "*") and isinstance(left, str | list | tuple):
        reserve(size(left) + size(right) if sign == "+" else size(left) * int(number(right)))
        return spend(OPERATORS[sign](left, right))
    left, right = number(left), number(right)
    if sign == "**" and abs(left) > 0:
        _bound((_bits(left) - 1) * abs(right))
    result = OPERATORS[sign](left, right)
    if isinstance(result, float):
        result = Fraction(repr(result))
    _bound(_bits(result))
    return result.numerator if result.denominator == 1 else result


def _bits(value: int | Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _bound(bits: int | Fraction) -> None:
    reserve()
    if bits > _BITS:
        raise LimitError("a number in it grew past the limit of about 1,200 digits")


def round_number(value: Any, precision: int = 0, method: str = "common") -> Any:
    """Halves go away from zero, as people round."""
    scale = calculate("**", 10, precision)
    scaled = Fraction(number(value)) * scale
    nearest = math.floor(abs(scaled) + Fraction(1, 2)) * (-1 if scaled < 0 else 1)
    rounded = {"common": nearest, "ceil": math.ceil(scaled), "floor": math.floor(scaled)}[method]
    return calculate("/", rounded, scale)
