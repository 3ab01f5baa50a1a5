"""The page's search, form and preview as an MCP App. Its requests arrive as calls of a tool that no model sees."""

import base64
import json
from functools import cache, partial

from pydantic import ValidationError

from promptc_runtime import RequestError
from promptc_runtime.flatten import text_block
from promptc_runtime.model import Json
from promptc_runtime.server.api import explained
from promptc_runtime.server.live import Context, Live, caller
from promptc_runtime.server.mcp_apps import AppDocument
from promptc_runtime.server.tools import Tool, text_input

from ..assets import STATIC
from . import inlining
from .directory import Search
from .reader import Filled, Reader, misshapen

_STYLES = ("common/base.css", "common/fill.css", "team/team.css", "chat/chat.css")
_OPENED = (
    "The form is open in the chat. The user fills it in, and the finished prompt then arrives as their next message. "
    "Do not ask for its values, and do not answer until then."
)


def tools(live: Live) -> list[Tool]:
    meta = {"permissions": {"clipboardWrite": {}}, "prefersBorder": True}
    opening = Tool(
        "open_prompts",
        "Show the company's ready-made prompts in the chat, where the user finds one and fills in its form. "
        "Use it when they ask for their prompts, templates or prompt library, or name one of those prompts.",
        {
            "query": text_input("A few words for the task, to search by. Leave it out to show all."),
            "name": text_input("A prompt's exact name, if the user gave it, to open its form."),
        },
        [],
        _open,
        title="Open prompts",
        is_for_apps=True,
        document=AppDocument("ui://promptc/prompts", _document, meta),
    )
    answering = Tool(
        "prompts_form",
        "Answers the form that `open_prompts` shows. Only that form calls it.",
        {
            "call": text_input("What is asked for."),
            "name": text_input("The prompt."),
            "digest": text_input("The file."),
            "body": {"type": "object"},
        },
        ["call"],
        partial(_answer, live),
        title="Prompt form",
        is_for_apps=True,
        is_for_model=False,
    )
    return [opening, answering]


@cache
def _document() -> str:
    return inlining.document(STATIC / "chat/main.js", [STATIC / style for style in _STYLES])


async def _open(given: Json, ctx: Context) -> list[Json]:
    """The chat app passes the input on to the form."""
    return [text_block(_OPENED)]


async def _answer(live: Live, given: Json, ctx: Context) -> list[Json]:
    """The status and the body that the page would get over HTTP. A refusal is not the tool's error."""
    try:
        status, body = 200, await _dispatch(Reader(live, caller(ctx), ctx.request, "chat-form"), given)
    except ValidationError as error:
        status, body = explained(misshapen(error))
    except Exception as error:
        status, body = explained(error)
    return [text_block(json.dumps({"status": status, "body": body}, ensure_ascii=False))]


async def _dispatch(reader: Reader, given: Json) -> Json:
    name, body = given.get("name", ""), given.get("body", {})
    match given["call"]:
        case "catalog":
            return reader.catalog()
        case "search":
            return await reader.search(Search.model_validate(body))
        case "prompt":
            return await reader.prompt(name)
        case "preview":
            return await reader.preview(name, Filled.model_validate(body))
        case "text":
            return await reader.text(name, Filled.model_validate(body))
        case "file":
            file, content = reader.file(name, given.get("digest", ""))
            return {"mimeType": file["mime_type"], "data": base64.b64encode(content).decode()}
    raise RequestError("The form has no such call.")
