"""Passes the requests for `/studio` on to the studio's process, with who sent them."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import closing, suppress
from functools import partial
from urllib.parse import quote

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from promptc_runtime.server.api import HttpError
from promptc_runtime.server.people import Person, person_of

from ..web.assets import with_page_headers
from ..web.signin import SignIn, check_is_from_the_page
from .exchange import Exchange
from .supervisor import Supervisor

ROOT = "/studio"
TOKEN, SENDER = "promptc-token", "promptc-sender"
"""Headers of a relayed request."""
RELEASED = "promptc-released"
"""A header of an answer. It names a team whose bundle is new."""

_PASSED_ON = (b"content-type", b"range")
_NOT_PASSED_BACK = (b"transfer-encoding", b"date", RELEASED.encode())


class Relay:
    def __init__(self, studio: Supervisor, sign_in: SignIn, reload: Callable[[str], Awaitable[None]]) -> None:
        self._studio, self._sign_in, self._reload = studio, sign_in, reload

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with closing(Exchange()) as exchange, suppress(OSError):  # the studio may end in the middle of an answer
            response = await self._respond(Request(scope, receive), exchange)
            await response(scope, receive, with_page_headers(send))

    async def _respond(self, request: Request, exchange: Exchange) -> Response:
        path = request.scope["path"]
        is_api = path.split("/")[3:4] == ["api"]
        try:
            if request.method not in ("GET", "POST"):
                raise HttpError(405, "The studio takes only GET and POST.")
            if is_api:
                check_is_from_the_page(request)
            response = await self._sign_in.admit(request, partial(self._pass_on, exchange))
        except HttpError as error:
            return JSONResponse({"error": str(error)}, error.status)
        if response.status_code == 401 and not is_api:
            place = f"{path}?{request.url.query}".removesuffix("?")
            return RedirectResponse(f"/?next={quote(place)}", 303)
        return response

    async def _pass_on(self, exchange: Exchange, request: Request) -> Response:
        person, scope = person_of(request.scope), request.scope
        headers = [header for header in scope["headers"] if header[0] in _PASSED_ON]
        headers += [(TOKEN.encode(), self._studio.token.encode()), (SENDER.encode(), _as_header(person))]
        line = b"%b %b?%b" % (request.method.encode(), scope["raw_path"], scope["query_string"])
        try:
            await exchange.ask(self._studio.port, line, headers, request.stream())
        except (OSError, RuntimeError, ClientDisconnect):  # uvloop raises the second for a closed connection
            # With no `error` in it, the page keeps what was typed, and sends it again.
            return PlainTextResponse("The studio is starting. Try again in a moment.", 503)
        if self._sign_in.access.refreshed(person).lost_a_right_of(person):  # a page may wait long for a change
            raise HttpError(403, "Your rights have changed. Load the page again.")
        if team := dict(exchange.headers).get(RELEASED.encode()):
            await self._reload(team.decode())
        if exchange.is_complete:
            response = Response(exchange.take_body(), exchange.status)
        else:
            response = StreamingResponse(_pieces(exchange), exchange.status)
        response.raw_headers = [header for header in exchange.headers if header[0] not in _NOT_PASSED_BACK]
        return response


async def _pieces(exchange: Exchange) -> AsyncIterator[bytes]:
    yield exchange.take_body()
    while not exchange.is_complete:
        await exchange.read()
        yield exchange.take_body()


def _as_header(person: Person) -> bytes:
    known = {"id": person.id, "name": person.name, "email": person.email, "department": person.department}
    return json.dumps(known | {"has_shared_token": person.has_shared_token, "rights": person.rights or {}}).encode()


def sender_of(header: str) -> Person:
    return Person(**json.loads(header))
