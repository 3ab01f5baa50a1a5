"""`init`, `new` and `connect`."""

from pathlib import Path

import click

from ..terminal import folder_argument

_CLIENTS = ["claude-code", "claude-desktop", "vscode", "cursor", "gemini", "codex"]


@click.command()
@click.argument("folder", metavar="[DIR]", default="catalog", type=click.Path(file_okay=False, path_type=Path))
@click.option("--github", is_flag=True, help="Add a GitHub workflow that builds the catalog and reports each change.")
def init(folder: Path, github: bool) -> None:
    """Make a starter catalog. No file is overwritten."""
    from ..commands import authoring

    authoring.init(folder, github)


@click.command()
@click.argument("name")
@folder_argument
@click.option(
    "--starter", type=click.Choice(["simple", "form", "conversation"]), default="simple", help="What to start from."
)
def new(name: str, folder: Path, starter: str) -> None:
    """Add a prompt to a catalog. NAME may start with a folder, as in support/refund."""
    from ..commands import authoring

    authoring.new(name, folder, starter)


@click.command()
@click.argument("client", metavar="CLIENT", type=click.Choice(_CLIENTS, case_sensitive=False))
@click.argument("source", required=False, type=click.Path(path_type=Path))
@click.option("--url", help="Connect to a team server at this address, and start none.")
@click.option(
    "--token/--no-token", default=None, help="Whether that server wants a token. Default: yes if PROMPTC_TOKEN is set."
)
@click.option("--name", help="What the client calls the server. Default: the catalog's name.")
@click.option("--print", "only_print", is_flag=True, help="Show the entry, and change no file.")
def connect(
    client: str, source: Path | None, url: str | None, token: bool | None, name: str | None, only_print: bool
) -> None:
    """Add a catalog folder or a bundle to an AI app's configuration.

    CLIENT is claude-code, claude-desktop, vscode, cursor, gemini or codex.
    """
    from ..commands import connecting

    connecting.run(client, source, url, token, name, only_print)


COMMANDS = (init, new, connect)
