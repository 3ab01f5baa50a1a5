"""What the commands share: their usual argument, and how they talk to a terminal."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

import click

from promptc_runtime.terminal import shown

T = TypeVar("T")

_LONG_WORK = 300


class _Source(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not os.path.exists(value):
            what = "folder or bundle" if self.file_okay else "folder"
            self.fail(f"There is no {what} called {value}. Name yours, or make one with `promptc init`.", param, ctx)
        return super().convert(value, param, ctx)


def source_argument(*, required: bool = False) -> Callable[[Any], Any]:
    default: dict[str, Any] = {} if required else {"default": "catalog"}
    return click.argument("source", type=_Source(path_type=Path), **default)


folder_argument = click.argument(
    "folder", metavar="[DIR]", default="catalog", type=_Source(file_okay=False, path_type=Path)
)


def output_folder_option(help: str) -> Callable[[Any], Any]:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("-o", "--output", metavar="DIR", required=True, type=folder, help=help)


def print_json(data: object) -> None:
    click.echo(json.dumps(data, ensure_ascii=False, indent=2))


def to_type(path: Path) -> str:
    """For a command in a hint, with any quotes that the shell needs."""
    return (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)([shown(path)])


def has_colour(stream: IO[str]) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def progress(items: Sequence[T], label: str = "Compiling") -> Iterator[T]:
    """The items, with a bar on a terminal if there are many."""
    is_hidden = len(items) < _LONG_WORK or not sys.stderr.isatty()
    with click.progressbar(items, label=label, file=sys.stderr, hidden=is_hidden, update_min_steps=20) as bar:
        yield from bar
