"""`import`, and its report."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from promptc_runtime import PromptcError
from promptc_runtime.words import count

from ..diagnostics.report import printable
from ..importers.formats import READERS
from ..importers.run import Outcome, import_prompts
from .terminal import output_folder_option, progress


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@output_folder_option("The catalog folder to add the prompts to.")
@click.option("--from", "form", type=click.Choice(list(READERS)), help="Default: told by each file's name and text.")
@click.option("--dry-run", is_flag=True, help="Report what would happen, and write nothing.")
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
    paths: Sequence[Path], output: Path, form: str | None, dry_run: bool, meta: Sequence[str], **headings: str
) -> None:
    columns = {role: heading for role, heading in headings.items() if heading}
    if os.path.realpath(output) in map(os.path.realpath, paths):
        raise click.UsageError("The prompts cannot be written into the folder that is imported. Give `-o` another.")
    outcomes = import_prompts(
        paths, output, form=form, columns=columns, meta_columns=meta, dry_run=dry_run, progress=progress
    )
    lines: list[str] = []
    counts: Counter[str] = Counter()
    try:
        for outcome in outcomes:
            counts[outcome.word] += 1
            lines += (line if line.isprintable() else printable(line.replace("\n", " ")) for line in _lines(outcome))
    finally:  # after the bar, and also for what was written before a disk filled up
        click.echo("".join(f"{line}\n" for line in lines), nl=False)
    click.echo(_summary(counts, output, dry_run))
    if counts["draft"] and not dry_run:
        click.echo("A draft is not served. Mend what its comment names, and delete its `draft` line.", err=True)
    if counts["failed"]:
        raise click.exceptions.Exit(1)
    if not counts.keys() & {"imported", "draft", "present"}:
        raise PromptcError("No prompts were found.")


def _lines(outcome: Outcome) -> list[str]:
    start = f"{outcome.word:<9}" + ", ".join(filter(None, (outcome.file, outcome.place)))
    if outcome.word in ("skipped", "failed"):
        return [f"{start}: {outcome.notes[0]}"]
    result = f": already in {outcome.name}" if outcome.word == "present" else f" -> {outcome.name}"
    return [start + result, *(" " * 11 + note for note in outcome.notes)]


def _summary(counts: Counter[str], output: Path, dry_run: bool) -> str:
    added = count(counts["imported"] + counts["draft"], "prompt")
    words = {"draft": "in draft", "present": "already there", "skipped": "skipped", "failed": "failed"}
    rest = ", ".join(f"{counts[key]:,} {said}" for key, said in words.items() if counts[key])
    return f"{'Would import' if dry_run else 'Imported'} {added} into {output}" + (f" ({rest})." if rest else ".")
