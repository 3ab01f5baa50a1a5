"""`SOURCE NAME [ARG=VALUE]... [--file ARG=PATH]`: how `render` and `try` are told a prompt and its values."""

import os
import sys
from collections.abc import Callable
from typing import Any

import click

from promptc_runtime import limits

from .terminal import source_argument

Pairs = list[tuple[str, str]]


def prompt_arguments(command: Callable[..., Any]) -> Any:
    """Gives the command `source`, `name`, `values` and `files`."""
    about = "Read a value from a file; - is standard input."
    command = click.option("--file", "files", metavar="ARG=PATH", multiple=True, callback=_pairs, help=about)(command)
    command = click.argument("values", metavar="[ARG=VALUE]...", nargs=-1, callback=_pairs)(command)
    command = click.argument("name", callback=lambda ctx, param, name: _utf8(name))(command)
    return source_argument(required=True)(command)


def given_values(values: Pairs, files: Pairs) -> dict[str, str]:
    given = {name: _utf8(value) for name, value in values} | {name: _read(path) for name, path in files}
    if len(given) < len(values) + len(files):
        raise click.UsageError("An argument is given twice.")
    return given


def _pairs(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> Pairs:
    if wrong := [n for n, word in enumerate(words, 1) if "=" not in word]:
        raise click.BadParameter(f'Number {wrong[0]} has no `=`. Write each as name=value, or name="several words".')
    return [(_utf8(name), value) for name, _, value in (word.partition("=") for word in words)]


def _utf8(word: str) -> str:
    """A word from the command line, whatever the locale."""
    return os.fsencode(word).decode(errors="surrogateescape") if sys.getfilesystemencoding() == "ascii" else word


def _read(path: str) -> str:
    """Of a file that is too long, only enough for the runtime to refuse it. That may end inside a character."""
    with click.open_file(path, "rb") as stream:
        content: bytes = stream.read(limits.REQUEST_BYTES + 8)
    try:
        return content.decode("utf-8-sig", "strict" if len(content) <= limits.REQUEST_BYTES else "replace")
    except UnicodeDecodeError:
        raise click.ClickException(f"{path} is not UTF-8 text. Save it again with that encoding.") from None
