"""Conversations, in the shapes that the formats share."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from promptc_runtime.words import quoted

from ..compile.placeholders import Code
from .data import first, items, mapping, text
from .definition import ROLES, Definition, Unreadable
from .doubts import doubts_about
from .parsing import load_json
from .prose import split_at

NO_HISTORY = "The place for the earlier conversation is left out, since the client has that conversation."

_TAG = re.compile(r"""<message\s+role\s*=\s*["'](\w+)["'][^<>]*>|</message>""")
_WRAPPER = re.compile(r"</?text>|<!\[CDATA\[|\]\]>")


def is_conversation(data: Any) -> bool:
    """Whether a list holds messages, as against prompts, whose `role` may be "Poet"."""
    roles = [_message(entry).get("role") for entry in data] if isinstance(data, list) else []
    has_titles = any(mapping(entry).keys() & {"title", "description", "prompt"} for entry in items(data))
    are_known = all(text(role).lower() in (*ROLES, "tool", "placeholder") for role in roles)
    return bool(roles) and are_known and not has_titles


def _message(entry: Any) -> dict[str, Any]:
    """The long form of `[role, text]`, `{user: text}`, `{from, value}` and bare text."""
    if isinstance(entry, list) and len(entry) == 2 and isinstance(entry[0], str):
        return {"role": entry[0], "content": entry[1]}
    if not isinstance(entry, dict):
        return {"content": entry}
    short = next((role for role in ROLES if role in entry and "role" not in entry), "")
    content = first(entry, "content", "text", "parts", "value", short)
    return {
        "role": first(entry, "role", "from") or short or entry.get("type"),
        "content": content or entry.get("content"),
    }


def texts(definition: Definition, messages: Any) -> Iterator[tuple[str, str]]:
    """The role and the text of each part of each message."""
    for number, entry in enumerate(items(messages)):
        definition.notes |= doubts_about(messages, number)
        message = _message(entry)
        role = text(message.get("role"))
        if role in ("", "text"):  # a bare part has a `type` where a message has its role
            role = "user"
        if role == "placeholder":
            definition.note(NO_HISTORY)
            continue
        if mapping(entry).get("tool_calls"):
            definition.hold_back("A message's `tool_calls` are left out, since they are not text.")
        for part in items(message["content"]) or [entry]:
            body = part.get("text") if isinstance(part, dict) else part
            if isinstance(body, str):
                yield role, body.removesuffix("\n")
            else:
                kind = text(mapping(part).get("type")) or "unknown"
                definition.hold_back(f"A message of the type {quoted(kind)} is left out, since it is not text.")


def in_cell(definition: Definition, cell: str) -> list[tuple[str, str]]:
    """An export may put a whole conversation into one cell or text, as JSON."""
    with suppress(Unreadable):
        if re.match(r"\s*+\[\s*\{", cell) and is_conversation(chat := load_json(cell)):
            return list(texts(definition, chat))
    return [("user", cell)]


def split_at_tags(role: str, source: str) -> list[tuple[str, str]]:
    """The messages of a text with `<message role="user">` tags. What stands between them keeps `role`."""
    tags = Code(source).outside(_TAG) if "</message>" in source else []
    if not any(tag[1] for tag in tags):
        return [(role, source)]
    messages = []
    for tag, part in split_at(tags, source):
        messages.append((tag[1], _as_text(part).strip()) if tag and tag[1] else (role, part.strip()))
    return messages


def _as_text(xml: str) -> str:
    plain = _WRAPPER.sub("", xml)
    return plain if "<![CDATA[" in xml else re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), plain)
