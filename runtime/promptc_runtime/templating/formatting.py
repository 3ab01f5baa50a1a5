"""Numbers, amounts and dates as text, in the prompt's locale. All round as `round_number` does."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Any

from jinja2 import Undefined

from .. import notation
from ..dates import Date
from ..errors import RenderError
from ..values import Cell, as_typed, to_text
from .arithmetic import calculate, number, round_number, to_date, to_number
from .budget import reserve, spend

_FIELD = re.compile(
    r"(?s)%(?:\((?P<key>[^)]*)\))?(?P<flags>[-+ #0]*)(?P<width>\d*)(?P<places>\.\d*)?[hlL]?(?P<kind>.?)"
)
"""One of Python's `%` fields."""


def _is_blank(value: Any) -> bool:
    return isinstance(value, str | Undefined) and not to_text(value).strip()


def _rounded(value: int | Fraction, places: int) -> Decimal:
    if number(places) < 0:
        raise ValueError(places)
    scaled = round_number(value * calculate("**", 10, places))
    return Decimal(f"{scaled}e-{int(places)}")


def decimals(value: Any, places: int = 2, point: str | None = None, thousands: str | None = None) -> str:
    """A number with so many decimals. It has the locale's marks, unless marks are given."""
    if _is_blank(value):
        return ""
    rounded, locale = _rounded(to_number(value), places), notation.current.get()
    if locale and point is None and thousands is None:
        return notation.format_grouped(rounded, locale)
    if point is None:
        point = notation.with_decimal_mark(".", locale)
    digits = f"{rounded:,f}"
    reserve(len(digits) * len(thousands or ""))
    return digits.translate(str.maketrans({".": point, ",": thousands or ""}))


def money(value: Any, code: str) -> str:
    if _is_blank(value):
        return ""
    if not notation.is_currency(code):
        raise RenderError("it gives `money` a currency that is not a code such as `EUR` or `USD`")
    amount, locale = _rounded(to_number(value), notation.currency_places(code)), notation.current.get()
    if isinstance(value, Cell) and (other := notation.other_currency(value, code, locale)):
        raise RenderError(f"it prints an amount in {other} as {code}")
    return notation.format_money(amount, str(code), locale)


def date(value: Any, style: str | None = None) -> Date | str:
    """A date to calculate with or, with a style, a date as text."""
    if style is None:
        return to_date(value)
    if style not in notation.DATE_STYLES:
        raise RenderError("it gives `date` a style other than `short` or `long`")
    if _is_blank(value):
        return ""
    return notation.format_date(to_date(value).value, style, notation.current.get())


def percent_format(pattern: str, values: Any) -> str:
    """Python's `pattern % values`."""
    unused = list(reversed(values)) if isinstance(values, tuple) else [values]
    total = len(pattern)

    def fill(field: re.Match[str]) -> str:
        nonlocal total
        if field[0] == "%%":
            return "%"
        value = unused.pop() if field["key"] is None else values[field["key"]]
        reserve(total + int(field["width"] or 0) + _places(field))
        text = _field_text(field, value)
        total += len(text)
        return text

    text = _FIELD.sub(fill, pattern)
    if unused and not isinstance(values, dict):
        raise TypeError("more values than fields")
    return spend(text)


def _places(field: re.Match[str]) -> int:
    return int(field["places"][1:] or 0) if field["places"] else 6


def _field_text(field: re.Match[str], value: Any) -> str:
    flags, width, kind, places = field["flags"], field["width"], field["kind"], _places(field)
    spec = f"%{flags}{width}{field['places'] or ''}{kind}"
    if kind in ("f", "F"):
        digits = format(_rounded(number(value), places), f"{_layout(flags, width)}.{places}f")
    elif kind in ("e", "E", "g", "G"):
        significant = Context(prec=places + 1 if kind in "eE" else max(places, 1), rounding=ROUND_HALF_UP)
        digits = spec % significant.divide(*number(value).as_integer_ratio())
    elif isinstance(value, int | Fraction) and not isinstance(value, bool):
        return spec % as_typed(Fraction(value), to_text(value))
    elif kind in ("d", "i"):
        return spec % number(value)
    else:
        return spec % to_text(value)
    return notation.with_decimal_mark(digits, notation.current.get())


def _layout(flags: str, width: str) -> str:
    """A `%` field's flags and width, as `format` takes them."""
    sign = next((flag for flag in "+ " if flag in flags), "")
    if "-" in flags:
        return f"<{sign}{width}"
    zeros = "0" if "0" in flags and width else ""
    return f"{sign}{zeros}{width}"
