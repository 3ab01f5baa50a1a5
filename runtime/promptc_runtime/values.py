"""The values that templates work with, and how each one prints."""

import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from numbers import Number
from typing import Any, NoReturn, Self

from jinja2 import Undefined

from . import limits, notation
from .errors import RenderError, RequestError
from .words import listed

YES = frozenset("yes true on y 1 ja wahr oui vrai sí si sì sim tak да はい 是 예 네".split())  # noqa: SIM905
NO = frozenset("no false off n 0 nein falsch nee nej nei non faux não nao nie нет いいえ 否 아니요 아니오".split())  # noqa: SIM905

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
    """A cell such as `120.000`, which is 120 in some countries and 120000 in others. It can only be printed."""

    def refuse(self, *_: object) -> NoReturn:
        ways = listed(notation.clear_spellings(self))
        raise RenderError(f"it calculates with the cell `{self.strip()}`, which has two readings. Write {ways}")


class TypedText(str):
    """A caller's text that may hold such a number. What filters and methods cut from it is `TypedText` too."""

    argument: str

    def __new__(cls, text: str, argument: str) -> Self:
        typed = super().__new__(cls, text)
        typed.argument = argument
        return typed

    def refuse(self, *_: object) -> NoReturn:
        ways = notation.clear_spellings(self)
        complaint = f"is calculated with, and `{self.strip()}` has two readings. Write {listed(ways)}."
        raise RequestError.about(self.argument, complaint, ways)


@Number.register
class AmbiguousNumber(TypedText, AmbiguousText):
    """`120.000`, typed for a number where there is no locale. Comparing it is calculating too."""

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = TypedText.refuse
    __neg__ = __pos__ = __int__ = __float__ = TypedText.refuse
    __hash__ = str.__hash__


def cut_from(source: object, result: Any) -> Any:
    """The result of a filter or a method, which stays a caller's text or a left-out value if its source was that."""
    if is_left_out(source) and type(result) in (str, list) and not result:
        return NO_TEXT if type(result) is str else NO_ITEMS
    if not isinstance(source, TypedText):
        return result
    if type(result) is str:
        return TypedText(result, source.argument)
    if type(result) in (list, tuple):
        return type(result)(cut_from(source, item) for item in result)
    return result


class Cell(str):
    """A spreadsheet's cell and its number, which it may show in another form, such as `15%` for 0.15."""

    __slots__ = ("number",)
    number: str

    def __new__(cls, text: str, number: str) -> "Cell":
        cell = str.__new__(cls, text)
        cell.number = number
        return cell


class Row(dict[str, str]):
    """One row of a table, by heading. A list of these prints as a table."""

    __slots__ = ()


class CellText(str):
    """The type of `NO_TEXT`, and the base of cells with a value. Python asks a subclass first in `empty < cell`."""

    __slots__ = ()


NO_TEXT = CellText()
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


def is_ambiguous(typed: str) -> bool:
    """Whether a number without a locale, such as `12.345`, may as well have a dot between its thousands."""
    readings = notation.number_readings(typed)
    return len(set(readings.values())) > 1 and notation.read_number(typed, notation.PLAIN) is not None


def number_in(text: str, locale: str | None = None) -> int | Fraction | None:
    """The number that a text or a cell stands for."""
    if isinstance(text, Cell):
        return Fraction(text.number)
    return None if isinstance(text, AmbiguousText) else parse_number(text, locale)


def parse_number(typed: str, locale: str | None = None) -> int | Fraction | None:
    """A number that prints as it was typed. Without a locale it has only digits, a sign and one `.`."""
    number = notation.read_number(typed, notation.marks(locale) if locale else notation.PLAIN)
    return None if number is None else as_typed(Fraction(number), typed.strip())


def digits_of(number: int | Fraction) -> str:
    """A number with a `.` and no other mark. One that never ends, such as a third, has a float's digits."""
    decimal = _PRECISE.divide(number.numerator, number.denominator)
    if decimal != number:
        decimal = Decimal(repr(float(number)))
    return f"{decimal:f}"


def parse_boolean(typed: str) -> bool | None:
    word = unicodedata.normalize("NFKC", typed.strip()[:20]).lower()
    if word in YES or word in NO:
        return word in YES
    return None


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
            return notation.with_decimal_mark(digits_of(value), notation.current.get())
        case [Row() as first, *_] if all(isinstance(row, Row) and row.keys() == first.keys() for row in value):
            return markdown_table([[*first], *([*row.values()] for row in value)])
        case list(columns=columns) if not value:  # type: ignore[misc]  # a table without rows
            return markdown_table([columns])
        case list() | tuple():
            return ", ".join(map(to_text, value))
        case Absent():
            value._fail_with_undefined_error()
        case None | Undefined():
            return ""
        case Mapping():
            return ", ".join(f"{to_text(key)}: {to_text(item)}" for key, item in value.items())
    raise RenderError("it prints a macro or a method, not its result. Add `()` after the name")
