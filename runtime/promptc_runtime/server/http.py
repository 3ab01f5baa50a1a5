"""MCP over Streamable HTTP, as an ASGI application. Starlette's router and middleware would only add time."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

import mcp_types as types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecurityMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .. import limits
from .auth import Access
from .handlers import PromptServer
from .logs import log

_BODY_BYTES = 6 * limits.REQUEST_BYTES + limits.MIB
"""JSON spells a control character in six bytes."""

_METADATA = "/.well-known/oauth-protected-resource"
_HEALTHY = PlainTextResponse("ok\n", headers={"Cache-Control": "no-store"})
_NOT_FOUND = PlainTextResponse("There is nothing here. MCP is at /mcp, and flattened at /mcp/flat.\n", 404)
_TOO_LARGE = JSONResponse(
    {
        "jsonrpc": "2.0",
        "id": None,
        "error": {
            "code": types.INVALID_PARAMS,
            "message": f"The arguments are larger than {limits.REQUEST_BYTES // limits.MIB} MiB. Send less text.",
        },
    },
    413,
)


class Site:
    """`servers` are keyed by what their path has after `/mcp`. Requests can be served inside `running()`."""

    def __init__(
        self, servers: Mapping[str, PromptServer], access: Access, *, stateless: bool = False, logged: bool = False
    ) -> None:
        self._servers, self._logged = servers, logged
        self._hosts = TransportSecurityMiddleware(access.host_rules())
        self._managers = []
        self._routes: dict[str, ASGIApp] = {}
        for suffix, server in servers.items():
            manager = StreamableHTTPSessionManager(
                server, json_response=True, stateless=stateless, max_request_body_size=_BODY_BYTES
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
        status = 200

        async def relay(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            if status != 413:
                await send(message)

        app = await self._route(scope)
        await app(scope, receive, relay)
        if status == 413:  # the SDK's refusal is plain text, of which a client shows nothing
            await _TOO_LARGE(scope, receive, send)
        if status >= 400 and self._logged:
            log(method=scope["method"], path=scope["path"], status=status)

    async def _route(self, scope: Scope) -> ASGIApp:
        path = scope["path"].removesuffix("/")
        if path == "/healthz":  # a load balancer asks by whatever address it has, and learns nothing
            return _HEALTHY
        if refusal := await self._hosts.validate_request(Request(scope)):
            return _with_remedy(refusal)
        return self._routes.get(path, _NOT_FOUND)


def _with_remedy(refusal: Response) -> Response:
    text = f"{bytes(refusal.body).decode()}. The server's operator can allow a name with --allow-host.\n"
    return PlainTextResponse(text, refusal.status_code)
