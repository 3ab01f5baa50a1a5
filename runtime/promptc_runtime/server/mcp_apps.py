"""MCP Apps: a tool can name an HTML document, which the chat app shows in the conversation."""

from collections.abc import Callable
from typing import NamedTuple

from mcp_types import ClientCapabilities

from ..model import Json

# The SDK has these in a module that would bring all of its high-level server into a launch.
EXTENSION = "io.modelcontextprotocol/ui"
_MIME_TYPE = "text/html;profile=mcp-app"


class AppDocument(NamedTuple):
    uri: str
    html: Callable[[], str]
    meta: Json
    """What it asks of the chat app, such as permissions."""

    def contents(self) -> Json:
        return {"uri": self.uri, "mimeType": _MIME_TYPE, "text": self.html(), "_meta": {"ui": self.meta}}


def shows_documents(declared: ClientCapabilities) -> bool:
    mime_types = (declared.extensions or {}).get(EXTENSION, {}).get("mimeTypes")
    return isinstance(mime_types, list) and _MIME_TYPE in mime_types
