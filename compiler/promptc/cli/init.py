"""`init`."""

from pathlib import Path

import click

from promptc_runtime.terminal import say, shown

from ..editing.scaffold import init_catalog
from .terminal import to_type


@click.command()
@click.argument("folder", metavar="[DIR]", default="catalog", type=click.Path(file_okay=False, path_type=Path))
@click.option("--github", is_flag=True, help="Add a GitHub workflow that builds the catalog and reports each change.")
def command(folder: Path, github: bool) -> None:
    written = init_catalog(folder)
    for path in written:
        click.echo(f"Wrote {shown(path)}")
    if not any(path.suffix == ".yaml" and path.stem != "promptc" for path in written):
        say(f"{shown(folder)} has prompts or settings already. They were left as they are.")
    if github:
        _add_workflow(folder)
    argument = "" if shown(folder) == "catalog" else f" {to_type(folder)}"
    say(f"\nEdit the prompts in your browser:  promptc studio{argument}")
    say(f"Put them in an AI app:             promptc connect claude-desktop{argument}")


def _add_workflow(folder: Path) -> None:
    from ..editing.scaffold.workflow import add_workflow, workflow_for

    workflow = workflow_for(folder)
    written = add_workflow(workflow)
    for path in written:
        click.echo(f"Wrote {shown(path)}")
    if workflow.path not in written:
        say(f"{shown(workflow.path)} is there already. It was left as it is.")
    elif workflow.problem:
        say(f"\nEdit {shown(workflow.path)} before you push it. {workflow.problem}")
