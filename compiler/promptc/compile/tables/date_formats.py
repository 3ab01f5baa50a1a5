"""A workbook's date or time as its format shows it, except that a whole date is ISO and a clock has 24 hours."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache, partial
from itertools import groupby
from locale import windows_locale

from .grid import Moment
from .number_formats import literal, sections

_LETTERS = ("y", "m", "d", "h", "s")
_DURATION = re.compile(r"\[(?:h+|m+|s+)\]")
_CLOCK_OR_DATE = {":", ".", "/", "AM/PM", "yy", "yyyy", "mmm", "mmmm"}
_WORDS = re.compile(r'".*[A-Za-z]{3}.*"')
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_IN_NEXT_UNIT = {"h": 24, "m": 60, "s": 60}
_LANGUAGE = re.compile(r"\[\$[^-]*-([0-9a-f]+)\]")
_NUMBERS = {"d": "{0.day}", "dd": "{0:%d}", "m": "{0.month}", "mm": "{0:%m}", "y": "{0:%y}", "yy": "{0:%y}"}
_NAMES = {"ddd": "EEE", "dddd": "EEEE", "mmm": "LLL", "mmmm": "LLLL", "mmmmm": "LLLLL"}
"""As Babel's patterns."""


@lru_cache(maxsize=256)
def writer(code: str, locale: str | None, *, from_1904: bool) -> Callable[[float], Moment] | None:
    """None if the format is not that of a date or a time."""
    tokens: list[str] = []
    for letter, run in groupby(sections(code)[0], key=str.lower):
        alike = list(run)
        tokens += [letter * len(alike)] if letter in _LETTERS else alike
    letters = {token[0] for token in tokens if token[0] in _LETTERS and token[0] == token[-1]}
    places = tokens.count("0") if "s" in letters else 0
    is_in_words = any(token.startswith('"') for token in tokens) and _CLOCK_OR_DATE.isdisjoint(tokens)
    if is_in_words and ("h" in letters or any(_DURATION.fullmatch(token.lower()) for token in tokens)):
        return partial(_in_words, tokens)
    for token in map(str.lower, tokens):
        if _DURATION.fullmatch(token):
            return partial(_duration, token[1], letters)
        if language := _LANGUAGE.fullmatch(token):
            locale = windows_locale.get(int(language[1], 16) & 0xFFFF, locale)
    if not letters:
        return None
    return partial(_moment, tokens, letters, places, locale or "en", from_1904)


def _cell(text: str, value: str) -> Moment:
    cell = Moment(text)
    cell.value = value
    return cell


def _duration(unit: str, letters: set[str], days: float) -> Moment:
    seconds = round(abs(days) * 86400)
    sign = "-" if days < 0 else ""
    clock = seconds // 3600, seconds // 60 % 60, seconds % 60
    parts = {"h": clock, "m": divmod(seconds, 60), "s": (seconds,)}[unit]
    if "s" not in letters and unit != "s":
        parts = parts[:-1]
    text = ":".join([str(parts[0]), *(f"{part:02}" for part in parts[1:])])
    return _cell(sign + text, sign + "{}:{:02}:{:02}".format(*clock))


def _in_words(tokens: list[str], days: float) -> Moment:
    """A length of time such as `1h 30m` or `90 min`. A part in brackets counts on past its next unit."""
    seconds, parts = round(abs(days) * 86400), ["-" if days < 0 else ""]
    for token in tokens:
        letters = token.strip("[]").lower()
        if letters[:1] not in _SECONDS or letters.strip(letters[0]):
            parts.append(literal(token))
            continue
        count = seconds // _SECONDS[letters[0]]
        if token[0] in _IN_NEXT_UNIT:
            count %= _IN_NEXT_UNIT[token[0]]
        parts.append(str(count).zfill(len(letters)))
    return _cell("".join(parts).strip(), _duration("h", set(), days).value)


def _moment(tokens: list[str], letters: set[str], places: int, locale: str, from_1904: bool, days: float) -> Moment:
    # Excel counts a 29 February 1900 that never was.
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if days < 60 else 30)
    moment = start + timedelta(seconds=round(days * 86400, places))
    if not letters & {"h", "s"}:
        return _cell(_day(tokens, moment, locale), moment.date().isoformat())
    time = f"{moment:%H:%M}"
    if "s" in letters:
        time = f"{moment:%H:%M:%S.%f}"[: 9 + places].rstrip(".")
    if tokens[-1].startswith('"') and tokens[-1].isascii():  # such as a time zone
        time = f"{time} {literal(tokens[-1]).strip()}"
    if not letters & {"y", "d"}:
        return _cell(time, moment.time().isoformat())
    clock = next(n for n, token in enumerate(tokens) if token[0] in "hs")
    day = _day(tokens[:clock], moment, locale) or moment.date().isoformat()
    return _cell(f"{day} {time}", moment.isoformat(" "))


def _day(tokens: list[str], moment: datetime, locale: str) -> str:
    """The day as it is shown. If that is a whole date, it is ISO, with any words and weekday beside it."""
    parts = [n for n, token in enumerate(tokens) if token[0] in "ym" or token in ("d", "dd", "e")]
    if len(parts) < 3:
        return "".join(_part(token, moment, locale) for token in tokens).strip()
    before = "".join(_part(token, moment, locale) for token in tokens[: parts[0]])
    weekdays = [_part(token, moment, locale) for token in tokens[parts[0] :] if token in ("ddd", "dddd")]
    after = [literal(token).strip() for token in tokens[parts[-1] :] if _WORDS.fullmatch(token)]
    return " ".join([before.lstrip("gG ") + moment.date().isoformat(), *weekdays, *after])


def _part(token: str, moment: datetime, locale: str) -> str:
    if token in _NUMBERS:
        return _NUMBERS[token].format(moment)
    if token in _NAMES:
        from babel import UnknownLocaleError
        from babel.dates import format_date

        try:
            return format_date(moment, _NAMES[token], locale.replace("-", "_"))
        except UnknownLocaleError:
            return format_date(moment, _NAMES[token], "en")
    return str(moment.year) if token.startswith("yyy") else literal(token)
