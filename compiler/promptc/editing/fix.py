"""`check --fix`: makes the sure fixes, round after round, until none is left."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from promptc_runtime.terminal import say

from ..diagnostics import Diagnostic, Source, fixes
from ..source.files import decode
from ..workspace import Progress, Workspace
from .change import Change
from .storage import Conflict

_MOST_ROUNDS = 200


def repair(workspace: Workspace, progress: Progress = iter) -> Iterator[Diagnostic]:
    """Yields what was fixed. One fix often lets the next mistake be seen."""
    refused: set[str] = set()
    for _ in range(_MOST_ROUNDS):
        has_tried = False
        for source, group in groupby(workspace.diagnostics(), lambda diagnostic: diagnostic.span.source):
            if source.path in refused or not (chosen := fixes.compatible(group)):
                continue
            try:
                if _make(Change(workspace.files), source, chosen):
                    yield from chosen
            except OSError as error:
                say(f"Cannot fix {workspace.files.found[source.path].location}: {error.strerror}.")
                refused.add(source.path)
            has_tried = True
        if not has_tried:
            return
        workspace.refresh(progress)


def _make(change: Change, source: Source, chosen: list[Diagnostic]) -> bool:
    """Make the fixes in one file. False if somebody has saved it meanwhile, which the next round sees."""
    content = change.read(source.path)
    with suppress(Conflict):
        if content is not None and decode(content) == source.text:
            change.write(source.path, fixes.apply_to_file(content, (e for d in chosen if d.fix for e in d.fix.edits)))
            change.commit(keeps_history=False)
            return True
    return False
