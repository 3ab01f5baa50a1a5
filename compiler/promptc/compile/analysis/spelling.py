"""Which known name, choice or column a word was likely meant as."""

import re
from collections.abc import Collection

from promptc_runtime.words import closest

from .shapes import Shape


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
