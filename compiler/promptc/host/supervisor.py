"""Starts the studio's process, starts it again if it dies, and keeps it told of the teams."""

import multiprocessing
import os
import secrets
import socket
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple

import anyio

from promptc_runtime import PromptcError
from promptc_runtime.server.people import Identity
from promptc_runtime.server.rules import Rules
from promptc_runtime.server.rules import Team as Settings
from promptc_runtime.terminal import say

from .home import Home

_POLL_SECONDS = 1


class TeamRules(NamedTuple):
    """What the studio needs of the access file. Who may do what comes with each request."""

    settings: Settings
    approvers: list[str]
    """The names of the people among them whom the file lists."""


class Supervisor:
    """The socket is ours, so a request that comes while the studio starts just waits for it."""

    def __init__(self, home: Home, rules: Rules) -> None:
        self._home, self._rules = home, rules
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = self._listener.getsockname()[1]
        self.token = secrets.token_urlsafe(32)
        """Other users of this machine can reach the port too."""
        self._is_stopped = self._is_open = False
        self._start()

    def _start(self) -> None:
        os.environ.setdefault("MALLOC_ARENA_MAX", "1")  # or glibc's heap for each thread costs a sixth more memory
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_run, args=(self._home, self._listener, self.token, theirs))
        self._process.start()
        theirs.close()
        self.tell(self._rules)

    def wait_until_open(self) -> None:
        """Returns once the studio has opened each team, and written its bundle."""
        try:
            if not self._is_open:
                self._pipe.recv()
                self._is_open = True
        except (EOFError, OSError):
            raise PromptcError("The studio could not start.") from None

    def tell(self, rules: Rules) -> None:
        self._rules = rules
        with suppress(OSError):  # it has died, and will be told when it starts again
            self._pipe.send(_team_rules(rules))

    async def keep_running(self) -> None:
        while not self._is_stopped:
            if not self._process.is_alive():
                say(f"The studio ended with status {self._process.exitcode}, and is started again.")
                self._pipe.close()
                self._start()
            await anyio.sleep(_POLL_SECONDS)

    def stop(self) -> None:
        """It needs no time to finish: all that it writes is whole at any moment."""
        self._is_stopped = True
        self._pipe.close()
        self._listener.close()
        self._process.join(_POLL_SECONDS)
        self._process.kill()
        self._process.join()


def _team_rules(rules: Rules) -> dict[str, TeamRules]:
    people = [rules.person(Identity("sign_in", "", email=who)) for who in rules.people if "@" in who]
    return {
        name: TeamRules(settings, [person.name or person.id for person in people if person.may("approve", name)])
        for name, settings in rules.teams.items()
    }


def _run(home: Home, listener: socket.socket, token: str, pipe: Connection) -> None:
    from .studio import run  # the server's process never imports the compiler

    run(home, listener, token, pipe)
