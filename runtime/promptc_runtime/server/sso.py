"""Single sign-on: an OAuth resource server that takes one issuer's JWTs."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import anyio
import anyio.to_thread
import jwt
from pydantic import AnyHttpUrl

from ..errors import PromptcError
from ..model import Json
from ..terminal import say
from ..version import __version__
from .apps import APPS
from .auth import ScopeError, TokenError
from .people import Identity
from .rules import is_secure

_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
"""No shared-secret algorithm: the keys are public."""

_REFRESH_SCOPE = "offline_access"
"""It asks for a refresh token, and no access token has it."""

_FETCH_SECONDS = 5
_KEYS_FRESH_SECONDS = 300
_PAUSE_SECONDS = 2
"""Between fetches for a key that is not known, since anybody can send a token that names one."""
_CLOCK_SKEW_SECONDS = 60


class SingleSignOn:
    """`resource` is the address of `/mcp` as clients know it. Raises `PromptcError` if the issuer cannot be used."""

    def __init__(self, issuer: str, resource: str, audiences: Sequence[str] = (), scopes: Sequence[str] = ()) -> None:
        self.resource = secure(resource).rstrip("/")
        self.scopes = [scope for scope in scopes if scope != _REFRESH_SCOPE]
        if not urlsplit(self.resource).path:
            raise PromptcError(f"The resource is the address that clients connect to, such as {self.resource}/mcp.")
        self._audiences = list(audiences) or [self.resource, *(f"{self.resource}/{x}" for x in ("flat", *APPS))]
        self.provider = _discover(secure(issuer))
        """The issuer's metadata."""
        self._issuer, self._keys_url = self.provider["issuer"], self.provider["jwks_uri"]
        self._published = _fetch_keys(self._keys_url)
        self._fetched = time.monotonic()
        self._fetching: anyio.Event | None = None

    async def identify(self, token: str) -> Identity:
        """Whose access token this is. Raises `TokenError`."""
        claims = await self.claims(token)
        for scope in self.scopes:
            if not _has_scope(claims, scope):
                raise ScopeError(f"the token lacks the scope {scope}")
        return Identity.from_claims("oauth", claims)

    async def claims(self, token: str) -> Json:
        """The claims of a token that the issuer signed for one of the audiences. Raises `TokenError`."""
        try:
            header = jwt.get_unverified_header(token)
            if header.get("alg") not in _ALGORITHMS:
                raise jwt.InvalidAlgorithmError
            key = await self._key(header.get("kid", ""))
            claims = jwt.decode(
                token,
                jwt.PyJWK(key, key.get("alg", header["alg"])),  # PyJWT would tie an RSA key without `alg` to RS256
                _ALGORITHMS,
                audience=self._audiences,
                issuer=self._issuer,
                leeway=_CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "aud", "iss"]},
            )
        except (jwt.PyJWTError, KeyError) as error:
            raise TokenError(self._failed_check(error)) from None
        if int(claims["exp"]) < time.time():  # the allowance for skew is only for a token that is not yet valid
            raise TokenError(self._failed_check(jwt.ExpiredSignatureError()))
        return dict(claims)

    def _failed_check(self, error: Exception) -> str:
        if isinstance(error, jwt.MissingRequiredClaimError):
            return f"the token has no `{error.claim}`"
        checks = {
            jwt.ExpiredSignatureError: "the token has expired",
            jwt.ImmatureSignatureError: "the token is not valid yet",
            jwt.InvalidAudienceError: f"the token's `aud` is not {self._audiences[0]}; see --oauth-audience",
            jwt.InvalidIssuerError: f"the token's `iss` is not {self._issuer}",
            jwt.InvalidSignatureError: "the token's signature is wrong",
            jwt.InvalidAlgorithmError: "the token's `alg` is not one that is accepted for its key",
            jwt.InvalidKeyError: "the token's `alg` is not one that is accepted for its key",
            KeyError: "the token's `kid` is not among the issuer's keys",
        }
        return checks.get(type(error), "the token is not a well-formed JWT")

    async def _key(self, name: str) -> Json:
        is_known = name in self._published
        if self._fetching and not is_known:
            await self._fetching.wait()
        elif not self._fetching and time.monotonic() - self._fetched > (
            _KEYS_FRESH_SECONDS if is_known else _PAUSE_SECONDS
        ):
            await self._refresh()
        return self._published[name]

    async def _refresh(self) -> None:
        done = self._fetching = anyio.Event()
        try:
            self._published = await anyio.to_thread.run_sync(_fetch_keys, self._keys_url)
        except PromptcError as error:
            say(f"{error} The keys that it gave before are still used.")
        finally:
            self._fetched, self._fetching = time.monotonic(), None
            done.set()


def _has_scope(claims: Json, wanted: str) -> bool:
    """Entra ID is asked for `api://APP/prompts`, and puts `prompts` in `scp`. Its `.default` asks for all there are."""
    if wanted in _words(claims.get("scope")) + _words(claims.get("scp")):
        return True
    short, granted = wanted.rpartition("/")[2], _words(claims.get("scp"))
    return short in granted or (short == ".default" and bool(granted))


def _words(claim: object) -> list[str]:
    return list(map(str, claim)) if isinstance(claim, list) else str(claim or "").split()


def secure(url: str) -> str:
    with suppress(ValueError):
        if AnyHttpUrl(url).host and is_secure(url):
            return url
    raise PromptcError(f"Single sign-on needs addresses that start with https://, and {url} is not one.")


def _fetch(url: str) -> Any:
    headers = {"Accept": "application/json", "User-Agent": f"promptc/{__version__}"}
    try:
        with urlopen(Request(secure(url), headers=headers), timeout=_FETCH_SECONDS) as response:
            secure(response.url)
            return json.load(response)
    except (OSError, HTTPException, ValueError) as error:
        raise PromptcError(f"Cannot read {url} from the issuer: {error}.") from error


def _discover(issuer: str) -> Json:
    """The issuer's metadata: by RFC 8414, or else by OpenID Connect."""
    base = issuer.rstrip("/")
    parts = urlsplit(base)
    try:
        found = _fetch(f"{parts.scheme}://{parts.netloc}/.well-known/oauth-authorization-server{parts.path}")
    except PromptcError:
        found = None
    if not isinstance(found, dict) or "jwks_uri" not in found:
        found = _fetch(f"{base}/.well-known/openid-configuration")
    match found:
        case {"issuer": str(own), "jwks_uri": str()} if own.rstrip("/") == base:
            return dict(found)
        case {"issuer": str(own), "jwks_uri": str()}:
            raise PromptcError(f"The issuer at {issuer} calls itself {own}. Give that address as the issuer.")
    raise PromptcError(f"The metadata of {issuer} does not say where its keys are (`jwks_uri`).")


def _fetch_keys(url: str) -> dict[str, Json]:
    match _fetch(url):
        case {"keys": list(keys)}:
            return {key.get("kid", ""): key for key in keys if isinstance(key, dict) and key.get("use", "sig") == "sig"}
    raise PromptcError(f"There is no set of keys at {url}.")
