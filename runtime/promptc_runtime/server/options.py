"""The options of `promptc serve` and `python -m promptc_runtime`. The SDK is not imported until they are read."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from .apps import APPS
from .people import MAIN
from .shortcuts import collect_seldom, defer_building_models

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from .auth import Access
    from .live import Live
    from .sources import Source
    from .tools import Tool

LABEL = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}")
"""It has no dot, so one team's names cannot be another's, and it can be the host of a URI."""


@dataclass(frozen=True)
class ServeOptions:
    """The compiler extends the methods. Each of several workers gets a pickled copy."""

    sources: Mapping[str, Path]
    """By label. One source's label may be empty."""
    no_watch: bool = False
    tags: Sequence[str] = ()
    app: str | None = None
    flatten: bool = False
    tools: bool = False
    log_requests: bool = False
    http: bool = False
    host: str = "127.0.0.1"
    port: int = 8000
    hosts: Sequence[str] = ()
    access: Path | None = None
    public: bool = False
    stateless: bool = False
    workers: int = 1
    issuer: str | None = None
    resource: str | None = None
    audiences: Sequence[str] = ()
    scopes: Sequence[str] = ()
    allow_save: bool = False

    def open(self, path: Path, label: str) -> "Source":
        from .sources import Source

        return Source(path, label)

    def more_tools(self, source: "Source") -> "list[Tool]":
        """With `allow_save`, the tools that change the lone source."""
        return []

    def app_tools(self, live: "Live") -> "list[Tool]":
        """The tools of an MCP App."""
        return []

    def more_routes(self, live: "Live", access: "Access") -> "dict[str, ASGIApp]":
        """Routes for `http.Site`. Each is open to anybody unless it goes through `access`."""
        return {}

    async def keep_up(self, live: "Live", access: "Access") -> None:
        """Work that runs beside the HTTP server. It starts after `more_routes`, and is cancelled at the stop."""

    def check_routes(self, access: "Access", address: str) -> list[str]:
        """Raise if `more_routes` would, before any worker starts. Gives what to tell the operator about them."""
        return []


class HttpOption(click.Option):
    """Means something only with `--http`."""


def serve_options() -> list[click.Parameter]:
    def flag(name: str, help: str, kind: type[click.Option] = click.Option) -> click.Option:
        return kind([name], is_flag=True, help=help)

    def http(names: str, metavar: str, help: str, **more: Any) -> click.Option:
        return HttpOption(names.split(), metavar=metavar, help=help, show_default=True, **more)

    tag_help = "Serve only the prompts with this tag, or with any of several."
    return [
        flag("--no-watch", "Do not reload when the files change."),
        click.Option(["--tag", "tags"], multiple=True, metavar="TAG", help=tag_help),
        click.Option(["--for", "app"], type=click.Choice(list(APPS)), help="Serve the form that this app needs."),
        flag("--flatten", "Send each prompt as one text message, for clients that read no more."),
        flag("--tools", "Also offer the prompts as tools, for clients that have no prompts."),
        flag("--log-requests", "Write a line to stderr for each request, without its arguments."),
        flag("--http", "Serve /mcp over HTTP, in place of stdio."),
        http("--host", "ADDRESS", "The address to listen on.", default="127.0.0.1"),
        http("--port", "N", "0 picks a free one.", type=click.IntRange(0, 65535), default=8000),
        http("--allow-host hosts", "NAME", "A name that clients reach this server by.", multiple=True),
        http("--access", "FILE", "Who may use which team.", type=click.Path(dir_okay=False, path_type=Path)),
        flag("--public", "Let anybody who can reach the address read the catalog.", HttpOption),
        flag("--stateless", "Keep no sessions, so that any replica can answer any request.", HttpOption),
        http("--workers", "N", "Processes to run. Several are stateless.", type=click.IntRange(1), default=1),
        http("--oauth-issuer issuer", "URL", "Accept this issuer's JWTs, for single sign-on."),
        http("--oauth-resource resource", "URL", "The address of /mcp as clients know it."),
        http("--oauth-audience audiences", "AUD", "The tokens' audience, if not that address.", multiple=True),
        http("--oauth-scope scopes", "SCOPE", "A scope that every token must have.", multiple=True),
    ]


def read_sources(words: Sequence[str]) -> dict[str, Path]:
    """Read any number of `LABEL=SOURCE`, and at most one source without a label."""
    sources: dict[str, Path] = {}
    for word in words:
        label, _, path = word.partition("=")
        if "" not in sources and ("=" not in word or os.path.exists(word)):
            sources[""] = Path(word)
            continue
        if not path:
            raise click.UsageError(f"Write each source as LABEL=SOURCE, such as support=catalog. `{word}` is not so.")
        if not LABEL.fullmatch(label):
            raise click.UsageError(f"`{label}` cannot be a label, which has up to 32 of a-z, A-Z, 0-9, `_` and `-`.")
        if label.lower() in map(str.lower, sources):
            raise click.UsageError(f"Two sources have the label `{label}`. Give each its own.")
        sources[label] = Path(os.path.expanduser(path))  # most shells leave a ~ after = alone
    if "" in sources and MAIN in map(str.lower, sources):
        raise click.UsageError(f"The source without a label is the team `{MAIN}`. Give the other another label.")
    return sources


def serve(options: ServeOptions) -> None:
    ctx = click.get_current_context()
    for option in ctx.command.params:
        is_given = ctx.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and isinstance(option, HttpOption) and not options.http:
            raise click.UsageError(f"{option.opts[0]} works only with --http.")
    collect_seldom()
    defer_building_models()
    if options.http:
        from .hosting import serve_http

        serve_http(options)
    else:
        from .serving import serve_stdio

        serve_stdio(options)
