"""What a person has allowed an app, as codes and tokens. The SDK's handlers check the requests and call this."""

import secrets
import time
from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import NamedTuple

from mcp.server.auth import provider as sdk
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken

from promptc_runtime.model import Json
from promptc_runtime.server.auth import TokenError
from promptc_runtime.server.logs import log
from promptc_runtime.server.people import Identity

from .clients import Client, Clients
from .sealing import Seal
from .sessions import ProviderDownError, Session
from .work_accounts import LONGEST_PATH

CONSENT_PATH = "/allow"

_CONSENT_SECONDS = 3600
_CODE_SECONDS = 60
_ACCESS_SECONDS = 3600
_REFRESH_SECONDS = 30 * 24 * 3600
"""Since the app last renewed its token."""
_ACCESS_PREFIX = "promptc_at_"
_GRANTS_REMEMBERED = 100_000
_TOKENS_KEPT = 10_000


class Grant(NamedTuple):
    """One press of Allow. It is sealed into a code, and then into one refresh token after another."""

    id: str
    client: str
    """A digest of the client's id."""
    session: Session
    serial: int = 0
    """How many times it has been exchanged."""

    def to_json(self) -> Json:
        return self._asdict() | {"session": self.session.to_json()}

    @classmethod
    def from_json(cls, fields: Json) -> "Grant":
        return cls(**fields)._replace(session=Session.from_json(fields["session"]))


class Consent(NamedTuple):
    """An authorization request that has passed the SDK's checks, and waits for the person's answer."""

    client: str
    app: str
    params: sdk.AuthorizationParams


class _Code(sdk.AuthorizationCode):
    grant: Json


class _RefreshToken(sdk.RefreshToken):
    grant: Json


class Exchanges:
    """Lets each code and refresh token be exchanged once. Only this process knows of the exchanges that it made."""

    def __init__(self) -> None:
        self._next: dict[str, int | None] = {}
        """The lowest serial that each grant may still be exchanged with. None once it is revoked."""

    def spend(self, grant: Grant) -> None:
        """Note an exchange. A second one means that a copy is about, so it ends the grant for both holders."""
        lowest = self._next.pop(grant.id, 0)
        if lowest is None or grant.serial < lowest:
            self._next[grant.id] = None
            raise TokenError("the code or refresh token has been used before, so the app must sign in again")
        self._next[grant.id] = grant.serial + 1
        if len(self._next) > _GRANTS_REMEMBERED:
            del self._next[next(iter(self._next))]

    def give_back(self, grant: Grant) -> None:
        if not self.is_revoked(grant.id):
            self._next[grant.id] = grant.serial

    def is_revoked(self, grant_id: str) -> bool:
        return self._next.get(grant_id, 0) is None


class Grants(sdk.OAuthAuthorizationServerProvider[_Code, _RefreshToken, sdk.AccessToken]):
    """All that it seals is good only at `address`. `renew` says whether a session still holds, and extends it."""

    def __init__(self, address: str, secret: str, renew: Callable[[Session], Awaitable[Session]]) -> None:
        self.address, self._renew = address, renew
        self._clients = Clients(Seal(secret, f"client {address}"))
        self._consents = Seal(secret, f"consent {address}", seconds=_CONSENT_SECONDS)
        self._codes = Seal(secret, f"code {address}", seconds=_CODE_SECONDS)
        self._access_tokens = Seal(secret, f"access token {address}")
        self._refresh_tokens = Seal(secret, f"refresh token {address}", seconds=_REFRESH_SECONDS)
        self._exchanges = Exchanges()
        self._opened = lru_cache(_TOKENS_KEPT)(self._open_access_token)

    def is_resource(self, resource: str) -> bool:
        """Whether an app that asks for this `resource` (RFC 8707) means this server."""
        asked, own = resource.lower().rstrip("/"), self.address.lower()
        return asked in (own, f"{own}/mcp") or asked.startswith(f"{own}/mcp/")

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        self._clients.register(client_info)

    async def get_client(self, client_id: str) -> Client | None:
        return self._clients.find(client_id)

    async def authorize(self, client: OAuthClientInformationFull, params: sdk.AuthorizationParams) -> str:
        """The address of the page that asks the person."""
        if params.resource and not self.is_resource(params.resource):
            raise sdk.AuthorizeError("invalid_target", f"This server gives tokens only for {self.address}/mcp.")
        if not params.code_challenge:
            raise sdk.AuthorizeError("invalid_request", "The code_challenge is empty.")
        consent = Consent(self._digest(client), client.client_name or "", params)
        sealed = self._consents.close(consent._asdict() | {"params": params.model_dump(mode="json")})
        path = f"{CONSENT_PATH}?request={sealed}"
        if len(path) > LONGEST_PATH:
            raise sdk.AuthorizeError("invalid_request", "The state or the scope is too long.")
        return self.address + path

    def consent(self, sealed: str) -> Consent | None:
        """None if the request is not this server's, or is too old."""
        fields = self._consents.open(sealed)
        if fields is None:
            return None
        return Consent(**fields)._replace(params=sdk.AuthorizationParams.model_validate(fields["params"]))

    def code(self, consent: Consent, session: Session) -> str:
        grant = Grant(secrets.token_urlsafe(16), consent.client, session)
        params = consent.params.model_dump(mode="json", exclude={"state", "resource"})
        return self._codes.close({"grant": grant.to_json(), **params})

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> _Code | None:
        fields = self._codes.open(authorization_code)
        if fields is None or fields["grant"]["client"] != self._digest(client):
            return None
        # The seal has checked the code's age.
        return _Code(code="", client_id=client.client_id, expires_at=time.time() + _CODE_SECONDS, **fields)

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: _Code
    ) -> OAuthToken:
        return await self._exchange(Grant.from_json(authorization_code.grant), authorization_code.scopes)

    async def load_refresh_token(self, client: OAuthClientInformationFull, refresh_token: str) -> _RefreshToken | None:
        fields = self._refresh_tokens.open(refresh_token)
        if fields is None or fields["grant"]["client"] != self._digest(client):
            return None
        return _RefreshToken(token="", client_id=client.client_id, **fields)

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: _RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        return await self._exchange(Grant.from_json(refresh_token.grant), refresh_token.scopes)

    async def _exchange(self, grant: Grant, scopes: list[str]) -> OAuthToken:
        """Give new tokens, if the person may still sign in."""
        try:
            self._exchanges.spend(grant)
            session = await self._renew(grant.session)
        except TokenError as error:
            log(event="app-sign-in", reason=str(error))
            raise sdk.TokenError("invalid_grant", "This sign-in has ended. Sign in again.") from None
        except ProviderDownError:
            self._exchanges.give_back(grant)
            raise
        now = time.time()
        until = min(session.until, now + _ACCESS_SECONDS)
        access = {"grant": grant.id, "session": Session(session.identity, until).to_json()}
        following = grant._replace(session=session, serial=grant.serial + 1)
        return OAuthToken(
            access_token=_ACCESS_PREFIX + self._access_tokens.close(access),
            expires_in=int(until - now),
            refresh_token=self._refresh_tokens.close({"grant": following.to_json(), "scopes": scopes}),
        )

    async def load_access_token(self, token: str) -> None:
        """The SDK's handlers do not call this. The server asks `identify`."""

    async def revoke_token(self, token: sdk.AccessToken | _RefreshToken) -> None:
        """Not offered, since only one replica would know of it."""

    async def identify(self, token: str) -> Identity | None:
        """Whose access token this is. None for a token of another kind."""
        if not token.startswith(_ACCESS_PREFIX):
            return None
        grant_id, session = self._opened(token)
        if session.has_expired:
            raise TokenError("the app's token has expired")
        if self._exchanges.is_revoked(grant_id):
            raise TokenError("the app's code or refresh token was used twice")
        return session.identity

    def _open_access_token(self, token: str) -> tuple[str, Session]:
        fields = self._access_tokens.open(token.removeprefix(_ACCESS_PREFIX))
        if fields is None:
            raise TokenError("the app's token is for another `address`, or was made with another PROMPTC_SECRET")
        return fields["grant"], Session.from_json(fields["session"])

    def _digest(self, client: OAuthClientInformationFull) -> str:
        return self._codes.derived(client.client_id)[:32]
