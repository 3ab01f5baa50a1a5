"""How numbers and dates are written: every reading of a text, and a value as text, in a locale or in none.

A locale is a tag such as `de-DE`. Babel is slow to import, so only the functions that need its data import it.
"""

import re
import unicodedata
from contextlib import suppress
from contextvars import ContextVar
from datetime import date
from decimal import Decimal, localcontext
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from . import limits
from .words import without_accents

if TYPE_CHECKING:
    from babel import Locale

Order = Literal["day first", "month first"]

DATE_STYLES = ("short", "long")
CURRENCY_WORDS = {
    **dict.fromkeys(("Fr", "SFr"), ("CHF",)),
    "Rs": ("INR", "LKR", "MUR", "NPR", "PKR"),
    "Euro": ("EUR",),
    "kr": ("DKK", "ISK", "NOK", "SEK"),
    "zł": ("PLN",),
    "Kč": ("CZK",),
    "Ft": ("HUF",),
    "円": ("JPY",),
    "元": ("CNY", "HKD", "TWD"),
}
"""The currencies that each word beside an amount can stand for."""

current: ContextVar[str | None] = ContextVar("locale", default=None)
"""The locale of the prompt that is being rendered."""

_LONGEST = 60
_DIRECTION_MARKS = "\u200e\u200f\u061c"
_LOOKALIKES = str.maketrans(
    "\uff0e\uff0c\uff0b\uff0d\uff0f\u2212\u2019\xa0\u202f\u2009", ".,+-/-'   ", _DIRECTION_MARKS
)
_TAG = re.compile(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?", re.IGNORECASE | re.ASCII)

_LANGUAGES = ("en", "de", "de-AT", "fr", "es", "it", "pt", "nl")
"""Those whose months are understood where there is no locale."""
_FILLERS = {"st", "nd", "rd", "th", "er", "o", "of", "the", "de", "del", "le", *"年月日년월일"}
_WORD = r"[^\d\s.,/-]+"


def known_locale(typed: str) -> str | None:
    """The tag of the locale that `typed` names, in its usual spelling. None if there is no such locale."""
    from babel import UnknownLocaleError

    tag = typed.strip().replace("_", "-")
    if not _TAG.fullmatch(tag):
        return None
    try:
        found = _data(tag)
    except (UnknownLocaleError, ValueError):
        return None
    if found.territory and not tag.upper().endswith(f"-{found.territory}"):  # Babel took another region's
        return None
    script = found.script if found.script and found.script.lower() in tag.lower() else None
    return "-".join(filter(None, (found.language, script, found.territory if "-" in tag else None)))


@cache
def _data(locale: str | None) -> "Locale":
    from babel import Locale

    return Locale.parse(locale or "en", sep="-")


def _plain(text: str) -> str:
    """The text with ASCII digits and marks. One that is too long to be a number or a date becomes empty."""
    text = text.strip()
    if len(text) > _LONGEST:
        return ""
    if text.isascii():
        return text
    return "".join(str(unicodedata.decimal(sign, sign)) for sign in text.translate(_LOOKALIKES))


class Marks(NamedTuple):
    """One way to write numbers. `group_size` is that of all groups but the last: 2 in India's `1,20,000`."""

    decimal: str
    groups: str
    group_size: int = 3


_WITHOUT_LOCALE = (Marks(".", ",' "), Marks(",", ".' "), Marks(".", ",", 2))
PLAIN = Marks(".", "")


@cache
def marks(locale: str) -> Marks:
    """A locale's marks. A space may separate thousands in any."""
    data = _data(locale)
    symbols = data.number_symbols["latn"]
    groups = symbols["group"] + symbols.get("currencyGroup", "") + " "
    return Marks(symbols["decimal"], groups.translate(_LOOKALIKES), data.decimal_formats[None].grouping[1])


@cache
def _number_pattern(way: Marks) -> re.Pattern[str]:
    wholes = ["[0-9]*"]
    for mark in map(re.escape, way.groups):
        for size in {3, way.group_size}:
            wholes.append(f"[1-9][0-9]{{0,{size - 1}}}(?:{mark}[0-9]{{{size}}})*{mark}[0-9]{{3}}")
    return re.compile(f"([+-]?)({'|'.join(wholes)})(?:{re.escape(way.decimal)}([0-9]*))?")


def read_number(text: str, way: Marks) -> Decimal | None:
    """The number that digits, a sign and these marks spell. None if the text is anything else."""
    match = _number_pattern(way).fullmatch(_plain(text))
    if not match:
        return None
    sign, grouped, fraction = match.groups("")
    whole = "".join(filter(str.isdigit, grouped))
    if not 0 < len(whole + fraction) <= limits.NUMBER_DIGITS:
        return None
    return Decimal(f"{sign}{whole}.{fraction}")


def number_readings(text: str, locale: str | None = None) -> dict[str, Decimal]:
    """What a text means with each decimal mark that it fits. With a locale, only that locale's mark is tried.

    Without one, `12` has the same value under `.` and `,`, and `12.345` has two values.
    """
    ways = (marks(locale),) if locale else _WITHOUT_LOCALE
    return {way.decimal: number for way in ways if (number := read_number(text, way)) is not None}


def clear_spellings(text: str) -> list[str]:
    """How to write each reading of a number such as `12.345`, so that it has only that one without a locale."""
    spellings = []
    for number in sorted(number_readings(text).values(), key=abs, reverse=True):
        digits = f"{number.normalize():f}"
        if len(set(number_readings(digits).values())) > 1:
            digits += "0"
        spellings.append(digits)
    return spellings


def with_decimal_mark(digits: str, locale: str | None) -> str:
    """A number that is written with a `.`, with the locale's mark in its place."""
    if locale and "." in digits:
        return digits.replace(".", marks(locale).decimal)
    return digits


def format_grouped(number: Decimal, locale: str) -> str:
    """A number with the locale's marks, and exactly the decimals that it has."""
    whole, _, fraction = f"{number.copy_abs():f}".partition(".")
    text = _grouped(whole, locale)
    if fraction:
        text += marks(locale).decimal + fraction
    return f"-{text}" if number < 0 else text


def _grouped(digits: str, locale: str | None) -> str:
    """Babel's own grouping takes the apostrophes of Switzerland's `1'234'567` for quotes, and drops them."""
    data = _data(locale)
    return grouped(digits, data.number_symbols["latn"]["group"], data.decimal_formats[None].grouping[1])


def grouped(digits: str, mark: str, group_size: int) -> str:
    """Digits with a mark before the last three, and before each group further left."""
    groups, rest = [digits[-3:]], digits[:-3]
    while rest:
        groups.insert(0, rest[-group_size:])
        rest = rest[:-group_size]
    return mark.join(groups)


def is_currency(code: object) -> bool:
    return isinstance(code, str) and code in _data(None).currencies


def other_currency(amount: str, code: str, locale: str | None) -> str | None:
    """A mark in an amount's text with which the currency `code` is not written, such as `$` or `Rs` for `EUR`."""
    own = " ".join([code, *(_data(each).currency_symbols.get(code, "") for each in (None, locale))])
    signs = [sign for sign in amount if unicodedata.category(sign) == "Sc"]
    codes = filter(is_currency, re.findall("[A-Z]{3}", amount))
    dollars = [mark for mark in re.findall(r"\b[A-Z]{1,2}\$", amount) if not code.startswith(mark[:-1])]
    words = [word for word in re.findall(r"[^\W\d]+", amount) if code not in CURRENCY_WORDS.get(word, [code])]
    return next((mark for mark in (*dollars, *signs, *codes, *words) if mark not in own), None)


def currency_places(code: str) -> int:
    from babel.numbers import get_currency_precision

    return get_currency_precision(code)


def format_money(amount: Decimal, code: str, locale: str | None) -> str:
    """An amount with its currency. Round it to `currency_places` first, since Babel takes halves to the even digit."""
    from babel.numbers import format_currency

    with localcontext(prec=len(amount.as_tuple().digits) + 10):
        text = format_currency(amount, code, locale=_data(locale), group_separator=False)
    return re.sub("[0-9]+", lambda whole: _grouped(whole[0], locale), text, count=1)


def format_date(day: date, style: str, locale: str | None) -> str:
    """A date in one of `DATE_STYLES`, always with its whole year.

    Without a locale a short date names its month, since `4/3/2027` would have two readings.
    """
    from babel import dates

    if style == "short" and not locale:
        style = "medium"
    pattern = _data(locale).date_formats[style].pattern
    return dates.format_date(day, re.sub(r"\by+|y+\b", "yyyy", pattern), _data(locale))


def date_readings(text: str, locale: str | None = None) -> dict[Order, date]:
    """What a text means in each order that it fits. The year must have its four digits.

    `2027-03-04` and `4 March 2027` have the same value in both orders. With a locale, a date that is all digits must
    fit that locale's order.
    """
    plain = _plain(text)
    if "W" not in plain:  # Python takes a week, `2027-W10`, for its Monday
        with suppress(ValueError):
            return _in_any_order(date.fromisoformat(plain))
    parts = re.findall(rf"\d+|{_WORD}", _folded(plain))
    numbers = [part for part in parts if part.isdecimal()]
    if len(numbers) not in (2, 3) or sorted(map(len, numbers))[-2:] not in ([1, 4], [2, 4]):
        return {}
    words = [part for part in parts if not part.isdecimal() and part not in _FILLERS]
    if words and locale and (day := _as_printed(plain, numbers, locale)):
        return _in_any_order(day)
    if len(numbers) == 3:
        found = _from_digits(numbers, plain, locale)
    else:
        found = _from_month_name(numbers, words.pop() if words else "", locale)
    for weekday in words:
        found = {order: day for order, day in found.items() if day.weekday() in _named(weekday, "days", locale)}
    return found


def _as_printed(text: str, numbers: list[str], locale: str) -> date | None:
    """The date that the locale prints as this text, whatever words it puts round the numbers."""
    year = int(max(numbers, key=len))
    days = [_date(year, month, int(number)) for month in range(1, 13) for number in set(numbers)]
    printed = {day for day in days if day for style in DATE_STYLES if _plain(format_date(day, style, locale)) == text}
    return printed.pop() if len(printed) == 1 else None


def _in_any_order(day: date | None) -> dict[Order, date]:
    return {"day first": day, "month first": day} if day else {}


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _from_digits(numbers: list[str], text: str, locale: str | None) -> dict[Order, date]:
    if len(numbers[0]) == 4:
        return _in_any_order(_date(*map(int, numbers)))
    if len(numbers[2]) != 4:
        return {}
    first, second, year = map(int, numbers)
    both: dict[Order, date | None] = {
        "day first": _date(year, second, first),
        "month first": _date(year, first, second),
    }
    found = {order: day for order, day in both.items() if day}
    if not locale or not (own := _digit_order(locale)):
        return found
    order, separators = own
    if order not in found:
        return {}
    if any(separator in text for separator in separators):
        return {order: found[order]}
    return found  # such as `03.04.2027` in the United States: whoever wrote that follows another convention


@cache
def _digit_order(locale: str) -> tuple[Order, str] | None:
    """The order of a locale's short dates, and the marks that may be between their parts. None if the year is first."""
    pattern = _data(locale).date_formats["short"].pattern
    if pattern.startswith("y"):
        return None
    separators = "".join(mark for mark in "./-" if mark in pattern)
    if "/" in separators:  # Windows writes India's dates as 03-04-2027
        separators += "-"
    if pattern.index("d") < pattern.index("M"):
        return "day first", separators + "."
    return "month first", separators


def _from_month_name(numbers: list[str], word: str, locale: str | None) -> dict[Order, date]:
    day, year = map(int, sorted(numbers, key=len))
    months = _named(word, "months", locale)
    return _in_any_order(_date(year, months.pop(), day)) if len(months) == 1 else {}


def _folded(text: str) -> str:
    """In small letters and without accents. Germans also write March as `Maerz`, and their Excel as `Mrz`."""
    return without_accents(text.lower().replace("maerz", "marz").replace("mrz", "marz"))


@cache
def _names(kind: str, locale: str) -> dict[str, int]:
    """The number of each of a locale's `months` or `days`, by all of its spellings."""
    calendar = getattr(_data(locale), kind)
    numbers = {}
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for number, name in calendar[context][width].items():
                numbers[_folded(name).rstrip(".")] = number
    return numbers


def _named(word: str, kind: str, locale: str | None) -> set[int]:
    """The numbers of the `months` or `days` that `word` names or abbreviates."""
    languages = (locale, "en") if locale else _LANGUAGES
    if word and word in _names(kind, languages[0]):
        return {_names(kind, languages[0])[word]}
    if len(word) < 3:
        return set()
    return {n for language in languages for name, n in _names(kind, language).items() if name.startswith(word)}
