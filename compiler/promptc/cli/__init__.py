"""The command line. Each command is the `command` of the module of its name, which is imported when it is called."""

import copy
import io
import sys
from importlib import import_module
from typing import Any

import click

SUMMARIES = {
    "build": "Check a catalog, run its examples, and write its bundle.",
    "check": "Check a catalog and run its examples.",
    "connect": "Add a catalog folder or a bundle to an AI app's configuration.",
    "diff": "Show what changes for the people who use the prompts.",
    "export": "Write the prompts as skills, a Claude plugin or a promptfoo config.",
    "host": "Run the studio, reviews and the server for a whole company, from one folder.",
    "import": "Bring in prompts from tables, Markdown and other tools' files.",
    "init": "Make a starter catalog. No file is overwritten.",
    "key": "Make or revoke a personal key for a person or a program.",
    "list": "List the prompts of a catalog folder or a bundle.",
    "new": "Add a prompt to a catalog.",
    "render": "Show what the model gets from one prompt.",
    "schema": "Print the JSON Schema of a prompt file, the settings or a bundle's manifest.",
    "serve": "Serve a catalog folder or a bundle to MCP clients.",
    "studio": "Write and try prompts in your browser.",
    "try": "Run a prompt on a model, and show its answers beside an older wording's.",
    "usage": "Count the uses of each prompt in a server's logs.",
}
"""Kept here so that `--help` imports no command. A command's docstring has the rest of its help."""


class _Group(click.Group):
    def resolve_command(self, ctx: click.Context, args: Any) -> Any:
        name, listed, rest = super().resolve_command(ctx, args)
        if not listed:
            return name, None, rest
        command = copy.copy(import_module(f".{name}", __name__).command)
        command.help = f"{listed.help}\n\n{command.help or ''}"
        return name, command, rest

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


@click.group(
    cls=_Group,
    commands=[click.Command(name, help=summary) for name, summary in SUMMARIES.items()],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="promptc-mcp", prog_name="promptc")
def cli() -> None:
    """Compile a folder of YAML prompts, and serve it to any MCP client."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    cli(prog_name="promptc", windows_expand_args=False)  # or `$5`, `%NAME%` and `*` in a value would be replaced
