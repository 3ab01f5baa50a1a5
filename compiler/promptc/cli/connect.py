"""`connect`."""

import os
from pathlib import Path

import click

from ..connect import CLIENTS, TOKEN_VARIABLE, LeftAlone, connect, entry_texts


@click.command(help=f"CLIENT is one of {', '.join(CLIENTS)}.")
@click.argument("client", metavar="CLIENT", type=click.Choice(CLIENTS, case_sensitive=False))
@click.argument("source", required=False, type=click.Path(path_type=Path))
@click.option("--url", help="Connect to a team server at this address, and start none.")
@click.option(
    "--token/--no-token", default=None, help="Whether that server wants a token. Default: yes if PROMPTC_TOKEN is set."
)
@click.option("--name", help="What the client calls the server. Default: the catalog's name.")
@click.option("--print", "only_print", is_flag=True, help="Show the entry, and change no file.")
def command(
    client: str, source: Path | None, url: str | None, token: bool | None, name: str | None, only_print: bool
) -> None:
    if token and not url:
        raise click.UsageError("--token goes with --url. A server that the client starts needs no token.")
    if token is None and os.environ.get(TOKEN_VARIABLE):
        token = True
    if source is None and (not url or os.path.isdir("catalog")):
        source = Path("catalog")
    if source and not source.exists():
        raise click.UsageError(
            f"There is no folder or bundle called {source}. Name yours, or make one with `promptc init`."
        )
    if only_print:
        (file, text), *others = entry_texts(client, source, url=url, token=token, name=name).items()
        click.echo(text, nl=False)
        click.echo(f"This goes in {file}.", err=True)
        for file, text in others:
            click.echo(f"And this goes in {file}:\n{text}", nl=False, err=True)
        return
    try:
        done = connect(client, source, url=url, token=token, name=name)
    except LeftAlone as error:
        click.echo(error.entry, nl=False)
        raise
    click.echo(done.summary)
    click.echo("\n".join(done.hints), err=True)
