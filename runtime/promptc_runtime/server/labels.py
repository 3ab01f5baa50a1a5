"""Several teams' catalogs as one, each under its label."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import cached_property
from urllib.parse import quote

from ..caller import is_personal
from ..catalog import Catalog
from ..model import Info, Json, Prompt
from .people import team_of


class Labelled:
    """One team's catalog, with the names and URIs that it has beside others. Without a label they stay as they are."""

    def __init__(self, own: Catalog, label: str) -> None:
        self.own, self.label = own, label
        self.catalog = own
        if label:
            self.catalog = Catalog(own.info, (_labelled(p, label, own.info["name"]) for p in own.compiled), own.digest)
        self._variants: dict[tuple[frozenset[str], frozenset[str]], Catalog] = {}

    @cached_property
    def has_personal_prompts(self) -> bool:
        return any(map(is_personal, self.own.compiled))

    @cached_property
    def chosen_uris(self) -> frozenset[str]:
        """The URIs that are not under this team's label, so that another team may have them too."""
        return frozenset(uri for uri in self.catalog.files if not uri.startswith(f"promptc://{self.label}/"))

    @cached_property
    def _chosen_names(self) -> frozenset[str]:
        """The names that look like those of a labelled team."""
        return frozenset() if self.label else frozenset(name for name in self.catalog.by_name if "." in name)

    def beside(self, others: "list[Labelled]") -> Catalog:
        """The catalog, without a name or a URI that one of the others has."""
        uris = frozenset(uri for uri in self.chosen_uris if any(uri in other.catalog.files for other in others))
        names = frozenset(name for name in self._chosen_names if any(name in other.catalog.by_name for other in others))
        if not uris and not names:
            return self.catalog
        if (uris, names) not in self._variants:
            prompts = (self._apart(p, uris, names) for p in self.catalog.compiled if p.entry["name"] not in names)
            self._variants[uris, names] = Catalog(self.own.info, prompts, self.own.digest)
        return self._variants[uris, names]

    def _apart(self, prompt: Prompt, uris: frozenset[str], names: frozenset[str]) -> Prompt:
        copy = _with_uris(prompt, lambda uri: self.unshared(uri) if uri in uris else uri)
        if "aliases" in copy.entry:
            copy.entry["aliases"] = [alias for alias in copy.entry["aliases"] if alias not in names]
        return prompt if copy.entry == prompt.entry else copy

    def unshared(self, uri: str) -> str:
        """What becomes of a URI that another team has too. No file's path starts with a slash."""
        return f"promptc://{team_of(self.label)}//{quote(uri, safe='')}"


class Joined(Catalog):
    """Several teams' prompts. People have many different sets of teams, so nothing is copied until it is needed."""

    def __init__(self, teams: Mapping[str, Labelled]) -> None:
        self.info, self.digest = _info({label: team.own for label, team in teams.items()}), ""
        self._parts = {}
        for label, team in teams.items():
            self._parts[label] = team.beside([other for other in teams.values() if other is not team])

    def called(self, name: str) -> Prompt | None:
        for label in (name.partition(".")[0], ""):
            if label in self._parts and (prompt := self._parts[label].called(name)):
                return prompt
        return None

    @property
    def compiled(self) -> list[Prompt]:  # type: ignore[override]
        return [prompt for part in self._parts.values() for prompt in part.compiled]

    @property
    def by_name(self) -> dict[str, Prompt]:  # type: ignore[override]
        return {name: prompt for part in self._parts.values() for name, prompt in part.by_name.items()}

    @property
    def listing(self) -> list[Json]:
        return [item for part in self._parts.values() for item in part.listing]

    @property
    def resources(self) -> list[Json]:
        return sorted((item for part in self._parts.values() for item in part.resources), key=lambda item: item["uri"])

    def read(self, uri: str) -> Json:
        owner = next((part for part in self._parts.values() if uri in part.files), None)
        return (owner or Catalog(self.info, ())).read(uri)


def _labelled(prompt: Prompt, label: str, catalog_name: str) -> Prompt:
    """Kept with the prompt, so that a reload of other prompts does not make it compile its templates again."""
    key, own = f"as {label}", f"promptc://{quote(catalog_name, safe='')}/"
    if key not in prompt.memo:
        copy = _with_uris(prompt, lambda uri: f"promptc://{label}/{uri[len(own) :]}" if uri.startswith(own) else uri)
        copy.entry["name"] = f"{label}.{prompt.entry['name']}"
        if "aliases" in prompt.entry:
            copy.entry["aliases"] = [f"{label}.{alias}" for alias in prompt.entry["aliases"]]
        prompt.memo[key] = copy
    labelled: Prompt = prompt.memo[key]
    return labelled


def _with_uris(prompt: Prompt, new_uri: Callable[[str], str]) -> Prompt:
    entry = prompt.entry.copy()
    if "files" in entry:
        entry["files"] = [file | {"uri": new_uri(file["uri"])} for file in entry["files"]]
    return dataclasses.replace(prompt, entry=entry)


def _info(parts: Mapping[str, Catalog]) -> Info:
    """How the server introduces itself to somebody who has these teams."""
    info = Info(name="+".join(parts) or "promptc")
    if "" in parts:
        info["name"] = parts[""].info["name"]
        if title := parts[""].info.get("title"):
            info["title"] = title
    if releases := [f"{team_of(label)} {part.release}" for label, part in parts.items() if part.release]:
        info["label"] = ", ".join(releases)
    paragraphs = []
    for label, part in parts.items():
        text = part.info.get("instructions", "").strip()
        if text and part.compiled:
            paragraphs.append(f"On the prompts named `{label}.*`: {text}" if label else text)
    if paragraphs:
        info["instructions"] = "\n\n".join(paragraphs)
    return info
