"""A table's cells that have a value. Each prints as its sheet shows it, and is compared by that value."""

import operator
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

from . import notation
from .dates import Date
from .errors import RenderError
from .values import NO_TEXT, AmbiguousText, Cell, CellText, number_in
from .words import quoted

_Compare = Callable[[Any, Any], bool]


def _by_value(compare: _Compare) -> _Compare:
    def method(cell: "Valued", other: Any) -> bool:
        if pair := cell.pair_with(other):
            return compare(*pair)
        if compare in (operator.eq, operator.ne):
            return compare(str(cell), other)
        if isinstance(other, AmbiguousText):
            other.refuse()
        what = "an empty cell or value" if other is NO_TEXT else "something else"
        raise RenderError(f"it compares {cell.kind} in a table with {what}")

    return method


def _equality(compare: _Compare) -> _Compare:
    by_value = _by_value(compare)

    def method(cell: "Valued", other: Any) -> bool:
        """Plain text equals a number's cell only if it reads the same, since `007` and `7` may be two codes."""
        if isinstance(cell, NumberCell) and isinstance(other, str) and not isinstance(other, Valued):
            return compare(str(cell), other)
        return by_value(cell, other)

    return method


class Valued(CellText):
    __slots__ = ()
    kind: str

    @property
    def order(self) -> Any:
        """What it is sorted by."""
        raise NotImplementedError

    __eq__, __ne__ = map(_equality, (operator.eq, operator.ne))
    __lt__, __le__, __gt__, __ge__ = map(_by_value, (operator.lt, operator.le, operator.gt, operator.ge))
    __hash__ = str.__hash__

    def pair_with(self, other: object) -> tuple[Any, Any] | None:
        """Its value and the other's, if they can be compared."""
        if isinstance(other, type(self)):
            return self.order, other.order
        return None


class NumberCell(Valued, Cell):
    __slots__ = ()
    kind = "a number"

    @property
    def order(self) -> Decimal:
        return Decimal(self.number)

    def pair_with(self, other: object) -> tuple[Any, Any] | None:
        if isinstance(other, str) and not isinstance(other, Valued):
            other = number_in(other, notation.current.get())
        if isinstance(other, int | Fraction):
            return Fraction(self.order), other
        return super().pair_with(other)


class DateCell(Valued, Date):
    """A day, with or without a time. Beside a plain date, only its day counts."""

    __slots__ = ("has_time", "moment")
    kind = "a date"
    has_time: bool
    moment: datetime

    def __new__(cls, text: str, value: str) -> "DateCell":
        cell = str.__new__(cls, text)
        cell.moment, cell.has_time = datetime.fromisoformat(value), len(value) > len("2030-12-31")
        return cell

    @property
    def order(self) -> datetime:
        return self.moment.replace(tzinfo=self.moment.tzinfo or UTC)

    @property
    def value(self) -> date:
        return self.moment.date()

    def pair_with(self, other: object) -> tuple[Any, Any] | None:
        if isinstance(other, DateCell) and self.has_time and other.has_time:
            return self.order, other.order
        if isinstance(other, Date):
            return self.value, other.value
        if not isinstance(other, str) or isinstance(other, Valued | AmbiguousText):
            return None
        days = set(notation.date_readings(other, notation.current.get()).values())
        if len(days) == 1:
            return self.value, days.pop()
        if other[:4].isdecimal():  # the start of an ISO date, such as `2027-03`, or one with a time
            iso = self.order.isoformat(" ")[: len(self)] if self.has_time else self.value.isoformat()
            return iso, str(other)
        return None


class TimeCell(Valued):
    """A time of day, or a duration."""

    __slots__ = ("duration",)
    kind = "a time"
    duration: timedelta

    def __new__(cls, text: str, value: str) -> "TimeCell":
        cell = str.__new__(cls, text)
        cell.duration = _duration(value)
        return cell

    @property
    def order(self) -> timedelta:
        return self.duration

    def pair_with(self, other: object) -> tuple[Any, Any] | None:
        if isinstance(other, str) and ":" in other and not isinstance(other, Valued):
            try:
                return self.order, _duration(other)
            except ValueError:
                return None
        return super().pair_with(other)


def _duration(text: str) -> timedelta:
    """Of `9:05`, or `-36:00:00`."""
    parts = map(float, text.removeprefix("-").split(":"))
    length = timedelta(**dict(zip(("hours", "minutes", "seconds"), parts, strict=False)))
    return -length if text.startswith("-") else length


class UnclearCell(AmbiguousText):
    """A number or a date in a column whose convention is not known. It can only be printed."""

    def refuse(self, *_: object) -> NoReturn:
        raise RenderError(
            f"it calculates with the cell {quoted(self.strip())}, whose column has two readings. "
            "Say which with `read_as`"
        )

    __lt__ = __le__ = __gt__ = __ge__ = refuse
