"""What a request works on: a catalog that is kept in step with its folder, and one person's unsaved work in it."""

import threading
from collections.abc import AsyncIterator, Collection

import anyio
import anyio.to_thread
from pydantic import BaseModel

from promptc_runtime import model
from promptc_runtime.server.reloader import Reloader

from ...editing.history import History
from ...editing.unsaved import Unsaved
from ...workspace import Workspace
from .listing import Listing
from .search import Index


class File(BaseModel):
    """A request about one file."""

    path: str


class OpenCatalog(Reloader):
    """A folder that is open in the studio, and the pages that wait for it to change."""

    listing: Listing
    published: tuple[int, bytes] = (0, b"")
    """The listing's number, which rises with each change, and its JSON."""

    def __init__(self, workspace: Workspace) -> None:
        """`workspace` has been refreshed."""
        super().__init__()
        self.workspace = workspace
        self.writing = threading.Lock()
        """Held from looking at a file until it is written, so that two pages cannot both find it unchanged."""
        self.history, self.index = History(workspace.files.root), Index()
        self._found = workspace.files.found
        self._came: dict[str, int] = {}
        """For each file that has come since the start, the number of the listing that first had it."""
        self._went: dict[str, int] = {}
        self.moves: dict[str, str] = {}
        """Where each file that was renamed during this run went."""
        self.is_closed = False
        self._changed = anyio.Event()
        self._list()

    def note_move(self, path: str, target: str) -> None:
        self.moves = {old: target if new == path else new for old, new in self.moves.items()} | {path: target}

    def arrivals_for(self, path: str) -> set[str]:
        """The files that came as this one went, or later. A move may be seen as a copy, and then a deletion."""
        went = self.published[0] + 1 if path in self._found else self._went.get(path, 1)
        return {other for other, came in self._came.items() if came >= went - 1} - {path}

    def changes(self) -> AsyncIterator[None]:
        return self.workspace.changes()

    async def publish(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()

    def load(self, written: Collection[str] | None = None) -> bool:
        changed = self.workspace.refresh(changed=written) or self.workspace.files.found != self.listing.files.found
        if changed:
            self._list()
        return changed

    async def take_in(self, written: Collection[str]) -> None:
        """Read these files again, without a scan of the folder."""
        async with self._lock:
            if await anyio.to_thread.run_sync(self.load, written):
                await self.publish()

    def _list(self) -> None:
        self.listing = listing = Listing(self.workspace)
        number = self.published[0] + 1
        before, now = self._found, listing.files.found
        self._went |= dict.fromkeys(before.keys() - now.keys(), number)
        staying = {path: came for path, came in self._came.items() if path in now}
        self._found, self._came = now, staying | dict.fromkeys(now.keys() - before.keys(), number)
        title = listing.info.get("title") or listing.info["name"]
        self.published = number, model.encode({"number": number, "title": title, "rows": listing.rows()})

    async def newer_than(self, number: int) -> bytes | None:
        """Wait for a later listing. None once the studio stops."""
        while self.published[0] <= number and not self.is_closed:
            await self._changed.wait()
        return None if self.is_closed else self.published[1]

    def close(self) -> None:
        self.is_closed = True
        self._changed.set()


class Session:
    """One person at work in a catalog. No request reaches another person's unsaved work."""

    def __init__(self, catalog: OpenCatalog, unsaved: Unsaved) -> None:
        self.catalog, self.unsaved = catalog, unsaved
        self.workspace, self.history, self.writing = catalog.workspace, catalog.history, catalog.writing

    @property
    def listing(self) -> Listing:
        return self.catalog.listing
