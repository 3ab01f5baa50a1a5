"""Who may use the HTTP server: the names it answers to, and the bearer tokens it accepts."""

import hashlib
import hmac
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.auth.provider import AccessToken
from mcp.server.transport_security import TransportSecuritySettings
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.types import ASGIApp

if TYPE_CHECKING:
    from .sso import SingleSignOn

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


@dataclass(frozen=True)
class Access:
    """With both a token and single sign-on, either lets a client in."""

    hosts: Sequence[str] = ()
    token: str | None = field(default=None, repr=False)
    sso: "SingleSignOn | None" = None

    @property
    def is_open(self) -> bool:
        return self.token is None and self.sso is None

    def host_rules(self) -> TransportSecuritySettings:
        """A name that is given without a port is allowed with any."""
        hosts = [form for host in (*LOOPBACK_NAMES, *self.hosts) for form in (host, f"{host}:*")]
        origins = [f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")]
        return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)

    def protect(self, app: ASGIApp, suffix: str) -> ASGIApp:
        """`suffix` is what the route's path has after `/mcp`."""
        if self.is_open:
            return app
        scopes = list(self.sso.scopes) if self.sso else []
        metadata = self.sso.metadata_url(suffix) if self.sso else None
        guarded = RequireAuthMiddleware(app, scopes, metadata, scopes_supported=scopes or None)
        return AuthenticationMiddleware(guarded, BearerAuthBackend(_Verifier(self, scopes)))


class _Verifier:
    def __init__(self, access: Access, scopes: list[str]) -> None:
        # Digests are compared, so that the time taken does not tell the token's length either.
        self._expected = hashlib.sha256(os.fsencode(access.token)).digest() if access.token else None
        self._holder = AccessToken(token="", client_id="PROMPTC_TOKEN", scopes=scopes)
        self._sso = access.sso

    async def verify_token(self, token: str) -> AccessToken | None:
        token = token.strip(" ")
        if self._expected and hmac.compare_digest(hashlib.sha256(token.encode("latin-1")).digest(), self._expected):
            return self._holder
        return await self._sso.verify(token) if self._sso else None
