"""Dates, and the spellings of one that have a single reading."""

import operator
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from .errors import RenderError
from .words import quoted, without_accents

KEYS = ("year", "month", "day")

_MONTHS = (  # English, German, French, Spanish, Italian, Portuguese and Dutch, without accents
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FILLERS = {"st", "nd", "rd", "th", "er", "o", "of", "the", "de", "del", "le", *"年月日년월일"}
_LONGEST = 60
_YEAR_LAST = re.compile(r"(\d\d?)\W+\d\d?\W+\d{4}")
_SHORT_YEAR = re.compile(r"\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d")
_TIME = re.compile(r"(?i),?[ T](\d\d?)(:\d\d(?::\d\d)?)\s?([ap]m)?$")


def _comparison(compare: Callable[[str, Any], bool]) -> Callable[["Date", Any], bool]:
    """Text that spells a date, such as a cell's `24.03.2027`, is compared as that date."""

    def method(self: "Date", other: Any) -> bool:
        if isinstance(other, str):
            found = [other] if isinstance(other, Date) else readings(other)
            if len(found) > 1:
                raise RenderError("it compares a date with text that can be read as two dates. Write it as 2030-12-31")
            other = str(found[0] if found else other)
        return compare(str(self), other)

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


def parse_date(typed: str) -> Date | None:
    found = readings(typed)
    return found[0] if len(found) == 1 else None


def readings(typed: str) -> list[Date]:
    """Every date that this can mean. The year must have its four digits."""
    if len(typed := typed.strip()) > _LONGEST:
        return []
    if "W" not in typed:  # Python takes a week, `2027-W10`, for its Monday
        with suppress(ValueError):
            return [Date(date.fromisoformat(typed))]
    plain = without_accents(typed.lower())
    parts = [part for part in re.findall(r"\d+|[^\d\s.,/-]+", plain) if part not in _FILLERS]
    weekdays = _named(parts[0], _WEEKDAYS) if len(parts) == 4 else []
    found = set()
    for year, month, day in _orders(parts[1:] if weekdays else parts):
        with suppress(ValueError):
            found.add(date(year, month, day))
    return [Date(day) for day in sorted(found) if weekdays in ([], [day.isoweekday()])]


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


def _orders(parts: list[str]) -> list[tuple[int, int, int]]:
    """The ways to take three parts as year, month and day."""
    if len(parts) != 3:
        return []
    numbers = [part for part in parts if part.isdecimal()]
    match [len(number) for number in numbers]:
        case [4, 1 | 2, 1 | 2]:
            return [(int(parts[0]), int(parts[1]), int(parts[2]))]
        case [1 | 2, 1 | 2, 4]:
            first, second, year = map(int, parts)
            return [(year, first, second), (year, second, first)]
        case [1 | 2, 4] | [4, 1 | 2]:
            day, year = map(int, sorted(numbers, key=len))
            [word] = set(parts) - set(numbers)
            return [(year, month, day) for month in _named(word, _MONTHS)]
    return []


def _named(word: str, names: tuple[str, ...]) -> list[int]:
    """The positions, from 1, of the names that `word` is or abbreviates."""
    return [n for n, spellings in enumerate(names, 1) if len(word) > 2 and f" {word}" in f" {spellings}"]
