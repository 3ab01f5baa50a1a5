"""The words that people bring from other tools, and promptc's word for each."""

import difflib
import re
from collections.abc import Collection
from functools import lru_cache

from promptc_runtime.words import listed

_KEYS = {
    "arguments": "args params parameters inputs input blanks",
    "template": "prompt text content body message instructions wording",
    "description": "desc summary help question",
    "type": "kind",
    "choices": "enum options",
    "examples": "tests",
    "resource": "file files document attachment attachments",
    "when": "if condition",
    "variables": "vars",
    "title": "label",
    "meta": "metadata",
}
"""Each key, and the words that other tools or the studio's form have for it."""

OTHER_TYPES = {
    "string": "text",
    **dict.fromkeys(("int", "integer", "float", "numeric", "decimal"), "number"),
    **dict.fromkeys(("bool", "checkbox", "yes/no"), "boolean"),
    "array": "list",
}
"""The types of other tools, and promptc's for each."""

MODEL_KEYS = ("model", "temperature", "max_tokens", "top_p")
ARGUMENT_WORDS = ("options", "enum", "optional", "example")
"""Keys that an argument has in other tools."""

MESSAGE_KEYS = (
    *("system", "system_prompt", "system_message", "user", "assistant"),
    *("attachments", "attachment", "attach", "files", "file", "documents", "document", "resources", "resource"),
    *("images", "image", "links", "link", "audio"),
)
"""Keys that other tools have at the top of a file, for what is a message here."""


def meant_key(name: str, known: Collection[str]) -> tuple[str | None, bool]:
    """The key that `name` most likely stands for, and whether `name` is a misspelling of that key and of no other."""
    word = re.sub(r"[-\s]", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[:80].strip())).lower()
    if word in known:
        return word, True
    for key in known:
        if word in _KEYS.get(key, "").split():
            return key, False
    if word.startswith("not_"):  # or `not_equals` would be taken for its opposite
        known = [key for key in known if key.startswith("not_")]
    near = near_keys(word, tuple(known))
    if not near:
        return None, False
    # `subtitle` is near a key, but says something else.
    return near[0], len(near) == 1 and abs(len(word) - len(near[0])) <= 1 and word[0] == near[0][0]


@lru_cache(maxsize=1024)
def near_keys(word: str, known: tuple[str, ...]) -> tuple[str, ...]:
    """The two keys, at most, that `word` may be a slip of the fingers for. The nearer comes first."""
    return tuple(difflib.get_close_matches(word, known, n=2, cutoff=0.74))


def advice_on(known: Collection[str]) -> str:
    """What to say of a key that promptc has no word for, among the keys that are `known` where it stands."""
    advice = f"The keys here are {listed(known, 'and')}."
    if "rules" in known:
        advice += " A value for templates to use goes under `variables`, as in `variables: {company: Acme}`."
    elif "meta" in known:
        advice += " Notes of your own go under `meta`, as in `meta: {owner: Support}`. The app chooses the model."
    return advice
