"""The process that listens: the runtime's server on the teams' bundles, with the colleagues' page and the relay."""

import os
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
from starlette.types import ASGIApp

from promptc_runtime import BundleError, Catalog, PromptcError
from promptc_runtime.server import process
from promptc_runtime.server.access_file import read_rules
from promptc_runtime.server.auth import Access
from promptc_runtime.server.live import Live
from promptc_runtime.server.logs import Use
from promptc_runtime.server.options import ServeOptions, serve
from promptc_runtime.server.people import MAIN, Person, team_of
from promptc_runtime.server.reloader import file_stamp
from promptc_runtime.server.sources import Source
from promptc_runtime.server.tools import Tool
from promptc_runtime.terminal import shown

from ..web import team as page
from ..web.signin import SignIn
from ..web.team import chat
from . import first_start
from .feedback import Notes, UseCounter
from .home import Home
from .relay import ROOT, Relay
from .supervisor import Supervisor

_POLL_SECONDS = 0.5
_COUNTS_STORED_SECONDS = 2


def run(home: Home, catalog: Path | None, address: str, **options: Any) -> None:
    """`options` are those of `serve`."""
    if home.is_someone_elses():
        raise PromptcError(
            f"{shown(home.root)} has other files in it, and a host needs a folder of its own. "
            f"To start from a catalog, name a new folder and add `--from {shown(home.root)}`."
        )
    with home.locked():
        first_start.prepare(home, catalog, address)
        os.environ.setdefault("PROMPTC_SECRET", home.secret.read_text(encoding="utf-8").strip())
        os.environ.setdefault("PROMPTC_CACHE_DIR", str(home.cache))
        rules = read_rules(home.access)
        studio = Supervisor(home, rules)
        try:
            if not all(home.bundle(team).exists() for team in rules.teams):
                studio.wait_until_open()
            bundles = {_label_of(team): home.bundle(team) for team in rules.teams if home.bundle(team).exists()}
            serve(_Options(bundles, http=True, access=home.access, home=home, studio=studio, **options))
        finally:
            studio.stop()


def _label_of(team: str) -> str:
    return "" if team == MAIN else team


class _Bundle(Source):
    """The relay asks for it to be read at once. The poll that then notices the same change reads nothing."""

    _loaded: object = None

    def __init__(self, path: Path, label: str, studio: Supervisor) -> None:
        super().__init__(path, label)
        self._studio = studio

    def read(self) -> Catalog:
        """At a start, a damaged bundle is waited out, since the studio writes each one again."""
        if self.catalog is None:
            with suppress(BundleError):
                return super().read()
            self._studio.wait_until_open()
        return super().read()

    async def changes(self) -> AsyncIterator[None]:
        yield  # a new team's bundle is there before anything follows it
        async for _ in super().changes():
            yield

    def load(self) -> bool:
        stamp = file_stamp(self.path)
        if stamp == self._loaded:
            return False
        super().load()
        self._loaded = stamp
        return True


class _Postbox:
    """Takes what colleagues leave with **Tell the authors**."""

    def __init__(self, home: Home) -> None:
        self._notes = Notes(home)

    def tell(self, team: str, prompt: str, text: str, person: Person) -> None:
        try:
            self._notes.leave(team, prompt, text, person.id)
        except OSError as error:
            raise PromptcError(f"The server cannot keep your note: {error.strerror}. Tell whoever runs it.") from None


@dataclass(frozen=True, kw_only=True)
class _Options(ServeOptions):
    home: Home
    studio: Supervisor
    bundles: dict[str, _Bundle] = field(default_factory=dict)
    """By team."""

    def open(self, path: Path, label: str) -> Source:
        self.bundles[team_of(label)] = _Bundle(path, label, self.studio)
        return self.bundles[team_of(label)]

    def app_tools(self, live: Live) -> list[Tool]:
        return chat.tools(live)

    def check_routes(self, access: Access, address: str) -> list[str]:
        sign_in = SignIn(access)
        sign_in.work_accounts.check()
        address = access.rules.address or address
        notes = [f"The page for colleagues is at {address}/", f"The studio is at {address}{ROOT}"]
        if missing := sign_in.missing_for_apps():
            notes.append(f"Claude, ChatGPT and other apps that take no key cannot sign in without {missing}.")
        if key := first_start.first_key(self.home, access.rules):
            notes += [
                f"\nThis link signs in the first approver. It is shown only now:\n\n  {address}/?next={ROOT}#key={key}",
                "\nGive each author, approver and colleague a link of their own. For an author:\n\n"
                f"  promptc key EMAIL --name NAME --group authors --access {shown(self.home.access)}\n",
            ]
        return notes

    def more_routes(self, live: Live, access: Access) -> dict[str, ASGIApp]:
        sign_in = SignIn(access)
        relay = Relay(self.studio, sign_in, self._reload)
        return page.routes(live, sign_in, studio=_Postbox(self.home)) | {ROOT: relay, f"{ROOT}/*": relay}

    async def _reload(self, team: str) -> None:
        """So that clients have a release by the time its approver is told that it is published."""
        if team in self.bundles:
            await self.bundles[team].rescan()

    async def keep_up(self, live: Live, access: Access) -> None:
        assert access.file
        access.file.on_change.append(lambda: self.studio.tell(access.rules))
        self.studio.tell(access.rules)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self.studio.keep_running)
            tasks.start_soon(self._serve_new_teams, live, access)
            tasks.start_soon(_count_uses, live, UseCounter(self.home))
            await process.stop_signal().wait()
            self.studio.stop()  # or the stop would wait for the pages that wait for a change

    async def _serve_new_teams(self, live: Live, access: Access) -> None:
        """A team whose section is removed needs nothing: nobody has a right in it any more."""
        async with anyio.create_task_group() as tasks:
            while True:
                for team in access.rules.teams.keys() - self.bundles.keys():
                    if self.home.bundle(team).exists():
                        bundle = self.open(self.home.bundle(team), _label_of(team))
                        bundle.live = live
                        tasks.start_soon(bundle.follow)
                await anyio.sleep(_POLL_SECONDS)


async def _count_uses(live: Live, counter: UseCounter) -> None:
    def count(use: Use) -> None:
        if use.team and use.own_name and use.outcome == "ok":
            counter.count(use.team, use.own_name)

    live.on_use.append(count)
    try:
        while True:
            await anyio.sleep(_COUNTS_STORED_SECONDS)
            if counts := counter.take():
                await anyio.to_thread.run_sync(counter.store, counts)
    finally:
        counter.store(counter.take())
