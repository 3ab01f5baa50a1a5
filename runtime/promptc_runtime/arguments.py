"""From what a client sends to the values that templates use, and completion of typed text."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

from jinja2 import Undefined

from . import limits, notation
from .argument_types import TYPES, type_of, wanted
from .dates import parse_date, readings
from .errors import RequestError
from .model import Argument, SharedChoices
from .values import (
    NO_ITEMS,
    NO_TEXT,
    AmbiguousNumber,
    TypedText,
    digits_of,
    is_ambiguous,
    parse_boolean,
    parse_number,
    to_text,
)
from .words import closest, listed, quoted

_COMMAS = ",、，،"
_CURRENCY = "[$£¥₹\u20a0-\u20bf]"
_NUMBER_WITH_COMMAS = (
    rf"{_CURRENCY} ?\d++(?:,\d++)++",  # $1,200  €12,50  ₹1,20,000
    r"(?<![A-Za-z\d,.])[1-9]\d{0,2}(?:,\d{3})++(?!,?\d)",  # 1,200
    rf"(?<![A-Za-z\d,.])\d++,\d\d?(?= ?(?:{_CURRENCY}|%)| [^\W\d])",  # 12,50 €  1,5 kg
)
_DECIMAL_COMMA = r"(?<![A-Za-z\d,])\d++,\d++(?!,\d)"  # 1,5
_ITEM = re.compile(rf"(?:{'|'.join(_NUMBER_WITH_COMMAS)}|[^\W\d]++|[^{_COMMAS}])++")
_ITEM_WITH_DECIMAL_COMMA = re.compile(rf"(?:{_DECIMAL_COMMA}|[^\W\d]++|[^{_COMMAS}])++")
_THREE_DECIMALS = re.compile(r"[.\uff0e]\d{3}(?!\d)")
_CODES = re.compile(r"[1-9]\d\d(?:,[1-9]\d\d)++")
"""A whole line such as `101,102,103` is likelier a list than one number."""


def bind(prompt: str, arguments: Sequence[Argument], given: Mapping[str, object]) -> dict[str, Any]:
    """A value for every argument, or a `RequestError` that says what would work."""
    by_name = {argument["name"]: argument for argument in arguments}
    texts = {}
    for name, value in given.items():
        if name not in by_name:
            raise _unknown(prompt, str(name), list(by_name))
        texts[name] = value if isinstance(value, str) else _as_text(by_name[name], value)
    if sum(map(_size, texts, texts.values())) > limits.REQUEST_BYTES:
        raise RequestError(f"The arguments are larger than {limits.REQUEST_BYTES // limits.MIB} MiB. Send less text.")
    values = {}
    for name, argument in by_name.items():
        typed = texts.get(name, "")
        if typed and not typed.isspace():
            values[name] = convert(argument, typed)
            if "choices" not in argument and "locale" not in argument and _THREE_DECIMALS.search(typed):
                values[name] = _in_doubt(name, given[name], values[name])
        elif not argument["required"]:
            values[name] = when_left_out(argument)
    if missing := [a["name"] for a in arguments if a["required"] and _is_blank(values.get(a["name"]))]:
        what = "argument" if len(missing) == 1 else "arguments"
        message = f"The prompt `{prompt}` needs a value for the required {what} {listed(missing, 'and')}."
        raise RequestError(message, missing[0], missing=missing)
    return values


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, list) and not value)


def _as_text(argument: Argument, value: object) -> str:
    """A value from Python or JSON as a client would send it, so that one set of rules holds for both."""
    match type_of(argument), value:
        case _, None:
            return ""
        case "boolean", bool():
            return to_text(value)
        case "number", int() | float() | Decimal() | Fraction() if not isinstance(value, bool):
            return notation.with_decimal_mark(_digits(value), argument.get("locale"))
        case "date", date():
            return date.isoformat(value)
        case "list", list() | tuple() if all(isinstance(item, str | int | float | Decimal | date) for item in value):
            items = [_item_as_text(argument, item) for item in value]
            return json.dumps(items, ensure_ascii=False, default=str)
    raise _misfit(argument, wanted(argument))


def _item_as_text(argument: Argument, item: object) -> object:
    if isinstance(item, float | Decimal):
        return notation.with_decimal_mark(_digits(item), argument.get("locale"))
    return item


def _digits(number: float | Decimal | Fraction) -> str:
    """Without an exponent. What has far too many digits to be taken is not written out."""
    if isinstance(number, int | Fraction):
        return digits_of(number) if abs(number) < 10**limits.NUMBER_DIGITS else "too large"
    exact = Decimal(str(number))
    return f"{exact:f}" if abs(exact.adjusted()) <= limits.NUMBER_DIGITS else str(exact)


def _in_doubt(name: str, given: object, value: Any) -> Any:
    """Marks a value such as `120.000`, so that a template which calculates with it asks which number is meant.

    What was given as a number is never in doubt.
    """
    if isinstance(given, list | tuple):
        return [_in_doubt(name, *pair) for pair in zip(given, value, strict=True)]
    if not isinstance(given, str):
        return value
    if isinstance(value, list):
        return [TypedText(item, name) for item in value]
    if type(value) is str:
        return TypedText(value, name)
    if isinstance(value, int | Fraction) and is_ambiguous(given):
        return AmbiguousNumber(given.strip(), name)
    return value


def _size(name: str, typed: str) -> int:
    try:
        return len(typed.encode())
    except UnicodeEncodeError:
        raise RequestError.about(name, "must be given as Unicode text.") from None


def find_argument(prompt: str, arguments: Sequence[Argument], name: str) -> Argument:
    by_name = {argument["name"]: argument for argument in arguments}
    if name not in by_name:
        raise _unknown(prompt, name, list(by_name))
    return by_name[name]


def _unknown(prompt: str, name: str, names: list[str]) -> RequestError:
    guess = closest(name, names)
    hint = f" Did you mean `{guess}`?" if guess else ""
    takes = listed(names, "and") or "no arguments"
    return RequestError(f"The prompt `{prompt}` has no argument {quoted(name)}.{hint} It takes {takes}.", name)


def when_left_out(argument: Argument) -> Any:
    kind, default = type_of(argument), argument.get("default", "")
    if default.strip() or (default and kind == "text" and "choices" not in argument):
        return convert(argument, default)
    if kind in ("number", "date"):
        complaint = f"was left out, but this prompt calculates with it. Give it {TYPES[kind].noun}."
        return Undefined(complaint, exc=partial(RequestError.about, argument["name"]))  # type: ignore[arg-type]
    return {"text": NO_TEXT, "boolean": False, "list": NO_ITEMS}[kind]


def convert(argument: Argument, typed: str) -> Any:
    """The value that a template gets for this text."""
    kind, locale = type_of(argument), argument.get("locale")
    if kind == "list":
        return _choose_many(argument, typed) if "choices" in argument else split_list(typed, locale)
    if "choices" in argument:
        chosen = _choices_by_key(argument).get(choice_key(argument, typed))
        if chosen is None:
            raise _misfit(argument, listed(argument["choices"]))
        typed = chosen
    if kind == "text":
        return typed
    if (value := _parse(argument, typed)) is not None:
        return value
    if kind == "date" and (dates := readings(typed, locale)):
        complaint = f"must be a date with one reading, and this one is ambiguous. Write {listed(dates)}."
        raise RequestError.about(argument["name"], complaint, [*map(str, dates)])
    raise _misfit(argument, wanted(argument))


def _parse(argument: Argument, typed: str) -> object:
    """None if the text does not fit, and for the types that are not parsed."""
    match type_of(argument):
        case "number":
            return parse_number(typed, argument.get("locale"))
        case "date":
            return parse_date(typed, argument.get("locale"))
        case "boolean":
            return parse_boolean(typed)
    return None


def _misfit(argument: Argument, what: str) -> RequestError:
    return RequestError.about(argument["name"], f"must be {what}.")


def choice_key(argument: Argument, typed: str) -> object:
    """Two spellings are the same choice when this is equal."""
    value = _parse(argument, typed)
    return unicodedata.normalize("NFC", typed.strip().casefold()) if value is None else value


def _choices_by_key(argument: Argument) -> dict[object, str]:
    choices, kind = argument["choices"], f"{type_of(argument)} {argument.get('locale')}"
    memo = choices.memo if isinstance(choices, SharedChoices) else {}
    if kind not in memo:
        by_label = {choice_key(argument, label): choice for choice, label in argument.get("labels", {}).items()}
        memo[kind] = by_label | {choice_key(argument, choice): choice for choice in choices}
    return memo[kind]  # type: ignore[no-any-return]


def _choose_many(argument: Argument, typed: str) -> list[str]:
    """The choices settle whether a comma is part of an item."""
    by_key = _choices_by_key(argument)
    for items in (split_list(typed, argument.get("locale")), _stripped(typed.split(",")), [typed]):
        with suppress(KeyError):
            return [by_key[choice_key(argument, item)] for item in items]
    raise _misfit(argument, f"a list in which each item is {listed(argument['choices'])}")


def split_list(typed: str, locale: str | None = None) -> list[str]:
    """The items of a JSON array, of several lines, or of one line with commas."""
    typed = typed.strip()
    if typed.startswith("["):
        with suppress(ValueError, RecursionError):
            local = partial(notation.with_decimal_mark, locale=locale)
            items = json.loads(typed, parse_int=str, parse_float=local, parse_constant=str)
            if not any(isinstance(item, list | dict) for item in items):
                texts = [item if isinstance(item, str) else json.dumps(item) for item in items]
                "".join(texts).encode()  # JSON can spell half a character, which cannot be sent on
                return texts
    lines = re.split(r"[\r\n]+", typed)
    if len(lines) > 1:
        return _stripped(lines)
    if locale and "," in typed and notation.marks(locale).decimal == ",":
        return _stripped(_ITEM_WITH_DECIMAL_COMMA.findall(typed))
    return typed.split(",") if _CODES.fullmatch(typed) else _stripped(_ITEM.findall(typed))


def _stripped(parts: list[str]) -> list[str]:
    return [item for part in parts if (item := part.strip())]


def complete(argument: Argument, typed: str) -> list[str]:
    """The values that start with what was typed, and then those that contain it or whose label does."""
    kind = type_of(argument)
    options = argument.get("choices") or argument.get("suggestions") or TYPES[kind].offers
    done = ""
    if kind == "list":
        last = re.split(rf"[{_COMMAS}\n]", typed)[-1].lstrip()
        done, typed = typed[: len(typed) - len(last)], last
        taken = {item.casefold() for item in split_list(done)}
        options = [option for option in options if option.casefold() not in taken]
    word = typed.strip().casefold()
    labels = argument.get("labels", {})
    matches = [o for o in options if word in o.casefold() or word in labels.get(o, "").casefold()]
    return [done + option for option in sorted(matches, key=lambda option: not option.casefold().startswith(word))]
