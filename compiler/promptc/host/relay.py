"""Passes the requests for `/studio` on to the studio's process, with who sent them."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import quote

import httpx2
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from promptc_runtime.server.api import HttpError
from promptc_runtime.server.people import Person, person_of

from ..web.assets import with_page_headers
from ..web.signin import SignIn, check_is_from_the_page
from .supervisor import Supervisor

ROOT = "/studio"
TOKEN, SENDER = "promptc-token", "promptc-sender"
"""Headers of a relayed request."""
RELEASED = "promptc-released"
"""A header of an answer. It names a team whose bundle is new."""

_PASSED_ON = (b"content-type", b"content-length", b"range")
_NOT_PASSED_BACK = (b"connection", b"transfer-encoding", b"date", RELEASED.encode())


class Relay:
    def __init__(self, studio: Supervisor, sign_in: SignIn, reload: Callable[[str], Awaitable[None]]) -> None:
        self._studio, self._sign_in, self._reload = studio, sign_in, reload
        # A connection on loopback costs less than it costs to look through a pool of them.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        self._transport = httpx2.AsyncHTTPTransport(limits=limits, verify=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        is_api = "/api/" in scope["path"].removeprefix(ROOT + "/")
        try:
            if is_api:
                check_is_from_the_page(request)
            response = await self._sign_in.admit(request, self._pass_on)
        except HttpError as error:
            response = JSONResponse({"error": str(error)}, error.status)
        if response.status_code == 401 and not is_api:
            place = scope["path"] + (f"?{request.url.query}" if request.url.query else "")
            response = RedirectResponse(f"/?next={quote(place)}", 303)
        await response(scope, receive, with_page_headers(send))

    async def _pass_on(self, request: Request) -> Response:
        person, scope = person_of(request.scope), request.scope
        headers = [header for header in scope["headers"] if header[0] in _PASSED_ON]
        headers += [(TOKEN.encode(), self._studio.token.encode()), (SENDER.encode(), _as_header(person))]
        target = scope["raw_path"] + b"?" + scope["query_string"]
        relayed = httpx2.Request(
            request.method,
            f"http://127.0.0.1:{self._studio.port}",
            headers=headers,
            content=request.stream() if request.method == "POST" else None,
            extensions={"target": target},
        )
        try:
            answer = await self._transport.handle_async_request(relayed)
        except (httpx2.TransportError, ClientDisconnect):
            # With no `error` in it, the page keeps what was typed, and sends it again.
            return PlainTextResponse("The studio is starting. Try again in a moment.", 503)
        if self._sign_in.access.refreshed(person).lost_a_right_of(person):  # a page may wait long for a change
            await answer.aclose()
            raise HttpError(403, "Your rights have changed. Load the page again.")
        if team := answer.headers.get(RELEASED):
            await self._reload(team)
        return _Answer(answer)


class _Answer(StreamingResponse):
    def __init__(self, answer: httpx2.Response) -> None:
        super().__init__(answer.aiter_raw(), answer.status_code)
        self.raw_headers = [header for header in answer.headers.raw if header[0].lower() not in _NOT_PASSED_BACK]
        self._answer = answer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            with suppress(httpx2.TransportError):
                await super().__call__(scope, receive, send)
        finally:
            await self._answer.aclose()


def _as_header(person: Person) -> bytes:
    known = {"id": person.id, "name": person.name, "email": person.email, "department": person.department}
    return json.dumps(known | {"rights": person.rights or {}}).encode()


def sender_of(header: str) -> Person:
    return Person(**json.loads(header))
