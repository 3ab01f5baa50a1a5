"""The studio's process. It answers only the server's process, which says who sent each request."""

import os
import secrets
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import NoReturn

import anyio
import anyio.to_thread
import uvicorn
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from promptc_runtime import PromptcError
from promptc_runtime.server.people import Person
from promptc_runtime.server.shortcuts import collect_while_serving

from ..editing import change, history
from ..source import disk, git
from . import quota
from .desks import Desks, Visit
from .home import Home
from .relay import ROOT, SENDER, TOKEN, sender_of
from .routes import hosted_application
from .team import disk_problem
from .teams import Teams
from .turns import Requests

_THREADS = 200
_NICENESS = 5
_SWITCH_SECONDS = 0.0005
"""Each read of a file hands Python's lock to a busy thread for this long. The usual 5 ms would add up to seconds."""
_SWEEP_SECONDS = 60
_WHILE_TYPING = ("file", "catalog")
"""These do not wait for what has been published to arrive. The page's request for the status brings it."""
_NOT_AN_AUTHOR = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width"><title>promptc studio</title>
<h1>This is for authors</h1>
<p>You are signed in, but may not write prompts here. If you should, ask whoever runs this server.
<p><a href="/">Go to the prompts that you can use</a>, or <a href="/studio">to the teams that you write for</a>."""


def run(home: Home, listener: socket.socket, token: str, pipe: Connection) -> None:
    """`pipe` brings the teams' rules, and is closed when the server ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches both processes, and the server ends this one
    if sys.platform != "win32":
        os.nice(_NICENESS)  # colleagues come first
    sys.setswitchinterval(_SWITCH_SECONDS)
    history.MOST_BYTES = quota.HISTORY_BYTES
    with disk.locked(home.repositories):  # the studio of a host that was killed may have a moment left to live
        home.clear_leftovers()
        rules = pipe.recv()
        teams = Teams(home, rules)
        collect_while_serving()
        teams.apply(rules)
        threading.Thread(target=_listen, args=[pipe, teams], daemon=True).start()
        anyio.run(_serve, _Studio(teams, token), listener, backend_options={"use_uvloop": sys.platform != "win32"})


def _listen(pipe: Connection, teams: Teams) -> NoReturn:
    with suppress(EOFError, OSError):
        pipe.send("open")
        while True:
            teams.apply(pipe.recv())
    git.stop_all()
    os._exit(0)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


async def _serve(studio: "_Studio", listener: socket.socket) -> None:
    anyio.to_thread.current_default_thread_limiter().total_tokens = _THREADS
    config = uvicorn.Config(studio, log_level="warning", lifespan="off", ws="none", server_header=False)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(_Server(config).serve, [listener])
        while True:
            await anyio.sleep(_SWEEP_SECONDS)
            studio.desks.close_idle()


class _Studio:
    """`/studio/TEAM/…` is the usual studio, on the asking person's own copy of that team's catalog."""

    def __init__(self, teams: Teams, token: str) -> None:
        self._teams, self._token = teams, token.encode()
        self._app = hosted_application()
        self.desks = Desks()
        self._requests = Requests()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if not secrets.compare_digest(headers.get(TOKEN, "").encode(), self._token):
            await Response(status_code=403)(scope, receive, send)
            return
        person = sender_of(headers[SENDER])
        name, slash, rest = scope["path"].removeprefix(ROOT).removeprefix("/").partition("/")
        scope = {**scope, "root_path": f"{ROOT}/{name}"}
        if response := _turned_away(Request(scope), person, name, slash + rest):
            await response(scope, receive, send)
        elif rest.startswith("api/"):
            await self._at_her_desk(person, name, scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _at_her_desk(self, person: Person, name: str, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            team = self._teams.get(name) or await anyio.to_thread.run_sync(self._teams.open, name)
            desk = await self.desks.open(team, person)
        except (PromptcError, OSError) as error:
            reason = disk_problem(error) if isinstance(error, OSError) else str(error)
            await JSONResponse({"error": f"The studio cannot be opened. {reason}"}, 503)(scope, receive, send)
            return
        with desk.in_use():
            action = scope["path"].rpartition("/")[2]
            if action not in _WHILE_TYPING:
                await self.desks.catch_up(desk)
            scope["session"] = Visit(desk, person)
            check = change.before_commit.set(partial(quota.check_saved, desk.copy))
            try:
                if action == "catalog":  # it only waits
                    await self._app(scope, receive, send)
                else:
                    await self._requests.run(person.id, self._app, scope, receive, send)
            finally:
                change.before_commit.reset(check)


def _turned_away(request: Request, person: Person, name: str, rest: str) -> Response | None:
    """A team that she may not write for is answered like one that does not exist."""
    teams = [team for team in person.rights or () if person.is_author_in(team)]
    if not name and teams:
        return RedirectResponse(f"{ROOT}/{teams[0]}/", 303)
    if name not in teams and rest.startswith("/api/"):
        return JSONResponse({"error": "You may not write for this team."}, 403)
    if name not in teams:
        return HTMLResponse(_NOT_AN_AUTHOR, 403)
    if not rest:
        query = request.scope["query_string"].decode("latin-1")
        return RedirectResponse(f"{ROOT}/{name}/?{query}".removesuffix("?"), 303)
    return None
