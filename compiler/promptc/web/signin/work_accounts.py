"""Sends a browser to the company's provider and back, and renews the session that it gets there."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from promptc_runtime import PromptcError
from promptc_runtime.server.auth import Access, TokenError
from promptc_runtime.server.logs import log

from .sealing import Seal, SealedCookie
from .sessions import ProviderDownError, Session

if TYPE_CHECKING:
    from .providers import Provider

LONGEST_PATH = 3000
"""Characters of the address that a browser comes back to. It is kept in a cookie."""

_ATTEMPT_SECONDS = 3600
_SHARED_RENEWAL_SECONDS = 60


class WorkAccounts:
    """`client_id` is the page's client at `--oauth-issuer`. `secret` is `PROMPTC_SECRET`, and may be empty."""

    def __init__(self, access: Access, client_id: str | None, secret: str) -> None:
        self._access, self._client_id, self._secret = access, client_id, secret
        self._client_secret = os.environ.get("PROMPTC_CLIENT_SECRET", "").strip()
        self._known: tuple[object, Provider] | None = None
        self._renewals: dict[str, asyncio.Task[Session]] = {}

    @property
    def origin(self) -> str:
        """The address that people know the server by. Empty if no setting gives one."""
        if self._access.rules.address or not self._access.sso:
            return self._access.rules.address
        return urlsplit(self._access.sso.resource)._replace(path="", query="", fragment="").geturl()

    @property
    def are_offered(self) -> bool:
        return bool(self._access.rules.sign_in or self._access.sso)

    def check(self) -> None:
        """Raise `PromptcError` if nobody could sign in at the provider. Call this before the event loop starts."""
        if not self.are_offered:
            return
        try:
            asyncio.run(self._provider().vendor())
        except ProviderDownError as error:
            raise PromptcError(f"Cannot use the sign-in provider: {error.reason}.") from None
        except TokenError as error:
            raise PromptcError(f"Cannot use the sign-in provider: {error}") from None

    def _provider(self) -> "Provider":
        """The one that the access file names now, or else `--oauth-issuer`."""
        settings = self.origin, self._access.rules.sign_in
        if not self._known or self._known[0] != settings:
            self._known = settings, self._new_provider()
        return self._known[1]

    def _new_provider(self) -> "Provider":
        from .providers import AccessTokenProvider, OpenIdProvider  # Authlib is slow to import

        settings, sso = self._access.rules.sign_in, self._access.sso
        if settings and self._client_secret:
            return OpenIdProvider(self._access, settings, self._client_secret)
        if sso and self._client_id and self._client_secret:
            return AccessTokenProvider(self._access, sso, self.origin, self._client_id, self._client_secret)
        place = "`client_id`" if settings else "--oauth-client-id"
        raise PromptcError(
            "The page needs a client at the issuer, with its secret in PROMPTC_CLIENT_SECRET. "
            f"Register a web application with the redirect address {self.origin}/signed-in, and give its id as {place}."
        )

    async def begin(self, request: Request) -> Response:
        """Send the browser to the provider. `to` is the path to come back to."""
        to = "/" + quote(request.query_params.get("to", "").lstrip("/"), safe="/%?=&+")[:LONGEST_PATH]
        try:
            with _logging():
                attempt = await self._provider().begin()
        except (TokenError, ProviderDownError):
            return RedirectResponse(f"{self.origin}{to}#unavailable", 303)
        response = RedirectResponse(attempt.pop("url"), 303)
        self._attempt_cookie(attempt.pop("state")).write(response, attempt | {"to": to}, secure=self._has_tls)
        return response

    async def finish(self, request: Request) -> Response:
        """Sign in the browser that the provider has sent back."""
        cookie = self._attempt_cookie(request.query_params.get("state", ""))
        attempt = cookie.read(request) if self._client_secret else None
        response = RedirectResponse(self.origin + (attempt["to"] if attempt else "/"), 303)
        cookie.delete(response)
        try:
            with _logging():
                if not attempt:
                    raise TokenError("this browser did not begin the sign-in, or took over an hour")
                self.keep(response, await self._provider().redeem(attempt, request.query_params))
        except TokenError:
            response.headers["location"] += "#refused"
        except ProviderDownError:
            response.headers["location"] += "#unavailable"
        return response

    async def renew(self, session: Session) -> Session:
        """Ask the provider again, if it gave the means. Raises `TokenError` or `ProviderDownError`."""
        self._access.person(session.identity)  # one provider's refresh token must not go to the next
        if session.refresh_token:
            with _logging():
                return await self._provider().renew(session)
        if session.has_expired:
            raise TokenError("the sign-in has expired")
        return session

    async def renew_once(self, session: Session) -> Session:
        """Requests that carry the same expired cookie share one renewal, since a refresh token may work only once."""
        token = session.refresh_token
        renewal = self._renewals.get(token)
        if not renewal or _is_spent(renewal):
            renewal = self._renewals[token] = asyncio.create_task(self.renew(session))
            asyncio.get_running_loop().call_later(_SHARED_RENEWAL_SECONDS, self._renewals.pop, token, None)
        return await asyncio.shield(renewal)

    def kept(self, request: Request) -> Session | None:
        if not self._client_secret:  # anybody could have sealed the cookie
            return None
        content = self._session_cookie().read(request)
        return Session.from_json(content) if content else None

    def keep(self, response: Response, session: Session) -> None:
        self._session_cookie().write(response, session.to_json(), secure=self._has_tls)

    def forget(self, response: Response) -> None:
        self._session_cookie().delete(response)

    @property
    def _has_tls(self) -> bool:
        return self.origin.startswith("https:")

    def _session_cookie(self) -> SealedCookie:
        return SealedCookie(self._seal("session"))

    def _attempt_cookie(self, state: str) -> SealedCookie:
        """Each has its own, so that only the browser that began it can end it, and tabs do not mix theirs."""
        return SealedCookie(self._seal(f"attempt {state!r}", _ATTEMPT_SECONDS), from_other_sites=True)

    def _seal(self, purpose: str, seconds: int | None = None) -> Seal:
        """A session is no good at a server that lets in other people, even if the two share a client."""
        audience = self.origin, self._access.sso and self._access.sso.resource, sorted(self._access.scopes)
        return Seal(self._secret + self._client_secret, f"{purpose} {audience}", seconds=seconds)


def _is_spent(renewal: asyncio.Task[Session]) -> bool:
    return renewal.done() and (renewal.exception() is not None or renewal.result().has_expired)


@contextmanager
def _logging() -> Iterator[None]:
    """Tell the operator why a sign-in failed. To everybody else, a mistake in the settings is an outage."""
    try:
        yield
    except TokenError as error:
        log(event="sign-in", reason=str(error))
        raise
    except PromptcError as error:
        reason = error.reason if isinstance(error, ProviderDownError) else str(error)
        log(event="sign-in", reason=reason)
        raise ProviderDownError(reason) from None
