"""The studio's addresses."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from promptc_runtime import PromptcError, limits
from promptc_runtime.model import Json

from ...compile import media
from ...editing import storage
from .. import assets
from . import actions, asking, clients, effects, review, uploads, versions, views
from .session import File, Session

Body = TypeVar("Body", bound=BaseModel)
Action = Callable[[Session, Body], Json]


class Query(BaseModel):
    query: str = ""


def application(session: Session) -> Starlette:
    routes = [
        Route("/api/file", _file, methods=["POST"]),
        Route("/api/ask", _ask, methods=["POST"]),
        Route("/api/about", _about),
        Route("/api/catalog", _catalog),
        Route("/api/media", _media),
        _call("search", Query, lambda session, body: {"paths": session.index.find(session.listing.files, body.query)}),
        _call("tried", views.Tried, views.tried),
        _call("affected", effects.Proposal, effects.of_proposal),
        _call("connect", clients.Choice, _exclusive(clients.add_to)),
        # A save may have thousands of prompts compiled again, so its answer does not wait for that.
        _call("save", versions.Save, _exclusive(versions.save)),
        _call("discard", File, _exclusive(versions.discard)),
        _call("clash", File, _exclusive(versions.clash)),
        _call("versions", File, _exclusive(versions.versions)),
        _call("version", versions.Kept, _exclusive(versions.version)),
        _call("deleted", Query, versions.deleted),
        _call("review-changes", review.Asked, review.changes),
        _call("review-diff", review.Chosen, review.diff),
        _call("review-send", review.Sending, review.send),
        _call("review-latest", review.Keeping, review.latest),
        _change("restore", versions.Kept, versions.restore),
        _change("new", actions.New, actions.new),
        _change("duplicate", actions.Duplicate, actions.duplicate),
        _change("rename", actions.Rename, actions.rename),
        _change("rename-shared", actions.RenameShared, actions.rename_shared),
        _change("delete", File, actions.delete),
        _change("upload", uploads.Upload, uploads.upload),
        _change("import", uploads.Import, uploads.import_file),
        Route("/", assets.serving(assets.STATIC / "studio/index.html")),
        *assets.routes("studio"),
    ]
    expected = (PromptcError, OSError, ValidationError, ClientDisconnect)
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(expected, _explain))
    app.state.session = session
    return app


def _session(request: Request) -> Session:
    session: Session = request.app.state.session
    return session


def _call(name: str, shape: type[Body], action: Action[Body]) -> Route:
    async def endpoint(request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(action, _session(request), await _read(request, shape)))

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def _change(name: str, shape: type[Body], action: Action[Body]) -> Route:
    """Scans the folder first, for the action, and again before answering, so that the list shows the change."""

    async def endpoint(request: Request) -> Response:
        session, body = _session(request), await _read(request, shape)
        await session.rescan()
        result = await run_in_threadpool(_exclusive(action), session, body)
        await session.rescan()
        return JSONResponse(result)

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def _exclusive(action: Action[Body]) -> Action[Body]:
    def locked(session: Session, body: Body) -> Json:
        with session.writing:
            return action(session, body)

    return locked


async def _read(request: Request, shape: type[Body]) -> Body:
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


async def _about(request: Request) -> Response:
    fixed = {"starters": actions.starters(), "clients": clients.choices(), "model": asking.setup()}
    session = _session(request)
    return JSONResponse({**fixed, "drafts": session.drafts, "in_repository": review.is_offered(session)})


async def _ask(request: Request) -> Response:
    lines = await run_in_threadpool(asking.prepare, _session(request), await _read(request, asking.Question))
    return StreamingResponse(lines, media_type="application/jsonl")


async def _file(request: Request) -> Response:
    session, edited = _session(request), await _read(request, views.Edited)
    if edited.text is None and edited.path not in session.listing.files.found:
        await session.rescan()  # only of a file that a scan has seen does the page hear when it goes
    return JSONResponse(await run_in_threadpool(views.edit, session, edited))


async def _catalog(request: Request) -> Response:
    after = request.query_params.get("after", "")
    listing = await _session(request).newer_than(int(after[:18]) if after.isdecimal() else 0)
    return Response(listing, 200 if listing else 503, media_type="application/json")


def _media(request: Request) -> Response:
    """An image or a sound."""
    location = storage.locate(_session(request).listing.files, request.query_params.get("path", ""))
    if not location.is_file():
        raise PromptcError("There is no such file.")
    with location.open("rb") as stream:
        mime_type = media.sniff(stream.read(8192))
    is_media = mime_type.startswith(("image/", "audio/", "video/"))
    shown_as = mime_type if is_media else "application/octet-stream"
    return FileResponse(location, headers=assets.ATTACHMENT_HEADERS, media_type=shown_as)


def _explain(request: Request, error: Exception) -> Response:
    message = str(error)
    if isinstance(error, OSError):
        message = f"The file cannot be read or written: {error.strerror}."
    elif isinstance(error, ValidationError):
        message = f"The studio cannot use this request: {error.errors()[0]['msg']}."
    return JSONResponse({"error": message}, 400)
