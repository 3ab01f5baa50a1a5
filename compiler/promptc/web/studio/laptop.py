"""The studio on the author's own computer. Each browser counts as one person, and git and the AI apps are at hand."""

from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from promptc_runtime.model import Json

from ...editing.unsaved import Unsaved
from . import clients, review
from .app import application, call, exclusive
from .session import OpenCatalog, Session


class Laptop:
    def __init__(self, catalog: OpenCatalog) -> None:
        self._catalog = catalog
        self._sessions: dict[str, Session] = {}
        self._onlooker = Session(catalog, Unsaved(catalog.listing.files.root))
        routes = [
            call("connect", clients.Choice, exclusive(clients.add_to)),
            call("review-changes", review.Asked, review.changes),
            call("review-diff", review.Chosen, review.diff),
            call("review-send", review.Sending, review.send),
            call("review-latest", review.Keeping, review.latest),
        ]
        self._app = application(routes, _about)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app({**scope, "session": self._session_for(scope)}, receive, send)

    def _session_for(self, scope: Scope) -> Session:
        browser = Headers(scope=scope).get("x-browser", "")
        if not browser and scope["method"] == "GET":  # for a script or a picture, which must take over no drafts
            return self._sessions.get("", self._onlooker)
        if browser not in self._sessions:
            self._sessions[browser] = Session(self._catalog, Unsaved.claim(self._catalog.listing.files.root, browser))
        return self._sessions[browser]


def _about(session: Session) -> Json:
    return {"clients": clients.choices(), "in_repository": review.is_offered(session)}
