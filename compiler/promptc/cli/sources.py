"""What the commands that read a catalog share."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import click

import promptc_runtime
from promptc_runtime.model import Prompt
from promptc_runtime.terminal import say, shown

from ..compile.unit import Unit
from ..diagnostics import Diagnostic, errors_in
from ..format.names import name_from_path
from ..source.files import Files, is_prompt
from ..workspace import Workspace
from .terminal import has_colour, progress

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as an MCP client gets it.")


def open_workspace(folder: Path) -> Workspace:
    workspace = Workspace(folder, cached="all")
    workspace.refresh(progress)
    return workspace


def find_prompt(
    source: Path, name: str, *, with_examples: bool = False
) -> tuple[Prompt, Sequence[tuple[str, dict[str, str]]]]:
    """A draft is found too, and another prompt's mistakes are not in the way. A bundle holds no examples."""
    if not source.is_dir():
        if is_prompt(source.name):
            raise click.UsageError(f"{source} is one prompt's file. Give the catalog's folder, and then its name.")
        return promptc_runtime.load(source).find(name), ()
    workspace = Workspace(source, only=partial(_may_be_called, name))
    workspace.refresh()
    if not unit_named(workspace.units.values(), name):
        workspace = open_workspace(source)  # for a hint at what was meant
    if not (unit := unit_named(workspace.units.values(), name)):
        return workspace.catalog.find(name), ()
    fail_on(errors_in(unit.diagnostics), source)
    if unit.draft:
        say(f"`{name}` is a draft, so clients do not get it.")
    prompt = unit.prompt if unit.draft and unit.prompt else workspace.catalog.find(name)
    prompt.ready()  # it raises for a name that two files claim
    return prompt, workspace.preview(unit.path, {}).examples if with_examples else ()  # the cache holds none


def _may_be_called(name: str, files: Files) -> list[str]:
    """The prompts that could answer to a name: by their file's name, or because they spell it out."""
    wanted = unicodedata.normalize("NFC", name).casefold()

    def spells_it(path: str) -> bool:
        try:
            content = files.peek(path)
        except (OSError, KeyError):
            return False
        if b"name" not in content and b"alias" not in content:
            return False
        return wanted in unicodedata.normalize("NFC", content.decode(errors="ignore")).casefold()

    return [path for path in files.prompts() if name_from_path(path).casefold() == wanted or spells_it(path)]


def unit_named(units: Iterable[Unit], name: str) -> Unit | None:
    """By its name or an alias. Where several have it, the one that clients get."""
    name = unicodedata.normalize("NFC", name)
    named = (unit for unit in units if name in unit.names)
    return min(named, key=lambda unit: (unit.draft, not unit.prompt), default=None)


def fail_on(errors: Sequence[Diagnostic], folder: Path) -> None:
    if errors:
        from ..diagnostics.report import as_text

        click.echo(as_text(errors, shown(folder), colour=has_colour(sys.stderr)), err=True)
        raise click.exceptions.Exit(1)
