"""All that a template may call. The compiler checks names against these tables, and the sandbox has no others."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import reduce, wraps
from typing import Any

from jinja2 import Undefined, nodes, pass_context
from jinja2.filters import FILTERS as JINJA_FILTERS
from jinja2.filters import make_attrgetter
from jinja2.runtime import Context
from jinja2.tests import TESTS as JINJA_TESTS

from ..tables import ranked
from ..values import NO_TEXT, cut_from, is_left_out, to_text
from . import formatting
from .arithmetic import calculate, number, round_number, to_number
from .budget import ITEM, reserve, size, spend

Function = Callable[..., Any]

NODES = frozenset(
    getattr(nodes, name)
    for name in """Template Output TemplateData If For Assign AssignBlock With FilterBlock Macro Include Import
    FromImport Name Const Tuple List Dict Pair Keyword CondExpr Filter Test Call Getitem Getattr Slice Concat Compare
    Operand Add Sub Mul Div FloorDiv Mod Pow And Or Not Neg Pos""".split()  # noqa: SIM905
)
LOOP_KEYS = (
    *("index", "index0", "revindex", "revindex0", "first", "last", "length"),
    *("depth", "depth0", "previtem", "nextitem", "cycle", "changed"),
)
MAPPING_METHODS = ("get", "items", "keys", "values")


def concat(parts: Iterable[str], separator: str = "") -> str:
    texts = list(parts)
    reserve(sum(map(len, texts)) + len(separator) * len(texts))
    return separator.join(texts)


# Forecasts. Each takes the arguments of the function it guards, and bounds the memory or work that the call needs.


def _no_growth(*_: Any, **__: Any) -> int:
    return 0


def _word_by_word(text: str, *_: Any, **__: Any) -> int:
    return 4 * len(text)


def _padded(text: str, width: int = 80, *_: Any) -> int:
    return width


def _searched(text: str, other: str | None = None, *_: Any, chars: str | None = None) -> int:
    return len(text) * len(other or chars or "") // 256


def _line_count(text: str) -> int:
    return 1 + sum(map(text.count, "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"))


def _indented(text: str, width: int | str = 4, *_: Any, **__: Any) -> int:
    lines = _line_count(text)
    return max(lines * ITEM, len(text) + lines * (len(width) if isinstance(width, str) else width))


def _replaced(text: str, old: Any, new: Any, count: int | None = None) -> int:
    times = text.count(to_text(old))
    if count is not None and count >= 0:
        times = min(times, count)
    return len(text) + times * len(to_text(new))


def _split(text: str, sep: str | None = None, maxsplit: int = -1) -> int:
    return max(ITEM * text.count(sep), _searched(text, sep)) if sep else 4 * len(text)


def _wrapped(
    text: str, width: int = 79, break_long_words: bool = True, wrapstring: str = "", *_: Any, **__: Any
) -> int:
    # Breaking a long word takes time that grows with the square of its length.
    slowest = sum(len(word) ** 2 for word in re.findall(r"\S{1000,}", text)) // (256 * max(width, 1))
    return max(slowest, len(text) * (4 + 2 * len(wrapstring or "") // max(width, 1)))


def _grouped(value: Any, count: int = 0, fill_with: Any = None, *, linecount: int = 0, slices: int = 0) -> int:
    return (count or linecount or slices) * (4 * ITEM + size(fill_with))


def _each(names: str, function: Function) -> dict[str, Function]:
    return dict.fromkeys(names.split(), function)


TEXT_METHODS: dict[str, Function] = {
    **_each("lower upper title capitalize casefold swapcase", _no_growth),
    **_each("startswith endswith count find index removeprefix removesuffix", _no_growth),
    **_each("isdigit isnumeric isalpha isalnum islower isupper isspace istitle", _no_growth),
    **_each("strip lstrip rstrip partition rpartition rfind", _searched),
    **_each("center ljust rjust zfill", _padded),
    **_each("split rsplit", _split),
    "splitlines": lambda text, *_, **__: ITEM * _line_count(text),
    "replace": _replaced,
    "join": _no_growth,
}


def call_method(owner: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    if isinstance(owner, dict):
        result = getattr(owner, name)(*args, **kwargs)
        return result if name == "get" else spend(list(result))
    if name == "join":
        return spend(concat(map(to_text, _items(*args)), owner))
    reserve(TEXT_METHODS[name](owner, *args, **kwargs))
    result = _replace(owner, *args, **kwargs) if name == "replace" else getattr(owner, name)(*args, **kwargs)
    return cut_from(owner, spend(result))


def _items(value: Any) -> Any:
    if isinstance(value, str):
        reserve(2 * ITEM * len(value))
    return value


def _same(value: Any) -> Any:
    return value


def _filter(function: Function, prepare: Function = _same, forecast: Function = _no_growth) -> Function:
    """`function` on a budget. Taking the context also keeps Jinja from calling it while compiling."""

    @pass_context
    def guarded(context: Context, given: Any, /, *args: Any, **kwargs: Any) -> Any:
        value = prepare(given)
        reserve(forecast(value, *args, **kwargs))
        result = context.call(function, value, *args, **kwargs)
        if isinstance(result, Iterator):
            result = list(result)
        # Jinja returns HTML-safe strings from a few filters, and those would escape whatever is joined to them.
        if isinstance(result, str) and hasattr(result, "__html__"):
            result = str.__str__(result)
        return result if result is given else cut_from(given, spend(result))

    guarded.__wrapped__ = function  # type: ignore[attr-defined]
    return guarded


def _default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    return default_value if is_left_out(value) or (boolean and not value) else value


def _replace(text: str, old: Any, new: Any, count: int | None = None) -> str:
    return text.replace(to_text(old), to_text(new), -1 if count is None else count)


def _striptags(text: str) -> str:
    """Jinja's copies the whole text for each tag."""
    return html.unescape(" ".join(re.sub(r"(?s)<!--(?:(?!<!--).)*?-->|<[^<>]*>", "", text).split()))


def _query(value: Any) -> Any:
    """What `urlencode` is given: pairs of texts, or one text."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list) and value and all(isinstance(item, list | tuple) for item in value):
        return [(to_text(key), to_text(item)) for key, item in value]
    return to_text(value)


def _format(value: str, /, *args: Any, **kwargs: Any) -> str:
    return formatting.percent_format(value, kwargs or args)


@pass_context
def _join(context: Context, value: Any, d: Any = "", attribute: Any = None) -> str:
    return concat(map(to_text, _pick(context, value, attribute)), to_text(d))


@pass_context
def _sum(context: Context, value: Any, attribute: Any = None, start: Any = 0) -> Any:
    """Blanks are passed over, as in a spreadsheet. A sum of nothing but blanks is blank."""
    items = list(_pick(context, value, attribute))
    filled = [item for item in items if not (item is NO_TEXT or type(item) is Undefined)]
    if items and not filled and not start:
        return to_number(NO_TEXT)
    return reduce(lambda total, item: calculate("+", total, number(item)), filled, start)


def _pick(context: Context, items: Any, attribute: Any) -> Any:
    return items if attribute is None else map(make_attrgetter(context.environment, attribute), items)


def _int(value: Any, default: Any = None) -> Any:
    converted = to_number(value, default)
    return converted if isinstance(converted, Undefined) else int(converted)


def _tojson(value: Any, indent: int | None = None) -> str:
    def plain(other: Any) -> Any:
        return float(other) if isinstance(other, Fraction) else to_text(other) or None

    reserve(indent or 0)
    parts, total = [], 0
    for part in json.JSONEncoder(ensure_ascii=False, indent=indent, default=plain).iterencode(value):
        total += len(part)
        reserve(total)
        parts.append(part)
    return "".join(parts)


def make_range(bounds: list[Any]) -> list[int]:
    numbers = range(*map(number, bounds))  # type: ignore[arg-type]
    reserve(ITEM * len(numbers))
    return spend(list(numbers))


def _from_jinja(names: str, prepare: Function, forecast: Function = _no_growth) -> dict[str, Function]:
    return {name: _filter(JINJA_FILTERS[name], prepare, forecast) for name in names.split()}


def _ordering(name: str) -> Function:
    """Jinja's `sort`, `min` or `max`, which would order a column of numbers or dates as text."""
    jinja = JINJA_FILTERS[name]
    by_position = ("reverse", "case_sensitive", "attribute") if name == "sort" else ("case_sensitive", "attribute")

    @pass_context
    @wraps(jinja, updated=())
    def ordered(context: Context, value: Any, /, *args: Any, **kwargs: Any) -> Any:
        given = dict(zip(by_position, args, strict=False)) | kwargs
        reverse, case_sensitive = name == "max" or bool(given.get("reverse")), bool(given.get("case_sensitive"))
        if rows := ranked(value, given.get("attribute"), reverse=reverse, case_sensitive=case_sensitive):
            return rows if name == "sort" else rows[0]
        return context.call(jinja, value, *args, **kwargs)

    return _filter(ordered, _items)


@pass_context
def _groupby(context: Context, value: Any, attribute: Any, *args: Any, **kwargs: Any) -> Any:
    """A table's groups come in the order that `sort` gives."""
    groups = context.call(JINJA_FILTERS["groupby"], value, attribute, *args, **kwargs)
    by_first = {id(group.list[0]): group for group in groups}
    firsts = ranked([group.list[0] for group in by_first.values()], attribute)
    return [by_first[id(row)] for row in firsts] if firsts else groups


TEXT_FILTERS = {
    **_from_jinja("lower upper capitalize truncate", to_text),
    **_from_jinja("title wordcount escape e forceescape", to_text, _word_by_word),
    "striptags": _filter(_striptags, to_text, _word_by_word),
    **_from_jinja("urlencode", _query, lambda value: 4 * size(value)),
    **_from_jinja("filesizeformat", lambda value: float(to_number(value))),
    **_from_jinja("trim", to_text, _searched),
    **_from_jinja("center", to_text, _padded),
    **_from_jinja("indent", to_text, _indented),
    **_from_jinja("wordwrap", to_text, _wrapped),
    **_each("string safe", _filter(_same, to_text)),
    "replace": _filter(_replace, to_text, _replaced),
    "format": _filter(_format, to_text),
    "join": _filter(_join, _items),
    "decimals": _filter(formatting.decimals),
    "money": _filter(formatting.money),
    "tojson": _filter(_tojson),
}
NUMBER_FILTERS = {
    **_from_jinja("length count", _same),
    "abs": _filter(abs, number),
    "float": _filter(to_number),
    "int": _filter(_int),
    "round": _filter(round_number),
    "sum": _filter(_sum),
}
LIST_FILTERS = {
    **_from_jinja("list unique map select reject selectattr rejectattr items dictsort", _items),
    "sort": _ordering("sort"),
    "groupby": _filter(_groupby, _items),
    **_from_jinja("batch slice", _items, _grouped),
}
FILTERS = {
    **TEXT_FILTERS,
    **NUMBER_FILTERS,
    **LIST_FILTERS,
    **_from_jinja("first last reverse", _same),
    "min": _ordering("min"),
    "max": _ordering("max"),
    "date": _filter(formatting.date),
    **_each("default d", _filter(_default)),
}


def _test(function: Function, prepare: Function = _same) -> Function:
    @wraps(function)
    def guarded(value: Any, /, *args: Any, **kwargs: Any) -> Any:
        reserve()
        return function(prepare(value), *args, **kwargs)

    return guarded


TESTS: dict[str, Function] = {
    **{
        name: _test(JINJA_TESTS[name])  # type: ignore[arg-type]
        for name in """boolean true false number integer string mapping sequence iterable sameas in eq equalto ne
        lt lessthan le gt greaterthan ge == != < <= > >=""".split()  # noqa: SIM905
    },
    **{name: _test(JINJA_TESTS[name], number) for name in ("odd", "even", "divisibleby")},  # type: ignore[arg-type]
    **{name: _test(JINJA_TESTS[name], to_text) for name in ("lower", "upper")},  # type: ignore[arg-type]
    "float": lambda value: isinstance(value, Fraction),
    "defined": lambda value: not is_left_out(value),
    "undefined": is_left_out,
    "none": lambda value: value is None or value is NO_TEXT or isinstance(value, Undefined),
}
