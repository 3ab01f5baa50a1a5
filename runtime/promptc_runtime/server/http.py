"""MCP over Streamable HTTP, as an ASGI application. Starlette's router and middleware would only add time."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from urllib.parse import urlsplit

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from mcp_types import INVALID_PARAMS
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .api import MESSAGE_BYTES, TOO_LARGE
from .auth import Access
from .handlers import PromptServer
from .logs import IS_LOGGED, log
from .notifications import OPEN_STREAMS
from .people import ANYBODY, PERSON
from .shortcuts import AFTERWARDS

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")

_METADATA = "/.well-known/oauth-protected-resource"
_HEALTHY = PlainTextResponse("ok\n", headers={"Cache-Control": "no-store"})
_NOT_FOUND = PlainTextResponse("There is nothing here. MCP is at /mcp, and plain JSON at /api/prompts.\n", 404)
_TOO_LARGE = JSONResponse({"jsonrpc": "2.0", "id": None, "error": {"code": INVALID_PARAMS, "message": TOO_LARGE}}, 413)
_STOPPING = PlainTextResponse("The server is stopping.\n", 503)


class Site:
    """Requests can be served inside `running()`.

    `servers` are keyed by what their path has after `/mcp`. `routes` are keyed by a path without a final slash, or by
    `/path/*` for all below it. Every route has its `Host` and `Origin` checked; only `servers` get the token's check.
    """

    def __init__(
        self,
        servers: Mapping[str, PromptServer],
        access: Access,
        routes: Mapping[str, ASGIApp] | None = None,
        *,
        hosts: Sequence[str] = (),
        stateless: bool = False,
        logged: bool = False,
    ) -> None:
        self._servers, self._access, self._hosts, self._logged = servers, access, hosts, logged
        self._managers = []
        self._fixed_routes = dict(routes or {})
        for suffix, server in servers.items():
            manager = StreamableHTTPSessionManager(
                server, json_response=True, stateless=stateless, max_request_body_size=MESSAGE_BYTES
            )
            self._managers.append(manager)
            self._fixed_routes[f"/mcp{suffix}"] = access.protect(_noting_streams(manager.handle_request), suffix)
        self._below = {path.removesuffix("*"): app for path, app in self._fixed_routes.items() if path.endswith("/*")}
        self._apply_address()
        if access.file:
            access.file.on_change.append(self._apply_address)

    def _apply_address(self) -> None:
        """Set what depends on the access file's `address`: the names that are answered, and where apps sign in."""
        access = self._access
        hosts = [*LOOPBACK_NAMES, *self._hosts]
        if access.rules.address:
            hosts.append(bracketed(urlsplit(access.rules.address).hostname or ""))
        self._host_check = _host_check(hosts)
        self.routes = dict(self._fixed_routes)
        for suffix in self._servers:
            if url := access.metadata_url(suffix):
                metadata = JSONResponse(access.metadata(suffix), headers={"Access-Control-Allow-Origin": "*"})
                self.routes[url.path or _METADATA] = metadata
                self.routes.setdefault(_METADATA, metadata)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for manager in self._managers:
                await stack.enter_async_context(manager.run())
            yield

    def end_streams(self) -> None:
        """Tell modern listeners that their stream is over. Legacy streams end by themselves when uvicorn stops."""
        for server in self._servers.values():
            server.listeners.close()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status = 0
        scope[AFTERWARDS] = []

        async def relay(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            if status != 413:
                await send(message)

        try:
            app = await self._route(scope)
            await app(scope, receive, relay)
        except asyncio.CancelledError:  # uvicorn has waited long enough to stop, and would log this as a crash
            if not status:
                await _STOPPING(scope, receive, relay)
        for forget in scope.pop(AFTERWARDS):
            forget()
        if status == 413:  # the SDK's refusal is plain text, of which a client shows nothing
            await _TOO_LARGE(scope, receive, send)
        if status >= 400 and self._logged and IS_LOGGED not in scope:
            log(method=scope["method"], path=scope["path"], status=status, reason=scope.get("refusal"))

    async def _route(self, scope: Scope) -> ASGIApp:
        path = scope["path"].removesuffix("/")
        if path == "/healthz":  # a load balancer asks by whatever address it has, and learns nothing
            return _HEALTHY
        if self._access.file:
            self._access.file.refresh()
        elif self._access.is_open:
            scope[PERSON] = ANYBODY
        if refusal := await self._host_check.validate_request(Request(scope)):
            return _with_remedy(refusal)
        if app := self.routes.get(path):
            return app
        return next((app for top, app in self._below.items() if path.startswith(top)), _NOT_FOUND)


def _noting_streams(app: ASGIApp) -> ASGIApp:
    """Keep `OPEN_STREAMS` for an MCP path. The SDK silently drops a request to a session without a stream."""
    open_streams: set[str] = set()

    async def noting(scope: Scope, receive: Receive, send: Send) -> None:
        scope[OPEN_STREAMS] = open_streams
        if scope["method"] != "GET":
            await app(scope, receive, send)
            return
        session = Headers(scope=scope).get("mcp-session-id", "")
        with ExitStack() as afterwards:

            async def relay(message: Message) -> None:
                if message.get("status") == 200:
                    open_streams.add(session)
                    afterwards.callback(open_streams.discard, session)
                await send(message)

            await app(scope, receive, relay)

    return noting


def bracketed(host: str) -> str:
    """An IPv6 address as it stands in a URL. Any other name stays as it is."""
    return f"[{host}]" if host.count(":") > 1 and "[" not in host else host


def _host_check(names: Sequence[str]) -> TransportSecurityMiddleware:
    """A name that is given without a port is allowed with any."""
    hosts = [form for name in names for form in (name, f"{name}:*")]
    origins = [f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")]
    return TransportSecurityMiddleware(TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins))


def _with_remedy(refusal: Response) -> Response:
    text = f"{bytes(refusal.body).decode()}. The server's operator can allow a name with --allow-host.\n"
    return PlainTextResponse(text, refusal.status_code)
