"""`check --fix`: makes the sure fixes, round after round, until none is left."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from promptc_runtime.terminal import say

from ..diagnostics import Diagnostic, fixes
from ..source.disk import save
from ..source.files import decode
from ..workspace import Progress, Workspace

_MOST_ROUNDS = 200


def repair(workspace: Workspace, progress: Progress = iter) -> Iterator[Diagnostic]:
    """Yields what was fixed. One fix often lets the next mistake be seen."""
    refused: set[str] = set()
    for _ in range(_MOST_ROUNDS):
        has_tried = False
        for source, group in groupby(workspace.diagnostics(), lambda diagnostic: diagnostic.span.source):
            if source.path in refused or not (chosen := fixes.compatible(group)):
                continue
            location = Path(workspace.files.found[source.path].location)
            try:
                content = location.read_bytes()
                if decode(content) == source.text:  # or somebody saved it meanwhile, and the next round sees that
                    save(location, fixes.apply_to_file(content, (e for d in chosen if d.fix for e in d.fix.edits)))
                    yield from chosen
            except OSError as error:
                say(f"Cannot fix {location}: {error.strerror}.")
                refused.add(source.path)
            has_tried = True
        if not has_tried:
            return
        workspace.refresh(progress)
