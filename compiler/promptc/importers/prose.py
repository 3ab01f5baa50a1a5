"""What can be told from a prompt's own text: whether it is prose, its title, and a sentence that describes it."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from ..compile.placeholders import Code

SPEAKS_TO_THE_MODEL = re.compile(r"(?i)\W*(?:you are|act as|your (?:task|job|role)|i want you)\b")

_NOT_A_SENTENCE = re.compile(r"[#|<`~]|\W*$|\W*[\w ]{1,30}:\W*$|\W*\{\{[^{}]*\}\}\W*$")
_TAG = re.compile(r"""\{% if \w+ %\}\{\{ '.*|\{%.*?%\}|\{#.*?#\}|\{\{ ["'].*?\}\}""", re.DOTALL)
_PLACEHOLDER = re.compile(r"\{\{+ *([^{}|]*?) *(?:\|[^{}]*)?\}\}+")
_LONGEST = 160


def is_prose(value: object) -> bool:
    """Whether it reads as a sentence, as against a label, a category, a path or a shell command."""
    head = value[:2000].strip() if isinstance(value, str) else ""
    unspaced = sum(1 for letter in head if "\u0e00" <= letter < "\uac00")  # Thai, Chinese and Japanese have no spaces
    words = len(head.split()) + unspaced // 3
    is_closed = head.endswith((".", "?", "!", ":", "}", "。"))
    return (words > 1 and is_closed) or (words > 8 and not head[0].islower()) or words > 25


def is_setting(value: str) -> bool:
    """Such as `root`, `main.html` or `> `, under a key that a prompt may have too."""
    return bool(re.fullmatch(r"[\W\d]*|[a-z\d_./:@~-]*[a-z\d/]", value[:200].strip()))


def split_at(cuts: Sequence[re.Match[str]], text: str) -> Iterator[tuple[re.Match[str] | None, str]]:
    """The stretches of text round these matches, each after the match that comes before it."""
    before, start = None, 0
    for cut in cuts:
        yield before, text[start : cut.start()]
        before, start = cut, cut.end()
    yield before, text[start:]


def without_blank_ends(text: str) -> str:
    """A message, less the blank lines that set it off from the markers round it."""
    start, end = len(text) - len(text.lstrip()), text.find("\n", len(text.rstrip()))
    return text[text.rfind("\n", 0, start) + 1 : len(text) if end < 0 else end]


def heading(text: str) -> str:
    """The title of a document that starts with its only top heading."""
    match = re.match(r"\s*# +(.{1,100})\n", text)
    if not match or "{" in match[1] or "$" in match[1]:
        return ""
    code = Code(text)
    others = (other for other in re.compile(r"(?m)^# ").finditer(text, match.end()) if not code.kind(other.start()))
    return "" if any(others) else match[1].strip(" #*")


def first_sentence(template: str) -> str:
    text = _TAG.sub("", template[:2000])
    prose = "".join(part for _, part in split_at(Code(text).blocks, text))
    lines = (line.strip() for line in prose.split("\n"))
    line = next((line for line in lines if not _NOT_A_SENTENCE.match(line)), "")
    plain = _PLACEHOLDER.sub(r"<\1>", line[: 2 * _LONGEST]).replace("**", "").lstrip("-*> ")
    plain = "".join(c if c.isprintable() else " " for c in plain) if not plain.isprintable() else plain
    sentence = re.split(r"(?<=\w\w[.!?]) (?![a-z])|(?<=[。！？])", plain, maxsplit=1)[0].strip()
    if len(sentence) <= _LONGEST:
        return re.sub(":$", "...", sentence)
    return textwrap.wrap(sentence, _LONGEST - 3, break_on_hyphens=False)[0] + "..."
