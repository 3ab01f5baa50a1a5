"""How much of the server's disk one author can take up in one team, beyond her copy of what is published."""

import os
from contextlib import suppress

from promptc_runtime import PromptcError, limits
from promptc_runtime.model import digest

from ..editing.unsaved import Draft, Unsaved
from .repository import Changes
from .working_copy import WorkingCopy

SAVED_BYTES = 200 * limits.MIB
NEW_FILES = 2000
UNSAVED_BYTES = 20 * limits.MIB
UNSAVED_FILES = 200
HISTORY_BYTES = 100 * limits.MIB

_REMEDY = "Have some of it published, or discard it."


def check_saved(copy: WorkingCopy, changes: Changes) -> None:
    """Refuses a change that takes her past the quota. One that takes up no more room than before always passes."""
    found, published = copy.workspace.files.found, copy.team.repository.digests(copy.base)
    before = {path: found[path].size for path in copy.changed() if path in found}
    after = {path: size for path, size in before.items() if path not in changes}
    for path, content in changes.items():
        if content is not None and digest(content) != published.get(path):
            after[path] = len(content)
    if sum(after.values()) > max(SAVED_BYTES, sum(before.values())):
        raise PromptcError(f"You can have {SAVED_BYTES // limits.MIB} MiB that is not published. {_REMEDY}")
    if len(after.keys() - published.keys()) > max(NEW_FILES, len(before.keys() - published.keys())):
        raise PromptcError(f"You can have {NEW_FILES:,} new files that are not published. {_REMEDY}")


class LimitedUnsaved(Unsaved):
    def check_room(self, path: str, draft: Draft) -> None:
        """Only typing is refused. A draft that a merge has made longer, or that follows its file, is always kept."""
        own, others = self._file(path).name, []
        with suppress(FileNotFoundError), os.scandir(self._folder) as entries:
            others = [entry.stat().st_size for entry in entries if entry.name != own]
        size = len(path) + len(f"{draft.text}{draft.base}".encode(errors="replace"))
        if len(others) >= UNSAVED_FILES or size + sum(others) > UNSAVED_BYTES:
            raise PromptcError("You have too much that is not saved. Save or discard some of it first.")
