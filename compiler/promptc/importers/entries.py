"""Where the prompts are in a YAML or JSON file: alone, in a list, by name, as pairs, or in groups of these."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from promptc_runtime.words import quoted

from .chat import is_conversation
from .data import mapping
from .definition import Failed, Result, Skipped
from .doubts import Keys, doubts_about, there_twice
from .prose import is_prose, is_setting
from .sources import File

TEXT_KEYS = ("prompt", "template", "user", "human", "user_prompt", "userMessageTemplate", "content", "text")
_SYSTEM_KEYS = ("system", "system_prompt", "systemPrompt", "systemMessage", "instructions")
CHAT_KEYS = ("messages", "conversations", "contents", "prompt", "template")
_DEEPEST = 3


class Entry(NamedTuple):
    keys: dict[str, Any]
    name: str
    """For a prompt that states none."""
    place: str = ""


def read_each(file: File, read: Callable[[Entry], Result]) -> Iterator[Result]:
    found = list(walk(file.data, file.name))
    if not any(isinstance(entry, Entry) for entry in found):
        yield Skipped("It holds no prompt.")
        return
    for entry in found:
        result = read(entry) if isinstance(entry, Entry) else entry
        if not isinstance(result, Skipped | Failed):
            result.place = entry.place
        yield result


def walk(
    data: Any, name: str, path: tuple[str, ...] = (), *, is_text: bool = False
) -> Iterator[Entry | Skipped | Failed]:
    """Bare text is a prompt only where `is_text` says so: most files of names and texts are settings."""
    place, is_item = ", ".join(path), bool(path) and path[-1].startswith("item")
    if isinstance(data, str) and is_text:
        yield Entry({"prompt": data}, "" if is_item else name, place)
    elif is_conversation(data):
        yield Entry({"messages": data}, name, place)
    elif _is_prompt(data) and not _is_index(data):
        yield Entry(data, "" if data.get("title") and is_item else name, place)
    elif is_item and isinstance(data, list) and len(data) == 2 and _is_pair(data):
        yield Entry({"title": data[0], "prompt": data[1]}, "", place)
    elif isinstance(data, dict) and data and len(path) < _DEEPEST:
        yield from _by_name(data, name, path, is_text or _are_prose(data.values()) or _is_prompt(data))
    elif isinstance(data, list) and data and len(path) < _DEEPEST:
        is_text = is_text or (not path and _are_prose(data))
        for number, item in enumerate(data, 1):
            for entry in walk(item, name, (*path, f"item {number}"), is_text=is_text):
                yield _with_doubts(entry, data, number - 1)
    elif data is None and is_item:
        yield Failed("It is empty, or is not valid JSON.", place)
    elif data:
        yield Skipped("It has no `messages`, `prompt` or `template`.", place)


def _by_name(
    data: dict[str, Any], name: str, path: tuple[str, ...], is_text: bool
) -> Iterator[Entry | Skipped | Failed]:
    for key, value in data.items():
        if key == "prompts":
            yield from walk(value, name, (*path, quoted(key)) if path else (), is_text=True)
        else:
            for entry in walk(value, key, (*path, quoted(key)), is_text=is_text and isinstance(value, str)):
                yield _with_doubts(entry, data, key)


def _with_doubts(entry: Entry | Skipped | Failed, parent: Any, key: str | int) -> Entry | Skipped | Failed:
    """Pass on the doubts that the parent holds: all about a bare text, and else that the name is there twice.

    They are kept under `name`, a key that every reader carries over.
    """
    if not isinstance(entry, Entry) or not (doubts := doubts_about(parent, key)):
        return entry
    keys = Keys(entry.keys)
    if isinstance(entry.keys, Keys):
        keys.doubts = dict(entry.keys.doubts)
        doubts = {note: is_draft for note, is_draft in doubts.items() if note == there_twice(str(key))}
    keys.doubts["name"] = keys.doubts.get("name", {}) | doubts
    return entry._replace(keys=keys)


def text_keys(keys: dict[str, Any]) -> dict[str, str]:
    """The keys that each hold a message's text, with its role."""
    given = (key for key in (*_SYSTEM_KEYS, *TEXT_KEYS) if isinstance(keys.get(key), str))
    return {key: "system" if key in _SYSTEM_KEYS else "user" for key in given}


def _is_prompt(data: Any) -> bool:
    """Whether a mapping is one prompt, as against settings or a group of prompts."""
    keys = mapping(data)
    is_named = "prompt" in keys and keys.keys() & {"name", "title", "act"}
    has_text = any(is_named or not is_setting(keys[key]) or doubts_about(keys, key) for key in text_keys(keys))
    is_typed = keys.keys() & {"_type", "lc", "template_path"}
    has_messages = isinstance(keys.get("messages"), list) or any(is_conversation(keys.get(key)) for key in CHAT_KEYS)
    has_lines = any(isinstance(keys.get(key), list) for key in ("prompt", "template"))
    return bool(has_text or has_messages or has_lines or is_typed) and not isinstance(keys.get("prompts"), dict | list)


def _is_index(keys: dict[str, Any]) -> bool:
    """Prompts by name, of which one happens to be called `system` or `text`."""
    if keys.keys() & {"name", "title", "description", "prompt", "template", "user", "messages"}:
        return False
    return len(keys) > 2 and all(is_prose(value) or _is_prompt(value) for value in keys.values())


def _is_pair(pair: list[Any]) -> bool:
    """A title and a text, as against two texts."""
    return isinstance(pair[0], str) and is_prose(pair[1]) and len(pair[0]) < 80 and not pair[0].endswith((".", "。"))


def _are_prose(values: Collection[Any]) -> bool:
    """Whether all are texts, and two thirds read as sentences."""
    return all(isinstance(value, str) for value in values) and 3 * sum(map(is_prose, values)) >= 2 * len(values)
