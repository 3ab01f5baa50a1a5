"""Serves the pages' scripts and styles, and gives the headers that keep other people's text from running."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import Message, Send

from . import format_rules

STATIC = Path(__file__).parent / "static"

PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
ATTACHMENT_HEADERS = {"Content-Security-Policy": "default-src 'none'; sandbox", "Content-Disposition": "attachment"}
"""These keep an SVG from running, even in a tab of its own."""

# Named here, because Windows' registry may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def with_page_headers(send: Send) -> Send:
    async def guarded(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in PAGE_HEADERS.items():
                headers.setdefault(name, value)
        await send(message)

    return guarded


def routes(page: str) -> list[Route]:
    """`/static/common/…`, and the same for the page's own folder."""
    folders = ["common", page, "codemirror"] if page == "studio" else ["common", page]
    files = [file for folder in folders for file in (STATIC / folder).rglob("*") if file.suffix in _TYPES]
    found = [Route(f"/static/{file.relative_to(STATIC).as_posix()}", serving(file)) for file in files]
    if page == "studio":
        found.append(Route("/static/studio/format.js", _format_rules))
    return found


async def _format_rules(request: Request) -> Response:
    has_codemirror = (STATIC / "codemirror/lock.sha256").is_file()
    return Response(format_rules.script(has_codemirror), media_type=_TYPES[".js"])


def serving(file: Path) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        return FileResponse(file, media_type=_TYPES[file.suffix])

    return endpoint
