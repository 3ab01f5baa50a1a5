"""What a host makes in its folder when it is first started. A start that is interrupted is finished by the next."""

import os
import secrets
from pathlib import Path

import tomlkit

from promptc_runtime import PromptcError
from promptc_runtime.server.access_file import parse_rules
from promptc_runtime.server.people import MAIN
from promptc_runtime.server.rules import Rules
from promptc_runtime.terminal import say, shown

from ..connect.keys import make_key
from ..source import disk, git
from .home import Home

FIRST_APPROVER = "admin"
_APPROVERS = "approvers"
_ACCESS = f"""\
# Who may do what. A change takes effect at once. `promptc key` adds a person.
# A list holds groups, e-mail addresses or "everyone". Each right includes those above it.
{{address}}
[teams.{MAIN}]
use = ["everyone"]
write = ["authors"]
approve = ["{_APPROVERS}"]
"""


def prepare(home: Home, catalog: Path | None, address: str) -> None:
    """`catalog` and `address` count only if the folder has none yet, so that the same command can start it again."""
    git.check_version()
    if catalog:
        _take_over(home, catalog)
    if not home.secret.exists():
        with disk.replacing(home.secret) as stream:
            os.chmod(stream.name, 0o600)
            stream.write(secrets.token_urlsafe(48).encode())
    if not home.access.exists():
        text = _ACCESS.format(address=tomlkit.dumps({"address": address}) if address else "")
        parse_rules(text, home.access)
        disk.save(home.access, text.encode())


def first_key(home: Home, rules: Rules) -> str | None:
    """Makes a key for an approver, if nobody could sign in otherwise."""
    if rules.people or rules.sign_in or all(_APPROVERS not in team.approve for team in rules.teams.values()):
        return None
    return make_key(home.access, FIRST_APPROVER, name="First approver", groups=[_APPROVERS])


def _take_over(home: Home, catalog: Path) -> None:
    from ..workspace import Workspace
    from ..workspace.loading import BuildError
    from .repository import BRANCH, Repository
    from .team import begin

    repository = Repository(home.repository(MAIN))
    if repository.look_up(BRANCH):
        say(f"The team `{MAIN}` has its prompts already, so {shown(catalog)} is not read.")
        return
    if not catalog.is_dir():
        raise PromptcError(f"There is no catalog folder at {shown(catalog)}.")
    workspace = Workspace(catalog)
    workspace.refresh()
    if errors := workspace.errors():
        raise BuildError(errors, catalog.as_posix())
    begin(repository, workspace.files)
