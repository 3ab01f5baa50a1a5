"""`export`, and its report."""

import gc
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

import promptc_runtime
from promptc_runtime import Catalog, PromptcError
from promptc_runtime.words import count, listed

from ..diagnostics.report import printable
from ..exporters import Examples, Outcome, plugin_plans, promptfoo_items, skill_plans, slug, update
from ..source.files import is_prompt
from ..workspace import Workspace
from .sources import fail_on
from .terminal import output_folder_option, progress, source_argument

_WORDS_OF_CHECK = {"written": "outdated", "removed": "surplus"}


@click.command()
@source_argument()
@click.option("--to", required=True, type=click.Choice(["skills", "claude-plugin", "promptfoo"]), help="What to write.")
@output_folder_option("The folder to write into.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only the prompts with this tag, or any of several.")
@click.option("--zip", "zipped", is_flag=True, help="Write files to upload: one for each skill, or for the plugin.")
@click.option("--with-data", is_flag=True, help="Let a skill hold data that its prompt needs and may never send.")
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if DIR is out of date.")
def command(
    source: Path, to: str, output: Path, tags: Sequence[str], zipped: bool, with_data: bool, check: bool
) -> None:
    """Only files that an earlier export wrote, and that nobody has edited, are replaced or removed."""
    if zipped and to == "promptfoo":
        raise click.UsageError("promptfoo reads a folder. Leave out `--zip`.")
    if _is_searched(source, output):
        raise click.UsageError(f"Files in {output} would be taken for prompts. Give `-o` a folder outside {source}.")
    gc.set_threshold(50_000)  # nearly all that is read here stays in use
    catalog, examples = _read(source, tags, with_examples=to == "promptfoo")
    if tags and not catalog.compiled:  # more likely a slip than a wish to remove everything
        raise PromptcError(f"No prompt has the tag {listed(tags)}, so {output} is left as it is.")
    if to == "promptfoo":
        plans = [item.planned() for item in promptfoo_items(catalog, examples)]
    else:
        planner = skill_plans if to == "skills" else plugin_plans
        plans = list(planner(catalog, zipped=zipped, with_data=with_data))
    owner = f"{slug(catalog.info['name'])}-{to}{'-zip' if zipped else ''}"
    counts: Counter[str] = Counter()
    for outcome in update(output, owner, plans, dry_run=check):
        counts[outcome.word] += 1
        if lines := _lines(outcome, check):
            click.echo(printable("\n".join(line.replace("\n", " ") for line in lines)))
    is_stale = check and counts.total() > counts["unchanged"]
    if check:
        click.echo(f"{output} is out of date. Run this without `--check`." if is_stale else f"{output} is up to date.")
    else:
        click.echo(f"{_summary(len(catalog.compiled), counts, output)}.")
    if counts["kept"] or counts["failed"] or is_stale:
        raise click.exceptions.Exit(1)


def _is_searched(source: Path, output: Path) -> bool:
    """Whether the catalog at `source` looks for prompts in `output`."""
    top, inner = source.resolve(), output.resolve()
    return inner.is_relative_to(top) and is_prompt((inner.relative_to(top) / "any.yaml").as_posix())


def _read(source: Path, tags: Sequence[str], *, with_examples: bool) -> tuple[Catalog, Examples]:
    if not source.is_dir():
        if with_examples:
            click.echo("A bundle holds no examples. Export its folder to get tests.", err=True)
        return promptc_runtime.load(source).tagged(tags), {}
    workspace = Workspace(source, cached="no" if with_examples else "all")  # the cache holds no examples
    workspace.refresh(progress)
    fail_on(workspace.errors(), source)
    examples = {unit.name: unit.examples for unit in workspace.units.values() if not unit.draft}
    return workspace.catalog.tagged(tags), examples


def _lines(outcome: Outcome, check: bool) -> list[str]:
    """Nothing for what went as expected, which is only counted."""
    word, place, prompt, notes = outcome
    start = f"{_WORDS_OF_CHECK.get(word, word) if check else word:<9}"
    if word in ("kept", "failed"):
        return [f"{start}{prompt or place}: {notes[0]}"]
    if word == "unchanged" or (word == "written" and not check and not notes):
        return []
    heading = start + " -> ".join(filter(None, (prompt, place)))
    return [heading] if check else [heading, *(" " * 11 + note for note in notes)]


def _summary(prompts: int, counts: Counter[str], output: Path) -> str:
    words = ("written", "unchanged", "removed", "kept", "failed")
    tally = ", ".join(f"{counts[word]:,} {word}" for word in words if counts[word])
    return f"Export of {count(prompts, 'prompt')} to {output}: {tally or 'nothing to write'}"
