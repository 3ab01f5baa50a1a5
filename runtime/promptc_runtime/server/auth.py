"""Turns a key, a token, or the identity that a cookie holds into a person. Every route asks here."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import anyio
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser, RequireAuthMiddleware
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.routes import build_resource_metadata_url
from pydantic import AnyHttpUrl
from starlette.authentication import AuthCredentials
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..model import Json
from .access_file import AccessFile
from .people import NOBODY, PERSON, Identity, Person, person_of
from .rules import Rules, key_digest

if TYPE_CHECKING:
    from .sso import SingleSignOn

TokenReader = Callable[[str], Awaitable[Identity | None]]
"""A reader gives None for a token that is not of its kind, and raises `TokenError` for a bad one that is."""

_POLL_SECONDS = 0.2
_PEOPLE_KEPT = 10_000


class TokenError(Exception):
    """The message names the check that failed, for the log. It holds no part of the credential."""


class ScopeError(TokenError):
    """The token is good, but was not issued for this use."""


@dataclass
class Access:
    """Any one credential lets a caller in. `old_token` is a `token` that is being replaced."""

    token: str | None = field(default=None, repr=False)
    old_token: str | None = field(default=None, repr=False)
    sso: "SingleSignOn | None" = None
    file: AccessFile | None = None
    token_readers: list[TokenReader] = field(default_factory=list)
    """For bearer tokens that are no key. They are asked in turn, before `sso`."""
    signs_apps_in: bool = False
    """Whether the access file's `address` is an authorization server, to which `/mcp` sends apps."""

    def __post_init__(self) -> None:
        self._open_requests: dict[asyncio.Task[object], Person] = {}
        self._no_rules = Rules()

    @property
    def is_open(self) -> bool:
        return self.token is None and self.sso is None and self.file is None

    @property
    def rules(self) -> Rules:
        return self.file.rules if self.file else self._no_rules

    def person_with_key(self, key: str) -> Person:
        """Who has this personal key, or `PROMPTC_TOKEN`. Raises `TokenError` if nobody does."""
        return self.person(Identity("key", key_digest(key.strip().encode(errors="replace"))))

    async def person_with_token(self, token: bytes) -> Person:
        """Who has this bearer token, of any kind. Raises `TokenError` if nobody does."""
        digest = key_digest(token)  # the time to compare digests tells nothing about a key
        if digest in self._shared_tokens or digest in self.rules.key_owners:
            return self.person(Identity("key", digest))
        text = token.decode("latin-1")
        for reader in self.token_readers:
            if identity := await reader(text):
                return self.person(identity)
        if self.sso:
            return self.person(await self.sso.identify(text))
        raise TokenError("the token is nobody's key" if self.file else "the token is not PROMPTC_TOKEN")

    def person(self, identity: Identity) -> Person:
        """Who this is under the present rules. Raises `TokenError` if they no longer let the person in."""
        return self._cached_person(identity)

    def refreshed(self, person: Person) -> Person:
        """The same person under the present rules, for work that outlasts a request. It is `NOBODY` once removed."""
        try:
            return self.person(person.identity) if person.identity else person
        except TokenError:
            return NOBODY

    @cached_property
    def _cached_person(self) -> Callable[[Identity], Person]:
        cached = lru_cache(_PEOPLE_KEPT)(self._person)
        if self.file:
            self.file.on_change.insert(0, cached.cache_clear)
        return cached

    def _person(self, identity: Identity) -> Person:
        self._check_is_admitted(identity)
        person = self.rules.person(identity)
        if identity.kind == "key" and identity.subject in self._shared_tokens:
            person = replace(person, id=self._shared_tokens[identity.subject], has_shared_token=True)
        return person if self.file else replace(person, rights=None)

    def _check_is_admitted(self, identity: Identity) -> None:
        rules = self.rules
        match identity.kind:
            case "key" if identity.subject not in rules.key_owners and identity.subject not in self._shared_tokens:
                raise TokenError("the key is unknown, or has been revoked")
            case "sign_in" if not (rules.sign_in and rules.sign_in.admits(identity)):
                raise TokenError("the person has no verified address in `domains` at the access file's `issuer`")
            case "oauth" if not (self.sso and self.sso.provider["issuer"] == identity.issuer):
                raise TokenError("the person did not sign in at --oauth-issuer")

    @cached_property
    def _shared_tokens(self) -> dict[str, str]:
        """What the log calls the holder of each, by digest."""
        named = ((self.old_token, "PROMPTC_OLD_TOKEN"), (self.token, ""))
        return {key_digest(os.fsencode(token)): name for token, name in named if token}

    @property
    def resource(self) -> str | None:
        """The address of `/mcp` as apps know it, on a server that sends them somewhere to sign in."""
        if self.sso:
            return self.sso.resource
        return f"{self.rules.address}/mcp" if self.signs_apps_in and self.rules.address else None

    @property
    def scopes(self) -> list[str]:
        return list(self.sso.scopes) if self.sso else []

    def metadata_url(self, suffix: str) -> AnyHttpUrl | None:
        """`suffix` is what an MCP route's path has after `/mcp`."""
        return build_resource_metadata_url(AnyHttpUrl(self.resource + suffix)) if self.resource else None

    def metadata(self, suffix: str) -> Json:
        """Tell an app where to sign in, by RFC 9728."""
        # An outside provider knows only `/mcp`. VS Code refuses any resource but the address that it was given.
        if self.sso and suffix != "/vscode":
            suffix = ""
        return {
            "resource": f"{self.resource}{suffix}",
            "authorization_servers": [self.sso.provider["issuer"] if self.sso else self.rules.address],
            "bearer_methods_supported": ["header"],
            **({"scopes_supported": self.scopes} if self.scopes else {}),
        }

    def protect(self, app: ASGIApp, suffix: str = "") -> ASGIApp:
        """Let in only requests with a good bearer token. `app` learns whose it is from `person_of`."""
        if self.is_open:
            return app

        async def protected(scope: Scope, receive: Receive, send: Send) -> None:
            try:
                person = await self.person_with_token(_bearer_token(scope))
            except TokenError as error:
                await self._refuse(error, suffix, scope, receive, send)
                return
            scope[PERSON], scope["user"] = person, _session_owner(person.id)
            await self.while_allowed(app, scope, receive, send)

        return protected

    async def _refuse(self, error: TokenError, suffix: str, scope: Scope, receive: Receive, send: Send) -> None:
        """The SDK words the challenge: 401 for a request without a user, and 403 for one without the scopes."""
        scope["refusal"] = str(error)
        if isinstance(error, ScopeError):
            scope["user"], scope["auth"] = _session_owner(""), AuthCredentials()
        challenge = RequireAuthMiddleware(
            None, self.scopes, self.metadata_url(suffix), scopes_supported=self.scopes or None
        )
        await challenge(scope, receive, send)

    async def while_allowed(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        """Run a request whose sender is known, and end it if they lose a right. That is what ends a stream."""
        if not self.file:
            await app(scope, receive, send)
            return
        last: Message = {}

        async def relay(message: Message) -> None:
            nonlocal last
            last = message
            await send(message)

        task = asyncio.current_task()  # cheaper than a cancel scope, and every request comes through here
        assert task
        self._open_requests[task] = person_of(scope)
        try:
            await app(scope, receive, relay)
        except asyncio.CancelledError:
            if task in self._open_requests:  # so the server is stopping
                raise
            task.uncancel()
            await _end_answer(last, send)
        finally:
            self._open_requests.pop(task, None)

    async def follow(self) -> None:
        """Keep up with the access file, and end the requests of those who have lost a right, until cancelled."""
        if not self.file:
            return
        rules = self.rules
        while True:
            self.file.refresh()
            has_changed, rules = rules is not self.rules, self.rules
            await anyio.sleep(_POLL_SECONDS)  # in which a stream still says that its list has changed
            if has_changed:
                self._end_requests()

    def _end_requests(self) -> None:
        for task, earlier in list(self._open_requests.items()):
            person = self.refreshed(earlier)
            if person is NOBODY or person.lost_a_right_of(earlier):
                del self._open_requests[task]
                task.cancel()


def _bearer_token(scope: Scope) -> bytes:
    scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise TokenError("there is no bearer token")
    return token.strip(" ").encode("latin-1")


@lru_cache(_PEOPLE_KEPT)
def _session_owner(who: str) -> AuthenticatedUser:
    """The SDK lets only the user who opened a session use it."""
    return AuthenticatedUser(AccessToken(token="", client_id="promptc", subject=who, scopes=[]))


async def _end_answer(last: Message, send: Send) -> None:
    """Finish an answer that was cut short after the message `last`."""
    if not last:
        await send({"type": "http.response.start", "status": 403})
    if last.get("type") != "http.response.body" or last.get("more_body"):
        await send({"type": "http.response.body", "body": b""})
