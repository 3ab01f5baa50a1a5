"""Tells another program's settings from a prompt, where both have a sentence under a key such as `prompt`."""

import re
from collections.abc import Sequence
from typing import Any

from .data import items, mapping, text
from .entries import TEXT_KEYS, text_keys
from .prose import SPEAKS_TO_THE_MODEL, is_setting

_OF_A_PROMPT = re.compile(
    r"(?i)name|title|act|label|description|summary|tags|categor(?:y|ies)|author|owner|arguments|args|parameters"
    r"|.*variables|examples?|.*model.*|provider|temperature|top.?[pk]|.*tokens|_type|template_format"
)
_OF_EITHER = re.compile(r"(?i).*(?:id|version|type|lang|language|date|created.*|updated.*)|slug|role|status|meta.*")
_NAME_OF_SETTINGS = re.compile(r"(?i)(?<![a-z])(?:conf(?:ig\w*)?|(?:app)?settings|preferences|options)\b")
_ASKS_A_PERSON = re.compile(
    r"(?i)(?:please )?(?:enter|type|press|click|tap|scan|confirm)\b|.*\b(?:your|you (?:want|like|sure))\b.*\?$"
)
_LONGEST_SENTENCE = 200


def are_settings(file_name: str, data: Any, prompts: Sequence[dict[str, Any]]) -> bool:
    """Whether its texts are mere sentences among keys such as `port`, with too little to say that they are prompts."""
    if not prompts or not all(map(_mere_sentence, prompts)):
        return False
    top = mapping(items(data)[0])
    sections = [mapping(value) for key, value in top.items() if _is_foreign(key)]
    pairs = [(key, text(value)) for keys in (top, *sections, *prompts) for key, value in keys.items()]
    foreign = {key for key, value in pairs if _is_foreign(key) and value and (is_setting(value) or value.isupper())}
    if _NAME_OF_SETTINGS.search(file_name) or all(_ASKS_A_PERSON.match(_mere_sentence(keys)) for keys in prompts):
        return bool(foreign)
    own = {key for key, _ in pairs if _OF_A_PROMPT.fullmatch(key)}
    return len(foreign) > len(own) + len(prompts) if own else len(foreign) >= len(prompts)


def _is_foreign(key: str) -> bool:
    return not (key in TEXT_KEYS or _OF_A_PROMPT.fullmatch(key) or _OF_EITHER.fullmatch(key))


def _mere_sentence(keys: dict[str, Any]) -> str:
    """Its only text, if that is one short line with no placeholder and no word to a model."""
    match [keys[key].strip() for key in text_keys(keys)]:
        case [only] if len(only) < _LONGEST_SENTENCE and not SPEAKS_TO_THE_MODEL.match(only):
            return "" if re.search(r"\n|\{\{| \{\w+\}", only) else str(only)
    return ""
