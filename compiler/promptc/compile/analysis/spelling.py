"""Which known name, choice or column a word was likely meant as."""

import re
from collections.abc import Collection

from promptc_runtime.tables import Table
from promptc_runtime.words import closest

from .parsing.tree import in_quotes, with_key
from .scope import Scope
from .shapes import Locals, Shape, of_table


def plain(word: str) -> str:
    """Without capitals and separators."""
    return re.sub(r"[\W_]", "", word).casefold()


def likeliest(word: str, known: Collection[str]) -> tuple[str | None, bool]:
    """The known name that was likely meant, and whether it differs only in capitals and separators."""
    known = list(known)[:2000]
    if same := [name for name in known if plain(name) == plain(word)]:
        return same[0], len(same) == 1 and _meaningful_signs(word) == _meaningful_signs(same[0])
    parts = set(re.split(r"[\W_]+", word.casefold()))
    related = (name for name in known if (other := set(re.split(r"[\W_]+", name.casefold()))) < parts or parts < other)
    return closest(word, known) or next(related, None), False


def _meaningful_signs(word: str) -> list[str]:
    """What tells `1.5` from `15`, `-5` from `5` and `C#` from `C++`."""
    return re.findall(r"^-|\d+|[^\w\s-]", word)


def choice_called(word: str, shape: Shape) -> str | None:
    options = shape.values or (shape.argument.get("suggestions", ()) if shape.argument else ())
    alike = [option for option in options[:2000] if plain(option) == plain(word)]
    return alike[0] if len(alike) == 1 else None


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
