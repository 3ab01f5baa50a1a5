"""Every reading of one cell's text as a number, a date or a time. `columns` chooses among them."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from promptc_runtime import notation

from .grid import Moment, Number

Kind = Literal["number", "date", "time", "measure"]
"""A measure is an amount whose order we cannot tell, such as `5 kg`, `2k` or `Mar 2027`."""

POINT, COMMA, DAY_FIRST, MONTH_FIRST = "decimal point", "decimal comma", "day first", "month first"
CONVENTIONS: dict[Kind, tuple[str, ...]] = {"number": (POINT, COMMA), "date": (DAY_FIRST, MONTH_FIRST)}
BY_MARK = {".": POINT, ",": COMMA}

_LONGEST = 60
_LOOKALIKES = str.maketrans("\u2212\uff0d\uff0e\uff0c\uff05", "--.,%")
_DIGIT = re.compile(r"\d")
_PLAIN_DECIMAL = re.compile(r"-?[0-9]{1,15}([.,])[0-9]{1,2}")
_AMOUNT = re.compile(
    r"(?P<before>\D{0,8}?)(?P<digits>[.,]?\d(?:[\d.,'\u2019\s]*\d)?)(?P<exponent>[Ee][-+]\d\d?)?(?P<after>\D{0,16})"
)
_CLOCK = re.compile(
    r"(?:^|,?[ T])(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?P<part>\.\d+)?)?"
    r"\s?(?P<half>[ap]m)?\s?(?P<zone>Z|UTC|GMT)?(?:(?P<ahead>[+-]\d\d):?(?P<minutes_ahead>\d\d)?)?$",
    re.IGNORECASE,
)
_CUT_YEAR = re.compile(r"\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d|\d\d?[- ][A-Za-z]{3}[- ]\d\d")
_MONTH_AND_YEAR = re.compile(r"[^\W\d]{3,}\.?[ -](?:19|20)\d\d")
_YEAR_AND_MORE = re.compile(r"\d{4}\D+\d|\d\D+\d{4}")
_CURRENCY_WORDS = ("kr", "kr.", "Fr.", "zł", "Kč", "Ft", "Rs", "Rs.", "円", "元")


class Readings(NamedTuple):
    kind: Kind
    values: Mapping[str, str]
    """The value under each convention that the text fits. One that needs no convention has the key ""."""
    unit: str = ""
    """Cells that differ in it cannot be put in order."""


def read(cell: str, locale: str | None) -> Readings | None:
    """None for plain text. The locale only names the months."""
    if isinstance(cell, Number):
        currency = "".join(sign for sign in cell.strip("0123456789.,") if unicodedata.category(sign) == "Sc")
        return Readings("number", {"": f"{cell.number:.15g}"}, currency)  # past these digits is only binary noise
    if isinstance(cell, Moment):
        return Readings("time" if ":" in cell.value[:10] else "date", {"": cell.value})
    text = cell.strip()
    if len(text) > _LONGEST or not _DIGIT.search(text):
        return None
    if text.isascii() and text.isdigit():
        return Readings("number", {"": text}) if len(text) < 30 else None
    if plain := _PLAIN_DECIMAL.fullmatch(text):  # most cells are spared a closer look
        return Readings("number", {BY_MARK[plain[1]]: text.replace(",", ".")})
    return _amount(text) or _moment(text, locale)


def _agreed(values: dict[str, str]) -> dict[str, str]:
    """Readings that are all the same are one that needs no convention."""
    first, *others = values.values()
    return {"": first} if others == [first] else values


def _amount(text: str) -> Readings | None:
    match = _AMOUNT.fullmatch(text.translate(_LOOKALIKES))
    if not match:
        return None
    before, after = match["before"].strip(), match["after"].strip().removeprefix(",-").removeprefix(".-")
    is_negative = "-" in (before[:1], before[-1:], after[:1], after[-1:])
    if "(" in before and ")" in after:  # as accountants write a loss
        is_negative, before, after = True, before.replace("(", ""), after.replace(")", "")
    before, after = before.strip("+- "), after.strip("- ")
    if before and not _is_currency(before):
        return None
    if not (numbers := notation.number_readings(match["digits"])):
        return None
    if after not in ("", "%") and not _is_currency(after):
        return Readings("measure", {}) if len(after.split()) == 1 else None
    power = int(match["exponent"][1:]) if match["exponent"] else 0
    scale = Decimal(-1 if is_negative else 1).scaleb(power - 2 if after == "%" else power)
    values = {BY_MARK[mark]: f"{(number * scale).normalize():f}" for mark, number in numbers.items()}
    return Readings("number", _agreed(values), "" if after == "%" else before or after)


def _is_currency(word: str) -> bool:
    """Such as `€`, `US$` or `CHF`."""
    if unicodedata.category(word[-1]) == "Sc":
        return len(word) == 1 or word[:-1].isalpha()
    return word in _CURRENCY_WORDS or (len(word) == 3 and word.isupper() and notation.is_currency(word))


def _moment(text: str, locale: str | None) -> Readings | None:
    clock = _CLOCK.search(text) if ":" in text else None
    day = text[: clock.start()] if clock else text
    if clock and not day:
        seconds = int(_since_midnight(clock).total_seconds())
        value = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return Readings("measure", {}) if _has_zone(clock) else Readings("time", {"": value})
    if _CUT_YEAR.fullmatch(day) or (_MONTH_AND_YEAR.fullmatch(day) and notation.date_readings(f"1 {day}")):
        return Readings("measure", {})
    if not _YEAR_AND_MORE.search(day):
        return None
    days = notation.date_readings(day) or (notation.date_readings(day, locale) if locale else {})
    if not days:
        return None
    try:
        values: dict[str, str] = {order: _at(found, clock) for order, found in days.items()}
    except (OverflowError, ValueError):
        return None
    return Readings("date", _agreed(values), "UTC" if clock and _has_zone(clock) else "")


def _has_zone(clock: re.Match[str]) -> bool:
    return bool(clock["zone"] or clock["ahead"])


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour = int(clock["hour"])
    if half := clock["half"]:
        hour = hour % 12 + (12 if half.lower() == "pm" else 0)
    seconds = float((clock["second"] or "0") + (clock["part"] or ""))
    return timedelta(hours=hour, minutes=int(clock["minute"]), seconds=seconds)


def _at(day: date, clock: re.Match[str] | None) -> str:
    if not clock:
        return day.isoformat()
    moment = datetime.combine(day, time()) + _since_midnight(clock)
    zone = f"{clock['ahead'] or '+00'}:{clock['minutes_ahead'] or '00'}" if _has_zone(clock) else ""
    return datetime.fromisoformat(moment.isoformat(" ") + zone).isoformat(" ")
