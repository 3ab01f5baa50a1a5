"""A prompt as one user text message, for clients that read no more."""

from urllib.parse import unquote

from .model import Json


def flatten(result: Json) -> Json:
    """The flattened form of a `prompts/get` result."""
    return {**result, "messages": [{"role": "user", "content": {"type": "text", "text": flat_text(result)}}]}


def flat_text(result: Json) -> str:
    parts = []
    previous = "user"
    for message in result["messages"]:
        role = message["role"]
        # The user's turn needs a label only to end the assistant's.
        label = f"{role.capitalize()}:\n" if "assistant" in (role, previous) else ""
        parts.append(label + _as_text(message["content"]))
        previous = role
    return "\n\n".join(parts)


def _as_text(block: Json) -> str:
    match block:
        case {"type": "text", "text": str(text)}:
            return text
        case {"type": "resource", "resource": {"uri": uri, "text": text}}:
            body = text.removesuffix("\n")
            return f"--- {_name(uri)} ---\n{body}\n--- end of {_name(uri)} ---"
        case {"type": "resource", "resource": {"uri": uri, "mimeType": mime_type}}:
            return f"[The file {_name(uri)} ({mime_type}) is left out, because it cannot be sent as text.]"
        case {"type": "resource_link"}:
            return link_text(block)
    return f"[An attached {block['type']} file ({block['mimeType']}) is left out, because it cannot be sent as text.]"


def link_text(link: Json) -> str:
    name = "" if link["name"] == link["uri"] else f"{link['name']} "
    description = f": {link['description']}" if link.get("description") else ""
    return f"Link: {name}<{link['uri']}>{description}"


def _name(uri: str) -> str:
    return unquote(uri.split("/", 3)[-1]) if uri.startswith("promptc://") else uri
