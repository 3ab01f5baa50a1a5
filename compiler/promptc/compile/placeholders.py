"""Finds what looks like a blank in prose, such as `{name}`, `[Order number]` or `*|NAME|*`.

Only the form is judged here. Whether one was meant as a blank is for the caller to know, or to ask.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Literal, NamedTuple

from ..format.names import argument_name_from

Style = Literal["tag", "braces", "merge", "square", "angle", "guillemets", "other", "gap"]
"""A `tag` is our own `{{ name }}`, a `merge` is a mailing tool's `*|NAME|*`, and a `gap` is `XXX` or `___`."""

_MARKS: list[tuple[str, str, Style]] = [
    ("{{", "}}", "tag"),
    ("{ {", "} }", "braces"),
    ("{ {", "}}", "braces"),
    ("{!", "}", "merge"),
    ("{", "}", "braces"),
    ("${", "}", "braces"),
    ("｛｛", "｝｝", "merge"),
    ("｛", "｝", "merge"),
    ("*|", "|*", "merge"),
    ("%%", "%%", "merge"),
    ("[[", "]]", "square"),
    ("[", "]", "square"),
    ("［", "］", "square"),
    ("【", "】", "square"),
    ("<<", ">>", "angle"),
    ("<", ">", "angle"),
    ("«", "»", "guillemets"),
    ("((", "))", "other"),
    ("%(", ")s", "other"),
    ("%", "%", "other"),
]
"""What opens and closes each form. The first that fits counts."""

_MAY_BE_PADDED = ("{", "${", "｛", "[", "((")
_LETTER = r"[^\s!-/:-@\[-^`{-~｝］】»]"  # not `\w`, which lacks the vowel signs of Hindi and Thai
_WORDS = rf"[^\W\d](?:{_LETTER}|[ '/&-]){{0,60}}?(?:(?<=[Nn][or])\.|(?<= )#)?"
_FIRST_SIGN = re.compile(r"\{|｛|\[|［|【|\$|<|%|«|\*\||\(\(|XXX|___")
_CODE = re.compile(r"(?m)^[ \t]*(`{3,}(?!.*`)|~{3,}).*(?s:.*?)(?:^[ \t]*\1[`~]*[ \t]*$|\Z)|`[^`\n]+`")
_CLOSING_TAG = re.compile(r"[<\[]/([^<>\[\]\n]{1,61})[>\]]")
_END_OF_A_FORMULA = re.compile(r"(?:\\\w+\*?|[\^_}])\Z")
_REMARK = re.compile(
    r"(?i)[a-z]|[ivx]+|sic|citation needed|emphasis \w+|ibid|(?:source|doc(?:ument)?|ref|note) ?\d+"
    r"|.*\b(?:1[5-9]|20)\d\d[a-z]?|.* et al\b.*"
)
"""Between square brackets, these are tick boxes, citations and editors' remarks."""
_INSTRUCTION = re.compile(r"(?i)^(?:insert|enter|paste) (?:(?:the|an?|your) )?| (?:goes )?here$")


@cache
def _forms(sign: str) -> list[tuple[re.Pattern[str], Style]]:
    """The forms that can start with this sign."""
    forms = []
    for opener, closer, style in _MARKS:
        if opener.startswith(sign):
            padding = r"[^\S\n]*" if opener.startswith(_MAY_BE_PADDED) else ""
            forms.append((re.compile(f"{re.escape(opener)}{padding}({_WORDS}){padding}{re.escape(closer)}"), style))
    if sign == "{":  # a help desk's field, such as `{{ticket.requester.name}}`
        forms.append((re.compile(r"\{\{ *([^\W\d]\w{0,40}(?:\.\w{1,40}){1,5}) *\}\}"), "tag"))
    if sign == "$":
        forms.append((re.compile(r"\$([^\W\d]\w*)"), "other"))
    if sign in ("XXX", "___"):
        forms.append((re.compile(r"(?<= )(X{3,5}|_{3,60})(?![\w-])"), "gap"))
    return forms


class Placeholder(NamedTuple):
    start: int
    end: int
    words: str
    """What stands between the marks."""
    style: Style
    is_in_code: bool = False
    """Whether it is part of a code sample or a LaTeX formula."""

    @property
    def is_weak(self) -> bool:
        """Whether ordinary text often has this form, as it has `[Summary]` and `<name>`."""
        if self.style == "square":
            return not self.words.isupper()
        return self.style not in ("tag", "braces", "merge")


def find(text: str) -> list[Placeholder]:
    """Every placeholder in plain text, in order."""
    return find_between(text, [(0, len(text))])


def find_between(text: str, stretches: list[tuple[int, int]]) -> list[Placeholder]:
    """Those in some stretches of the text, such as a template's text outside its tags."""
    search = _Search(text)
    return [placeholder for start, end in stretches for placeholder in search.between(start, end)]


def name_for(words: str) -> str:
    """The argument name for a placeholder's words: `order_id` for `Insert Order ID here` or `orderId`."""
    words = _INSTRUCTION.sub("", words) or words
    words = words.replace("'s", "").replace("’s", "")
    return argument_name_from(_split_at_capitals(words)).lower()


def spellings(words: str) -> list[str]:
    """The names that differ from a placeholder's words only in capitals and separators."""
    joined = words.replace(" ", "_").replace("-", "_")
    return list(dict.fromkeys((words, joined, joined.lower(), _split_at_capitals(joined).lower())))


def _split_at_capitals(words: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", words)


class Code:
    """The code samples of a Markdown text: fenced blocks and inline code. A block's first group is its fence."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _samples(self) -> list[re.Match[str]]:
        return list(_CODE.finditer(self._text))

    @property
    def blocks(self) -> list[re.Match[str]]:
        return [sample for sample in self._samples if sample[1]]

    def around(self, offset: int) -> re.Match[str] | None:
        index = bisect_right(self._samples, offset, key=re.Match.start) - 1
        return self._samples[index] if index >= 0 and offset < self._samples[index].end() else None

    def outside(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """The matches that are in no sample."""
        return [match for match in pattern.finditer(self._text) if not self.around(match.start())]

    def kind(self, offset: int) -> Literal["block", "inline", ""]:
        sample = self.around(offset)
        return "" if not sample else "block" if sample[1] else "inline"


class _Search:
    def __init__(self, text: str) -> None:
        self.text, self.code = text, Code(text)

    def between(self, start: int, end: int) -> Iterator[Placeholder]:
        position = start
        while sign := _FIRST_SIGN.search(self.text, position, end):
            found = self._form_at(sign, end)
            position = found.end if found else sign.start() + 1
            if found and _are_words(found.words) and not self._is_other_notation(found):
                yield found._replace(is_in_code=self._is_in_code(found))

    def _form_at(self, sign: re.Match[str], end: int) -> Placeholder | None:
        for pattern, style in _forms(sign[0]):
            if match := pattern.match(self.text, sign.start(), end):
                has_extra = sign[0] == "{" and style == "braces" and self._has_extra_brace(match, end)
                return Placeholder(sign.start(), match.end() + has_extra, match[1].strip(), style)
        return None

    def _has_extra_brace(self, match: re.Match[str], end: int) -> bool:
        """As `{name}}` has, unless that brace closes some JSON round it."""
        if not self.text.startswith("}", match.end(), end):
            return False
        before = self.text[max(0, match.start() - 2000) : match.start()]
        return before.count("{") <= before.count("}")

    def _is_other_notation(self, found: Placeholder) -> bool:
        """Markup that has its closing tag, a link, an index as in `items[first]`, or a citation."""
        if found.style in ("square", "angle") and found.words in self._closed_tags:
            return True
        if found.style != "square":
            return False
        before = self.text[max(0, found.start - 1) : found.start]
        is_index = before.isascii() and (before.isalnum() or before in ("_", "]"))
        is_link = self.text.startswith(("(", "["), found.end)
        return is_index or is_link or bool(_REMARK.fullmatch(found.words))

    def _is_in_code(self, found: Placeholder) -> bool:
        if found.style == "braces" and _END_OF_A_FORMULA.search(self.text, max(0, found.start - 40), found.start):
            return True
        if not (sample := self.code.around(found.start)):
            return False
        # A fence round a placeholder alone only marks where pasted text goes.
        lines = sample[0].split("\n") if len(sample[0]) < 200 else []
        return [line.strip() for line in lines[1:-1]] != [self.text[found.start : found.end]]

    @cached_property
    def _closed_tags(self) -> set[str]:
        return set(_CLOSING_TAG.findall(self.text))


def _are_words(words: str) -> bool:
    """Outside ASCII, the pattern also lets punctuation and symbols through."""
    return all(sign.isascii() or sign == "’" or unicodedata.category(sign)[0] in "LMN" for sign in words)
