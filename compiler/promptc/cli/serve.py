"""`serve`: the runtime's server, with catalog folders, `--allow-save` and `--web` added."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from promptc_runtime.server.options import HttpOption, ServeOptions, read_sources, serve, serve_options

from .terminal import progress

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from promptc_runtime.server.auth import Access
    from promptc_runtime.server.live import Live
    from promptc_runtime.server.sources import Source
    from promptc_runtime.server.tools import Tool


@dataclass(frozen=True)
class Options(ServeOptions):
    """What `serve` takes beyond the runtime's options."""

    web: bool = False
    client_id: str | None = None

    def open(self, path: Path, label: str) -> "Source":
        is_folder = os.path.isdir(path) if os.path.exists(path) else path.suffix != ".promptc"
        if not is_folder:
            return super().open(path, label)
        from ..workspace.reloader import FolderSource

        return FolderSource(path, label, progress, names_files=not self.tags)

    def more_tools(self, source: Any) -> "list[Tool]":
        from ..editing.chat import save_tools

        return save_tools(source)

    def app_tools(self, live: "Live") -> "list[Tool]":
        if not self.web:
            return []
        from ..web.team.chat import tools

        return tools(live)

    def more_routes(self, live: "Live", access: "Access") -> "dict[str, ASGIApp]":
        if not self.web:
            return {}
        from ..web.signin import SignIn
        from ..web.team import routes

        return routes(live, SignIn(access, self.client_id))

    def check_routes(self, access: "Access", address: str) -> list[str]:
        if not self.web:
            return []
        from ..web.signin import SignIn

        sign_in = SignIn(access, self.client_id)
        sign_in.work_accounts.check()
        notes = [f"The page for colleagues is at {sign_in.work_accounts.origin or address}/"]
        if access.file and not access.sso and (missing := sign_in.missing_for_apps()):
            notes.append(f"Claude, ChatGPT and other apps that take no key cannot sign in without {missing}.")
        return notes


@click.command(params=serve_options())
@click.argument("sources", metavar="[SOURCE] [LABEL=SOURCE]...", nargs=-1)
@click.option("--allow-save", is_flag=True, help="Offer tools that save and remove prompts under saved/.")
@click.option("--web", cls=HttpOption, is_flag=True, help="Also serve a page on which colleagues fill in prompts.")
@click.option(
    "--oauth-client-id",
    "client_id",
    cls=HttpOption,
    metavar="ID",
    help="The page's client at the issuer. Its secret goes in PROMPTC_CLIENT_SECRET.",
)
def command(sources: tuple[str, ...], **given: Any) -> None:
    """Give each of several sources a label, as in support=catalog. Over HTTP, PROMPTC_TOKEN sets a bearer token."""
    paths = read_sources(sources or ["catalog"])
    lone = paths.get("")
    if lone and not lone.exists():
        raise click.UsageError(
            f"There is no folder or bundle called {lone}. Name yours, or make one with `promptc init`."
        )
    if given["allow_save"] and list(paths) != [""]:
        raise click.UsageError("--allow-save needs one catalog folder, without a label.")
    if given["allow_save"] and lone and not lone.is_dir():
        raise click.UsageError("--allow-save needs a catalog folder. A bundle cannot be changed.")
    if given["client_id"] and not (given["web"] and given["issuer"]):
        raise click.UsageError("--oauth-client-id works only with --web and --oauth-issuer.")
    serve(Options(paths, **given))
