"""Turns a browser's cookie into a person."""

import os
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from promptc_runtime import PromptcError
from promptc_runtime.server.auth import Access, TokenError
from promptc_runtime.server.people import ANYBODY, PERSON
from promptc_runtime.server.rules import is_secure

from .origins import origin_of
from .sealing import Seal, SealedCookie
from .sessions import SESSION, ProviderDownError, Session
from .work_accounts import WorkAccounts

Endpoint = Callable[[Request], Awaitable[Response]]

_WRONG_TOKEN = "That is not the token. Check that you copied all of it."
_WRONG_KEY = "That key does not work. Check that you copied all of it, or ask whoever runs this page for a new one."
_SHORTEST_SECRET = 16
_KEY_SECONDS = 400 * 24 * 3600
"""The longest that browsers keep a cookie."""


class SignIn:
    """`client_id` is the page's client at `--oauth-issuer`. Raises `PromptcError` if `PROMPTC_SECRET` is weak."""

    def __init__(self, access: Access, client_id: str | None = None) -> None:
        self.access, self.secret = access, _secret()
        self.work_accounts = WorkAccounts(access, client_id, self.secret)
        self._key_cookie = _key_cookie(self.secret, f"key {access.rules.address}")
        # A shared token seals its own cookie, so that needs no secret and gives nothing away.
        tokens = filter(None, (access.token, access.old_token))
        self._token_cookies = {token: _key_cookie(token, "token") for token in tokens}

    def missing_for_apps(self) -> str:
        """What the server lacks in order to sign apps in, for a sentence. Empty if it has all."""
        if not self.secret:
            return "PROMPTC_SECRET"
        return "" if is_secure(self.access.rules.address) else "an https:// `address` in the access file"

    async def admit(self, request: Request, endpoint: Endpoint) -> Response:
        """Call `endpoint` with the person in the request's scope, or answer 401 with the ways to sign in."""
        if self.access.is_open:
            request.scope[PERSON] = ANYBODY
            return await endpoint(request)
        try:
            session = kept = self._kept_session(request)
            if kept.has_expired:
                session = await self.work_accounts.renew_once(kept)
            request.scope[PERSON] = self.access.person(session.identity)
        except TokenError as error:
            return self.refusal(request, str(error), "Sign in first.")
        except ProviderDownError as error:
            return JSONResponse({"error": str(error)}, error.status)
        request.scope[SESSION] = session
        response = await endpoint(request)
        if request.scope[SESSION] != kept:
            self.work_accounts.keep(response, request.scope[SESSION])
        return response

    def _kept_session(self, request: Request) -> Session:
        """A script may send a key as a bearer token. An app's token opens no page."""
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._session_of(key)
        # Entering a key removes this cookie, so it is the later of the two.
        if session := self.work_accounts.kept(request):
            return session
        for cookie in self._key_cookies():
            if content := cookie.read(request):
                return self._session_of(content["key"])
        raise TokenError("the browser is not signed in")

    def _session_of(self, key: str) -> Session:
        identity = self.access.person_with_key(key).identity
        assert identity
        return Session(identity)

    def _key_cookies(self) -> list[SealedCookie]:
        return [self._key_cookie, *self._token_cookies.values()]

    def refusal(self, request: Request, reason: str, message: str) -> Response:
        """A 401. `reason` is for the log, and `message` for the person."""
        request.scope["refusal"] = reason
        accounts = self.work_accounts
        ways = {
            "key": bool(self.access.file and (self.access.rules.key_owners or not accounts.are_offered)),
            "token": bool(self._token_cookies),
            "provider": f"{accounts.origin}/sign-in" if accounts.are_offered else None,
        }
        return JSONResponse({"error": message, "ways": ways}, 401)

    def enter(self, request: Request, key: str) -> Response:
        """Sign the browser in with a personal key or `PROMPTC_TOKEN`, in place of whoever it was."""
        key = key.strip()
        try:
            self._session_of(key)
        except TokenError as error:
            return self.refusal(request, str(error), _WRONG_KEY if self.access.file else _WRONG_TOKEN)
        response = self.leave()
        cookie = self._token_cookies.get(key, self._key_cookie)
        cookie.write(response, {"key": key}, secure=origin_of(request).startswith("https:"))
        return response

    def leave(self) -> Response:
        response = JSONResponse({})
        self.work_accounts.forget(response)
        for cookie in self._key_cookies():
            cookie.delete(response)
        return response


def _secret() -> str:
    secret = os.environ.get("PROMPTC_SECRET", "").strip()
    if 0 < len(secret) < _SHORTEST_SECRET:
        raise PromptcError(
            f"PROMPTC_SECRET has fewer than {_SHORTEST_SECRET} characters. Whoever guesses it can pass for anybody. "
            'Make one with: python3 -c "import secrets; print(secrets.token_urlsafe(32))"'
        )
    return secret


def _key_cookie(secret: str, purpose: str) -> SealedCookie:
    """It holds the key itself, which is checked on each request. So it cannot be forged even without a secret."""
    return SealedCookie(Seal(secret, purpose, seconds=_KEY_SECONDS))
