"""Checks of the text outside tags, which is sent as it stands."""

import re
from typing import TYPE_CHECKING, NamedTuple

from promptc_runtime.templating.syntax import Piece

from . import placeholders

if TYPE_CHECKING:
    from ..context import Context

# Every template is searched whole. `re` is quick at that only if it is told which characters can come first.
_FOREIGN_CONDITION = re.compile(r"[*{\[<%](?i:\|if| ?(?:end ?|/)(?:if|for)\b(?! ?-?%\}))")
_CALCULATION = re.compile(r"\}\} ?[*+]|=[A-Z]+\(|TODAY\(")


class Marks(NamedTuple):
    """What in a template's text calls for a closer look. Most have nothing, and a partial is searched only once."""

    lookalikes: list[placeholders.Lookalike]
    condition: bool
    calculation: bool
    comment: bool


def find_marks(source: str, pieces: list[Piece]) -> Marks:
    condition, calculation = bool(_FOREIGN_CONDITION.search(source)), bool(_CALCULATION.search(source))
    return Marks(placeholders.find(source, pieces), condition, calculation, "{#" in source)


def check(here: "Context") -> set[str]:
    """Gives the names that were meant to be used."""
    if not any(marks := here.parsed.marks):
        return set()
    from . import blanks, calculations, conditions

    meant = conditions.check(here) if marks.condition else set()
    meant |= blanks.check(here, marks.lookalikes)
    if here.parsed.tree and here.parsed.form == "text":
        if marks.comment:
            blanks.check_comments(here)
        if marks.calculation:
            calculations.check(here)
    return meant
