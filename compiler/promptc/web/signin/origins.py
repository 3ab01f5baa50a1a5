"""Keeps other sites from using a colleague's cookie."""

from urllib.parse import urlsplit

from starlette.requests import Request

from promptc_runtime.server.api import HttpError


def origin_of(request: Request) -> str:
    """The server's address as the browser knows it. A proxy may have ended TLS."""
    return request.headers.get("origin") or f"http://{request.headers['host']}"


def check_is_from_the_page(request: Request) -> None:
    """Refuse a request that another site made.

    `SameSite` and the server's own check both let by another port of the same host, or a sibling name.
    """
    if site := request.headers.get("sec-fetch-site"):
        is_own = site in ("same-origin", "none")
    else:  # browsers send that header only over TLS and to localhost
        is_own = urlsplit(origin_of(request)).netloc == request.headers["host"]
    if not is_own:
        raise HttpError(403, "Only the server's own page may ask this.")
