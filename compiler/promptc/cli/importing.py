"""`import`."""

from pathlib import Path

import click

_FORMATS = "table markdown claude copilot gemini mcp-yaml github-models prompty dotprompt goose"


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The catalog folder to add the prompts to.",
)
@click.option("--from", "form", type=click.Choice(_FORMATS.split()), help="Default: told by each file's name and text.")
@click.option("--dry-run", is_flag=True, help="Report what would happen, and write nothing.")
@click.option("--prompt-column", "prompt", metavar="HEADING", help="In a table, the column with the prompts' text.")
@click.option("--name-column", "name", metavar="HEADING", help="The column with their names.")
@click.option("--title-column", "title", metavar="HEADING", help="The column with their titles.")
@click.option("--description-column", "description", metavar="HEADING", help="The column with their descriptions.")
@click.option("--tags-column", "tags", metavar="HEADING", help="The column with their tags.")
def import_prompts(paths: tuple[Path, ...], output: Path, form: str | None, dry_run: bool, **columns: str) -> None:
    """Bring in prompts from tables, Markdown and other tools' files."""
    from ..commands import importing

    importing.run(paths, output, form, {role: heading for role, heading in columns.items() if heading}, dry_run)


COMMANDS = (import_prompts,)
