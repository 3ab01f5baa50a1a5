"""The page's addresses. What people type comes only in the bodies of requests."""

import posixpath
import time
from functools import partial
from typing import TypeVar
from urllib.parse import quote

import anyio.to_thread
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from promptc_runtime import RequestError
from promptc_runtime.model import Prompt
from promptc_runtime.server.api import HttpError, explained, read_body
from promptc_runtime.server.live import Live
from promptc_runtime.server.logs import log_use
from promptc_runtime.server.turns import AbandonedError, in_turn

from .. import assets, filling
from .directory import Directory, Search
from .gate import Endpoint, Gate, check_is_from_the_page, origin_of

PATHS = ("", "/p/*", "/connect", "/sign-in", "/signed-in", "/static/*", "/api/page/*")
"""As `more_routes` takes them."""

Body = TypeVar("Body", bound=BaseModel)


class _Filled(BaseModel):
    values: dict[str, filling.Value] = {}


class _Entered(BaseModel):
    token: str


class Page:
    """An ASGI application. Its HTML, scripts and styles are open to anybody, and hold nothing of the catalog."""

    def __init__(self, live: Live, gate: Gate, *, logged: bool) -> None:
        self._live, self._gate, self._logged = live, gate, logged
        self._known: Directory | None = None
        live.on_swap.append(self._forget)
        shell = assets.serving(assets.STATIC / "team/index.html")
        routes = [
            *(Route(path, shell) for path in ("/", "/connect", "/p/{name:path}")),
            *assets.routes("team"),
            _call("POST", "sign-in", self._enter),
            _call("POST", "sign-out", gate.leave),
            self._closed("GET", "catalog", self._catalog),
            self._closed("POST", "search", self._search),
            self._closed("POST", "apps", self._apps),
            self._closed("GET", "prompt/{name:path}", self._prompt),
            self._closed("POST", "preview/{name:path}", self._preview),
            self._closed("POST", "text/{name:path}", self._text),
            self._closed("GET", "skill/{name:path}", self._skill),
            self._closed("GET", "file/{name:path}/{digest}", self._file),
        ]
        if gate.provider:
            routes += [Route("/sign-in", gate.provider.begin), Route("/signed-in", gate.provider.finish)]
        self._router = Router(routes, redirect_slashes=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._router(scope, receive, assets.with_page_headers(send))

    def _closed(self, method: str, path: str, endpoint: Endpoint) -> Route:
        """For those who are signed in. A failure is explained inside the gate, so that it too renews the session."""
        return _call(method, path, partial(self._gate.admit, endpoint=partial(_explaining, endpoint)))

    def _forget(self) -> None:
        self._known = None

    @property
    def _directory(self) -> Directory:
        self._known = self._known or Directory(self._live.catalog, self._live.parts)
        return self._known

    def _named(self, request: Request) -> Prompt:
        return self._directory.find(request.path_params["name"])

    def _log(self, method: str, prompt: Prompt, started: float, request: Request) -> None:
        if self._logged:
            log_use(method, prompt, "page", "ok", started, request.scope)

    async def _enter(self, request: Request) -> Response:
        return await self._gate.enter(request, (await _read(request, _Entered)).token)

    async def _catalog(self, request: Request) -> Response:
        """An open page asks every few seconds, to learn of a new version."""
        directory, is_open = self._directory, self._gate.access.is_open
        return JSONResponse({"title": directory.title, "version": directory.version, "is_open": is_open})

    async def _search(self, request: Request) -> Response:
        asked = await _read(request, Search)
        return JSONResponse(await anyio.to_thread.run_sync(self._directory.search, asked))

    async def _apps(self, request: Request) -> Response:
        from .connecting import instructions

        return JSONResponse(instructions(self._gate.access, origin_of(request)))

    async def _prompt(self, request: Request) -> Response:
        directory, entry = self._directory, self._named(request).entry
        more = {"fields": filling.fields(entry["arguments"]), "version": directory.version}
        return JSONResponse(directory.about(entry) | more)

    async def _preview(self, request: Request) -> Response:
        values = (await _read(request, _Filled)).values
        return JSONResponse(await in_turn(partial(filling.conversation, self._named(request), values), request))

    async def _text(self, request: Request) -> Response:
        started, values, prompt = time.perf_counter(), (await _read(request, _Filled)).values, self._named(request)
        text = await in_turn(partial(filling.whole_text, prompt, values), request)
        self._log("page/copy", prompt, started, request)
        return JSONResponse({"text": text})

    async def _skill(self, request: Request) -> Response:
        from ...exporters import skill_zip

        started, prompt = time.perf_counter(), self._named(request)
        name, content = await anyio.to_thread.run_sync(skill_zip, prompt)
        self._log("page/skill", prompt, started, request)
        return _download(name, content, "application/zip")

    async def _file(self, request: Request) -> Response:
        """Only a prompt's own attachments and icon: its partials and tables are stored by digest too."""
        prompt = self._named(request)
        for file in (*prompt.entry.get("files", ()), prompt.entry.get("icon")):
            if file and file["digest"] == request.path_params["digest"]:
                is_media = file["mime_type"].startswith(("image/", "audio/"))
                kind = file["mime_type"] if is_media else "application/octet-stream"
                return _download(posixpath.basename(file["path"]), prompt.blobs[file["digest"]], kind)
        raise HttpError(404, "This prompt has no such file now.")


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
        raise RequestError(f"The server cannot use this request: {error.errors()[0]['msg']}.") from None


def _download(name: str, content: bytes, kind: str) -> Response:
    named = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, headers=assets.ATTACHMENT_HEADERS | named, media_type=kind)
