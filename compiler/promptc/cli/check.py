"""`check`."""

import gc
import sys
from pathlib import Path

import click

from promptc_runtime.terminal import shown
from promptc_runtime.words import count

from ..diagnostics import errors_in, report
from ..editing.fix import repair
from ..workspace import Workspace
from .terminal import folder_argument, has_colour, progress, to_type

strict_option = click.option("--strict", is_flag=True, help="Fail on warnings too.")
format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json", "github"]), default="text", help="How to show mistakes."
)


@click.command()
@folder_argument
@click.option("--fix", is_flag=True, help="Repair the mistakes that have one sure meaning.")
@strict_option
@format_option
def command(folder: Path, fix: bool, strict: bool, form: str) -> None:
    checked(folder, strict, form, fix=fix)


def checked(folder: Path, strict: bool, form: str, *, fix: bool = False) -> Workspace:
    """Report the folder's mistakes, and exit unless it passes."""
    gc.set_threshold(50_000)  # nearly all that is made here stays in use
    workspace = Workspace(folder)
    workspace.refresh(progress)
    for fixed in repair(workspace, progress) if fix else ():
        item = report.record(fixed, shown(folder))
        done = f"Fixed {item['file']}:{item['line']} [{fixed.code}]: {fixed.fix and fixed.fix.title}."
        click.echo(report.printable(done), err=form != "text")
    diagnostics = workspace.diagnostics()
    if form == "json":
        click.echo(report.as_json(diagnostics, shown(folder)))
    elif form == "github" and diagnostics:
        click.echo(report.as_github(diagnostics, shown(folder)))
    elif diagnostics:
        click.echo(report.as_text(diagnostics, shown(folder), colour=has_colour(sys.stdout)) + "\n")
    errors = len(errors_in(diagnostics))
    found = f"{count(errors, 'error')}, {count(len(diagnostics) - errors, 'warning')}" if diagnostics else "no mistakes"
    click.echo(f"Checked {count(len(workspace.units), 'prompt')}: {found}.", err=True)
    if fixable := sum(bool(diagnostic.fix and diagnostic.fix.sure) for diagnostic in diagnostics):
        click.echo(f"`promptc check --fix {to_type(folder)}` repairs at least {fixable:,} of them.", err=True)
    if errors or (strict and diagnostics):
        raise click.exceptions.Exit(1)
    return workspace
