"""What an access file costs: the same prompts as one catalog behind a token, and as 20 teams for 1,000 people."""

import json
import random
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from promptc_runtime.server.rules import key_digest

from ..clients import MODERN, HttpClient, Json, over_http
from ..corpus import catalog
from ..lab import Lab, Library, built, promptc
from ..report import Table, beside
from .http import per_second
from .requests import gets

_TEAMS, _PEOPLE = 20, 1000
_MOST_TEAMS_A_PERSON = 5
_TOKEN = "shared"
_SHARED, _PERSONAL = "one catalog, `PROMPTC_TOKEN`", f"{_TEAMS} teams, {_PEOPLE:,} people with keys"


def _access_file(groups_by_key: dict[str, list[str]], teams: Sequence[str]) -> str:
    sections = [f'[teams.{team}]\nuse = ["{team}"]\n' for team in teams]
    for key, groups in groups_by_key.items():
        digest = key_digest(key.encode())
        sections.append(f'[people."{key}@example.com"]\ngroups = {json.dumps(groups)}\nkeys = ["{digest}"]\n')
    return "\n".join(sections)


def company(library: Library, home: Path) -> tuple[list[str | Path], list[Json], list[Json]]:
    """The arguments of `serve`, a request from each person, and the same requests with the shared token."""
    count, chance = min(_TEAMS, len(library.prompts)), random.Random(0)
    teams = {f"team{n}": library.prompts[n::count] for n in range(count)}
    in_use = library.sample(100)
    groups_by_key, personal, shared = {}, [], []
    for number in range(_PEOPLE):
        key, prompt = f"person{number}", in_use[number % len(in_use)]
        team = f"team{library.prompts.index(prompt) % count}"
        groups_by_key[key] = [team, *chance.sample(list(teams), chance.randrange(_MOST_TEAMS_A_PERSON))]
        [get] = gets([prompt])
        personal.append({"key": key, "get": get | {"name": f"{team}.{prompt.name}"}})
        shared.append({"key": _TOKEN, "get": get})
    catalog.write(home, {"access.toml": _access_file(groups_by_key, list(teams))})
    arguments: list[str | Path] = ["--access", home / "access.toml"]
    for team, prompts in teams.items():
        arguments.append(f"{team}={built(catalog.write(home / team, catalog.files(prompts)))}")
    return arguments, personal, shared


def with_key(client: HttpClient, request: Json) -> bytes:
    start, _, rest = client.encode("prompts/get", **request["get"]).partition(b"\r\n")
    return start + f"\r\nauthorization: Bearer {request['key']}\r\n".encode() + rest


def run(lab: Lab) -> Iterator[Table]:
    library = lab.library(lab.usual_size)
    arguments, personal, shared = company(library, lab.scratch("company"))
    servers = {
        _SHARED: (promptc("serve", library.bundle, cache=library.cache, PROMPTC_TOKEN=_TOKEN), shared),
        _PERSONAL: (promptc("serve", *arguments, cache=library.cache), personal),
    }
    with ExitStack() as stack:
        trials = {}
        for name, (server, requests) in servers.items():
            _, port = stack.enter_context(over_http(server))
            trials[name] = partial(per_second, port, MODERN, with_key, requests, lab.seconds)
        rates = lab.compare(trials)
    title = f"HTTP requests a second with an access file: {lab.usual_size:,} prompts, protocol {MODERN}"
    table = Table(title, ["Server", "`prompts/get` (ratio to the first row)"])
    for name, (rate,) in rates.items():
        table.add(name, beside(rate, rates[_SHARED][0]))
    yield table
