"""A spreadsheet's functions, and other languages' names for filters, as templates write them."""

import re

from promptc_runtime.templating import library

_FILTERS = {
    **dict.fromkeys(("uppercase", "upcase", "caps", "touppercase", "toupper"), "upper"),
    **dict.fromkeys(("lowercase", "downcase", "tolowercase", "tolower"), "lower"),
    **dict.fromkeys(("proper", "titlecase", "titleize"), "title"),
    **dict.fromkeys(("capitalise", "capital", "ucfirst"), "capitalize"),
    **dict.fromkeys(("len", "size", "counta", "rows"), "length"),
    **dict.fromkeys(("currency", "money", "fixed", "tofixed", "floatformat", "decimal"), "decimals"),
    **dict.fromkeys(("value", "number", "numbervalue"), "float"),
    "strip": "trim",
    "substitute": "replace",
    "str": "string",
    "datevalue": "date",
    "fallback": "default",
}
_FUNCTIONS = {
    ("if", 2): "({1} if {0})",
    ("if", 3): "({1} if {0} else {2})",
    ("iferror", 2): "{0} | default({1})",
    ("ifna", 2): "{0} | default({1})",
    ("search", 2): "({0} | lower in {1} | lower)",
    ("find", 2): "({0} in {1})",
    ("isnumber", 1): "{0}",
    ("not", 1): "(not {0})",
    ("isblank", 1): "(not {0})",
    ("left", 1): "{0}[:1]",
    ("left", 2): "{0}[:{1}]",
    ("right", 1): "{0}[-1:]",
    ("right", 2): "{0}[-{1}:]",
    ("mid", 3): "{0}[{1} - 1:][:{2}]",
    ("roundup", 1): '{0} | round(0, "ceil")',
    ("roundup", 2): '{0} | round({1}, "ceil")',
    ("rounddown", 1): '{0} | round(0, "floor")',
    ("rounddown", 2): '{0} | round({1}, "floor")',
    ("average", 1): "({0} | sum / {0} | length)",
    ("textjoin", 3): "{2} | join({0})",
    ("mod", 2): "({0} % {1})",
    ("power", 2): "({0} ** {1})",
    ("today", 0): "today",
    ("now", 0): "today",
    ("date", 0): "today",
    ("year", 1): "{0}.year",
    ("month", 1): "{0}.month",
    ("day", 1): "{0}.day",
    ("days", 2): "({0} - {1})",
}
_JOINED = {"sum": " + ", "product": " * ", "concat": " ~ ", "concatenate": " ~ ", "and": " and ", "or": " or "}
_CALL = re.compile(r"(?<![\w.|])(?<!\| )(?<!\bis )(?<!\bis not )([A-Za-z]+)\(")
_DATE_PARTS = {"yyyy": "year", "%Y": "year", "mm": "month", "%m": "month", "dd": "day", "%d": "day"}


def filter_for(name: str) -> str | None:
    return name.lower() if name.lower() in library.FILTERS else _FILTERS.get(name.lower().replace("_", ""))


def date_in_form(date: str, form: str) -> str | None:
    """An expression that prints `date` in a form such as `dd/mm/yyyy`. None for the names of months and days."""
    marks = re.split(r"((?i:yyyy|mm|dd)|%[Ymd])", form)
    if len(marks) < 3 or re.search(r'[\w%"\\]', "".join(marks[::2])):
        return None
    parts = ", ".join(f"{date}.{_DATE_PARTS.get(mark) or _DATE_PARTS[mark.lower()]}" for mark in marks[1::2])
    return f'"{"%02d".join(marks[::2])}" | format({parts})'


def rewrite(text: str, strings: list[str]) -> str:
    """In `text`, each piece of quoted text is its index in `strings`, between quotes."""
    for call in reversed(list(_CALL.finditer(text))):
        given, end = _arguments(text, call.end())
        is_keyword = call[1] in ("and", "or", "not", "if") and (len(given) == 1 or call.start() > 0)
        if end and not is_keyword and (new := _call(call[1].lower(), given, strings)):
            is_alone = not (text[: call.start()] + text[end:]).strip() and _arguments(new, 1)[1] == len(new)
            text = new[1:-1] if is_alone and new[0] == "(" else text[: call.start()] + new + text[end:]
    return text


def _arguments(text: str, start: int) -> tuple[list[str], int]:
    """What stands between the bracket before `start` and its partner, and the offset after that. 0 if it has none."""
    given, depth = [], 0
    for mark in re.compile(r"[(\[)\],;]").finditer(text, start):
        if depth == 0 and mark[0] in ",;)":
            given.append(text[start : mark.start()].strip())
            start = mark.end()
            if mark[0] == ")":
                return [part for part in given if part], start
        elif mark[0] not in ",;":
            depth += 1 if mark[0] in "([" else -1
    return [], 0


def _operand(text: str, *, before_filter: bool = False) -> str:
    bare = text
    while (shorter := re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "_", bare)) != bare:
        bare = shorter
    return text if re.fullmatch(r'[\w."]+(?: ?\| ?\w+)*' if before_filter else r'[\w."]+', bare) else f"({text})"


def _call(name: str, given: list[str], strings: list[str]) -> str | None:
    if name in ("if", "and", "or", "not"):
        given = [re.sub(r"\s*(?<![=!<>])=(?!=)\s*", " == ", part) for part in given]
    last = re.fullmatch(r'"(\d+)"', given[-1]) if given else None
    form = strings[int(last[1])][1:-1] if last and int(last[1]) < len(strings) else ""
    if name in _JOINED and len(given) > 1:
        is_logic = name in ("and", "or")
        parts = [part if is_logic else _operand(part, before_filter=True) for part in given]
        return f"({_JOINED[name].join(parts)})"
    if name in ("min", "max", "average") and len(given) > 1:
        given = [f"[{', '.join(given)}]"]
    if name == "datedif" and len(given) == 3 and form.lower() == "d":
        name, given = "days", [given[1], given[0]]
    if name == "isnumber" and " in " not in "".join(given):
        return None
    if name == "text" and len(given) == 2:
        return _formatted(_operand(given[0]), form)
    if pattern := _FUNCTIONS.get((name, len(given))):
        return pattern.format(*(given if name == "if" else map(_operand, given)))
    if given and name not in ("date", "format") and (filter := filter_for(name)):
        rest = f"({', '.join(given[1:])})" if given[1:] else ""
        return f"{_operand(given[0], before_filter=True)} | {filter}{rest}"
    return None


def _formatted(value: str, form: str) -> str | None:
    if number := re.fullmatch(r"(#,##)?0(?:\.(0+))?", form):
        return f"{value} | decimals({len(number[2] or '')}" + (', ".", ",")' if number[1] else ")")
    return date_in_form(value, form)
