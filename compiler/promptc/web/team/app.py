"""The page's addresses. What people type comes only in the bodies of requests."""

import posixpath
import time
from functools import partial
from typing import Protocol, TypeVar
from urllib.parse import quote

import anyio.to_thread
from pydantic import BaseModel, ValidationError
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from promptc_runtime import PromptcError
from promptc_runtime.server.api import HttpError, explained, read_body
from promptc_runtime.server.live import Live
from promptc_runtime.server.people import Person, person_of, team_of
from promptc_runtime.server.turns import AbandonedError

from .. import assets
from ..signin import CONSENT_PATH, AuthorizationServer, Endpoint, SignIn, check_is_from_the_page, origin_of
from .directory import Search
from .reader import Filled, Reader, misshapen

_SIGN_IN_PATHS = ("/sign-in", "/signed-in", "/authorize", CONSENT_PATH)
_PATHS = ("", "/p/*", "/connect", "/static/*", "/api/page/*", *_SIGN_IN_PATHS)

Body = TypeVar("Body", bound=BaseModel)


class Studio(Protocol):
    """The studio of `promptc host`, at `/studio`."""

    def tell(self, team: str, name: str, text: str, person: Person) -> None:
        """Keep a colleague's note for a prompt's authors. It is called in a thread, and may raise `PromptcError`."""


class _Entered(BaseModel):
    token: str


class _Consent(BaseModel):
    request: str
    is_allowed: bool = False


class _Note(BaseModel):
    text: str


def routes(live: Live, sign_in: SignIn, *, studio: Studio | None = None) -> dict[str, ASGIApp]:
    """The page and the apps' sign-in, as `more_routes` gives them."""
    apps = AuthorizationServer(sign_in)
    paths = [*_PATHS, *(route.path for route in apps.routes())]
    return dict.fromkeys(paths, Page(live, sign_in, apps, studio))


class Page:
    """An ASGI application. Its HTML, scripts and styles are open to anybody, and hold nothing of the catalog."""

    def __init__(self, live: Live, sign_in: SignIn, apps: AuthorizationServer, studio: Studio | None) -> None:
        self._live, self._sign_in, self._apps, self._studio = live, sign_in, apps, studio
        shell = assets.serving(assets.STATIC / "team/index.html")
        self.routes = [
            *(Route(path, shell) for path in ("/", "/connect", "/p/{name:path}", CONSENT_PATH)),
            *assets.routes("team"),
            *apps.routes(),
            Route("/sign-in", sign_in.work_accounts.begin),
            Route("/signed-in", sign_in.work_accounts.finish),
            _call("POST", "sign-in", self._enter),
            _call("POST", "sign-out", self._leave),
            self._closed("POST", "consent", self._consent),
            self._closed("POST", "allow", self._allow),
            self._closed("GET", "catalog", self._catalog),
            self._closed("POST", "search", self._search),
            self._closed("POST", "apps", self._instructions),
            self._closed("GET", "prompt/{name:path}", self._prompt),
            self._closed("POST", "preview/{name:path}", self._preview),
            self._closed("POST", "text/{name:path}", self._text),
            self._closed("POST", "tell/{name:path}", self._tell),
            self._closed("GET", "has-skill/{name:path}", self._has_skill),
            self._closed("GET", "skill/{name:path}", self._skill),
            self._closed("GET", "file/{name:path}/{digest}", self._file),
        ]
        self._router = Router(self.routes, redirect_slashes=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in _SIGN_IN_PATHS:
            send = _keeping_opener(send)
        await self._router(scope, receive, assets.with_page_headers(send))

    def _closed(self, method: str, path: str, endpoint: Endpoint) -> Route:
        """For those who are signed in. A failure is explained inside the gate, so that it too renews the session."""
        return _call(method, path, partial(self._sign_in.admit, endpoint=partial(_explaining, endpoint)))

    def _reader(self, request: Request) -> Reader:
        return Reader(self._live, person_of(request.scope), request, "page")

    async def _enter(self, request: Request) -> Response:
        return self._sign_in.enter(request, (await _read(request, _Entered)).token)

    async def _leave(self, request: Request) -> Response:
        return self._sign_in.leave()

    async def _consent(self, request: Request) -> Response:
        return await self._apps.describe(request, (await _read(request, _Consent)).request)

    async def _allow(self, request: Request) -> Response:
        answer = await _read(request, _Consent)
        return await self._apps.decide(request, answer.request, is_allowed=answer.is_allowed)

    async def _catalog(self, request: Request) -> Response:
        """An open page asks every few seconds, to learn of a new version."""
        reader = self._reader(request)
        teams = map(team_of, self._live.view(reader.person).parts)
        around = {
            "is_open": self._sign_in.access.is_open,
            "has_studio": bool(self._studio) and any(reader.person.is_author_in(team) for team in teams),
            "takes_notes": bool(self._studio),
        }
        return JSONResponse(reader.catalog() | around)

    async def _search(self, request: Request) -> Response:
        return JSONResponse(await self._reader(request).search(await _read(request, Search)))

    async def _instructions(self, request: Request) -> Response:
        from .connecting import instructions

        return JSONResponse(instructions(self._sign_in.access, origin_of(request)))

    async def _prompt(self, request: Request) -> Response:
        return JSONResponse(await self._reader(request).prompt(request.path_params["name"]))

    async def _preview(self, request: Request) -> Response:
        filled = await _read(request, Filled)
        return JSONResponse(await self._reader(request).preview(request.path_params["name"], filled))

    async def _text(self, request: Request) -> Response:
        filled = await _read(request, Filled)
        return JSONResponse(await self._reader(request).text(request.path_params["name"], filled))

    async def _tell(self, request: Request) -> Response:
        note, person = await _read(request, _Note), person_of(request.scope)
        team, name = self._live.view(person).locate(self._reader(request).find(request.path_params["name"]))
        if not self._studio:
            raise HttpError(404, "This server takes no notes for authors.")
        try:
            await anyio.to_thread.run_sync(self._studio.tell, team, name, note.text, person)
        except PromptcError as error:
            raise HttpError(400, str(error)) from None
        return JSONResponse({})

    async def _has_skill(self, request: Request) -> Response:
        """Asked apart from the form, which should not wait for a skill to be worked out."""
        from ...exporters import has_skill

        prompt = self._reader(request).find(request.path_params["name"])
        return JSONResponse({"has_skill": await anyio.to_thread.run_sync(has_skill, prompt)})

    async def _skill(self, request: Request) -> Response:
        from ...exporters import skill_zip

        started, reader = time.perf_counter(), self._reader(request)
        prompt = reader.find(request.path_params["name"])
        name, content = await anyio.to_thread.run_sync(skill_zip, prompt)
        reader.report("skill", prompt, started)
        return _download(name, content, "application/zip")

    async def _file(self, request: Request) -> Response:
        file, content = self._reader(request).file(**request.path_params)
        is_media = file["mime_type"].startswith(("image/", "audio/"))
        kind = file["mime_type"] if is_media else "application/octet-stream"
        return _download(posixpath.basename(file["path"]), content, kind)


def _keeping_opener(send: Send) -> Send:
    """An app may sign in through a window of its own, and expects to hear from that window afterwards."""

    async def relay(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)["Cross-Origin-Opener-Policy"] = "unsafe-none"
        await send(message)

    return relay


def _call(method: str, path: str, endpoint: Endpoint) -> Route:
    async def checked(request: Request) -> Response:
        check_is_from_the_page(request)
        return await endpoint(request)

    return Route(f"/api/page/{path}", partial(_explaining, checked), methods=[method])


async def _explaining(endpoint: Endpoint, request: Request) -> Response:
    """No exception gets as far as uvicorn, which would log its message."""
    try:
        return await endpoint(request)
    except (ClientDisconnect, AbandonedError):
        return Response(status_code=400)
    except Exception as error:
        status, body = explained(error)
        return JSONResponse(body, status)


async def _read(request: Request, shape: type[Body]) -> Body:
    try:
        return shape.model_validate_json(await read_body(request))
    except ValidationError as error:
        raise misshapen(error) from None


def _download(name: str, content: bytes, kind: str) -> Response:
    named = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, headers=assets.ATTACHMENT_HEADERS | named, media_type=kind)
