"""Reading the access file, and following it while the server runs."""

import posixpath
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from .. import git_address
from ..errors import PromptcError
from ..terminal import say, shown
from ..words import closest, listed, quoted
from .logs import log
from .reloader import file_stamp
from .rules import ListedPerson, Rules, Section, SignIn, Team

Location = Sequence[str | int]

_SECTIONS: dict[str | int, type[Section]] = {"sign_in": SignIn, "teams": Team, "people": ListedPerson}
_EXPECTED = {
    "missing": "is missing",
    "string_type": "must be text, in quotes",
    "list_type": 'must be a list, like ["a", "b"]',
    "bool_type": "must be true or false, without quotes",
}


class AccessFileError(PromptcError):
    """The message names the file and the line."""


class _UnreadableError(AccessFileError):
    """Its cause, such as a lock, can pass without a change to the file."""


class _Mistake(Exception):
    def __init__(self, location: Location, message: str) -> None:
        super().__init__(message)
        self.location = location


class AccessFile:
    """The last good rules of a file. Raises `AccessFileError` if it has none at the start."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp = file_stamp(path)
        self.rules = read_rules(path)
        self.on_change: list[Callable[[], None]] = []
        self.failure = ""
        """What is wrong with the file as it is now."""

    def refresh(self) -> None:
        """Read the file again if it has changed. That costs one `stat`, so every request does it."""
        stamp = file_stamp(self.path)
        if stamp == self._stamp:
            return
        try:
            self.rules = read_rules(self.path)
        except AccessFileError as error:
            is_unreadable = isinstance(error, _UnreadableError)
            if not is_unreadable or str(error) != self.failure:
                say(f"{error} The last good rules still hold.")
            self.failure = str(error)
            if not is_unreadable:
                self._stamp = stamp
            return
        self._stamp, self.failure = stamp, ""
        log(event="access", source=shown(self.path), teams=len(self.rules.teams), people=len(self.rules.people))
        for callback in self.on_change:
            callback()


def read_rules(path: Path) -> Rules:
    text = read_text(path)
    if not text:  # as it is for a moment while an editor saves it
        raise AccessFileError(f"{shown(path)} is empty. `promptc key` writes a first person and team into it.")
    return parse_rules(text, path)


def read_text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        raise AccessFileError(f"There is no access file at {shown(path)}. `promptc key` makes one.") from None
    except OSError as error:
        raise _UnreadableError(f"Cannot read {shown(path)}: {error.strerror}.") from None
    except UnicodeError:
        raise AccessFileError(f"{shown(path)} is not UTF-8 text. Save it as UTF-8.") from None


def parse_rules(text: str, path: Path) -> Rules:
    try:
        return _validated(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        last_line = f"at line {len(text.splitlines())}"
        reason = str(error).replace("at end of document", last_line)
        raise AccessFileError(f"{shown(path)} is not valid TOML: {reason}.") from None
    except RecursionError:
        raise AccessFileError(f"{shown(path)} has too many lists inside each other.") from None
    except _Mistake as mistake:
        raise AccessFileError(f"{shown(path)}, line {_line_of(mistake.location, text)}: {mistake}") from None


def _validated(data: dict[str, Any]) -> Rules:
    try:
        rules = Rules.model_validate(data)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the better hint.
        first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        raise _explained(first) from None
    if rules.sign_in and not rules.address:
        raise _Mistake(["sign_in"], '`sign_in` needs a line like `address = "https://prompts.example.com"` at the top.')
    _check_teams(rules)
    _check_folders(rules)
    _check_people(data.get("people", {}))
    return rules


def _explained(error: ErrorDetails) -> _Mistake:
    """Say what is wrong without quoting a value, which may be a key or a secret that was pasted in."""
    location = [step for step in error["loc"] if isinstance(step, str) and step != "[key]"]
    name = quoted(location[-1])
    if error["type"] == "extra_forbidden" and location[-1] == "address":
        return _Mistake(location, "`address` belongs at the top of the file, above the first section.")
    if error["type"] == "extra_forbidden":
        return _Mistake(location, f"There is no key {name} here. {_hint(location)}")
    if error["type"] == "value_error":
        return _Mistake(location, f"{name} {error['ctx']['error']}.")
    expected = _EXPECTED.get(error["type"], "must be a section, like [teams.hr]")
    if error["type"] == "missing":
        location.pop()
    return _Mistake(location, f"{name} {expected}.")


def _hint(location: list[str]) -> str:
    if location[-1] == "client_secret":
        return "The secret goes in the environment variable PROMPTC_CLIENT_SECRET."
    section = _SECTIONS[location[0]] if len(location) > 1 else Rules
    if guess := closest(location[-1], section.model_fields):
        return f"Did you mean `{guess}`?"
    return f"The keys are {listed(section.model_fields, 'and')}."


def _check_teams(rules: Rules) -> None:
    """A team's name is also that of a folder, and the host of a URI."""
    names = set()
    for name in rules.teams:
        if name.lower() in names:
            raise _Mistake(["teams", name], f"{quoted(name)} differs from another team's name only in letter case.")
        names.add(name.lower())


def _check_folders(rules: Rules) -> None:
    """Refuse two teams that would share files of one repository, since each could read and change the other's."""
    places = {name: _place_of(team) for name, team in rules.teams.items() if team.repository}
    for first, second in combinations(places, 2):
        shorter, longer = sorted([places[first], places[second]], key=len)
        if longer[: len(shorter)] == shorter:
            raise _Mistake(
                ["teams", second, "repository"],
                f"The teams {quoted(first)} and {quoted(second)} would share files of this repository. "
                "Give each a `folder` that is outside the other's.",
            )


def _place_of(team: Team) -> list[str]:
    """The same for each way to write it, such as `git@example.com:a/b.git` and `https://example.com/a/b`."""
    remote = git_address.parse(team.repository)
    address = f"{remote.host}/{remote.path}" if remote else team.repository.removeprefix("file://")
    repository = posixpath.normpath(address).removesuffix(".git").rstrip("/").casefold()
    return [repository, *(step for step in team.folder.split("/") if step not in ("", "."))]


def _check_people(people: dict[str, Any]) -> None:
    addresses, owners = set(), dict[str, str]()
    for who, section in people.items():
        if "@" in who and who.lower() in addresses:
            raise _Mistake(["people", who], f"{quoted(who)} is listed twice. Letter case makes no difference.")
        addresses.add(who.lower())
        for digest in section.get("keys", ()):
            if owners.setdefault(digest, who) != who:
                raise _Mistake(["people", who, "keys"], f"This key is also that of {quoted(owners[digest])}.")


def _line_of(location: Location, text: str) -> int:
    """Find the first line with which the file has this key. `tomllib` keeps no positions."""
    lines = text.replace("\r\n", "\n").split("\n")

    def has_key(count: int) -> bool:
        data = _parsed_start(lines, count)
        for step in location:
            if step not in data:
                return False
            data = data[step]
        return True

    return bisect_left(range(len(lines)), True, key=has_key)


def _parsed_start(lines: list[str], count: int) -> Any:
    """Parse the first lines of a valid file, and the rest of a value that they end in the middle of."""
    while True:
        try:
            return tomllib.loads("\n".join(lines[:count]))
        except tomllib.TOMLDecodeError:
            count += 1
