"""The studio's addresses."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import anyio
from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from promptc_runtime import PromptcError, limits
from promptc_runtime.model import Json

from ...compile import media
from ...editing import storage
from .. import assets
from . import actions, asking, effects, importing, tables, uploads, versions, views
from .session import File, Session

Body = TypeVar("Body", bound=BaseModel)
Action = Callable[[Session, Body], Json]

_LONGEST_WAIT_SECONDS = 25
"""For a change to the folder. A proxy cuts off a request that stays silent for a minute."""


class Query(BaseModel):
    query: str = ""


def application(more_routes: Iterable[Route], about: Callable[[Session], Json]) -> Starlette:
    """The routes that every studio has. Whoever calls it puts the asking person's `Session` in `scope["session"]`.

    `more_routes` come first, so they can replace one. `about` adds to what the page is told when it starts.
    """

    async def told(request: Request) -> Response:
        session = session_of(request)
        usual = {"starters": actions.starters(), "model": asking.setup(), "drafts": session.unsaved.paths()}
        return JSONResponse(usual | about(session))

    routes = [
        *more_routes,
        Route("/api/file", _file, methods=["POST"]),
        Route("/api/save", _save, methods=["POST"]),
        Route("/api/ask", _ask, methods=["POST"]),
        Route("/api/about", told),
        Route("/api/catalog", _catalog),
        Route("/api/media", _media),
        call("search", Query, _search),
        call("table", tables.Asked, tables.view),
        call("tried", views.Tried, views.tried),
        call("affected", effects.Proposal, effects.of_proposal),
        call("discard", File, exclusive(versions.discard)),
        call("clash", File, exclusive(versions.clash)),
        call("versions", File, exclusive(versions.versions)),
        call("version", versions.Kept, exclusive(versions.version)),
        call("deleted", Query, versions.deleted),
        _change("restore", versions.Restore, versions.restore),
        _change("new", actions.New, actions.new),
        _change("duplicate", actions.Duplicate, actions.duplicate),
        _change("rename", actions.Rename, actions.rename),
        _change("rename-shared", actions.RenameShared, actions.rename_shared),
        _change("delete", File, actions.delete),
        _change("upload", uploads.Upload, uploads.upload),
        _change("import", importing.Import, importing.import_file),
        Route("/", assets.serving(assets.STATIC / "studio/index.html")),
        *assets.routes("studio"),
    ]
    expected = (PromptcError, OSError, ValidationError, ClientDisconnect)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(expected, explain))


def session_of(request: Request) -> Session:
    session: Session = request.scope["session"]
    return session


def call(name: str, shape: type[Body], action: Action[Body]) -> Route:
    """`POST /api/NAME`, which runs `action` in a thread."""

    async def endpoint(request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(action, session_of(request), await read(request, shape)))

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def _change(name: str, shape: type[Body], action: Action[Body]) -> Route:
    """Scans the folder first, for the action, and again before answering, so that the list shows the change."""

    async def endpoint(request: Request) -> Response:
        session, body = session_of(request), await read(request, shape)
        await session.catalog.rescan()
        result = await run_in_threadpool(exclusive(action), session, body)
        await session.catalog.rescan()
        return JSONResponse(result)

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def exclusive(action: Action[Body]) -> Action[Body]:
    def locked(session: Session, body: Body) -> Json:
        with session.writing:
            return action(session, body)

    return locked


async def read(request: Request, shape: type[Body]) -> Body:
    """What is past the limit is read and dropped: a browser shows no answer that comes before it has sent all."""
    body = bytearray()
    async for chunk in request.stream():
        if len(body) <= limits.ATTACHMENT_BYTES:
            body += chunk
    if len(body) > limits.ATTACHMENT_BYTES:
        raise PromptcError(f"This is larger than the limit of {limits.ATTACHMENT_BYTES // limits.MIB} MiB.")
    if issubclass(shape, uploads.Sent):
        return shape.model_validate({**request.query_params, "content": bytes(body)})
    return shape.model_validate_json(body)


def _search(session: Session, request: Query) -> Json:
    return {"paths": session.catalog.index.find(session.listing.files, request.query)}


async def _save(request: Request) -> Response:
    """The answer does not wait for what the save has compiled again."""
    session, body = session_of(request), await read(request, versions.Save)
    answer = await run_in_threadpool(exclusive(versions.save), session, body)
    return JSONResponse(answer, background=BackgroundTask(session.catalog.take_in, [body.path]))


async def _ask(request: Request) -> Response:
    lines = await run_in_threadpool(asking.prepare, session_of(request), await read(request, asking.Question))
    return StreamingResponse(lines, media_type="application/jsonl")


async def _file(request: Request) -> Response:
    session, edited = session_of(request), await read(request, views.Edited)
    if edited.text is None and edited.path not in session.listing.files.found:
        await session.catalog.rescan()  # only of a file that a scan has seen does the page hear when it goes
    return JSONResponse(await run_in_threadpool(views.edit, session, edited))


async def _catalog(request: Request) -> Response:
    after = request.query_params.get("after", "")
    catalog = session_of(request).catalog
    with anyio.move_on_after(_LONGEST_WAIT_SECONDS):
        listing = await catalog.newer_than(int(after[:18]) if after.isdecimal() else 0)
        return Response(listing, 200 if listing else 503, media_type="application/json")
    return Response(status_code=204)


def _media(request: Request) -> Response:
    """An image or a sound."""
    location = storage.locate(session_of(request).listing.files, request.query_params.get("path", ""))
    if not location.is_file():
        raise PromptcError("There is no such file.")
    with location.open("rb") as stream:
        media_type = media_type_of(stream.read(8192))
    return FileResponse(location, headers=assets.ATTACHMENT_HEADERS, media_type=media_type)


def media_type_of(content: bytes) -> str:
    """The type to serve a catalog's file with. Whatever is no picture or recording is only downloaded."""
    mime_type = media.sniff(content)
    if mime_type.startswith(("image/", "audio/", "video/")):
        return mime_type
    return "application/octet-stream"


def explain(request: Request, error: Exception) -> Response:
    message = str(error)
    if isinstance(error, OSError):
        message = f"The file cannot be read or written: {error.strerror}."
    elif isinstance(error, ValidationError):
        message = f"The studio cannot use this request: {error.errors()[0]['msg']}."
    return JSONResponse({"error": message}, 400)
