"""The command line. These modules hold options only, and import a command's code when it is called."""

import io
import sys
from typing import Any

import click

from . import authoring, building, importing, reviewing, serving, studio


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except OSError as error:
            raise click.ClickException(
                ": ".join(map(str, filter(None, (error.filename, error.strerror or error))))
            ) from error
        except Exception as error:
            from promptc_runtime import PromptcError

            if isinstance(error, PromptcError):
                raise click.ClickException(str(error)) from error
            raise


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="promptc-mcp", prog_name="promptc")
def cli() -> None:
    """Compile a folder of YAML prompts, and serve it to any MCP client."""


for _module in (authoring, building, importing, reviewing, serving, studio):
    for _command in _module.COMMANDS:
        cli.add_command(_command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    cli(prog_name="promptc")
