"""`key`."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from promptc_runtime.server.access_file import read_rules
from promptc_runtime.server.people import Identity, Right
from promptc_runtime.server.rules import key_digest
from promptc_runtime.terminal import say
from promptc_runtime.words import count, listed

from ..connect.keys import make_key, revoke_keys

_VERBS = {"approve": "approve in", "write": "write in", "use": "use"}


@click.command()
@click.argument("who")
@click.option(
    "--access",
    "path",
    metavar="FILE",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The access file. It is made if there is none.",
)
@click.option("--name", metavar="TEXT", help="The person's name, for reviews and `default_from`.")
@click.option("--group", "groups", metavar="GROUP", multiple=True, help="Add them to this group.")
@click.option("--team", "teams", metavar="TEAM", multiple=True, help="Let them use this team's prompts.")
@click.option("--revoke", is_flag=True, help="Remove all of their keys, and make none.")
def command(who: str, path: Path, name: str | None, groups: Sequence[str], teams: Sequence[str], revoke: bool) -> None:
    """WHO is a person's e-mail address, or a program's name. The key is printed once, and is not kept."""
    if revoke and (name or groups or teams):
        raise click.UsageError("--revoke removes keys and changes nothing else. Give it without the other options.")
    if revoke:
        say(f"Revoked {count(revoke_keys(path, who), 'key')} of {who}.")
        return
    key = make_key(path, who, name=name, groups=groups, teams=teams)
    click.echo(key)
    _explain(key, path)


def _explain(key: str, path: Path) -> None:
    rules = read_rules(path)
    person = rules.person(Identity("key", key_digest(key.encode())))
    if person.rights:
        say(f"{person.id} may {_in_words(person.rights)}.")
    else:
        say(f"{person.id} may use no team yet. Give --team, or add them to `use` in a team's section of the file.")
    if not person.is_program:
        shown_key = key if sys.stderr.isatty() else "KEY"  # anywhere but in a terminal, stderr may be kept in a log
        address = rules.address or "http://localhost:8000"
        say(f"This link signs their browser in, on a server with the colleagues' page: {address}/#key={shown_key}")


def _in_words(rights: Mapping[str, Right]) -> str:
    """Say the highest right in each team, as in "write in `main`, and use `hr`"."""
    phrases = []
    for right, verb in _VERBS.items():
        if teams := [team for team, own in rights.items() if own == right]:
            phrases.append(f"{verb} {listed(teams, 'and')}")
    return ", and ".join(phrases)
