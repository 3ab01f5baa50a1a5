"""What an author likely meant by a word: which name, which type, which number or which day."""

import re
from collections.abc import Collection

from promptc_runtime import model
from promptc_runtime.tables import Table
from promptc_runtime.values import parse_number
from promptc_runtime.words import closest

from .parsing.tree import in_quotes, with_key
from .scope import Scope
from .shapes import Locals, Shape, of_table

_YES_OR_NO = (
    r"\b(?:yes ?(?:/|or) ?no|y/n|true ?(?:/|or) ?false|ja ?(?:/|oder) ?nein|oui ?(?:/|ou) ?non|s[ií] ?(?:/|o) ?no)\b"
    r"|^whether\b(?!.*\bor (?!not))|^(?:is|are|does|do|did|has|have|was|were|should)\b(?!.*\b(?:any\w*|or)\b)[^?]*\?$"
)
_DESCRIBED: dict[model.ArgumentType, tuple[str, str]] = {
    "boolean": (r"^(?:is|has)_", _YES_OR_NO),
    "list": (r"_list$", r"\blist of\b|\bcomma|\bone (?:per|a|on each) line"),
    "date": (r"(?:^|_)(?:date|deadline|due)$|^date_", r"\bdate\b|^when\b|yyyy"),
    "number": (
        r"(?:^|_)(?:price|amount|cost|total|tax|vat|fee|net|gross|shipping|discount|qty|quantity|count|days|hours)$",
        r"\bhow (?:many|much)\b|\bnumber of\b|^(?:the )?(?:\w+ )?(?:amount|price|cost)\b",
    ),
}
"""For each type, the names and the descriptions that suggest it."""
_DAYS = {"today": "today", "now": "today", "current date": "today", "today's date": "today"}
_DAYS |= {"tomorrow": "today + 1", "yesterday": "today - 1"}


def plain(word: str) -> str:
    """Without capitals and separators."""
    return re.sub(r"[\W_]", "", word).casefold()


def likeliest(word: str, known: Collection[str]) -> tuple[str | None, bool]:
    """The known name that was likely meant, and whether it differs only in capitals and separators."""
    known = list(known)[:2000]
    if same := [name for name in known if plain(name) == plain(word)]:
        return same[0], len(same) == 1
    parts = set(re.split(r"[\W_]+", word.casefold()))
    related = (name for name in known if (other := set(re.split(r"[\W_]+", name.casefold()))) < parts or parts < other)
    return closest(word, known) or next(related, None), False


def choice_called(word: str, shape: Shape) -> str | None:
    options = shape.values or (shape.argument.get("suggestions", ()) if shape.argument else ())
    return next((option for option in options[:2000] if plain(option) == plain(word)), None)


def tests_for_choice(scope: Scope, word: str) -> list[str]:
    """The conditions that hold when `word` is chosen."""
    tests = []
    for name in scope:
        shape = scope.peek(name) if scope.argument(name) else None
        if shape and shape.kind == "list" and (choice := choice_called(word, shape.each())):
            tests.append(f"{in_quotes(choice)} in {name}")
        elif shape and shape.kind == "text" and (choice := choice_called(word, shape)):
            tests.append(f"{name} == {in_quotes(choice)}")
    return tests


def cells_called(scope: Scope, word: str, names: Locals) -> list[str]:
    """The ways to reach a key like `word`: from a loop's item, or from the row that an argument chooses."""
    rows = {name: shape for name, shape in {**scope.local, **names}.items() if shape.kind == "mapping"}
    firsts = {name: a["choices"][0] for name in scope if (a := scope.argument(name)) and a.get("choices")}
    for name in scope:
        if isinstance(table := scope.variable(name), Table):
            rows |= {f"{name}[{n}]": of_table(table).each() for n, first in firsts.items() if table.row(first)}
    keys = {row: likeliest(word, shape.key_names())[0] for row, shape in rows.items()}
    return [with_key(row, key) for row, key in keys.items() if key]


def described_type(argument: model.Argument | None) -> model.ArgumentType | None:
    """The type that an argument's name, description or default suggests."""
    if not argument:
        return None
    description = argument.get("description", "").strip()[:300].lower()
    for kind, (names, words) in _DESCRIBED.items():
        if re.search(names, argument["name"].lower()) or re.search(words, description):
            return kind
    return "number" if parse_number(argument.get("default", "")) is not None else None


def listed_in_description(argument: model.Argument, word: str) -> list[str]:
    """The values in a description such as `Size: small, medium or large`, if `word` is one of them."""
    tail = re.split(r"[:(?]", argument.get("description", "").rstrip(".)?"))[-1]
    values = [value.strip() for value in re.split(r",? or |[,/]", tail)]
    return values if word.casefold() in map(str.casefold, values) else []


def without_commas(typed: str) -> str:
    """Commas between thousands are dropped, and one before decimals becomes a dot."""
    return re.sub(r"(?<=\d),(?=\d)", ".", re.sub(r"(?<=\d),(?=\d{3}\b)", "", typed))


def bare_number(typed: str) -> str | None:
    """`$1,500`, `10%` or `30 days`, as the number alone."""
    amount = re.fullmatch(r"[$€£¥]? ?(-?\d[\d,.]{0,30}?) ?(?:[%$€£]|[^\W\d]{3,12})?", typed.strip())
    number = without_commas(amount[1]) if amount else ""
    return number if parse_number(number) is not None else None


def default_as_expression(default: str) -> str | None:
    """What a default that was meant to be worked out would be in a template."""
    if day := re.fullmatch(r"=?([a-z' ]+?)(?:\(\))?(?: ?([-+]) ?(\d+)(?: days?)?)?", default.strip().lower()):
        moved = f" {day[2]} {day[3]}" if day[2] else ""
        return _DAYS[day[1]] + moved if day[1] in _DAYS else None
    parts = re.split(r"\{\{\s*([^{}]+?)\s*\}\}", default)
    if len(parts) == 1 or "{%" in default or "\n" in default:
        return None
    return " ~ ".join(part if n % 2 else in_quotes(part) for n, part in enumerate(parts) if part)
