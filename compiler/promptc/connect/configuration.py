"""Connects one app: which of its files get what, and what to tell the person."""

import itertools
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from promptc_runtime import PromptcError
from promptc_runtime.model import Json

from . import files
from .clients import TOKEN_VARIABLE
from .entries import Server, server_for
from .hook import add_hook


@dataclass(frozen=True)
class Connection:
    file: Path
    name: str
    changed: bool
    summary: str
    hints: list[str]


class LeftAlone(PromptcError):
    """A client's file could not be changed safely. `entry` is the text to add to it by hand."""

    def __init__(self, file: Path, reason: files.Unchanged, entry: str, done: str = "") -> None:
        advice = "Mend that and connect again, or add the entry by hand."
        super().__init__(f"{done} {file} was left as it is, because {reason}. {advice}".lstrip())
        self.entry = entry


def entry_texts(
    client: str, source: Path | None, *, url: str | None = None, token: bool | None = None, name: str | None = None
) -> dict[Path, str]:
    """Each file that `connect` would change, as it would be with nothing else in it. The server's entry is first."""
    server = server_for(client, source, url, token)
    name = _checked(name) or server.default_name()
    file = server.client.file(Path.cwd())
    texts = {file: _alone(file, server.add_to, name)}
    if server.client.hook_file:
        file = Path.cwd() / server.client.hook_file
        texts[file] = _alone(file, add_hook, name)
    return texts


def connect(
    client: str, source: Path | None, *, url: str | None = None, token: bool | None = None, name: str | None = None
) -> Connection:
    """Add `source`, or the server at `url`, to one of `CLIENTS`. The project is the working directory."""
    server = server_for(client, source, url, token)
    file, wanted = server.client.file(Path.cwd()), _checked(name) or server.default_name()
    try:
        (chosen, before, entry), changed = files.edit(file, partial(_add, server, wanted, is_fixed=bool(name)))
    except files.Unchanged as reason:
        raise LeftAlone(file, reason, _alone(file, server.add_to, wanted)) from None
    summary = _summary(file, chosen, wanted, before) if changed else f"`{chosen}` is in {file} already."
    if server.client.hook_file and _connect_hook(hook_file := Path.cwd() / server.client.hook_file, chosen, summary):
        summary += f" Added a hook to {hook_file}, so that prompts get all that you type."
    elif not changed:
        return Connection(file, chosen, False, f"{summary} Nothing changed.", _hints(server, entry))
    return Connection(file, chosen, True, summary, _hints(server, entry))


def _connect_hook(file: Path, name: str, done: str) -> bool:
    try:
        return files.edit(file, lambda data: add_hook(data, name))[1]
    except files.Unchanged as reason:
        raise LeftAlone(file, reason, _alone(file, add_hook, name), done) from None


def _alone(file: Path, add: Callable[[Json, str], object], name: str) -> str:
    """The text of a file that holds only what `add` puts in."""
    data: Json = {}
    add(data, name)
    return files.text_of(file, data)


def _checked(name: str | None) -> str | None:
    if name and not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise PromptcError("A server's name holds only the letters A to Z, digits, `_` and `-`.")
    return name


def _add(server: Server, wanted: str, data: Json, *, is_fixed: bool) -> tuple[str, list[str], Json]:
    """The entry's name, the names that were there before, and the entry."""
    entries = data.get(server.client.section, {})
    if not isinstance(entries, dict):
        raise files.Unchanged(f"`{server.client.section}` in it is not a group of named servers")
    before = list(entries)
    name = wanted if is_fixed else _choose_name(server, entries, wanted)
    if name in entries and not server.owns(entries[name]):
        raise files.Unchanged(f"another server in it is called `{wanted}`")
    return name, before, server.add_to(data, name)


def _choose_name(server: Server, entries: Json, wanted: str) -> str:
    """The name of the entry that is there for this server, or else the first name that is free."""
    if ours := [name for name in entries if server.owns(entries[name])]:
        # Of several, one that has the address already is better than one that would be changed to have it.
        return max(ours, key=lambda name: (server.is_at_address(entries[name]), name == wanted))
    numbered = (f"{wanted}-{n}" for n in itertools.count(2))
    return next(name for name in itertools.chain([wanted], numbered) if name not in entries)


def _summary(file: Path, name: str, wanted: str, before: list[str]) -> str:
    if name in before:
        return f"Updated `{name}` in {file}."
    other = f" Another server there is called `{wanted}`. Remove that one if it is out of date."
    return f"Added `{name}` to {file}.{other if name != wanted else ''}"


def _hints(server: Server, entry: Json) -> list[str]:
    client, hints = server.client, []
    if not server.url:
        if any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents):
            hints.append("This promptc runs from a cache that may be emptied. Install it for good, and connect again.")
    elif TOKEN_VARIABLE in str(entry):
        hints.append(f"Set {TOKEN_VARIABLE} to the token where {client.title} is started. It is not in the file.")
    elif server.token is None and not (entry.get("headers") or entry.get("bearer_token_env_var")):
        hints.append("If the server wants a token, run this again with --token.")
    return [*hints, client.next_step]
