"""A date as templates see it. `notation` reads and prints its spellings."""

import operator
from collections.abc import Callable
from datetime import date
from typing import Any

from . import notation
from .errors import RenderError

KEYS = ("year", "month", "day")


def _comparison(compare: Callable[[Any, Any], bool]) -> Callable[["Date", Any], bool]:
    """Text that spells a date, such as `24.03.2027`, is compared as that date."""

    def method(self: "Date", other: Any) -> bool:
        if not isinstance(other, str):
            return compare(str(self), other)
        found = [other] if isinstance(other, Date) else readings(other, notation.current.get())
        if len(found) > 1:
            raise RenderError("it compares a date with text that can be read as two dates. Write it as 2030-12-31")
        if found:
            return compare(self.value, found[0].value)
        if compare not in (operator.eq, operator.ne) and notation.date_readings(other):
            raise RenderError("it compares a date with one that is not written as its locale does. Write 2030-12-31")
        return compare(self.value.isoformat(), str(other))

    return method


class Date(str):
    """A date is its ISO text, so that it prints and slices as that text does."""

    __slots__ = ()
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(
        _comparison, (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
    )
    __hash__ = str.__hash__

    @property
    def value(self) -> date:
        return date.fromisoformat(self)


def parse_date(typed: str, locale: str | None = None) -> Date | None:
    found = readings(typed, locale)
    return found[0] if len(found) == 1 else None


def readings(typed: str, locale: str | None = None) -> list[Date]:
    """Every date that this can mean, the earliest first."""
    return [Date(day) for day in sorted(set(notation.date_readings(typed, locale).values()))]
