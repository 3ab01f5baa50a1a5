"""`build`, `check`, `list`, `render` and `schema`."""

from pathlib import Path

import click

from ..terminal import folder_argument, source_argument

_strict = click.option("--strict", is_flag=True, help="Fail on warnings too.")
_format = click.option(
    "--format", "form", type=click.Choice(["text", "json", "github"]), default="text", help="How to show mistakes."
)
_json = click.option("--json", "as_json", is_flag=True, help="Print the result as an MCP client gets it.")


@click.command()
@folder_argument
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: dist/<name>.promptc")
@_strict
@_format
def build(folder: Path, output: Path | None, strict: bool, form: str) -> None:
    """Check a catalog, run its examples, and write its bundle."""
    from ..commands import building

    building.build(folder, output, strict, form)


@click.command()
@folder_argument
@click.option("--fix", is_flag=True, help="Repair the mistakes that have one sure meaning.")
@_strict
@_format
def check(folder: Path, fix: bool, strict: bool, form: str) -> None:
    """Check a catalog and run its examples."""
    from ..commands import building

    building.check(folder, fix, strict, form)


@click.command("list")
@source_argument()
@_json
def list_prompts(source: Path, as_json: bool) -> None:
    """List the prompts of a catalog folder or a bundle."""
    from ..commands import viewing

    viewing.list_prompts(source, as_json)


def _pairs(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> list[tuple[str, str]]:
    if wrong := [n for n, word in enumerate(words, 1) if "=" not in word]:
        raise click.BadParameter(f'Number {wrong[0]} has no `=`. Write each as name=value, or name="several words".')
    return [(name, value) for name, _, value in (word.partition("=") for word in words)]


@click.command()
@source_argument(required=True)
@click.argument("name")
@click.argument("values", metavar="[ARG=VALUE]...", nargs=-1, callback=_pairs)
@click.option(
    "--file",
    "files",
    metavar="ARG=PATH",
    multiple=True,
    callback=_pairs,
    help="Read a value from a file; - is standard input.",
)
@_json
def render(source: Path, name: str, values: list[tuple[str, str]], files: list[tuple[str, str]], as_json: bool) -> None:
    """Show what the model gets from one prompt."""
    from ..commands import viewing

    viewing.render(source, name, values, files, as_json)


@click.command()
@click.argument("kind", type=click.Choice(["prompt", "settings", "manifest"]), default="prompt")
def schema(kind: str) -> None:
    """Print the JSON Schema of a prompt file, the settings or a bundle's manifest."""
    from ..commands import viewing
    from ..schema import generate

    viewing.print_json(generate(kind))


COMMANDS = (build, check, list_prompts, render, schema)
