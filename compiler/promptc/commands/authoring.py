"""`init` and `new`."""

import shlex
from pathlib import Path

import click

from ..scaffold import STARTERS, create, init_catalog
from ..terminal import progress, say, shown


def _argument(folder: Path) -> str:
    return "" if shown(folder) == "catalog" else " " + shlex.quote(shown(folder))


def init(folder: Path, github: bool) -> None:
    written = init_catalog(folder)
    for path in written:
        click.echo(f"Wrote {shown(path)}")
    if not any(path.suffix == ".yaml" and path.stem != "promptc" for path in written):
        say(f"{shown(folder)} has prompts or settings already. They were left as they are.")
    if github:
        _add_workflow(folder)
    say(f"\nEdit the prompts in your browser:  promptc studio{_argument(folder)}")
    say(f"Put them in an AI app:             promptc connect claude-desktop{_argument(folder)}")


def _add_workflow(folder: Path) -> None:
    from ..scaffold.workflow import workflow_for

    path, text, problem = workflow_for(folder)
    if not create(path, text):
        say(f"{shown(path)} is there already. It was left as it is.")
        return
    click.echo(f"Wrote {shown(path)}")
    if problem:
        say(f"\nEdit {shown(path)} before you push it. {problem}")


def new(name: str, folder: Path, starter: str) -> None:
    from ..diagnostics import errors_in
    from ..diagnostics.report import as_text
    from ..scaffold.adding import add_prompt
    from ..workspace import Workspace

    workspace = Workspace(folder, cached="all")
    workspace.refresh(progress)
    added = add_prompt(workspace, name, STARTERS[starter])
    click.echo(f"Wrote {shown(folder / added.path)}")
    if added.guessed:
        say(f"The house rules ask for {' and '.join(f'`{key}`' for key in added.guessed)}. Check what was filled in.")
    if added.diagnostics:
        say(f"It needs your hand:\n\n{as_text(added.diagnostics, shown(folder))}")
    if errors_in(added.diagnostics):
        raise click.exceptions.Exit(1)
