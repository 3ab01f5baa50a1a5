"""MCP over Streamable HTTP, as an ASGI application. Starlette's router and middleware would only add time."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecurityMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .auth import Access
from .handlers import PromptServer
from .logs import IS_LOGGED, log
from .memory import AFTERWARDS
from .wire import MESSAGE_BYTES, too_large

_METADATA = "/.well-known/oauth-protected-resource"
_HEALTHY = PlainTextResponse("ok\n", headers={"Cache-Control": "no-store"})
_NOT_FOUND = PlainTextResponse("There is nothing here. MCP is at /mcp, and plain JSON at /api/prompts.\n", 404)
_TOO_LARGE = JSONResponse(too_large(), 413)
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
        stateless: bool = False,
        logged: bool = False,
    ) -> None:
        self._servers, self._logged = servers, logged
        self._hosts = TransportSecurityMiddleware(access.host_rules())
        self._managers = []
        self._routes = dict(routes or {})
        self._below = {path.removesuffix("*"): app for path, app in self._routes.items() if path.endswith("/*")}
        for suffix, server in servers.items():
            manager = StreamableHTTPSessionManager(
                server, json_response=True, stateless=stateless, max_request_body_size=MESSAGE_BYTES
            )
            self._managers.append(manager)
            self._routes[f"/mcp{suffix}"] = access.protect(manager.handle_request, suffix)
            if access.sso:
                metadata = JSONResponse(access.sso.metadata(suffix), headers={"Access-Control-Allow-Origin": "*"})
                self._routes[access.sso.metadata_url(suffix).path or _METADATA] = metadata
                self._routes.setdefault(_METADATA, metadata)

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
        if refusal := await self._hosts.validate_request(Request(scope)):
            return _with_remedy(refusal)
        if app := self._routes.get(path):
            return app
        return next((app for top, app in self._below.items() if path.startswith(top)), _NOT_FOUND)


def _with_remedy(refusal: Response) -> Response:
    text = f"{bytes(refusal.body).decode()}. The server's operator can allow a name with --allow-host.\n"
    return PlainTextResponse(text, refusal.status_code)
