"""What can be made out of a file that has mistakes: whether it is a prompt, what it is called, and who may see it."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from promptc_runtime.values import parse_boolean

from ..diagnostics import Source
from ..source.nodes import MESSAGE_KINDS
from ..source.salvage import Keys, top_level
from .definitions import PromptFile
from .names import name_from_path
from .words import MODEL_KEYS, meant_key, near_keys

Likeness = Literal["sure", "doubtful", "none"]

_KEYS = tuple(PromptFile.model_fields)
_PROMPT_WORDS = {"prompt", "system", "system_prompt"}
"""Other tools' keys for a prompt's text, which other kinds of file seldom have."""
_NEAR_WORDS = {*MODEL_KEYS, "attachments"}
"""Keys that a prompt does not have, but that its author may well try."""
_HIDING_WORDS = {"hidden", "hide", "private", "disabled", "wip", "is_draft", "published", "enabled", "status"}
_DRAFT_LINE = r"(?i)\n(?:[^\S\n]|-)*+draft\s*+[:=：]?\s*+(?:true|yes|on)\b"
"""At any depth, and however its colon is typed."""


class Heading(NamedTuple):
    likeness: Likeness
    name: str
    aliases: list[str]
    title: str
    tags: list[str]
    """Those that it surely has."""
    draft: bool
    """Whether it may be meant as one."""


@lru_cache(maxsize=1)  # it is asked twice of each broken file
def read_heading(source: Source) -> Heading:
    keys = top_level(source)
    mended = [(_spelt_right(key), value) for key, value in keys]

    def values(wanted: str) -> list[Any]:
        return [value for key, value in mended if key == wanted]

    def text(wanted: str) -> str:
        return unicodedata.normalize("NFC", next((value for value in values(wanted) if isinstance(value, str)), ""))

    aliases = [alias for value in values("aliases") for alias in _words(value)]
    tags = [_words(value) for value in values("tags")]
    return Heading(
        _likeness(keys),
        text("name") or name_from_path(source.path),
        aliases,
        text("title"),
        [tag for tag in tags[0] if all(tag in others for others in tags)] if tags else [],
        any(parse_boolean(str(value)) is not False for value in values("draft"))
        or any(key in _HIDING_WORDS for key, _ in keys)
        or bool(re.search(_DRAFT_LINE, f"\n{source.text}")),
    )


def is_surely_prompt(source: Source) -> bool:
    return _likeness(top_level(source)) == "sure"


def _words(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [unicodedata.normalize("NFC", item) for item in items if isinstance(item, str) and item]


def _spelt_right(key: str) -> str | None:
    """The prompt's key that `key` is, or is a slip of the fingers for."""
    near = near_keys(key[:40].lower(), _KEYS)
    return near[0] if near and abs(len(near[0]) - len(key)) <= 2 else None


def _likeness(keys: Keys) -> Likeness:
    """Many files that are no prompts have a `name`, a `description` or a `template`, so the other keys count too."""
    own = {known: value for key, value in keys if (known := _spelt_right(key))}
    others = {key: value for key, value in keys if not _spelt_right(key)}
    texts = {key: value for key, value in others.items() if _is_word_for_text(key) and not isinstance(value, list)}
    strange = [key for key in others if not (key in texts or key in _NEAR_WORDS or meant_key(key, _KEYS)[0])]
    is_described = "description" in own or "arguments" in own
    if "template" in own or ("messages" in own and _is_conversation(own["messages"])):
        unexplained = strange + [key for key in texts if key.lower() not in (*_PROMPT_WORDS, "user")]
        # A line of the text that lost its indent, such as `Note: be brief`, reads as a key, and does not count.
        unexplained = [key for key in unexplained if key[:1].islower() and " " not in key]
        return "sure" if len(unexplained) < len(own) else "doubtful"
    if any(is_described or key.lower() in _PROMPT_WORDS or "{{" in str(value) for key, value in texts.items()):
        return "doubtful" if strange else "sure"
    if not (is_described or own.keys() & {"title", "examples", "messages"} or (texts and not strange)):
        return "none"
    if is_described and not others:
        return "sure"
    is_flat = not any(isinstance(others[key], dict | list) for key in strange)
    return "doubtful" if is_flat and len(strange) <= len(own) else "none"


def _is_word_for_text(key: str) -> bool:
    return key.lower() in (*_PROMPT_WORDS, "user") or meant_key(key, _KEYS)[0] == "template"


def _is_conversation(messages: object) -> bool:
    """A file of translations may have `messages` too, as a mapping."""
    return not isinstance(messages, dict) or any(key.lstrip("-") in (*MESSAGE_KINDS, "role") for key in messages)
