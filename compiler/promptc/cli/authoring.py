"""`init`, `new` and `connect`."""

import click

COMMANDS: tuple[click.Command, ...] = ()
