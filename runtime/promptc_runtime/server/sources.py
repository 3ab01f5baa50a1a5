"""Where a server's catalog comes from. The compiler adds folders."""

from collections.abc import AsyncIterator, Sequence
from pathlib import Path

import anyio

from .. import Catalog, load
from ..errors import PromptcError
from ..terminal import say, shown
from .live import Live
from .logs import log
from .people import ANYBODY, team_of
from .reloader import Reloader, explained, file_stamp

_POLL_SECONDS = 0.2


class Source(Reloader):
    """A bundle. It is polled, since a watch does not see through links, mounts and network drives."""

    live: Live

    def __init__(self, path: Path, label: str = "") -> None:
        super().__init__()
        self.path, self.label = path, label
        self.catalog: Catalog | None = None
        self._seen = file_stamp(self.path)

    def read(self) -> Catalog:
        """The same object, if it is known that nothing has changed."""
        return load(self.path)

    async def changes(self) -> AsyncIterator[None]:
        while True:
            await anyio.sleep(_POLL_SECONDS)
            before, self._seen = self._seen, file_stamp(self.path)
            if before != self._seen:
                yield

    def load(self) -> bool:
        before, self.catalog = self.catalog, self.read()
        return before is not self.catalog

    async def publish(self) -> None:
        assert self.catalog
        self.live.put(self.catalog, self.label)
        release, prompts = self.catalog.release or None, len(self.live.view(ANYBODY).parts[self.label].compiled)
        log(event="reload", source=self.label or shown(self.path), release=release, prompts=prompts)

    def consequence(self) -> str:
        return (
            super().consequence() if self.catalog else f"The prompts of `{team_of(self.label)}` are left out for now."
        )


def go_live(sources: Sequence[Source], tags: Sequence[str]) -> Live:
    """Load each source for the first time. One that fails is left out, as long as another can be served."""
    failures = {}
    for source in sources:
        try:
            source.load()
        except Exception as error:
            if len(sources) == 1:
                raise
            failures[source] = error
    if failures and len(failures) == len(sources):
        raise PromptcError("\n".join(["No source can be served.", *map(explained, failures.values())]))
    live = Live(
        {source.label: source.catalog or Catalog({"name": team_of(source.label)}, ()) for source in sources}, tags
    )
    for source in sources:
        source.live = live
        if source in failures:
            source.failure = f"{explained(failures[source])} {source.consequence()}"
            say(source.failure)
    return live
