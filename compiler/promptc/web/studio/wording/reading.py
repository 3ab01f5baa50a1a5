"""The chips of a wording that is only read, as in a review."""

import re
from collections import Counter
from collections.abc import Iterable

from promptc_runtime.model import Argument, Json

from ....source.nodes import Node
from .sentences import spoken
from .spans import wordings

Chips = dict[str, str]
"""The words for each tag. A tag has none unless it means the same wherever it stands in its wording."""


def prompt_chips(prompt: Node, text: str) -> dict[str, Chips]:
    """For each wording of a prompt. They are worked out from its file alone."""
    return _chips(prompt, _scope(text, _section(prompt, "arguments"), _section(prompt, "tables")))


def shared_text_chips(text: str, arguments: Iterable[Argument]) -> Chips:
    """`arguments` are those of a prompt that includes the text."""
    blanks = {argument["name"]: argument for argument in arguments}
    [chips] = _chips(text, _scope(text, blanks, {})).values()
    return chips


def _chips(source: Node | str, scope: Json) -> dict[str, Chips]:
    found = {}
    for wording, spans in wordings(source, scope, {}):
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


def _scope(text: str, blanks: Json, own_tables: Json) -> Json:
    """A table of another file is known only by the rows that are looked up in it."""
    tables = {*own_tables, *re.findall(r"\b(\w+)\[", text)} - blanks.keys()
    return {
        "blanks": [_blank(name, keys) for name, keys in blanks.items()],
        "tables": [],
        "unread_tables": list(tables),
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
