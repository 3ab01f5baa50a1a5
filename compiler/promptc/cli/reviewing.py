"""`diff`."""

import click


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--format", "form", type=click.Choice(["text", "markdown", "json"]), default="text", help="How to show the report."
)
@click.option("--fail-on-breaking", is_flag=True, help="Exit with 1 if a change breaks how people call a prompt.")
def diff(old: str, new: str, form: str, fail_on_breaking: bool) -> None:
    """Show what changes for the people who use the prompts.

    OLD and NEW are each a catalog folder, a bundle, or REVISION:path in git, as in main:catalog.
    """
    from ..commands import reviewing

    reviewing.diff(old, new, form, fail_on_breaking)


COMMANDS = (diff,)
