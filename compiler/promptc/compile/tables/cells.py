"""Every reading of one cell's text as a number, a date or a time. `columns` chooses among them."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Context, Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from promptc_runtime import notation

from .grid import Moment, Number

Kind = Literal["number", "date", "time", "measure"]
"""A measure is an amount whose order we cannot tell, such as `2k`, `from 5`, `Mar 2027`, or `5 kg` beside `300 g`."""

POINT, COMMA, DAY_FIRST, MONTH_FIRST = "decimal point", "decimal comma", "day first", "month first"
CONVENTIONS: dict[Kind, tuple[str, ...]] = {"number": (POINT, COMMA), "date": (DAY_FIRST, MONTH_FIRST)}
BY_MARK = {".": POINT, ",": COMMA}

_LONGEST = 60
_EXACT = Context(prec=2 * _LONGEST)
_LOOKALIKES = str.maketrans("\u2212\u2013\u2014\uff0d\uff0e\uff0c\uff05", "----.,%")
_AS_ONES = bytes.maketrans(b"023456789", b"1" * 9)
_DIGIT = re.compile(r"\d")
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(?:([.,])[0-9]{1,2})?")
_AMOUNT = re.compile(
    r"(?P<before>\D{0,8}?)(?P<digits>[.,]?\d(?:[\d.,'\u2019\s]*\d)?)(?P<exponent>[Ee][-+]\d\d?)?(?P<after>\D{0,24})"
)
_CLOCK = re.compile(
    r"(?:^|,?[ T])(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?P<part>\.\d+)?)?"
    r"\s?(?:(?P<half>[ap])\.?m\.?|Uhr|hrs)?\s?(?P<zone>Z|UTC|GMT)?(?:(?P<ahead>[+-]\d\d):?(?P<minutes_ahead>\d\d)?)?$",
    re.IGNORECASE,
)
_NO_CENTS = re.compile(r"[.,/]-{1,2}")
"""As in Germany's `12,-`, Switzerland's `12.-` and India's `12/-`."""
_PER = re.compile(r"/|\b(?:per|pro) ")
_RANGE_OR_FRACTION = re.compile(r"(?:\d+ )?\d{1,3} ?[-\u2013/] ?\d{1,4}")
_TWO_PARTS = re.compile(r"\d\D+\d|\W\d{4}$")
"""All that `_moment` reads have this."""
_CUT_YEAR = re.compile(r"\d\d?([./-])\d\d?\1\d\d|\d\d?[- ][A-Za-z]{3}[- ]\d\d")
_QUARTER = re.compile(r"[QH][1-4][ /-](?:FY)?(?:19|20)?\d\d")
_MONTH = r"(?:jan|feb|m[aä]r|mrz|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_MONTH_AND_NUMBER = re.compile(rf"{_MONTH}[ -]\d\d?|\d\d?\.? {_MONTH}", re.IGNORECASE)
"""As Excel saves `Mar-27` and `04. Mrz`. It spares cells such as `Tier 2` the loading of Babel."""
_MONTH_AND_YEAR = re.compile(r"[^\W\d]{3,}\.?[ -](?:19|20)\d\d")
_YEAR_AND_MORE = re.compile(r"\d{4}\D+\d|\d\D+\d{4}")
_ACCOUNTING_ZERO = re.compile(r"(\S{1,4}?) *-|- +(\S{1,4})")
"""A dash beside a currency."""
_SAME_CURRENCY = {
    **dict.fromkeys(("Fr", "Fr.", "SFr."), "CHF"),
    **dict.fromkeys(("Rs", "Rs.", "INR"), "₹"),
    **dict.fromkeys(("EUR", "Euro"), "€"),
}
_LIMITS = ("<", ">", "≤", "≥", "<=", ">=", "~", "from", "up to", "over", "under", "ab", "bis", "ca.", "max.", "min.")
_UNITS = {
    *("kg", "g", "mg", "lb", "lbs", "oz", "mm", "cm", "km", "ft", "l", "ml", "m²", "m³", "kw", "kwh", "mb", "gb", "tb"),
    *("h", "min", "hours", "days", "weeks", "months", "years", "pcs", "std.", "tage", "wochen", "monate", "stk."),
}
"""Any other word may multiply its number, as `k`, `Mio` and `lakh` do."""


class Readings(NamedTuple):
    kind: Kind
    values: Mapping[str, str]
    """The value under each convention that the text fits. One that needs no convention has the key ""."""
    unit: str = ""
    """Cells that differ in it cannot be put in order."""

    def under(self, convention: str) -> str:
        """Its value, or "" if it has none under this convention."""
        return self.values.get("") or self.values.get(convention, "")


class _Affixes(NamedTuple):
    """What the text before and after a number's digits says."""

    kind: Kind
    unit: str = ""
    factor: Decimal | None = None
    """None if the digits do not tell the value."""


def read(cell: str, locale: str | None) -> Readings | None:
    """None for plain text. The locale only names the months."""
    if isinstance(cell, Number):
        unit = _unit_in(cell.strip("0123456789.,"))
        return Readings("number", {"": f"{cell.number:.15g}"}, unit)  # past these digits is only binary noise
    if isinstance(cell, Moment):
        return Readings("time" if ":" in cell.value[:10] else "date", {"": cell.value})
    text = cell.strip()
    if plain := _PLAIN_NUMBER.fullmatch(text):  # most cells are spared a closer look
        return Readings("number", {BY_MARK.get(plain[1], ""): text.replace(",", ".")})
    if (zero := _ACCOUNTING_ZERO.fullmatch(text)) and _is_currency(zero[1] or zero[2]):
        return Readings("number", {"": "0"})
    if len(text) > _LONGEST or not _DIGIT.search(text) or _is_text(text.encode().translate(_AS_ONES)):
        return None
    return _amount(text) or _moment(text, locale)


@lru_cache(maxsize=1024)
def _is_text(pattern: bytes) -> bool:
    """Whether no cell of this pattern, such as `SKU-111`, has a value. It spares a column of codes a closer look."""
    text = pattern.decode()
    return not (_amount(text) or _TWO_PARTS.search(text) or _MONTH_AND_NUMBER.fullmatch(text))


def _agreed(values: dict[str, str]) -> dict[str, str]:
    """Readings that are all the same are one that needs no convention."""
    first, *others = values.values()
    return {"": first} if others == [first] else values


def _currency_signs(text: str) -> str:
    return text and "".join(sign for sign in text if unicodedata.category(sign) == "Sc")


@lru_cache(maxsize=256)
def _unit_in(text: str) -> str:
    """The currency or the unit that a workbook's format puts beside a number."""
    words = re.findall(r"[^\W\d]+", text)
    units = [word for word in words if word.lower() in _UNITS or _is_currency(word)]
    return _currency_signs(text) + "".join(_SAME_CURRENCY.get(unit, unit) for unit in units)


def _amount(text: str) -> Readings | None:
    match = _AMOUNT.fullmatch(text if text.isascii() else text.translate(_LOOKALIKES))
    if not match:
        return None
    before, digits, exponent, after = match.groups()
    if before[-1:] == "-" and before[:-1].isalpha() and digits.isdigit():  # a code such as `PEN-001`
        return None
    affixes = _affixes(before, after)
    if not affixes or not (numbers := notation.number_readings(digits)):
        return None
    if affixes.factor is None:
        return Readings("measure", {})
    factor = affixes.factor.scaleb(int(exponent[1:])) if exponent else affixes.factor
    values = {
        BY_MARK[mark]: f"{_EXACT.multiply(number, factor).normalize(_EXACT):f}" for mark, number in numbers.items()
    }
    return Readings(affixes.kind, _agreed(values), affixes.unit)


@lru_cache(maxsize=256)
def _affixes(before: str, after: str) -> _Affixes | None:
    """None if they make the cell plain text."""
    if no_cents := _NO_CENTS.match(after):
        after = after[no_cents.end() :]
    before, after = before.strip(), after.strip()
    if any(before.lower().startswith(word) and _is_currency_or_empty(before[len(word) :].strip()) for word in _LIMITS):
        return _Affixes("measure")
    is_negative = "-" in (before[:1], before[-1:], after[:1], after[-1:])
    if "(" in before and ")" in after:  # as accountants write a loss
        is_negative, before, after = True, before.replace("(", ""), after.replace(")", "")
    before, after = before.strip("+- "), after.strip("- ")
    sign = Decimal(-1 if is_negative else 1)
    if not _is_currency_or_empty(before):
        return None
    if after == "%":
        return _Affixes("number", "", sign / 100)
    if not after or _is_currency(after):
        return _Affixes("number", _SAME_CURRENCY.get(before or after, before or after), sign)
    currency, *rates = _PER.split(after)
    if after.lower() in _UNITS or (rates and _is_currency_or_empty(currency.strip())):
        return _Affixes("measure", before + after, sign)
    words = after.lower().split()
    return _Affixes("measure") if len(words) == 1 or words[-1] in _UNITS or _currency_signs(before + after) else None


def _is_currency_or_empty(word: str) -> bool:
    return not word or _is_currency(word)


def _is_currency(word: str) -> bool:
    """Such as `€`, `US$` or `CHF`. `T€` and `k$` are thousands."""
    if unicodedata.category(word[-1]) == "Sc":
        country = word[:-1]
        return not country or (word[-1] != "€" and country.isupper() and country not in ("K", "M", "T", "B"))
    is_known = word in _SAME_CURRENCY or word.removesuffix(".") in notation.CURRENCY_WORDS
    return is_known or (len(word) == 3 and word.isupper() and notation.is_currency(word))


def _moment(text: str, locale: str | None) -> Readings | None:
    if _RANGE_OR_FRACTION.fullmatch(text):
        return Readings("measure", {})
    clock = _CLOCK.search(text) if ":" in text else None
    day = text[: clock.start()] if clock else text
    if clock and not day:
        seconds = int(_since_midnight(clock).total_seconds())
        value = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return Readings("measure", {}) if _has_zone(clock) else Readings("time", {"": value})
    if is_part_of_a_date(day):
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


def is_part_of_a_date(text: str) -> bool:
    if _MONTH_AND_YEAR.fullmatch(text):
        return bool(notation.date_readings(f"1 {text}"))
    if _MONTH_AND_NUMBER.fullmatch(text):
        return bool(notation.date_readings(re.sub(r"\d+", "1", text) + " 2000"))
    return bool(_CUT_YEAR.fullmatch(text) or _QUARTER.fullmatch(text))


def _has_zone(clock: re.Match[str]) -> bool:
    return bool(clock["zone"] or clock["ahead"])


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour = int(clock["hour"])
    if half := clock["half"]:
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    seconds = float((clock["second"] or "0") + (clock["part"] or ""))
    return timedelta(hours=hour, minutes=int(clock["minute"]), seconds=seconds)


def _at(day: date, clock: re.Match[str] | None) -> str:
    if not clock:
        return day.isoformat()
    moment = datetime.combine(day, time()) + _since_midnight(clock)
    zone = f"{clock['ahead'] or '+00'}:{clock['minutes_ahead'] or '00'}" if _has_zone(clock) else ""
    return datetime.fromisoformat(moment.isoformat(" ") + zone).isoformat(" ")
