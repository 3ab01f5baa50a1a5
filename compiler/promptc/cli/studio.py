"""`studio`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="[DIR]", default="catalog", type=click.Path(file_okay=False, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), help="Listen on this port. 0 takes any that is free.")
@click.option("--no-open", is_flag=True, help="Only print the address, and do not open a browser.")
def studio(folder: Path, port: int | None, no_open: bool) -> None:
    """Write and try prompts in your browser. If DIR is missing or empty, a starter catalog is made there."""
    from ..commands import studio

    studio.studio(folder, port, open_browser=not no_open)


COMMANDS = (studio,)
