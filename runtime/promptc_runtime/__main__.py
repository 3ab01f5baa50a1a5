"""`python -m promptc_runtime BUNDLE`: a server that needs none of the compiler."""

from typing import Any

import click

from .errors import PromptcError
from .server.options import ServeOptions, read_sources, serve, serve_options


@click.command(params=serve_options(), context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("sources", metavar="[BUNDLE] [LABEL=BUNDLE]...", nargs=-1, required=True)
def main(sources: tuple[str, ...], **given: Any) -> None:
    """Serve a bundle to MCP clients. Over HTTP, set PROMPTC_TOKEN to require that bearer token."""
    try:
        serve(ServeOptions(read_sources(sources), **given))
    except PromptcError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main(windows_expand_args=False)
