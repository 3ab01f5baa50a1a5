"""The OAuth authorization server for this server's own `/mcp` paths."""

from urllib.parse import parse_qs, urlsplit

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.routes import cors_middleware
from mcp.server.auth.settings import ClientRegistrationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from pydantic_core import from_json
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from promptc_runtime.model import Json
from promptc_runtime.server.api import HttpError
from promptc_runtime.server.logs import log
from promptc_runtime.server.people import Identity, person_of

from .browsers import Endpoint, SignIn
from .clients import is_loopback
from .grants import CONSENT_PATH, Consent, Grants
from .sessions import SESSION, ProviderDownError, Session

_LONGEST_BODY = 64 * 1024


class AuthorizationServer:
    """It is on while there is a `PROMPTC_SECRET`, a secure `address` in the access file, and no `--oauth-issuer`."""

    def __init__(self, sign_in: SignIn) -> None:
        self._sign_in, self._access = sign_in, sign_in.access
        self._current: Grants | None = None
        self._follow_address()
        if self._access.file:
            self._access.file.on_change.append(self._follow_address)
        self._access.token_readers.append(self._identify)

    def _follow_address(self) -> None:
        address, secret = self._access.rules.address, self._sign_in.secret
        self._access.signs_apps_in = not self._access.sso and not self._sign_in.missing_for_apps()
        if not self._access.signs_apps_in:
            self._current = None
        elif not self._current or self._current.address != address:
            self._current = Grants(address, secret, self._sign_in.work_accounts.renew)

    @property
    def _grants(self) -> Grants:
        if not self._current:
            raise HttpError(404, "This server does not sign apps in.")
        return self._current

    async def _identify(self, token: str) -> Identity | None:
        return await self._current.identify(token) if self._current else None

    def routes(self) -> list[Route]:
        """All but the consent page, which is at `CONSENT_PATH` and calls `describe` and `decide`."""
        endpoints = {
            "/.well-known/oauth-authorization-server": (self._metadata, ["GET"]),
            "/register": (self._register, ["POST"]),
            "/authorize": (self._authorize, ["GET", "POST"]),
            "/token": (self._token, ["POST"]),
        }
        return [
            Route(path, self._guarded(endpoint, methods), methods=[*methods, "OPTIONS"])
            for path, (endpoint, methods) in endpoints.items()
        ]

    def _guarded(self, endpoint: Endpoint, methods: list[str]) -> ASGIApp:
        async def explaining(request: Request) -> Response:
            try:
                return await endpoint(request)
            except ProviderDownError as error:
                return _error("temporarily_unavailable", str(error), error.status)
            except HttpError as error:
                return _error("invalid_request", str(error), error.status)

        return RequestBodyLimitMiddleware(cors_middleware(explaining, methods), _LONGEST_BODY)

    async def _metadata(self, request: Request) -> Response:
        """RFC 8414."""
        address = self._grants.address
        metadata = {
            "issuer": address,
            "authorization_endpoint": f"{address}/authorize",
            "token_endpoint": f"{address}/token",
            "registration_endpoint": f"{address}/register",
            "response_types_supported": ["code"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "token_endpoint_auth_methods_supported": ["client_secret_post", "client_secret_basic", "none"],
            "code_challenge_methods_supported": ["S256"],
            "authorization_response_iss_parameter_supported": True,
        }
        return JSONResponse(metadata)

    async def _register(self, request: Request) -> Response:
        return await RegistrationHandler(self._grants, ClientRegistrationOptions(enabled=True)).handle(request)

    async def _authorize(self, request: Request) -> Response:
        """Lead to the consent page, or say what is wrong.

        The SDK would send an error back to the app. Anybody can register one, so that would redirect to any site.
        """
        await _form(request)
        response = await AuthorizationHandler(self._grants).handle(request)
        location = response.headers.get("location", "")
        problem = parse_qs(urlsplit(location).query)
        if location.startswith(f"{self._grants.address}{CONSENT_PATH}?") and "error" not in problem:
            return response
        if location:
            error, description = problem["error"][-1], problem["error_description"][-1]
        else:
            answer = from_json(bytes(response.body))
            error, description = answer["error"], answer["error_description"]
        request.scope["refusal"] = description
        advice = "This app cannot be signed in. Remove this server from the app, and add it again."
        return PlainTextResponse(f"{advice}\n\nFor whoever runs the server: {error}: {description[:300]}\n", 400)

    async def _token(self, request: Request) -> Response:
        grants = self._grants
        resources = (await _form(request)).getlist("resource")
        if not all(grants.is_resource(str(resource)) for resource in resources if resource):
            return _error("invalid_target", f"This server gives tokens only for {grants.address}/mcp.", 400)
        response: Response = await TokenHandler(grants, ClientAuthenticator(grants)).handle(request)
        return response

    async def describe(self, request: Request, sealed: str) -> Response:
        """What the consent page shows. The person has been admitted."""
        consent = self._consent(sealed)
        if request.scope[SESSION].is_handed_over:
            return self._sign_in_again(request)
        address = consent.params.redirect_uri
        about = {"app": consent.app, "host": address.host, "address": str(address)}
        return JSONResponse(about | {"is_local": is_loopback(address) or address.scheme != "https"})

    async def decide(self, request: Request, sealed: str, *, is_allowed: bool) -> Response:
        """Give the `location` that takes the person's answer to the app. The person has been admitted."""
        consent = self._consent(sealed)
        session: Session = request.scope[SESSION]
        answer: Json = {"error": "access_denied"}
        if is_allowed:
            if session.is_handed_over:
                return self._sign_in_again(request)
            answer = {"code": self._grants.code(consent, session)}
            if session.refresh_token:
                request.scope[SESSION] = session._replace(refresh_token="", is_handed_over=True)
            host = consent.params.redirect_uri.host
            log(event="app-allowed", app=consent.app, returns_to=host, user=person_of(request.scope).id or None)
        address = str(consent.params.redirect_uri)
        location = construct_redirect_uri(address, **answer, state=consent.params.state, iss=self._grants.address)
        return JSONResponse({"location": location})

    def _consent(self, sealed: str) -> Consent:
        if consent := self._grants.consent(sealed):
            return consent
        raise HttpError(410, "This request has expired. Go back to your app, and connect it again.")

    def _sign_in_again(self, request: Request) -> Response:
        return self._sign_in.refusal(request, "each app needs a sign-in of its own at the provider", "Sign in first.")


async def _form(request: Request) -> FormData:
    """Read a POST's form before the SDK does, which would take a damaged one for a fault of the server's."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HttpError(400, "Send the form as application/x-www-form-urlencoded.")
    try:
        return await request.form()
    except MultiPartException as error:
        raise HttpError(400, error.message) from None


def _error(code: str, description: str, status: int) -> Response:
    return JSONResponse({"error": code, "error_description": description}, status)
