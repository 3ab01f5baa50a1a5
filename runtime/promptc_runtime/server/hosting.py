"""`serve --http`."""

import os
import re
from collections.abc import Sequence
from functools import partial
from typing import Literal
from urllib.parse import urlsplit

import anyio
from click import UsageError

from ..terminal import say, shown
from . import api, process
from .access_file import AccessFile, AccessFileError
from .apps import APPS
from .auth import Access
from .http import LOOPBACK_NAMES, Site, bracketed
from .options import ServeOptions
from .people import team_of
from .serving import Service

_HOST = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::\d+)?", re.ASCII)


def serve_http(options: ServeOptions) -> None:
    process.exit_on_signals()
    _check_usage(options)
    address = process.resolve(options.host)
    access = _access(options)
    _check_teams(options, access)
    hosts = _hosts(options, access, [] if address.is_unspecified else [options.host, str(address)])
    if access.is_open and not address.is_loopback:
        _check_meant_to_be_open(options)
    service = Service(options)
    listener = process.listen(address, options.port)
    name = "localhost" if address.is_unspecified else bracketed(options.host)
    where = "on every address, and " if address.is_unspecified else ""
    root = f"http://{name}:{listener.getsockname()[1]}"
    notes = options.check_routes(access, root)
    say("\n".join([f"{service.summary()} {where}at {root}/mcp", *notes]))
    _advise(options, access, address.is_unspecified and not hosts and not access.rules.address)
    if options.workers == 1:
        factory = partial(make_site, service, access, hosts)
    else:
        factory = partial(_site_of_worker, options, Access(access.token, access.old_token, access.sso), hosts)
    del service
    process.run(factory, listener, options.workers)


def _site_of_worker(options: ServeOptions, access: Access, hosts: Sequence[str]) -> tuple[Site, process.Background]:
    """Each of several workers loads the catalog and the access file for itself."""
    if options.access:
        access.file = AccessFile(options.access)
    return make_site(Service(options), access, hosts)


def make_site(service: Service, access: Access, hosts: Sequence[str] = ()) -> tuple[Site, process.Background]:
    """Put all routes together. The second result keeps them up to date."""
    options = service.options
    if access.file:
        access.file.on_change.append(partial(service.live.reconsider, access.refreshed))
    stateless = options.stateless or options.workers > 1
    scope: Literal["public", "private"] = "public" if access.is_open else "private"
    server = partial(service.server, sessions=not stateless, scope=scope)
    servers = {"": server(options.app, flat=options.flatten), "/flat": server(None, flat=True)}
    servers |= {f"/{app}": server(app, flat=options.flatten) for app in APPS}
    routes = dict.fromkeys((api.PATH, f"{api.PATH}/*"), access.protect(api.Api(service.live)))
    routes |= options.more_routes(service.live, access)
    site = Site(servers, access, routes, hosts=hosts, stateless=stateless, logged=options.log_requests)
    return site, partial(_keep_up, service, access)


async def _keep_up(service: Service, access: Access) -> None:
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(service.keep_up)
        tasks.start_soon(access.follow)
        tasks.start_soon(service.options.keep_up, service.live, access)


def _check_usage(options: ServeOptions) -> None:
    if options.allow_save and options.workers > 1:
        raise UsageError("--allow-save needs a single worker, so that a saved prompt is live for everybody at once.")
    sso = (options.issuer, options.resource, *options.audiences, *options.scopes)
    if any(value is not None for value in sso) and not all(sso):
        raise UsageError("Single sign-on needs both --oauth-issuer and --oauth-resource, and no blank value.")
    for host in options.hosts:
        if not _HOST.fullmatch(bracketed(host)):
            raise UsageError(f"--allow-host takes one name, such as prompts.example.com, and `{host}` is not one.")


def _access(options: ServeOptions) -> Access:
    token = os.environ.get("PROMPTC_TOKEN")
    if token is not None and not (token := token.strip()):  # a secret that is read from a file ends in a line break
        raise UsageError("PROMPTC_TOKEN is set, but empty. Give it a long random value, or unset it.")
    old_token = os.environ.get("PROMPTC_OLD_TOKEN", "").strip() or None
    if old_token and not token:
        raise UsageError("PROMPTC_OLD_TOKEN is set, but PROMPTC_TOKEN is not. Set that to the new token.")
    file = AccessFile(options.access) if options.access else None
    sso = None
    if options.issuer and options.resource:
        from .sso import SingleSignOn

        sso = SingleSignOn(options.issuer, options.resource, options.audiences, options.scopes)
    return Access(token, old_token, sso, file)


def _hosts(options: ServeOptions, access: Access, own_names: Sequence[str]) -> list[str]:
    """The names that the options allow, other than those of loopback."""
    names = [*own_names, *options.hosts]
    if access.sso:
        names.append(urlsplit(access.sso.resource).hostname or "")
    return [host for host in dict.fromkeys(map(bracketed, names)) if host not in LOOPBACK_NAMES]


def _check_teams(options: ServeOptions, access: Access) -> None:
    if not access.file:
        return
    for label, path in options.sources.items():
        if (team := team_of(label)) not in access.rules.teams:
            raise AccessFileError(
                f"{shown(access.file.path)} has no section for the team `{team}`, so nobody could use {shown(path)}. "
                f"Run `promptc key` with `--team {team}`, or add these lines:\n\n"
                f'[teams.{team}]\nuse = []  # groups, e-mail addresses, or "everyone"'
            )


def _check_meant_to_be_open(options: ServeOptions) -> None:
    remedy = "Set PROMPTC_TOKEN to a long random value, or give each person a key with --access."
    if not options.public:
        raise UsageError(
            f"On {options.host}, other machines could read the catalog without signing in. {remedy} "
            "If the catalog is meant for anybody, say so with --public."
        )
    if options.allow_save:
        raise UsageError(f"With --public, --allow-save would let anybody write prompts for your team. {remedy}")


def _advise(options: ServeOptions, access: Access, lacks_a_name: bool) -> None:
    if lacks_a_name:
        say("Only requests to localhost are answered. Give the name that clients will use with --allow-host.")
    if access.is_open and options.hosts and not options.public:
        say("Nobody has to sign in. If a proxy lets other machines in, set PROMPTC_TOKEN.")
    for source in options.sources.values():
        if options.access and options.access.resolve().is_relative_to(source.resolve()):
            say(f"The access file is inside {shown(source)}, where that catalog's authors can change it. Move it out.")
    if options.public and not access.is_open:
        say("Clients must still sign in: --public does not turn off PROMPTC_TOKEN, --access or single sign-on.")
