"""Dates, and the spellings of one that have a single reading."""

import operator
import re
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from . import notation
from .errors import RenderError
from .words import quoted

KEYS = ("year", "month", "day")

_LONGEST = 60
_YEAR_LAST = re.compile(r"(\d\d?)\W+\d\d?\W+\d{4}")
_SHORT_YEAR = re.compile(r"\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d")
_TIME = re.compile(r"(?i),?[ T](\d\d?)(:\d\d(?::\d\d)?)\s?([ap]m)?$")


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


def moments(cells: Mapping[int, str]) -> Mapping[int, Any]:
    """What to sort a column's dates by. One `24.03.2027` shows that the day comes first in its `03.04.2027` too."""
    parts = {n: _day_and_time(cell.strip()) for n, cell in cells.items() if len(cell) <= _LONGEST}
    if len(short := [day for day, _ in parts.values() if _SHORT_YEAR.fullmatch(day)]) * 2 > len(cells):
        raise RenderError(f"it sorts by dates such as {quoted(short[0])}, whose year is cut. Write them as 2030-12-31")
    dated = {n: found for n, (day, _) in parts.items() if (found := readings(day))}
    if 2 * len(dated) <= len(cells):
        return {}
    ways = []
    for first in ("day", "month"):
        way = {n: (day.value, parts[n][1]) for n in dated for day in dated[n] if _starts_with(first, parts[n][0], day)}
        if len(way) == len(dated):
            ways.append(way)
    if not ways:
        raise RenderError("it sorts by dates of which only some have the day first. Write them as 2030-12-31")
    if sorted(dated, key=ways[0].__getitem__) != sorted(dated, key=ways[-1].__getitem__):
        doubtful = quoted(next(cells[n] for n in dated if len(dated[n]) > 1))
        raise RenderError(f"it sorts by dates such as {doubtful}, which has two readings. Write them as 2030-12-31")
    return ways[0]


def _day_and_time(cell: str) -> tuple[str, str]:
    if not (time := _TIME.search(cell)):
        return cell, ""
    hour = int(time[1])
    if time[3]:
        hour = hour % 12 + (12 if time[3].lower() == "pm" else 0)
    return cell[: time.start()], f"{hour:02}{time[2]}"


def _starts_with(part: str, typed: str, day: Date) -> bool:
    """Whether this reading has its `day` or its `month` first. Any does, unless all is digits with the year last."""
    match = _YEAR_LAST.search(typed)
    return not match or int(match[1]) == getattr(day.value, part)
