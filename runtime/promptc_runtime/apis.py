"""A prompt as the request that a model's API takes: OpenAI's Chat Completions, or Anthropic's Messages."""

import posixpath
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Literal

from . import content, output
from .errors import RenderError, RequestError
from .flatten import block_text, text_block
from .model import File, Json, Prompt, encode
from .render import written_messages
from .words import listed, quoted

Format = Literal["openai", "anthropic"]

_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_SOUNDS = {"audio/wav": "wav", "audio/mpeg": "mp3"}
_PDF = "application/pdf"
_MB = 1024 * 1024
_ANTHROPIC_IMAGE, _PARTNERS_IMAGE, _ANTHROPIC_REQUEST = 10 * _MB, 5 * _MB, 32 * _MB
"""As Anthropic's documentation gives them. An image is measured in base64."""


def request(
    prompt: Prompt,
    given: Mapping[str, object],
    format: Format,
    today: str | None = None,
    *,
    only_messages: bool = False,
) -> Json:
    """The keyword arguments for the SDK's `create`, all but the model and its options.

    With `only_messages`, the prompt's `output` is a last instruction and not structured output.
    """
    if format not in _FILE_PARTS:
        raise RequestError(f"There is no format {quoted(str(format))}. It can be {listed(_FILE_PARTS)}.")
    prompt = prompt.ready()
    messages = written_messages(prompt, given, today, attach=_by_name)
    structured = {} if only_messages else _structured_output(prompt, messages, format)
    if "output" in prompt.entry and not structured:
        messages.append(output.instruction(prompt))
    if format == "openai":
        return {"messages": _turns(prompt, messages, format), **structured}
    return {**_anthropic_messages(prompt, messages), **structured}


def warnings(made: Json, format: Format) -> Iterator[str]:
    """Why the vendor may refuse a request. That depends on the model and the platform, so it is made all the same."""
    if format != "anthropic":
        return
    parts = (part for turn in made["messages"] if isinstance(turn["content"], list) for part in turn["content"])
    largest = max((len(part["source"]["data"]) for part in parts if part["type"] == "image"), default=0)
    if largest > _PARTNERS_IMAGE:
        limits = f"{_ANTHROPIC_IMAGE // _MB} MB on its own API, and {_PARTNERS_IMAGE // _MB} MB on Amazon Bedrock"
        yield f"An image has {largest / _MB:.1f} MB as it is sent. Anthropic takes {limits}. Make it smaller."
    if (size := len(encode(made))) > _ANTHROPIC_REQUEST:
        yield f"The request has {size / _MB:.1f} MB, and Anthropic may refuse one over {_ANTHROPIC_REQUEST // _MB} MB."
    if made["messages"][-1]["role"] == "assistant":
        yield "The last message is the assistant's, which Claude 4.6 and later refuse. End with a user's message."


def _structured_output(prompt: Prompt, messages: list[Json], format: Format) -> Json:
    """Empty if the prompt has no `output`, or the API cannot take it. Anthropic takes none beside an answer's start."""
    if "output" not in prompt.entry:
        return {}
    if format == "openai":
        return output.for_openai(prompt)
    speakers = [message["role"] for message in messages if message["role"] != "system"]
    return {} if speakers[-1:] == ["assistant"] else output.for_anthropic(prompt)


def _anthropic_messages(prompt: Prompt, messages: list[Json]) -> Json:
    turns = _turns(prompt, [message for message in messages if message["role"] != "system"], "anthropic")
    if turns and turns[-1]["role"] == "assistant":  # the API refuses an answer's start that ends in white space
        turns[-1]["content"] = turns[-1]["content"].rstrip()
    system = "\n\n".join(message["content"]["text"] for message in messages if message["role"] == "system")
    if not turns:  # the API needs one
        return {"messages": [{"role": "user", "content": system}]}
    return {"system": system, "messages": turns} if system else {"messages": turns}


def _by_name(prompt: Prompt, kind: str, file: File) -> Json:
    return {"type": "file", "file": file}


def _turns(prompt: Prompt, messages: list[Json], format: Format) -> list[Json]:
    """One message for each run of a speaker's. Some models take only speakers that alternate."""
    turns = []
    for role, run in groupby(messages, lambda message: message["role"]):
        parts = [_part(prompt, role, message["content"], format) for message in run]
        is_text = all(part["type"] == "text" for part in parts)
        turns.append({"role": role, "content": "\n\n".join(part["text"] for part in parts) if is_text else parts})
    return turns


def _part(prompt: Prompt, role: str, block: Json, format: Format) -> Json:
    """Both APIs take nothing but text from any speaker other than the user."""
    if file := block.get("file"):
        if role == "user" and not file["is_text"] and (part := _FILE_PARTS[format](prompt, file)):
            return part
        block = _as_document(prompt, role, file, format)
    if format == "anthropic" and role == "user" and block.get("resource", {}).get("text", "").strip():
        source = {"type": "text", "media_type": "text/plain", "data": block["resource"]["text"]}
        return {"type": "document", "source": source, "title": file["path"] if file else block["resource"]["uri"]}
    return text_block(block_text(block, [file] if file else []))


def _as_document(prompt: Prompt, role: str, file: File, format: Format) -> Json:
    text = content.text_of(prompt, file)
    if text is None and file["mime_type"] == "image/svg+xml":
        text = prompt.blobs[file["digest"]].decode(errors="replace")
    if text is None:
        raise RenderError(
            f"The prompt `{prompt.entry['name']}` attaches `{file['path']}` ({file['mime_type']}), "
            f"which the `{format}` format cannot take from the {role}."
        )
    return {"type": "resource", "resource": {"uri": file["uri"], "text": text}}


def _openai_file(prompt: Prompt, file: File) -> Json | None:
    mime_type = file["mime_type"]
    if mime_type in _IMAGES:
        return {"type": "image_url", "image_url": {"url": content.data_uri(prompt, file)}}
    if mime_type in _SOUNDS:
        sound = {"data": content.base64(prompt, file), "format": _SOUNDS[mime_type]}
        return {"type": "input_audio", "input_audio": sound}
    if mime_type == _PDF:
        named = {"filename": posixpath.basename(file["path"]), "file_data": content.data_uri(prompt, file)}
        return {"type": "file", "file": named}
    return None


def _anthropic_file(prompt: Prompt, file: File) -> Json | None:
    if file["mime_type"] not in (*_IMAGES, _PDF):
        return None
    source = {"type": "base64", "media_type": file["mime_type"], "data": content.base64(prompt, file)}
    if file["mime_type"] == _PDF:
        return {"type": "document", "source": source, "title": file["path"]}
    return {"type": "image", "source": source}


_FILE_PARTS = {"openai": _openai_file, "anthropic": _anthropic_file}
