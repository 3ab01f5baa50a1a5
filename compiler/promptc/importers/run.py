"""One import, from paths to the outcomes that a report lists. It knows nothing of a terminal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..editing import change
from ..format.names import name_from_path
from . import formats, marks, sources
from .columns import Columns
from .definition import Definition, Failed, Result, Skipped, Unreadable
from .marks import Mark
from .output import writing
from .output.destination import Destination, IfChanged

Progress = Callable[[Sequence[Any], str], Iterable[Any]]

WRITTEN = ("imported", "draft", "updated")


class Options(NamedTuple):
    form: str | None = None
    """The format of all files, by its name in `formats.READERS`."""
    columns: Columns = Columns()
    is_blank: Callable[[str, str], bool] = lambda place, text: False
    """Whether text that looks like a blank is one. It gets the prompt's place in its file, and that text."""
    if_changed: IfChanged = "ask"
    dry_run: bool = False


class Outcome(NamedTuple):
    word: Literal["imported", "draft", "updated", "present", "changed", "kept", "skipped", "failed"]
    """A prompt that is `changed` can be updated. One that is `kept` cannot, since it was edited in the catalog."""
    file: str
    place: str
    path: str = ""
    """The prompt's file in the catalog."""
    notes: Sequence[str] = ()
    lookalikes: Sequence[str] = ()
    blanks: Sequence[str] = ()
    """As in `Placed`."""
    prompt_columns: Sequence[str] = ()
    title_columns: Sequence[str] = ()
    """A table's headings, if it is not clear which column holds the prompts, or their titles."""

    @property
    def name(self) -> str:
        return name_from_path(self.path)


class _Found(NamedTuple):
    file: sources.File
    result: Result
    mark: Mark | None = None


def import_prompts(
    paths: Sequence[Path], output: Path, options: Options, progress: Progress = lambda items, label: items
) -> list[Outcome]:
    """Add the prompts at `paths` to the catalog at `output`. All that can be imported is written, or nothing is."""
    found = list(_read(paths, output, options, progress))
    prompts = [(result, mark) for _, result, mark in found if isinstance(result, Definition) and mark]
    is_writing = bool(prompts) and not options.dry_run
    with change.locked(output) if is_writing else nullcontext():  # a second import then finds this one's prompts
        destination = Destination(output, prompts, options.if_changed)
        told: set[tuple[Path, str]] = set()
        outcomes = [_outcome(destination, one, options, told) for one in progress(found, "Importing")]
        if is_writing:
            destination.commit()
    return outcomes


def _read(paths: Sequence[Path], output: Path, options: Options, progress: Progress) -> Iterator[_Found]:
    results = [
        (file, result)
        for file in progress(sources.find(paths, output).files, "Reading")
        for result in formats.read(file, options.form, options.columns)
    ]
    attached = {source for _, result in results if isinstance(result, Definition) for source in result.attachments}
    for file, result in results:
        if file in attached and not (isinstance(result, Definition) and result.is_command):
            yield _Found(file, Skipped("It is attached to the prompt that refers to it.", result.place))
        elif isinstance(result, Definition):
            yield _marked(file, result)
        else:
            yield _Found(file, result)


def _marked(file: sources.File, definition: Definition) -> _Found:
    if not (definition.messages or definition.attachments):
        return _Found(file, Skipped(" ".join(["It has no text.", *definition.notes]), definition.place))
    path = "/".join(file.inside.parts[1:] or file.inside.parts)
    try:
        return _Found(file, definition, marks.of(definition, ", ".join(filter(None, (path, definition.place)))))
    except Unreadable as problem:
        return _Found(file, Failed(str(problem), definition.place))


def _outcome(destination: Destination, found: _Found, options: Options, told: set[tuple[Path, str]]) -> Outcome:
    file, result, mark = found
    outcome = partial(Outcome, file=str(file.path), place=result.place)
    if isinstance(result, Skipped):
        return outcome("skipped", notes=[result.reason])
    if isinstance(result, Failed):
        return outcome("failed", notes=[result.reason], prompt_columns=result.headings)
    assert mark
    try:
        word, path, lookalikes, blanks = destination.add(result, mark, partial(options.is_blank, result.place))
    except Unreadable as problem:
        return outcome("failed", notes=[str(problem)])
    if word not in WRITTEN:
        return outcome(word, path=path, lookalikes=lookalikes)
    # A table's columns are named for its first row alone.
    left_out = [line for line in writing.left_out(result) if (file.path, line) not in told]
    told.update((file.path, line) for line in left_out)
    notes = [*result.notes, *left_out]
    return outcome(
        word, path=path, notes=notes, lookalikes=lookalikes, blanks=blanks, title_columns=result.title_columns
    )
