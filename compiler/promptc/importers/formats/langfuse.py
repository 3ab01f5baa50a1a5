"""Langfuse's exports: text and chat prompts, in versions, which may refer to one another."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from promptc_runtime import limits
from promptc_runtime.words import quoted

from .. import blanks
from ..chat import in_cell, texts
from ..data import described, items, mapping, text
from ..definition import Definition, Result, Unreadable
from ..detection import DATA
from ..entries import Entry, read_each, walk
from ..schemas import take_schema
from ..sources import File, Library
from ..versions import live, name_by_version

Versions = dict[str, list[dict[str, Any]]]

_REFERENCE = re.compile(r"@@@langfusePrompt:name=([^|@\n]+)(?:\|(version|label)=([^@\n]+))?@@@")
_BOOKKEEPING = ("id", "projectId", "createdAt", "updatedAt", "createdBy", "isActive", "resolutionGraph")
_DEEPEST = 5


def read(file: File) -> Iterator[Result]:
    yield from read_each(file, partial(_prompt, file.library.once(_versions)))


def _versions(library: Library) -> Versions:
    """By name, from every file: an export may have a file for each version."""
    found: Versions = {}
    for file in library.files:
        if file.suffix in DATA and not file.refusal:
            with suppress(Unreadable, OSError, RecursionError):
                for entry in walk(file.data, ""):
                    if isinstance(entry, Entry) and "prompt" in entry.keys:
                        found.setdefault(text(entry.keys.get("name")), []).append(entry.keys)
    return found


def _prompt(known: Versions, entry: Entry) -> Definition:
    keys = entry.keys
    definition = described(keys, entry.name)
    definition.leave_out(keys, ("prompt", "type", "version", "labels", *_BOOKKEEPING))
    take_schema(definition, mapping(mapping(keys.get("config")).get("response_format")))
    name_by_version(definition, keys, known.get(definition.name, [keys]))
    body = keys.get("prompt")
    for role, part in texts(definition, body) if isinstance(body, list) else in_cell(definition, text(body)):
        blanks.add(definition, role, _resolved(definition, known, part, _DEEPEST))
    return definition


def _resolved(definition: Definition, known: Versions, body: str, depth: int) -> str:
    room = limits.SOURCE_BYTES

    def replace(match: re.Match[str]) -> str:
        nonlocal room
        name, key, wanted = match.groups()
        fitting = [
            k for k in known.get(name, []) if not key or wanted in items(k.get("labels" if key == "label" else key))
        ]
        if not fitting or not depth or not isinstance(other := live(fitting)["prompt"], str):
            definition.hold_back(f"It refers to {quoted(match[0])}, which is missing, is a chat or refers to itself.")
            return match[0]
        definition.note(f"The text of {quoted(name)} is copied in where it was referred to.")
        resolved = _resolved(definition, known, other, depth - 1)
        if (room := room - len(resolved) - 100) < 0:
            raise Unreadable("Its references make a prompt larger than the limit of 2 MiB.")
        return resolved

    return _REFERENCE.sub(replace, body)
