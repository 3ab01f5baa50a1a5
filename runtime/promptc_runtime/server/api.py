"""`/api/prompts`: the live catalog as plain JSON, for programs in any language."""

import codecs
import string
import time
from functools import partial
from urllib.parse import quote

from pydantic_core import from_json, to_json
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ..catalog import Catalog
from ..content import shortened
from ..errors import PromptcError, RequestError
from ..limits import MIB, REQUEST_BYTES
from ..model import Json, Prompt
from ..output import schema_of
from ..words import listed, quoted
from .live import Live, View
from .logs import crashed, report_use
from .people import person_of
from .turns import AbandonedError, in_turn

PATH = "/api/prompts"

MESSAGE_BYTES = 6 * REQUEST_BYTES + MIB
"""The most that the body of any HTTP request may have. JSON spells a control character in six bytes."""

TOO_LARGE = f"The arguments are larger than {REQUEST_BYTES // MIB} MiB. Send less text."

_FORMATS = ("mcp", "text", "openai", "anthropic")
_DESCRIBED = ("name", "title", "description", "tags", "aliases", "arguments", "meta", "deprecated")
_SAFE_IN_HEADER = " " + string.punctuation.replace("%", "")
_LONGEST_HEADER = 2000
"""nginx allows 4 KiB for all of an answer's headers."""
_EXAMPLE = '{"arguments": {"text": "Hello"}, "format": "text"}'


class HttpError(PromptcError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Api:
    """An ASGI application for `PATH` and all below it."""

    def __init__(self, live: Live) -> None:
        self._live = live

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, request = time.perf_counter(), Request(scope, receive)
        person = person_of(scope)
        view = self._live.view(person)
        name = scope["path"].removeprefix(PATH).strip("/")
        status, headers = 200, {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
        outcome: str | int = "ok"
        try:
            body = await _answer(request, view, view.catalog_for(person), name)
        except (ClientDisconnect, AbandonedError):
            status, body, outcome = 400, b"", "cancelled"
        except Exception as error:
            status, problem = explained(error)
            body, outcome = to_json(problem), status
        if status == 405:
            headers["Allow"] = "GET, POST" if name else "GET"
        prompt = view.catalog.called(name)
        if release := _release(view, prompt):
            headers["Promptc-Release"] = release
        if request.method == "POST":
            report_use(self._live, "api/get", prompt, "api", outcome, started, scope)
        else:
            report_use(self._live, "api/list", None, "api", outcome, started, scope)
        await Response(body, status, headers, "application/json")(scope, receive, send)


def _release(view: View, prompt: Prompt | None) -> str:
    """The release of the prompt's team, or else of all the caller's teams, as a header can hold it."""
    catalog = view.catalog
    if prompt:
        team, _ = view.locate(prompt)
        catalog = view.parts.get(team) or view.parts[""]
    return quote(catalog.release, safe=_SAFE_IN_HEADER)[:_LONGEST_HEADER].strip()


def explained(error: Exception) -> tuple[int, Json]:
    """The status and the body of the answer."""
    if isinstance(error, HttpError):
        return error.status, {"error": str(error)}
    if isinstance(error, RequestError):
        parts = {"error": str(error), "argument": error.argument, "missing": error.missing, "readings": error.readings}
        return 400, {key: value for key, value in parts.items() if value}
    return 500, {"error": str(error) if isinstance(error, PromptcError) else crashed("answering over HTTP", error)}


async def _answer(request: Request, view: View, catalog: Catalog, name: str) -> bytes:
    if request.method in ("GET", "HEAD"):
        if name:
            return to_json(_described_in_full(_find(catalog, name)))
        return view.derived(_shared_listing) if catalog is view.catalog else _listing(catalog)
    if request.method != "POST" or not name:
        raise HttpError(405, f"Use GET {PATH} to list the prompts, and POST {PATH}/NAME to fill one in.")
    _find(catalog, name)
    arguments, form = _parsed(await read_body(request))
    return to_json(await in_turn(partial(_rendered, catalog, name, arguments, form), request))


def _find(catalog: Catalog, name: str) -> Prompt:
    try:
        return catalog.find(name)
    except RequestError as error:
        raise HttpError(404, str(error)) from None


def _described(prompt: Prompt) -> Json:
    return {key: value for key, value in prompt.entry.items() if key in _DESCRIBED}


def _described_in_full(prompt: Prompt) -> Json:
    described = _described(prompt)
    if "output" in prompt.entry:
        described["output"] = schema_of(prompt)
    return described


def _shared_listing(view: View) -> bytes:
    return _listing(view.catalog)


def _listing(catalog: Catalog) -> bytes:
    prompts = [_described(p) | {"arguments": [*map(shortened, p.entry["arguments"])]} for p in catalog.compiled]
    return to_json({"release": catalog.release or None, "prompts": prompts})


async def read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MESSAGE_BYTES:
            raise RequestError(TOO_LARGE)
    return bytes(body).removeprefix(codecs.BOM_UTF8)


def _parsed(body: bytes) -> tuple[Json, str]:
    try:
        asked = from_json(body.strip() or b"{}", allow_inf_nan=False)
    except ValueError as error:  # it says where, and quotes nothing
        raise RequestError(f"The body is not JSON in UTF-8: {error}. It should be like {_EXAMPLE}.") from None
    if not isinstance(asked, dict):
        raise RequestError(f"The body must be an object, like {_EXAMPLE}.")
    if unknown := [key for key in asked if key not in ("arguments", "format")]:
        raise RequestError(f"The body has no key {quoted(unknown[0])}. A prompt's values go in `arguments`: {_EXAMPLE}")
    arguments, form = asked.get("arguments"), asked.get("format")
    if arguments not in (None, []) and not isinstance(arguments, dict):  # PHP writes an empty mapping as []
        raise RequestError(f"`arguments` must be an object, as in {_EXAMPLE}.")
    if form is not None and form not in _FORMATS:
        raise RequestError(f"`format` must be {listed(_FORMATS)}.")
    return arguments or {}, form or "mcp"


def _rendered(catalog: Catalog, name: str, arguments: Json, form: str) -> Json:
    if form == "mcp":
        return catalog.get(name, arguments)
    if form == "text":
        return {"text": catalog.text(name, arguments)}
    return catalog.messages(name, arguments, format="openai" if form == "openai" else "anthropic")
