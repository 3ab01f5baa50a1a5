"""The names of prompts and of arguments."""

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from promptc_runtime.words import quoted, without_accents

from ..diagnostics import MOST_PER_FILE, Edit, Findings, Fix, Span
from ..source.nodes import Map

TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm")
"""How the name of a table's file ends."""

RESERVED = frozenset(
    {"true", "false", "none", "True", "False", "None", "not", "self", "loop", "caller", "varargs", "kwargs"}
)

_LONGEST_NAME = 255
_LONGEST_MADE_NAME = 64
_LATIN = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})
"""The small Latin letters that are not another letter with an accent."""

TAG = re.compile(r"\{\{[^{}\n]*\}\}|\{%[^{}\n]*%\}|\bwhen:.*")


@lru_cache(maxsize=1024)
def _is_name_character(character: str) -> bool:
    return character in "_-." or unicodedata.category(character) in ("Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Nd")


def name_from_path(path: str) -> str:
    stem = re.sub(r"(?i)\.ya?ml(\.\w+|\s+)?$|/$", "", path)
    return re.sub(r"\s+", "-", posixpath.basename(stem).strip())


def is_prompt_name(name: str) -> bool:
    return 0 < len(name) <= _LONGEST_NAME and all(map(_is_name_character, name))


def prompt_name_from(text: str) -> str:
    """A valid prompt name that is close to `text`, in the same script."""
    kept = "".join(c if _is_name_character(c) else " " for c in unicodedata.normalize("NFC", text)[:_LONGEST_NAME])
    return re.sub(r"[\s-]*\s[\s-]*", "-", kept.strip(" ._-")) or "prompt"


def name_from_title(title: str) -> str:
    """A name that every app shows unchanged: the title's words, in the letters A to Z.

    A short code stands for the words of another script, so that different titles get different names.
    """
    plain = without_accents(title.lower()).translate(_LATIN).replace("'", "").replace("’", "")
    name = "-".join(re.findall(r"[a-z0-9_]+", plain))
    if len(name) > _LONGEST_MADE_NAME:
        name = name[:_LONGEST_MADE_NAME].rsplit("-", 1)[0]
    name = name.strip("_-") or "prompt"
    if any(letter.isalnum() and not letter.isascii() for letter in plain):
        name += "-" + hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:6]
    return name


def is_argument_name(name: str) -> bool:
    return name.isidentifier() and name == unicodedata.normalize("NFKC", name) and name not in RESERVED


def argument_name_from(text: str) -> str:
    """A valid argument name that is close to `text`."""
    kept = "".join(c if f"a{c}".isidentifier() else " " for c in unicodedata.normalize("NFKC", text))
    name = "_".join(kept.split()) or "value"
    return name if is_argument_name(name) else f"{name}_value" if name in RESERVED else f"value_{name}"


def in_vs_code(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "_", name)


def check_prompt_name(found: Findings, name: str, span: Span, *, is_typed: bool) -> None:
    if not is_prompt_name(name):
        better = prompt_name_from(name)
        help = "A name holds letters, digits, `_`, `-` and `.`."
        if not is_typed:
            help += f" Rename the file, or add the line `name: {better}`."
        fix = span.fix(f"Write `{better}`", better, sure=False) if is_typed else None
        found.error("bad-name", span, f"{quoted(name) if name else 'Nothing'} cannot be a prompt's name.", help, fix)
    elif in_vs_code(name) != name:
        message = f"VS Code shows the name {quoted(name)} as {quoted(in_vs_code(name))}."
        help = "If your team uses VS Code, give a `name` in the letters A to Z, and put this one in `title`."
        found.warning("mangled-name", span, message, help)


def check_argument_names(found: Findings, root: Map, key: str, taken: Collection[str] = ()) -> list[str]:
    """Report the keys under `key` that no template could write, and return them."""
    names = root.names(key)
    bad = [name for name in names if not is_argument_name(name)]
    what = "an argument's" if key == "arguments" else "a variable's"
    for name in bad[:MOST_PER_FILE]:
        better, span = argument_name_from(name), root.key_at(key, name).span
        why = (
            "Templates keep this word for themselves." if name in RESERVED else "A name holds letters, digits and `_`."
        )
        fix = None
        if better not in (*names, *taken):
            fix = Fix(f"Call it `{better}`", (Edit(span.start, span.end, better), *_uses(root, name, better)))
        found.error("bad-argument-name", span, f"{quoted(name)} cannot be {what} name.", why, fix)
    return bad


def _uses(root: Map, name: str, better: str) -> list[Edit]:
    """Edits that rename an argument in this file's tags and examples."""
    word = re.compile(rf"""(?<![\w"'-]){re.escape(name)}(?![\w-])""")
    edits = []
    for texts in filter(None, (root.child("template"), root.child("messages"))):
        for tag in TAG.finditer(root.source.text, texts.start, texts.end):
            edits += [Edit(*use.span(), better) for use in word.finditer(root.source.text, *tag.span()) if name]
    for example in getattr(root.child("examples"), "items", ()):
        if isinstance(values := example.child("arguments"), Map) and name in values.pairs:
            edits.append(Edit(values.pairs[name][0].start, values.pairs[name][0].end, better))
    return edits
