"""The chips of a prompt that is only read, as in a review. They are worked out from its file alone."""

import re
from collections import Counter

from promptc_runtime.model import Json

from ....source.nodes import Node
from .sentences import spoken
from .spans import wordings


def chips(prompt: Node, text: str) -> dict[str, dict[str, str]]:
    """For each wording, the words for its tags. A tag has none unless it means the same wherever it stands there."""
    found = {}
    for wording, spans in wordings(prompt, _scope(prompt, text), {}):
        units = wording.encode("utf-16-le")
        tags = Counter(
            (units[2 * span["start"] : 2 * span["end"]].decode("utf-16-le"), span["words"]) for span in spans
        )
        found[wording.removesuffix("\n")] = {
            tag: words for (tag, words), times in tags.items() if _is_readable(words) and times == wording.count(tag)
        }
    return found


def _is_readable(words: str) -> bool:
    """A tag with an invisible character is shown as it is, so that a review can write that character out."""
    return bool(words) and words.isprintable()


def _scope(prompt: Node, text: str) -> Json:
    """A table of the settings is known only by the rows that are looked up in it."""
    blanks = _section(prompt, "arguments")
    tables = {*_section(prompt, "tables"), *re.findall(r"\b(\w+)\[", text)} - blanks.keys()
    return {
        "blanks": [_blank(name, keys) for name, keys in blanks.items()],
        "tables": [{"name": name} for name in tables],
        "variables": [],
        "locale": "",
    }


def _section(prompt: Node, key: str) -> Json:
    section = prompt.child(key)
    data = section.data() if section else None
    return data if isinstance(data, dict) else {}


def _blank(name: str, keys: object) -> Json:
    texts = {key: value for key, value in keys.items() if isinstance(value, str)} if isinstance(keys, dict) else {}
    return {"name": name, "label": texts.get("title") or spoken(name), "type": texts.get("type", "text")}
