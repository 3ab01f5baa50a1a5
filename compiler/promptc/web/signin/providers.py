"""Asks the company's identity provider who somebody is, through Authlib."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from joserfc.errors import JoseError

from promptc_runtime import PromptcError
from promptc_runtime.model import Json
from promptc_runtime.server.auth import Access, TokenError
from promptc_runtime.server.people import Identity
from promptc_runtime.server.rules import SignIn, is_secure
from promptc_runtime.server.sso import SingleSignOn

from .sessions import ProviderDownError, Session
from .vendors import Vendor, vendor_of

_ANSWER_SECONDS = 10
_RECHECK_SECONDS = 3600
"""The longest that somebody stays signed in after the provider has removed them."""
_UNRENEWABLE_SECONDS = 12 * 3600
"""The same, with a provider that gives no refresh token."""
_LONGEST_REFRESH_TOKEN = 2400
_LONGEST_GROUPS = 600
"""With longer ones, a session would not fit in a cookie."""


class Provider(ABC):
    """The authorization code flow with PKCE. Its methods raise `TokenError` for a refusal, or `ProviderDownError`."""

    def __init__(self, access: Access, origin: str, client_id: str, secret: str, **settings: Any) -> None:
        self.origin, self._access = origin, access
        self._redirect_uri = f"{origin}/signed-in"
        # Authlib makes a client for each call, and each would load the certificates again.
        options = {"code_challenge_method": "S256", "timeout": _ANSWER_SECONDS, "verify": httpx2.create_ssl_context()}
        self._app = OAuth().register(
            "provider", client_id=client_id, client_secret=secret, client_kwargs=options, **settings
        )

    @abstractmethod
    def _request(self, vendor: Vendor) -> dict[str, Any]:
        """The scope and other parameters of an authorization request."""

    @abstractmethod
    async def _session(self, token: Json, nonce: str | None, earlier: Session | None) -> Session:
        """Read the token endpoint's answer. `earlier` is the session that it renews."""

    async def vendor(self) -> Vendor:
        """Read the metadata, the first time, and check it. Raises `PromptcError` if nobody could sign in."""
        with _asking():
            metadata = await self._app.load_server_metadata()
        for name in ("authorization_endpoint", "token_endpoint", "jwks_uri"):
            if not is_secure(str(metadata.get(name))):
                raise PromptcError(f"The issuer's metadata has no `{name}` with https://, so nobody could sign in.")
        methods = metadata.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        if "client_secret_basic" not in methods:
            self._app.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        return self._vendor(metadata)

    def _vendor(self, metadata: Json) -> Vendor:
        return vendor_of(metadata)

    async def begin(self) -> Json:
        """The `url` to send the browser to, its `state`, and what else `redeem` needs."""
        request = self._request(await self.vendor())
        return dict(await self._app.create_authorization_url(self._redirect_uri, **request))

    async def redeem(self, attempt: Json, answer: Mapping[str, str]) -> Session:
        """`answer` is the query with which the browser came back."""
        await self.vendor()
        if not answer.get("code"):
            raise TokenError(_refusal(answer.get("error", "without a code"), answer.get("error_description")))
        with _asking():
            token = await self._app.fetch_access_token(
                self._redirect_uri, code=answer["code"], code_verifier=attempt["code_verifier"]
            )
            return self._admitted(await self._session(token, attempt.get("nonce"), None))

    async def renew(self, session: Session) -> Session:
        """Ask whether the person may still sign in, and which groups they have now."""
        await self.vendor()
        with _asking():
            token = await self._app.fetch_access_token(grant_type="refresh_token", refresh_token=session.refresh_token)
            token["refresh_token"] = token.get("refresh_token") or session.refresh_token
            return self._admitted(await self._session(token, None, session))

    def _admitted(self, session: Session) -> Session:
        """Check that the rules let this person in, and cut the session down to what a cookie holds."""
        identity = session.identity
        self._access.person(identity)
        if len("".join(identity.groups)) > _LONGEST_GROUPS:
            teams = self._access.rules.teams.values()
            named = {name for team in teams for name in (*team.use, *team.write, *team.approve)}
            identity = identity._replace(groups=tuple(group for group in identity.groups if group in named))
        return session._replace(identity=identity)


class OpenIdProvider(Provider):
    """The access file's `sign_in`. The ID token says who the person is, and the access token is not kept."""

    def __init__(self, access: Access, settings: SignIn, secret: str) -> None:
        url = f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration"
        super().__init__(access, access.rules.address, settings.client_id, secret, server_metadata_url=url)
        self._domains = settings.domains

    def _vendor(self, metadata: Json) -> Vendor:
        vendor = vendor_of(metadata, self._domains)
        vendor.check()
        return vendor

    def _request(self, vendor: Vendor) -> dict[str, Any]:
        scopes = ["openid", "email", "profile", *vendor.optional_scopes("groups", "offline_access")]
        return {"scope": " ".join(scopes), **vendor.parameters()}

    async def _session(self, token: Json, nonce: str | None, earlier: Session | None) -> Session:
        if earlier and "id_token" not in token:  # a renewal need not have one
            return Session(earlier.identity, time.time() + _RECHECK_SECONDS, _refresh_token(token))
        claims = await self._claims(token, nonce)
        identity = Identity.from_claims("sign_in", claims)
        if not identity.subject:
            raise TokenError("the ID token's `sub` is empty")
        if earlier and earlier.identity.subject != identity.subject:
            raise TokenError("the renewed ID token is somebody else's")
        if refresh_token := _refresh_token(token):
            return Session(identity, min(claims["exp"], time.time() + _RECHECK_SECONDS), refresh_token)
        return Session(identity, time.time() + _UNRENEWABLE_SECONDS)

    async def _claims(self, token: Json, nonce: str | None) -> Json:
        issuer = self._app.server_metadata["issuer"]
        spellings = [issuer, issuer.removeprefix("https://")]  # Google uses both
        verified = await self._app.parse_id_token(token, nonce, {"iss": {"values": spellings}})
        if verified is None:
            raise TokenError("the issuer gave no ID token")
        claims, vendor = dict(verified, iss=issuer), await self.vendor()
        if vendor.needs_userinfo(claims):
            # Given the refresh token too, Authlib would spend it on an access token that is near its end.
            bearer = {"access_token": token["access_token"], "token_type": "Bearer", "userinfo": claims}
            more = await self._app.userinfo(token=bearer)
            # The address is vouched for only by the answer that it came in.
            claims = {**more, **claims, "email": more.get("email")}
        return vendor.standard_claims(claims)


class AccessTokenProvider(Provider):
    """`--oauth-issuer`. The page asks for the token that an MCP client would, and checks it alike."""

    def __init__(self, access: Access, sso: SingleSignOn, origin: str, client_id: str, secret: str) -> None:
        super().__init__(access, origin, client_id, secret, access_token_params={"resource": sso.resource})
        self._app.server_metadata.update(sso.provider)
        self._sso = sso

    def _request(self, vendor: Vendor) -> dict[str, Any]:
        scopes = [*(self._sso.scopes or ["openid"]), *vendor.optional_scopes("offline_access")]
        return {"scope": " ".join(scopes), "resource": self._sso.resource, **vendor.parameters()}

    async def _session(self, token: Json, nonce: str | None, earlier: Session | None) -> Session:
        access_token = str(token.get("access_token"))
        identity, claims = await self._sso.identify(access_token), await self._sso.claims(access_token)
        return Session(identity, claims["exp"], _refresh_token(token))


def _refresh_token(token: Json) -> str:
    refresh_token = str(token.get("refresh_token") or "")
    return refresh_token if len(refresh_token) <= _LONGEST_REFRESH_TOKEN else ""


@contextmanager
def _asking() -> Iterator[None]:
    """Tell a refusal from an outage."""
    try:
        yield
    except (AuthlibBaseError, JoseError) as error:
        reason = _refusal(error.error, error.description)
        if error.error not in ("server_error", "temporarily_unavailable"):
            raise TokenError(reason) from None
    except httpx2.HTTPStatusError as error:
        reason = f"{error.request.url} answered {error.response.status_code}"
    except httpx2.RequestError as error:
        reason = f"{error.request.url} cannot be reached: {str(error) or type(error).__name__}"
    except (ValueError, KeyError, TypeError, AttributeError):
        reason = "the issuer's answer is not the JSON that OpenID Connect describes"
    else:
        return
    raise ProviderDownError(reason)


def _refusal(error: str | None, description: str | None) -> str:
    return f"the issuer answered {error}: {description}" if description else f"the issuer answered {error}"
