"""Tells another program's settings from a prompt, where both have a sentence under a key such as `prompt`."""

import re
from collections.abc import Sequence
from typing import Any

from .data import items, mapping, text
from .entries import TEXT_KEYS, text_keys
from .prose import is_setting

_OF_A_PROMPT = re.compile(
    r"(?i)name|title|act|label|description|summary|tags|categor(?:y|ies)|author|owner|arguments|args|parameters"
    r"|.*variables|examples?|.*model.*|provider|temperature|top.?[pk]|.*tokens|_type|template_format"
)
_OF_EITHER = re.compile(r"(?i).*(?:id|version|type|lang|language|date|created.*|updated.*)|slug|role|status|meta.*")
_LONGEST_SENTENCE = 200


def are_settings(data: Any, prompts: Sequence[dict[str, Any]]) -> bool:
    """Whether the texts are mere sentences, among more keys such as `port` than keys such as `title`."""
    if not prompts or not all(map(_is_a_mere_sentence, prompts)):
        return False
    top = mapping(items(data)[0])
    sections = [mapping(value) for key, value in top.items() if _is_foreign(key)]
    pairs = [pair for keys in (top, *sections, *prompts) for pair in keys.items()]
    foreign = {key for key, value in pairs if _is_foreign(key) and text(value) and is_setting(text(value))}
    own = {key for key, _ in pairs if _OF_A_PROMPT.fullmatch(key)}
    return len(foreign) >= len(own) + len(prompts)


def _is_foreign(key: str) -> bool:
    return not (key in TEXT_KEYS or _OF_A_PROMPT.fullmatch(key) or _OF_EITHER.fullmatch(key))


def _is_a_mere_sentence(keys: dict[str, Any]) -> bool:
    texts = [keys[key].strip() for key in text_keys(keys)]
    return len(texts) == 1 and len(texts[0]) < _LONGEST_SENTENCE and not re.search(r"\n|\{\{", texts[0])
