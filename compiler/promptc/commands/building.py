"""`build` and `check`."""

import gc
import sys
from pathlib import Path

import click

from promptc_runtime.bundle import write_bundle

from ..analysis.names import prompt_name_from
from ..diagnostics import errors_in, report
from ..repair import repair
from ..source.files import replacing
from ..terminal import count, has_colour, progress, shown
from ..workspace import Workspace


def check(folder: Path, fix: bool, strict: bool, form: str) -> Workspace:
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
        click.echo(f"`promptc check --fix {shown(folder)}` repairs at least {fixable:,} of them.", err=True)
    if errors or (strict and diagnostics):
        raise click.exceptions.Exit(1)
    return workspace


def build(folder: Path, output: Path | None, strict: bool, form: str) -> None:
    catalog = check(folder, False, strict, form).catalog
    output = output or Path("dist", f"{prompt_name_from(catalog.info['name'])}.promptc")
    with replacing(output) as stream:
        write_bundle(stream, catalog.info, catalog.compiled)
    click.echo(f"Wrote {shown(output)} with {count(len(catalog.compiled), 'prompt')}.", err=form != "text")
