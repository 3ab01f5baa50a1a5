"""One version of the catalog, as colleagues may see it."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from pydantic import BaseModel, Field
from pydantic_core import to_json

from promptc_runtime import Catalog
from promptc_runtime.model import Entry, Json, Prompt, SharedChoices, digest
from promptc_runtime.server.api import HttpError
from promptc_runtime.server.search import Index

from ...workspace.stand_ins import problem_of, without_notice

_SHOWN_OF_DESCRIPTION = 240


class Search(BaseModel):
    """An empty `team` or `tag` is any."""

    query: str = Field("", max_length=2000)
    team: str = ""
    tag: str = ""
    most: int = Field(60, ge=1)


class Directory:
    """Broken prompts are left out, and a last good version does not say that it is one."""

    def __init__(self, catalog: Catalog, parts: Mapping[str, Catalog]) -> None:
        self._catalog = Catalog(catalog.info, (without_notice(p) for p in catalog.compiled if not problem_of(p)))
        self._teams = {
            label: part.info.get("title") or label for label, part in parts.items() if label and part.compiled
        }
        self._entries = sorted(
            (p.entry for p in self._catalog.compiled), key=lambda entry: self._title(entry).casefold()
        )
        first, *others = parts.values()
        self.title = "Prompts" if others else first.info.get("title") or "Prompts"
        self.version = digest(to_json([self.title, self._teams, [*map(_in_brief, self._entries)]]))[:16]
        """The same on each replica that serves the same prompts."""

    def find(self, name: str) -> Prompt:
        if prompt := self._catalog.by_name.get(unicodedata.normalize("NFC", name)):
            return prompt
        raise HttpError(404, "This prompt is not here. It may have been removed, or its authors may be working on it.")

    def about(self, entry: Entry) -> Json:
        return {
            "name": entry["name"],
            "title": self._title(entry),
            "description": entry["description"],
            "team": self._teams.get(_label(entry), ""),
            "tags": entry.get("tags", []),
            "icon": entry["icon"]["digest"] if "icon" in entry else None,
        }

    def search(self, asked: Search) -> Json:
        """The first matches, and the teams and tags to narrow them by."""
        found = self._matching(asked.query.strip())
        if asked.team:
            found = [entry for entry in found if _label(entry) == asked.team]
        tags = _tags(found)
        if tag := asked.tag.casefold():
            found = [entry for entry in found if tag in map(str.casefold, entry.get("tags", ()))]
        return {
            "prompts": [self._card(entry) for entry in found[: asked.most]],
            "total": len(found),
            "teams": list(self._teams.items()) if len(self._teams) > 1 else [],
            "tags": tags,
            "version": self.version,
        }

    def _title(self, entry: Entry) -> str:
        words = (entry["name"].partition(".")[2] if self._teams else entry["name"]).replace("_", " ")
        return entry.get("title") or words[:1].upper() + words[1:]

    def _card(self, entry: Entry) -> Json:
        return self.about(entry) | {"description": entry["description"][:_SHOWN_OF_DESCRIPTION]}

    def _matching(self, query: str) -> Sequence[Entry]:
        if not query:
            return self._entries
        # The index knows whole words and their stems. One or two letters, or the middle of a word, are in no index.
        found, part = self._index.search(query, len(self._entries))[0], query.casefold()
        return found or [entry for entry in self._entries if part in f"{self._title(entry)} {entry['name']}".casefold()]

    @cached_property
    def _index(self) -> Index:
        return Index(self._entries)


def _in_brief(entry: Entry) -> Json:
    """A table's choices can be 100,000, in each of many prompts."""
    arguments = [
        {**argument, "choices": choices.digest}
        if isinstance(choices := argument.get("choices"), SharedChoices)
        else argument
        for argument in entry["arguments"]
    ]
    return {**entry, "arguments": arguments}


def _label(entry: Entry) -> str:
    return entry["name"].partition(".")[0]


def _tags(entries: Sequence[Entry]) -> list[str]:
    """The most used first, each in one of its spellings."""
    uses = Counter(tag for entry in entries for tag in entry.get("tags", ()))
    spellings: dict[str, str] = {}
    for tag in sorted(uses, key=lambda tag: (-uses[tag], tag)):
        spellings.setdefault(tag.casefold(), tag)
    return list(spellings.values())
