"""Which of a table's columns holds what."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from promptc_runtime.words import listed, quoted

from .definition import Unreadable

_USUAL = {
    "prompt": "prompt|prompts|prompt text|prompt template|user prompt|template|text|content|body|提示词|プロンプト"
    "|vorlage|anweisung|plantilla|modèle|промпт|프롬프트",
    "system": "system|system prompt|system message",
    "name": "name|prompt name|slug|command|cmd|名称",
    "title": "title|prompt title|act|persona|personality|role|task|use case|label|topic|titel|titre|título|标题",
    "description": "description|summary|purpose|about|desc|oneliner|meta description|what it is for|what it does"
    "|when to use|beschreibung|descripción|描述",
    "tags": "tags|tag|keywords|category|categories|kategorie|分类",
    "example": "example input|sample input|example values|sample values|example value|sample value|sample|samples",
}
_HEADINGS = {role: headings.split("|") for role, headings in _USUAL.items()}
_PROMPT_IF_NO_OTHER = ("productionprompt prompt", "instruction", "instructions", "message", *_HEADINGS["system"])


class Layout(NamedTuple):
    roles: dict[str, int]
    """Each column's index, by what it holds."""
    meta: dict[str, int]
    """By heading."""
    others: dict[int, str]
    """The headings of the rest, by index."""


class Columns(NamedTuple):
    """The headings that the user gave."""

    given: Mapping[str, str] = {}
    """By what each column holds."""
    meta: Sequence[str] = ()

    def holds_prompts(self, heading: str) -> bool:
        wanted = self.given.get("prompt")
        return plain(heading) in ([plain(wanted)] if wanted else (*_HEADINGS["prompt"], *_PROMPT_IF_NO_OTHER))

    def for_sheet(self, header: Sequence[str], everywhere: Sequence[str]) -> "Columns":
        """These, less the columns that only other sheets of the workbook have."""
        elsewhere = set(map(plain, everywhere)) - set(map(plain, header))
        given = {role: name for role, name in self.given.items() if role == "prompt" or plain(name) not in elsewhere}
        return Columns(given, [name for name in self.meta if plain(name) not in elsewhere])

    def layout(self, header: Sequence[str]) -> Layout:
        headings = [plain(cell) for cell in header]
        for wanted in (*self.given.values(), *self.meta):
            if plain(wanted) not in headings:
                raise Unreadable(f"There is no column {quoted(wanted)}. {these_are(header)}")
        roles = {role: headings.index(plain(wanted)) for role, wanted in self.given.items()}
        roles["prompt"] = self._prompt(header, headings)
        meta = {header[n].strip(): n for n in map(headings.index, map(plain, self.meta))}
        for role, usual in _HEADINGS.items():
            found = (headings.index(heading) for heading in usual if heading in headings)
            if free := [n for n in found if n not in (*roles.values(), *meta.values())]:
                roles.setdefault(role, free[0])
        taken = {*roles.values(), *meta.values()}
        return Layout(roles, meta, {n: h.strip() or f"column {n + 1}" for n, h in enumerate(header) if n not in taken})

    def _prompt(self, header: Sequence[str], headings: list[str]) -> int:
        exact = [n for n, cell in enumerate(header) if cell.strip() == self.given.get("prompt")]
        fitting = [n for n, cell in enumerate(header) if self.holds_prompts(cell)]
        found = exact or [n for n in fitting if headings[n] in _HEADINGS["prompt"]] or fitting
        if len(found) > 1:
            names = listed(header[n].strip() for n in found)
            raise Unreadable(f"The prompts could be in the column {names}.")
        return found[0]


@lru_cache(maxsize=1024)  # each row asks for the same headings and arguments
def plain(heading: str) -> str:
    """Less capitals and punctuation."""
    folded = unicodedata.normalize("NFKC", heading[:200]).casefold()
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()
    return " ".join(words) or heading.strip()


def headings_of(header: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in header if cell.strip()]


def these_are(header: Sequence[str]) -> str:
    return f"The columns are {listed(headings_of(header), 'and')}."
