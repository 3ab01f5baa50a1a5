"""One import, from paths to the outcomes that a report lists. It knows nothing of a terminal."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..source import disk
from . import formats, sources
from .columns import Columns
from .definition import Definition, Failed, Result, Skipped
from .output import writing
from .output.destination import Added, Destination, Present


class Outcome(NamedTuple):
    word: Literal["imported", "draft", "present", "skipped", "failed"]
    file: str
    place: str
    name: str
    """The new prompt's name, or the file that holds the prompt already."""
    notes: list[str]
    headings: Sequence[str] = ()
    """As in `Failed`."""


def import_prompts(
    paths: Sequence[Path],
    output: Path,
    *,
    form: str | None = None,
    columns: Mapping[str, str] | None = None,
    meta_columns: Sequence[str] = (),
    dry_run: bool = False,
    progress: Callable[[Sequence[Any], str], Iterable[Any]] = lambda items, label: items,
) -> Iterator[Outcome]:
    """Each prompt is written just before its outcome is given, and the catalog is locked until the last."""
    results = [
        (file, result)
        for file in progress(sources.find(paths, output).files, "Reading")
        for result in formats.read(file, form, Columns(columns or {}, meta_columns))
    ]
    attached = {source for _, result in results if isinstance(result, Definition) for source in result.attachments}
    is_writing = not dry_run and any(isinstance(result, Definition) for _, result in results)
    with disk.locked(output) if is_writing else nullcontext():  # a second import then finds this one's prompts
        destination, told = Destination(output, dry_run=dry_run), set[tuple[Path, str]]()
        for file, result in progress(results, "Importing"):
            if file in attached and not (isinstance(result, Definition) and result.is_command):
                result = Skipped("It is attached to the prompt that refers to it.", result.place)
            yield _outcome(destination, file, result, told)


def _outcome(destination: Destination, file: sources.File, result: Result, told: set[tuple[Path, str]]) -> Outcome:
    path, place = str(file.path), result.place
    origin = ", ".join(filter(None, ("/".join(file.inside.parts[1:] or file.inside.parts), place)))
    match destination.add(result, origin) if isinstance(result, Definition) else result:
        case Added(name, definition):
            # A table's columns are named for its first row alone.
            left_out = [line for line in writing.left_out(definition) if (file.path, line) not in told]
            told.update((file.path, line) for line in left_out)
            notes = [*definition.notes, *left_out]
            return Outcome("draft" if definition.is_draft else "imported", path, place, name, notes)
        case Present(where, notes):
            return Outcome("present", path, place, where, notes)
        case Skipped(reason):
            return Outcome("skipped", path, place, "", [reason])
        case Failed(reason, _, headings):
            return Outcome("failed", path, place, "", [reason], headings)
