"""`build`."""

from pathlib import Path

import click

from promptc_runtime.bundle import BODIES, write_bundle
from promptc_runtime.terminal import shown
from promptc_runtime.words import count

from ..format.names import prompt_name_from
from ..source.disk import replacing
from ..source.files import SETTINGS, is_misnamed_prompt, is_prompt
from .check import checked, format_option, strict_option
from .terminal import folder_argument

_LONGEST_LABEL = 100
_ZIP_HEADER_BYTES = 30


@click.command()
@folder_argument
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: dist/<name>.promptc")
@click.option("--label", metavar="TEXT", help="Name this release. A server shows it in its version and its log.")
@strict_option
@format_option
def command(folder: Path, output: Path | None, label: str | None, strict: bool, form: str) -> None:
    if label is not None and not (label.strip() and label.isprintable() and len(label) <= _LONGEST_LABEL):
        raise click.UsageError(f"--label takes one line of at most {_LONGEST_LABEL} characters, such as 2027.1.")
    if output and _is_named_like_a_prompt(output):
        raise click.UsageError(f"{shown(output)} would be taken for a prompt. End the bundle's name in .promptc.")
    catalog = checked(folder, strict, form).catalog
    output = output or Path("dist", f"{prompt_name_from(catalog.info['name'])}.promptc")
    if not _can_be_replaced(output):
        raise click.ClickException(f"{shown(output)} is not a bundle, so it is left alone. Give `-o` another name.")
    with replacing(output) as stream:
        write_bundle(stream, catalog.info | {"label": label} if label else catalog.info, catalog.compiled)
    click.echo(f"Wrote {shown(output)} with {count(len(catalog.compiled), 'prompt')}.", err=form != "text")


def _is_named_like_a_prompt(output: Path) -> bool:
    """Wherever it lies, since that folder may be another catalog."""
    return output.name == SETTINGS or is_prompt(output.name) or is_misnamed_prompt(output.name)


def _can_be_replaced(output: Path) -> bool:
    """A bundle is known by its first member's name, so that one that was cut short counts too."""
    if not output.is_file():
        return not output.exists()
    with output.open("rb") as stream:
        start = stream.read(_ZIP_HEADER_BYTES + len(BODIES))
    return not start or (start.startswith(b"PK\3\4") and start[_ZIP_HEADER_BYTES:] == BODIES.encode())
