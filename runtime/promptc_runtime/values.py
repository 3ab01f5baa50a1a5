"""The values that templates work with, and how each one prints."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from numbers import Number
from typing import Any, NoReturn

from jinja2 import Undefined

from . import limits
from .errors import AbsentError, RenderError, RequestError

YES = frozenset("yes true on y 1 ja wahr oui vrai sí si sì sim tak да はい 是 예 네".split())  # noqa: SIM905
NO = frozenset("no false off n 0 nein falsch nee nej nei non faux não nao nie нет いいえ 否 아니요 아니오".split())  # noqa: SIM905

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d\d0")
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


class AmbiguousText(str):
    """Text such as `120.000`, which is 120 in some countries and 120000 in others. It can only be printed."""

    argument: str | None = None

    def refuse(self, *_: object) -> NoReturn:
        typed = _plain(self)
        ways = f"`{typed.replace('.', '')}` or `{typed.rstrip('0').rstrip('.')}`"
        if self.argument:
            message = f"The argument `{self.argument}` is calculated with, and `{typed}` has two readings."
            raise RequestError(f"{message} Write {ways}.", self.argument)
        raise RenderError(f"it calculates with the cell `{typed}`, which has two readings. Write {ways}")


@Number.register
class AmbiguousNumber(AmbiguousText):
    """The same, given for a number: comparing it is calculating too."""

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = AmbiguousText.refuse
    __neg__ = __pos__ = __int__ = __float__ = AmbiguousText.refuse
    __hash__ = str.__hash__


class Cell(str):
    """A spreadsheet's cell that shows its number in another form, such as `15%` for 0.15."""

    number: str

    def __new__(cls, text: str, number: str) -> "Cell":
        cell = super().__new__(cls, text)
        cell.number = number
        return cell


class Row(dict[str, str]):
    """One row of a table, by heading. A list of these prints as a table."""

    __slots__ = ()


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


def _plain(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed.strip()[: 2 * limits.NUMBER_DIGITS]).replace("\N{MINUS SIGN}", "-")


def is_ambiguous(typed: str) -> bool:
    """Nobody needs the last 0 of `1.250` for a fraction, so the dot may well separate thousands."""
    return len(typed) < limits.NUMBER_DIGITS and bool(_AMBIGUOUS.fullmatch(_plain(typed)))


def number_in(text: str) -> int | Fraction | None:
    """The number that a text or a cell stands for."""
    if isinstance(text, Cell):
        return Fraction(text.number)
    return None if isinstance(text, AmbiguousText) else parse_number(text)


def parse_number(typed: str) -> int | Fraction | None:
    plain = _plain(typed)
    if not _NUMBER.fullmatch(plain) or sum(map(str.isdigit, plain)) > limits.NUMBER_DIGITS:
        return None
    return as_typed(Fraction(plain), typed.strip())


def parse_boolean(typed: str) -> bool | None:
    word = unicodedata.normalize("NFKC", typed.strip()[:20]).lower()
    return True if word in YES else False if word in NO else None


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    lines = [" | ".join(cell.strip().replace("|", "\\|") for cell in row).replace("\n", "<br>") for row in rows]
    lines.insert(1, " | ".join("---" for _ in rows[0]))
    return "\n".join(f"| {line} |" for line in lines)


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
        case [Row() as first, *_] if all(type(row) is Row and row.keys() == first.keys() for row in value):
            return markdown_table([[*first], *([*row.values()] for row in value)])
        case list(columns=columns) if not value:  # type: ignore[misc]  # a table without rows
            return markdown_table([columns])
        case list() | tuple():
            return ", ".join(map(to_text, value))
        case Absent():
            raise AbsentError(value._undefined_message)
        case None | Undefined():
            return ""
        case Mapping():
            return ", ".join(f"{to_text(key)}: {to_text(item)}" for key, item in value.items())
    raise RenderError("it prints a macro or a method, not its result. Add `()` after the name")
