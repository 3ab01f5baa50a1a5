"""A prompt as one user text message, for clients that read no more.

`files` are the prompt's own, from its entry. They give each attachment the name that its author knows it by.
"""

from base64 import b64decode
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, cast
from urllib.parse import unquote

from .model import File, Json, digest


def flatten(result: Json, files: Sequence[File] = ()) -> Json:
    """The flattened form of a `prompts/get` result."""
    return {**result, "messages": [{"role": "user", "content": text_block(flat_text(result, files))}]}


def flat_text(result: Json, files: Sequence[File] = ()) -> str:
    return "\n\n".join(label + block_text(block, files) for label, block in _labelled(result))


def flat_blocks(result: Json, files: Sequence[File] = ()) -> list[Json]:
    """The flattened text, but with whatever cannot be text left in its place. A tool's result has no roles."""
    parts: list[str | Json] = []
    for label, block in _labelled(result):
        if "data" in block or "blob" in block.get("resource", ()):
            parts += [label.strip(), block] if label else [block]
        else:
            parts.append(label + block_text(block, files))
    blocks: list[Json] = []
    for is_text, run in groupby(parts, lambda part: isinstance(part, str)):
        items: list[Any] = list(run)
        blocks += [text_block("\n\n".join(items))] if is_text else items
    return blocks


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def link_text(link: Json) -> str:
    name = "" if link["name"] == link["uri"] else f"{link['name']} "
    description = f": {link['description']}" if link.get("description") else ""
    return f"Link: {name}<{link['uri']}>{description}"


def file_of(media: Json, files: Sequence[File]) -> File | None:
    """The file that an image or a sound came from. MCP gives these blocks no name."""
    if "file" in media:  # a block made by `render`'s `attach` may name its file in place of holding it
        return cast(File, media["file"])
    content = digest(b64decode(media["data"]))
    return next((file for file in files if file["digest"] == content), None)


def _labelled(result: Json) -> Iterator[tuple[str, Json]]:
    previous = "user"
    for message in result["messages"]:
        role = message["role"]
        # The user's turn needs a label only to end the assistant's.
        yield f"{role.capitalize()}:\n" if "assistant" in (role, previous) else "", message["content"]
        previous = role


def block_text(block: Json, files: Sequence[File]) -> str:
    match block:
        case {"type": "text", "text": str(text)}:
            return text
        case {"type": "resource", "resource": {"uri": uri, "text": text}}:
            name, body = _name(uri, files), text.removesuffix("\n")
            return f"--- {name} ---\n{body}\n--- end of {name} ---"
        case {"type": "resource", "resource": {"uri": uri, "mimeType": mime_type}}:
            return _not_text(f"The file {_name(uri, files)}", mime_type)
        case {"type": "resource_link"}:
            return link_text(block)
    file = file_of(block, files)
    what = f"The {block['type']} file {file['path']}" if file else f"An attached {block['type']} file"
    return _not_text(what, block["mimeType"])


def _not_text(what: str, mime_type: str) -> str:
    """True both for an app that drops the file, and for a person who pastes the text and attaches it."""
    return f"[{what} ({mime_type}) cannot be sent as text. It may be attached separately.]"


def _name(uri: str, files: Sequence[File]) -> str:
    if path := next((file["path"] for file in files if file["uri"] == uri), None):
        return path
    return unquote(uri.split("/", 3)[-1]) if uri.startswith("promptc://") else uri
