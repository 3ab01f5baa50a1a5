"""`import`, and its report."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from promptc_runtime import PromptcError
from promptc_runtime.words import count, listed

from ..diagnostics.report import printable
from ..importers.columns import Columns
from ..importers.formats import READERS
from ..importers.output.destination import IfChanged
from ..importers.run import WRITTEN, Options, Outcome, import_prompts
from .terminal import output_folder_option, progress

_NOT_WRITTEN = {
    "present": "already in {}",
    "changed": "it differs from {}",
    "kept": "it differs from {}, which may have been edited since and stays as it is",
}
_COUNTED = {
    "draft": "in draft",
    "updated": "updated",
    "present": "already there",
    "changed": "changed",
    "kept": "kept",
    "skipped": "skipped",
    "failed": "failed",
}


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@output_folder_option("The catalog folder to add the prompts to.")
@click.option("--from", "form", type=click.Choice(list(READERS)), help="Default: told by each file's name and text.")
@click.option("--dry-run", is_flag=True, help="Report what would happen, and write nothing.")
@click.option("--blanks", "all_blanks", is_flag=True, help="Make an argument of all that looks like a blank.")
@click.option("--blank", "blanks", metavar="TEXT", multiple=True, help="The same for one. Can be repeated.")
@click.option("--update", is_flag=True, help="Update prompts that have changed in the source, unless edited here.")
@click.option("--keep-both", is_flag=True, help="Add the prompts that have changed in the source beside the old ones.")
@click.option("--prompt-column", "prompt", metavar="HEADING", help="In a table, the column with the prompts' text.")
@click.option("--name-column", "name", metavar="HEADING", help="The column with their names.")
@click.option("--title-column", "title", metavar="HEADING", help="The column with their titles.")
@click.option("--description-column", "description", metavar="HEADING", help="The column with their descriptions.")
@click.option("--tags-column", "tags", metavar="HEADING", help="The column with their tags.")
@click.option("--example-column", "example", metavar="HEADING", help="The column with sample values.")
@click.option(
    "--meta-column",
    "meta",
    metavar="HEADING",
    multiple=True,
    help="A column to keep in `meta`, which clients can read. Can be repeated.",
)
def command(
    paths: Sequence[Path],
    output: Path,
    form: str | None,
    dry_run: bool,
    all_blanks: bool,
    blanks: Sequence[str],
    update: bool,
    keep_both: bool,
    meta: Sequence[str],
    **headings: str,
) -> None:
    if os.path.realpath(output) in map(os.path.realpath, paths):
        raise click.UsageError("The prompts cannot be written into the folder that is imported. Give `-o` another.")
    columns = Columns({role: heading for role, heading in headings.items() if heading}, meta)
    if_changed = _if_changed(update, keep_both)
    options = Options(form, columns, lambda _, text: all_blanks or text in blanks, if_changed, dry_run)
    outcomes = import_prompts(paths, output, options, progress)
    lines = [line for outcome in outcomes for line in _lines(outcome)]
    counts = Counter[str](outcome.word for outcome in outcomes)
    _echo([*lines, _summary(counts, output, dry_run), *_questions(outcomes, counts, blanks)])
    if counts["draft"] and not dry_run:
        click.echo("A draft is not served. Mend what its comment names, and delete its `draft` line.", err=True)
    if counts["failed"]:
        raise click.exceptions.Exit(1)
    if not any(outcome.path for outcome in outcomes):
        raise PromptcError("No prompts were found.")


def _if_changed(update: bool, keep_both: bool) -> IfChanged:
    if update and keep_both:
        raise click.UsageError("Give `--update` or `--keep-both`, not both.")
    if update:
        return "update"
    return "keep-both" if keep_both else "ask"


def _echo(lines: list[str]) -> None:
    """The lines quote other people's files, so nothing in them may steer the terminal."""
    click.echo("\n".join(line if line.isprintable() else printable(line.replace("\n", " ")) for line in lines))


def _lines(outcome: Outcome) -> list[str]:
    start = f"{outcome.word:<9}" + ", ".join(filter(None, (outcome.file, outcome.place)))
    if outcome.prompt_columns:
        return [f"{start}: {outcome.notes[0]} Name the column with the prompts with `--prompt-column`."]
    if outcome.word in ("skipped", "failed"):
        return [f"{start}: {outcome.notes[0]}"]
    notes = list(outcome.notes)
    if outcome.blanks:
        notes.append(f"Now arguments: {listed(outcome.blanks, 'and', most=100)}.")
    if left := _left_as_text(outcome):
        notes.append(f"Left as text: {listed(left, 'and', most=100)}.")
    if outcome.word in WRITTEN:
        start += f" -> {outcome.name}"
    else:
        start += ": " + _NOT_WRITTEN[outcome.word].format(outcome.path)
    return [start, *(" " * 11 + note for note in notes)]


def _left_as_text(outcome: Outcome) -> list[str]:
    return [text for text in outcome.lookalikes if text not in outcome.blanks]


def _summary(counts: Counter[str], output: Path, dry_run: bool) -> str:
    added = count(counts["imported"] + counts["draft"], "prompt")
    rest = ", ".join(f"{counts[word]:,} {said}" for word, said in _COUNTED.items() if counts[word])
    return f"{'Would import' if dry_run else 'Imported'} {added} into {output}" + (f" ({rest})." if rest else ".")


def _questions(outcomes: list[Outcome], counts: Counter[str], blanks: Sequence[str]) -> Iterator[str]:
    """What only the person can decide, each with the option that answers it."""
    if left := [texts for texts in map(_left_as_text, outcomes) if texts]:
        total = sum(map(len, left))
        yield (
            f"Left as text: {count(total, 'possible blank')} in {count(len(left), 'prompt')}. If people are to fill "
            "them in, import again with `--blanks`, or with `--blank TEXT` for each."
        )
    offered = {text for outcome in outcomes for text in outcome.lookalikes}
    if unknown := [text for text in blanks if text not in offered]:
        yield f"`--blank` did nothing for {listed(unknown, 'and')}. Give the text as this report lists it."
    if counts["changed"]:
        yield "To update what has changed, import again with `--update`. `--keep-both` adds it under a new name."
    elif counts["kept"]:
        yield "To get the source's version of what was kept, beside yours, import again with `--keep-both`."
    if headings := next((outcome.title_columns for outcome in outcomes if outcome.title_columns), None):
        yield f"No column is known to hold titles. If {listed(headings)} does, name it with `--title-column`."
