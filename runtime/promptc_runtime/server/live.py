"""The catalogs being served, what each caller sees of them, and who must hear when one is replaced."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from mcp.server import ServerRequestContext
from mcp.server.subscriptions import PromptsListChanged, ResourcesListChanged, ResourceUpdated, ServerEvent

from ..catalog import Catalog
from ..model import Json, Prompt
from ..version import __version__
from .labels import Joined, Labelled
from .people import ANYBODY, Person, person_of, team_of
from .personal import Personal

if TYPE_CHECKING:
    from .logs import Use

Context = ServerRequestContext[Any]
Listener = Callable[[ServerEvent], None]
T = TypeVar("T")

_VIEWS_KEPT = 4096
_DERIVED_KEPT = 64
"""A search index or a list is as large as its catalog, so only the latest are kept."""


def caller(ctx: Context) -> Person:
    """Who sent an MCP request."""
    return person_of(ctx.request.scope) if ctx.request else ANYBODY


class View:
    """One version of all that one caller may use. It never changes, and callers with the same teams share it."""

    def __init__(self, teams: Mapping[str, Labelled], derived: "dict[tuple[View, object], Any]") -> None:
        self._teams, self._derived = teams, derived
        self.parts = {label: team.own for label, team in teams.items()}
        """Each team's own catalog, by label. That of the team `main` may be empty."""
        self.catalog = self.parts[""] if list(teams) == [""] else Joined(teams)

    def catalog_for(self, person: Person) -> Catalog:
        """`catalog`, with the defaults that come from who is asking. Keep it no longer than one request."""
        if self._has_personal_prompts and person.facts:
            return Personal(self.catalog, person.facts)
        return self.catalog

    @cached_property
    def _has_personal_prompts(self) -> bool:
        return any(team.has_personal_prompts for team in self._teams.values())

    def locate(self, prompt: Prompt) -> tuple[str, str]:
        """The team of one of `catalog`'s prompts, and the name that it has in that team."""
        name = prompt.entry["name"]
        label, _, own_name = name.partition(".")
        if label in self._teams and name in self._teams[label].catalog.by_name:
            return label, own_name
        return team_of(""), name

    def derived(self, make: "Callable[[View], T]") -> T:
        """Give `make(view)`, from a cache. `make` must be the same function each time, and not know the caller."""
        key = self, make
        value: T = self._derived.pop(key, None) or make(self)
        self._derived[key] = value
        for oldest in list(self._derived)[:-_DERIVED_KEPT]:
            self._derived.pop(oldest, None)
        return value

    def forget(self) -> None:
        for key in list(self._derived):
            if key[0] is self:
                self._derived.pop(key, None)

    @cached_property
    def server_info(self) -> Json:
        info, release = self.catalog.info, self.catalog.release
        about = {"name": info["name"], "version": f"{__version__} ({release})" if release else __version__}
        return about | {"title": info["title"]} if "title" in info else about


class Live:
    """A request takes its `view` once, so it sees one version whole. Change this only on the event loop."""

    def __init__(self, catalogs: Catalog | Mapping[str, Catalog], tags: Sequence[str] = ()) -> None:
        self.tags = tags
        self.on_swap: list[Callable[[], None]] = []
        self.on_use: list[Callable[[Use], None]] = []
        """Each is told of every request, once it has been answered."""
        self._teams: dict[str, Labelled] = {}
        self._views: dict[tuple[str, ...] | None, View] = {}
        self._derived: dict[tuple[View, object], Any] = {}
        self._listeners: dict[Listener, Person] = {}
        for label, catalog in ({"": catalogs} if isinstance(catalogs, Catalog) else catalogs).items():
            self.put(catalog, label)

    def view(self, person: Person) -> View:
        key = None if person.rights is None else tuple(person.rights)
        if key not in self._views:
            if len(self._views) >= _VIEWS_KEPT:
                del self._views[next(iter(self._views))]
            teams = {label: team for label, team in self._teams.items() if person.may("use", team_of(label))}
            self._views[key] = View(teams, self._derived)
        return self._views[key]

    def catalog_for(self, person: Person) -> Catalog:
        return self.view(person).catalog_for(person)

    def put(self, catalog: Catalog, label: str = "") -> None:
        """Serve this as a team's catalog from now on, whether or not the team had one."""
        old = self._teams.get(label)
        self._teams[label] = Labelled(catalog.tagged(self.tags), label)
        if not old and not label:
            self._teams = {"": self._teams[""]} | self._teams  # its prompts and instructions come first
        self._announce(label, old, self._teams[label])

    def remove(self, label: str) -> None:
        """Stop serving a team."""
        self._announce(label, self._teams.pop(label, None), None)

    def _announce(self, label: str, old: Labelled | None, new: Labelled | None) -> None:
        team = team_of(label)
        for key in [key for key in self._views if key is None or team in key]:
            self._views.pop(key).forget()
        for callback in self.on_swap:
            callback()
        listeners = [listener for listener, person in self._listeners.items() if person.may("use", team)]
        if listeners:
            nothing = Labelled(Catalog({"name": team}, ()), label)
            for event in _changes(old or nothing, new or nothing):
                for listener in listeners:
                    listener(event)

    def subscribe(self, person: Person, listener: Listener) -> Callable[[], None]:
        """Tell `listener` of changes in the teams that this person may use, until the result is called."""
        self._listeners[listener] = person

        def unsubscribe() -> None:
            self._listeners.pop(listener, None)

        return unsubscribe

    def reconsider(self, refreshed: Callable[[Person], Person]) -> None:
        """After the rules have changed, tell the listeners who now have other teams."""
        for listener, earlier in list(self._listeners.items()):
            person = self._listeners[listener] = refreshed(earlier)
            if self.view(person).parts.keys() != self.view(earlier).parts.keys():
                listener(PromptsListChanged())
                listener(ResourcesListChanged())


def _changes(old: Labelled, new: Labelled) -> Iterator[ServerEvent]:
    if old.catalog.compiled == new.catalog.compiled:
        return
    yield PromptsListChanged()
    before, after = ({uri: file for uri, (_, file) in team.catalog.files.items()} for team in (old, new))
    if before == after:
        return
    yield ResourcesListChanged()
    for uri, file in before.items():
        if after.get(uri) != file:
            yield ResourceUpdated(uri)
            if uri in old.chosen_uris:
                yield ResourceUpdated(old.unshared(uri))
