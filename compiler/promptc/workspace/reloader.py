"""A catalog folder as the source of a server's live catalog."""

from collections.abc import AsyncIterator, Callable
from pathlib import Path

import anyio.to_thread

from promptc_runtime import Catalog
from promptc_runtime.server.sources import Source
from promptc_runtime.terminal import say

from ..diagnostics import Span
from . import Progress, Workspace


class FolderSource(Source):
    def __init__(self, path: Path, label: str = "", progress: Progress = iter, *, names_files: bool = True) -> None:
        """Without `names_files`, clients are not told which file has an error, since it may be hidden from them."""
        super().__init__(path, label)
        self.workspace = Workspace(path, cached="last good", names_files=names_files)
        self._progress = progress
        self._said: set[tuple[Span, str]] = set()
        self._is_editing = False

    def read(self) -> Catalog:
        progress = iter if self.catalog else self._progress
        if self.workspace.refresh(progress, trust_events=not self._is_editing):
            self._report()
        return self.workspace.catalog

    def changes(self) -> AsyncIterator[None]:
        return self.workspace.changes()

    async def edit(self, change: Callable[[], str]) -> str:
        """Make a change to the folder as it is now. When this returns, it is live."""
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
        if new := [error for error in errors if (error.span, error.message) not in self._said]:
            from ..diagnostics.report import as_text

            say(as_text(new, self.path.as_posix()) + "\n")
        self._said = {(error.span, error.message) for error in errors}
