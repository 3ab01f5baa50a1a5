"""The words that people bring from other tools, and promptc's word for each."""

import difflib
import re
from collections.abc import Collection
from functools import lru_cache

_KEYS = {
    "arguments": "args params parameters inputs input fields blanks placeholders values questions",
    "template": "prompt text content body message instructions wording",
    "description": "desc summary help hint question",
    "type": "kind",
    "choices": "enum options values dropdown",
    "examples": "tests",
    "equals": "expected",
    "user": "human text prompt template",
    "assistant": "ai bot model",
    "system": "system_prompt developer instructions",
    "default": "default_value preselected initial standard fallback",
    "required": "mandatory",
    "for": "for_each foreach each loop repeat",
    "contains": "includes expect",
    "resource": "file files document attachment attachments attach pdf doc docx word",
    "image": "picture photo screenshot",
    "file": "path",
    "uri": "url href",
    "link": "url website",
    "when": "if condition",
    "variables": "vars",
    "title": "label",
    "tags": "keywords categories",
    "meta": "metadata _meta",
    "mime_type": "mime",
}
"""Each key, and the words that people try for it."""

VALUES = {
    **dict.fromkeys(("string", "str", "textarea", "paragraph"), "text"),
    **dict.fromkeys(
        ("int", "integer", "float", "decimal", "double", "numeric", "amount", "price", "currency", "money", "percent"),
        "number",
    ),
    **dict.fromkeys(("bool", "yes/no", "yes or no", "yesno", "true/false", "checkbox"), "boolean"),
    "array": "list",
    **dict.fromkeys(("required", "mandatory"), "yes"),
    "optional": "no",
    **dict.fromkeys(("system", "developer"), "system"),
    "human": "user",
    **dict.fromkeys(("model", "ai", "bot"), "assistant"),
}
"""Words that people try for a type, a flag or a role, and what each stands for."""

MENU_WORDS = ("enum", "select", "choice", "choices", "dropdown", "drop-down", "menu", "option", "options", "radio")
MODEL_KEYS = ("model", "temperature", "max_tokens", "top_p")
STATUS_KEYS = ("status", "hidden", "disabled", "enabled", "active", "published")
ARGUMENT_WORDS = ("options", "enum", "optional", "example")
"""Keys that an argument has in other tools."""

MESSAGE_KEYS = {
    **dict.fromkeys(("system", "system_prompt", "system_message"), "system"),
    **dict.fromkeys(("attachments", "attachment", "attach", "files", "file", "documents", "document"), "resource"),
    **dict.fromkeys(("resources", "resource"), "resource"),
    **dict.fromkeys(("images", "image"), "image"),
    **dict.fromkeys(("links", "link"), "link"),
    "audio": "audio",
    **dict.fromkeys(("template", "prompt", "user"), "user"),
    "assistant": "assistant",
}
"""Keys at the top of a file that stand for a message, and its kind."""

_ADVICE = [
    (("name",), "required", "An argument's name is the key that it stands under. `title` gives it a label."),
    (("multiple", "multiselect", "multi"), "choices", "With `type: list`, people may pick several of the choices."),
    (
        ("min", "max", "minimum", "maximum", "range", "max_length"),
        "choices",
        "Say the limit in the `description`, or list what is allowed under `choices`.",
    ),
    (STATUS_KEYS, "draft", "`draft: yes` keeps a prompt out of the menu."),
    (("template", "messages"), "rules", "This file holds only the settings. Each prompt has a file of its own."),
    (("config", *MODEL_KEYS), "template", "The client chooses the model and its settings."),
]
"""Unknown keys, a known one that tells which group they stand in, and what to say."""


def meant_key(name: str, known: Collection[str]) -> tuple[str | None, bool]:
    """The key that `name` most likely stands for, and whether no other comes near."""
    word = re.sub(r"[-\s]", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[:80].strip())).lower()
    for key in known:
        if word == key or word in _KEYS.get(key, "").split():
            return key, word != "vars"  # it may as well mean `arguments`
    if word.startswith("not_"):  # or `not_equals` would be taken for its opposite
        known = [key for key in known if key.startswith("not_")]
    near = near_keys(word, tuple(known))
    if not near:
        return None, False
    # `subtitle` is near a key, but says something else.
    return near[0], len(near) == 1 and abs(len(word) - len(near[0])) <= 2 and word[0] == near[0][0]


@lru_cache(maxsize=1024)
def near_keys(word: str, known: tuple[str, ...]) -> tuple[str, ...]:
    """The two keys, at most, that `word` may be a slip of the fingers for. The nearer comes first."""
    return tuple(difflib.get_close_matches(word, known, n=2, cutoff=0.74))


def advice_on(name: str, known: Collection[str]) -> str:
    """For a key that promptc has no word for, among the keys that are `known` where it stands."""
    return next((advice for names, beside, advice in _ADVICE if name in names and beside in known), "")
