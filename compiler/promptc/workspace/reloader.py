"""A catalog folder as the source of a server's live catalog."""

import gc
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from pathlib import Path

import anyio.to_thread

from promptc_runtime import Catalog
from promptc_runtime.server.sources import Source
from promptc_runtime.terminal import say

from ..diagnostics import Diagnostic
from . import Progress, Workspace

_FILES_BETWEEN_COLLECTIONS = 100


class FolderSource(Source):
    def __init__(self, path: Path, label: str = "", progress: Progress = iter, *, names_files: bool = True) -> None:
        """Without `names_files`, clients are not told which file has an error, since it may be hidden from them."""
        super().__init__(path, label)
        self.workspace = Workspace(path, cached="last good", names_files=names_files)
        self._progress = progress
        self._said: set[Diagnostic] = set()
        self._is_editing = False

    def read(self) -> Catalog:
        progress = iter if gc.isenabled() else self._collecting
        if self.workspace.refresh(progress, trust_events=not self._is_editing):
            self._report()
        return self.workspace.catalog

    def changes(self) -> AsyncIterator[None]:
        return self.workspace.changes()

    async def edit(self, change: Callable[[], str]) -> str:
        """Make a change to the folder as it is now. When this returns, it is live and clients have been told."""
        async with self._lock:
            with anyio.CancelScope(shield=True):  # without a watcher, nothing else would make it live
                self._is_editing = True
                try:
                    await self._reload()
                    outcome = await anyio.to_thread.run_sync(change)
                    await self._reload()
                finally:
                    self._is_editing = False
        return outcome

    def _report(self) -> None:
        errors = self.workspace.errors()
        if new := [error for error in errors if error not in self._said]:
            from ..diagnostics.report import as_text

            say(as_text(new, self.path.as_posix()) + "\n")
        self._said = set(errors)

    def _collecting(self, paths: Sequence[str]) -> Iterator[str]:
        """At the start the collector is paused, so a large catalog's syntax trees would pile up and be kept."""
        gc.freeze()
        for n, path in enumerate(self._progress(paths), 1):
            if n % _FILES_BETWEEN_COLLECTIONS == 0:
                gc.collect(0)
            yield path
