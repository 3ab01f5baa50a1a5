"""One version of one person's teams, as the page shows them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from pydantic import BaseModel, Field
from pydantic_core import to_json

from promptc_runtime import Catalog
from promptc_runtime.model import Entry, Json, Prompt, SharedChoices, digest
from promptc_runtime.server.api import HttpError
from promptc_runtime.server.live import View
from promptc_runtime.server.people import team_of
from promptc_runtime.server.search import Index

from ...workspace.stand_ins import problem_of, without_notice

_SHOWN_OF_DESCRIPTION = 240


class Search(BaseModel):
    """An empty `team` or `tag` is any."""

    query: str = Field("", max_length=2000)
    team: str = ""
    tag: str = ""
    most: int = Field(60, ge=1)
    pinned: list[str] = Field([], max_length=200)
    """The names of somebody's favourite and recent prompts."""


class Directory:
    """Broken prompts are left out, and a last good version does not say that it is one."""

    def __init__(self, view: View) -> None:
        catalog = view.catalog
        self._catalog = Catalog(catalog.info, (without_notice(p) for p in catalog.compiled if not problem_of(p)))
        self._places = {prompt.entry["name"]: view.locate(prompt) for prompt in self._catalog.compiled}
        """Each prompt's team, and its name in that team."""
        self._teams = _team_titles(view)
        self._entries = sorted(
            (p.entry for p in self._catalog.compiled), key=lambda entry: self._title(entry).casefold()
        )
        self.title = _page_title(view)
        self.version = digest(to_json([self.title, self._teams, [*map(_in_brief, self._entries)]]))[:16]
        """The same on each replica that serves the same prompts."""

    def find(self, name: str) -> Prompt:
        if prompt := self._catalog.called(name):
            return prompt
        raise HttpError(404, "This prompt is not here. It may have been removed, or its authors may be working on it.")

    def about(self, entry: Entry) -> Json:
        return {
            "name": entry["name"],
            "title": self._title(entry),
            "description": entry["description"],
            "team": self._teams.get(self._team(entry), ""),
            "tags": entry.get("tags", []),
            "icon": entry["icon"]["digest"] if "icon" in entry else None,
        }

    def search(self, asked: Search) -> Json:
        """The first matches, and the teams and tags to narrow them by."""
        found = self._matching(asked.query.strip())
        if asked.team:
            found = [entry for entry in found if self._team(entry) == asked.team]
        tags = _tags(found)
        if tag := asked.tag.casefold():
            found = [entry for entry in found if tag in map(str.casefold, entry.get("tags", ()))]
        return {
            "prompts": [self._card(entry) for entry in found[: asked.most]],
            "pinned": {name: self._card(p.entry) for name in asked.pinned if (p := self._catalog.called(name))},
            "total": len(found),
            "teams": list(self._teams.items()) if len(self._teams) > 1 else [],
            "tags": tags,
            "version": self.version,
        }

    def _team(self, entry: Entry) -> str:
        return self._places[entry["name"]][0]

    def _title(self, entry: Entry) -> str:
        words = self._places[entry["name"]][1].replace("_", " ")
        return entry.get("title") or words[:1].upper() + words[1:]

    def _card(self, entry: Entry) -> Json:
        return self.about(entry) | {"description": entry["description"][:_SHOWN_OF_DESCRIPTION]}

    def _matching(self, query: str) -> Sequence[Entry]:
        if not query:
            return self._entries
        # The index knows whole words and their stems. One or two letters, or the middle of a word, are in no index.
        found, _ = self._index.search(query, len(self._entries))
        return found or self._index.with_part(query)

    @cached_property
    def _index(self) -> Index:
        return Index(self._entries)


def revision_of(entry: Entry) -> str:
    """It changes with the prompt's form, its wording, or anything that it uses."""
    return digest(to_json(_in_brief(entry)))[:16]


def _in_brief(entry: Entry) -> Json:
    """A table's choices can be 100,000, in each of many prompts."""
    arguments = [
        {**argument, "choices": choices.digest}
        if isinstance(choices := argument.get("choices"), SharedChoices)
        else argument
        for argument in entry["arguments"]
    ]
    return {**entry, "arguments": arguments}


def _page_title(view: View) -> str:
    """That of the main catalog, or of the only one."""
    if "" not in view.parts and len(view.parts) != 1:
        return "Prompts"
    catalog = view.parts.get("") or next(iter(view.parts.values()))
    return catalog.info.get("title") or "Prompts"


def _team_titles(view: View) -> dict[str, str]:
    """A lone catalog without a label is not shown as a team."""
    if list(view.parts) == [""]:
        return {}
    offered = {team_of(label): part for label, part in view.parts.items() if part.compiled}
    return {team: part.info.get("title") or team for team, part in offered.items()}


def _tags(entries: Sequence[Entry]) -> list[str]:
    """The most used first, each in one of its spellings."""
    uses = Counter(tag for entry in entries for tag in entry.get("tags", ()))
    spellings: dict[str, str] = {}
    for tag in sorted(uses, key=lambda tag: (-uses[tag], tag)):
        spellings.setdefault(tag.casefold(), tag)
    return list(spellings.values())
