"""`host`."""

from pathlib import Path

import click

from ..host import server
from ..host.home import Home


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--from", "catalog", metavar="CATALOG", type=click.Path(path_type=Path), help="Begin with this catalog's prompts."
)
@click.option("--address", metavar="URL", help="The address that people will use, for a new DIR/access.toml.")
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", metavar="N", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one."
)
@click.option("--log-requests", is_flag=True, help="Write a line to stderr for each request, without its arguments.")
def command(folder: Path, catalog: Path | None, address: str | None, host: str, port: int, log_requests: bool) -> None:
    """DIR holds all of its state, so a copy of DIR is a backup. The first start makes it, and prints a sign-in link."""
    if not address and port:
        address = f"http://localhost:{port}"
    server.run(Home(folder.absolute()), catalog, address or "", host=host, port=port, log_requests=log_requests)
