"""`serve`."""

from pathlib import Path

import click

from ..terminal import source_argument


@click.command()
@source_argument()
@click.option("--no-watch", is_flag=True, help="Do not reload when the files change.")
@click.option("--tag", "tags", multiple=True, help="Serve only the prompts with this tag, or with any of several.")
@click.option("--flatten", is_flag=True, help="Send each prompt as one text message, for clients that read no more.")
def serve(source: Path, no_watch: bool, tags: tuple[str, ...], flatten: bool) -> None:
    """Serve a catalog folder or a bundle to an MCP client."""
    import gc

    gc.disable()  # a tenth of the start is spent collecting what will live as long as the server
    from ..commands import serving

    serving.serve(source, watch=not no_watch, tags=tags, flat=flatten)


COMMANDS = (serve,)
