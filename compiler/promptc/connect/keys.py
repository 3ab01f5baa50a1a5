"""Makes and revokes personal keys, by editing an access file. Its comments and order stay as they are."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit

from promptc_runtime import PromptcError
from promptc_runtime.server.access_file import AccessFileError, parse_rules, read_text
from promptc_runtime.server.rules import EVERYONE, key_digest
from promptc_runtime.terminal import shown
from promptc_runtime.words import closest

from ..source import disk

_KEY_PREFIX = "promptc_"
"""So that a scanner for secrets can know a key, and none starts with a dash."""


def make_key(
    path: Path, who: str, *, name: str | None = None, groups: Sequence[str] = (), teams: Sequence[str] = ()
) -> str:
    """Give `who` one more key, add them to `groups`, and let them use `teams`. The file is made if there is none."""
    if who == EVERYONE:
        raise PromptcError("A key is for one person or program. For a token that everybody shares, set PROMPTC_TOKEN.")
    key = _KEY_PREFIX + secrets.token_urlsafe(32)
    with _editing(path) as document:
        who = _as_listed(who, document)
        for team in teams:
            _extend(_section(document, "teams", team), "use", [who])
        person = _section(document, "people", who)
        if name:
            person["name"] = name
        _extend(person, "groups", groups)
        _extend(person, "keys", [key_digest(key.encode())])
    return key


def revoke_keys(path: Path, who: str) -> int:
    """Remove all keys of `who`, and say how many there were. Their name and groups stay."""
    read_text(path)  # a missing file is an error here
    with _editing(path) as document:
        people = document.get("people", {})
        who = _as_listed(who, document)
        if who not in people:
            guess = closest(who, list(people))
            hint = f" Did you mean `{guess}`?" if guess else ""
            raise PromptcError(f"`{who}` is not listed in {shown(path)}.{hint}")
        return len(people[who].pop("keys", ()))


@contextmanager
def _editing(path: Path) -> Iterator[Any]:
    """Give the file as a document, and write it back if it is valid both before and after."""
    with disk.locked(path.absolute().parent):
        text = read_text(path) if path.exists() else ""
        parse_rules(text, path)
        line_end = "\r\n" if "\r\n" in text else "\n"
        document = tomlkit.parse(text.replace(line_end, "\n"))
        yield document
        text = tomlkit.dumps(document).replace("\n", line_end)
        try:
            parse_rules(text, path)
        except AccessFileError as error:
            raise PromptcError(f"Nothing was changed, since this would be a mistake. {error}") from None
        disk.save(path, text.encode())


def _as_listed(who: str, document: Any) -> str:
    """An e-mail address in the letter case that the file has it in."""
    if "@" not in who:
        return who
    return next((listed for listed in document.get("people", ()) if listed.lower() == who.lower()), who.lower())


def _section(document: Any, kind: str, name: str) -> Any:
    if kind not in document:
        document[kind] = tomlkit.table(is_super_table=True)
    if name not in document[kind]:
        document[kind][name] = {}
    return document[kind][name]


def _extend(section: Any, key: str, items: Sequence[str]) -> None:
    for item in items:
        if key not in section:
            section[key] = []
        if item not in section[key]:
            section[key].append(item)
