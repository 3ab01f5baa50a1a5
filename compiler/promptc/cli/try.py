"""`try`."""

import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from promptc_runtime import PromptcError
from promptc_runtime.model import Prompt
from promptc_runtime.terminal import say
from promptc_runtime.words import count, listed

from ..diagnostics.report import printable
from ..diff import NotFound, read_old
from ..source import disk
from ..trying import Model, reports
from ..trying.cases import Case, Trial, Version, read_cases, run
from ..workspace.stand_ins import problem_of
from .sources import find_prompt, unit_named
from .terminal import progress
from .values import Pairs, given_values, prompt_arguments

_REPORTS = {".html": reports.as_html, ".xlsx": reports.as_xlsx}
_INTERRUPTED = 130


def _report_path(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in _REPORTS:
        raise click.BadParameter("Its name must end in .html or .xlsx.")
    if path and not reports.may_replace(path):
        raise click.BadParameter(f"{path} is no report of promptc's, or has been edited. Give another name.")
    return path


@click.command()
@prompt_arguments
@click.option(
    "--model",
    "model_name",
    metavar="M",
    required=True,
    envvar="PROMPTC_MODEL",
    show_envvar=True,
    help="The model to ask.",
)
@click.option("--against", metavar="OLD", help="Also run the wording in this folder, bundle or REVISION:path.")
@click.option(
    "--cases",
    "table",
    metavar="TABLE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV or xlsx file with a column for each argument. Default: the values given, or else the examples.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_report_path,
    help="Write the answers to an .html or .xlsx file.",
)
def command(
    source: Path,
    name: str,
    values: Pairs,
    files: Pairs,
    model_name: str,
    against: str | None,
    table: Path | None,
    output: Path | None,
) -> None:
    """The prompt is sent to the server at OPENAI_BASE_URL, or else to OpenAI, with the key in OPENAI_API_KEY."""
    model = Model(model_name)
    prompt, examples = find_prompt(source, name, with_examples=not (values or files or table))
    versions = [Version("Answer", prompt)]
    if against:
        versions = [Version(f"Old ({against})", _old(against, prompt)), Version("New", prompt)]
    given = given_values(values, files)
    trial = Trial(model, versions, _rows(table, versions, given) if table else _cases(prompt, given, examples))
    is_interrupted = _run(trial)
    _show(trial, output)
    outcomes = Counter(case.outcome for case in trial.cases)
    others = "".join(f", {outcomes[word]:,} {word}" for word in ("failed", "not asked") if outcomes[word])
    say(f"{'Stopped with ' if is_interrupted else ''}{count(outcomes['answered'], 'case')} answered{others}.")
    raise click.exceptions.Exit(_INTERRUPTED if is_interrupted else 1 if others else 0)


def _old(typed: str, new: Prompt) -> Prompt:
    try:
        side = read_old(typed, progress)
    except NotFound as error:
        raise click.UsageError(str(error)) from error
    known = side.catalog.by_name.keys() | {name for unit in side.units.values() for name in unit.names}
    name = next((name for name in (new.entry["name"], *new.entry.get("aliases", ())) if name in known), None)
    if not name:
        raise PromptcError(f"{typed} has no prompt called `{new.entry['name']}`.")
    unit = unit_named(side.units.values(), name)
    old = unit.prompt if unit else side.catalog.by_name[name]
    if not old or problem_of(old):
        raise PromptcError(f"`{name}` has errors in {typed}.")
    if all(old.entry.get(key) == new.entry.get(key) for key in ("body", "arguments", "files", "locale", "output")):
        say(f"The wording in {typed} is the same, so the answers differ only by chance.")
    return old


def _cases(prompt: Prompt, given: dict[str, str], examples: Sequence[tuple[str, dict[str, str]]]) -> list[Case]:
    if given:
        return [Case("The values given", given)]
    if examples:
        return [Case(title or f"Example {n}", values) for n, (title, values) in enumerate(examples, 1)]
    if needed := " ".join(f'{each["name"]}="..."' for each in prompt.entry["arguments"] if each["required"]):
        raise PromptcError(f"There are no examples to try. Add {needed} to the command, or give a table with --cases.")
    return [Case("No values", {})]


def _rows(table: Path, versions: list[Version], given: dict[str, str]) -> list[Case]:
    arguments = {each["name"]: each for version in versions for each in version.prompt.entry["arguments"]}
    cases, unused = read_cases(table, list(arguments.values()), given)
    if unused:
        say(printable(f"Left out, as no argument has the name: {listed(unused, 'and')}."))
    return cases


def _run(trial: Trial) -> bool:
    """True if Ctrl+C ended it."""
    requests = len(trial.cases) * len(trial.versions)
    say(f"Asking {trial.model.name} at {trial.model.host} for {count(requests, 'answer')}.")
    try:
        with click.progressbar(length=requests, show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
            run(trial, lambda: bar.update(1))
    except KeyboardInterrupt:
        return True
    return False


def _show(trial: Trial, output: Path | None) -> None:
    if not output:
        _print(trial)
        return
    for line in reports.failures(trial):
        say(line)
    if output.exists() and not any(answer.text for case in trial.cases for answer in case.answers):
        say(f"Nothing was answered, so {output} is left as it is.")
        return
    try:
        if not reports.may_replace(output):
            raise PromptcError(f"{output} was changed meanwhile, so it is left as it is.")
        disk.save(output, _REPORTS[output.suffix.lower()](trial))
    except (OSError, PromptcError):
        _print(trial)  # the answers were paid for
        raise
    click.echo(f"Wrote {output}.")


def _print(trial: Trial) -> None:
    click.echo(reports.as_text(trial, shutil.get_terminal_size((120, 24)).columns))
