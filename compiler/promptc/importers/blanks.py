"""The blanks in a text that no template language rules over: a cell, a Markdown file, a plain JSON string."""

import re
import unicodedata
from contextlib import suppress
from functools import cached_property

from promptc_runtime.words import listed, quoted

from .chat import split_at_tags
from .declarations import declare, values
from .definition import Definition, Unreadable, fill, refuse_too_long
from .parsing import load_json
from .prose import Code

GUESSED = "Taken as blanks to fill in"

_LETTER = r"[^\s!-/:-@\[-^`{-~]"
"""Not `\\w`, which lacks the vowel signs of Hindi and Thai."""
WORDS = rf"[^\W\d_](?:{_LETTER}|[ '/&-]){{0,60}}+(?:(?<=[Nn]o)\.|(?<=[Nn]r)\.|(?<= )#)?"
_FIELD_TYPES = "textarea|text|select|number|checkbox|datetime-local|date|color|email|month|range|tel|time|url|map"
_PROPERTY = re.compile(r""": *(\w+)(?: *= *("(?:[^"\\]|\\.)*+"|'[^'\n]*+'|\[[^\]]*+\]|[^:{}]*+))? *""")
_NO_CODE_BEFORE = r"(?<![A-Za-z0-9_$\\!^{}\[\]].)"
"""Follows a first bracket, and rules out `items[index]`, `\\frac{one}` and the like."""
_BLANK = re.compile(  # `re` is several times quicker if each alternative starts with a plain sign
    rf"\$\{{(?P<dollar>[^{{}}:\n]{{1,80}})(?::(?P<default>[^{{}}]*+))?\}}"
    rf"|\{{(?<!\$.)\{{ *+(?P<typed>{WORDS})"
    rf"(?:\| *(?:type=)?(?P<type>{_FIELD_TYPES}) *(?P<properties>(?:{_PROPERTY.pattern})*+)"
    rf"|:(?P<options>[^{{}}|\n]++(?:\|[^{{}}|\n]++)+))\}}\}}"
    rf"|\{{\{{ *+(?P<sign>\$?)(?P<plain>[^\W\d]{_LETTER}*+) *\}}\}}"
    rf"|\{{{_NO_CODE_BEFORE}(?:\{{ *+(?P<double>{WORDS})\}}\}}| ?(?P<single>{WORDS})\}})"
    rf"|\[{_NO_CODE_BEFORE}(?:\[(?P<wiki>{WORDS})\]\]|(?P<square>{WORDS})\](?![(\[]))"
)
NO_BLANK = re.compile(
    r"(?i)\W*(?:[a-z]|[ivx]+|sic|citation needed|emphasis \w+|ibid|done|(?:source|doc(?:ument)?|ref|note) ?\d+"
    r"|.*\b(?:1[5-9]|20)\d\d[a-z]?|.* et al\b.*)\W*"
)
"""Citations, editors' remarks and tick boxes."""
_SPEAKS_OF_SIGNS = re.compile(r"(?i)\b(?:brackets?|braces?|placeholders?|markers?|tokens?|tags? (?:it|them|as)|cite)\b")
_ANSWER_FORMAT = re.compile(r"(?im)\b(?:format|structure|template|layout)\b[^\n.]{0,40}:[*\s]*$")
_ASKS = re.compile(r"(?i)^(?:insert|enter|paste|add|type) (?:(?:the|an?|your) )?|(?:^| )(?:goes )?here$")
_FOREIGN_BLOCK = re.compile(r"\{\{-? *+(?:#\w|(?:if|range|with) )")
_FROM_THE_APP = re.compile(
    r"(?i:current_(?:user|datetime|time|timezone|weekday)|iso_datetime)|CLIPBOARD|USER_(?:NAME|EMAIL|LANGUAGE|LOCATION)"
)
"""What Open WebUI and LibreChat fill in themselves."""
_NOT_A_NAME = re.compile(r"""[=;$`#@\[\]<>|*%!"\\]| \+ |\w\(|^\W*$""")


def add(definition: Definition, role: str, text: str, *, is_form: bool = False) -> None:
    """In a text that `is_form`, written for a person to fill in, `${name}`, `[Name]` and `{Name}` are blanks too."""
    refuse_too_long(text)
    for part_role, part in split_at_tags(role, text):
        blanks = _Blanks(definition, part, is_form)
        definition.add(part_role, fill(part, _BLANK, blanks.replace), part)
        if blanks.guessed:
            definition.note(f"{GUESSED}: {listed(blanks.guessed, 'and')}.")


class _Blanks:
    def __init__(self, definition: Definition, text: str, is_form: bool) -> None:
        self.definition, self.text, self.is_form, self.code = definition, text, is_form, Code(text)
        self.guessed: dict[str, None] = {}
        self._has_blocks = _FOREIGN_BLOCK.search(text)

    @cached_property
    def _stated(self) -> set[str]:
        names = (match["plain"] or match["typed"] or match["dollar"] for match in _BLANK.finditer(self.text))
        return {name.casefold() for name in names if name}

    @cached_property
    def _answer_format(self) -> re.Match[str] | None:
        return _ANSWER_FORMAT.search(self.text)

    @cached_property
    def _labels(self) -> set[str]:
        """Those of `[/closing]` tags and of links' definitions."""
        return {*re.findall(r"\[/([^\[\]\n]{1,61})\]", self.text), *re.findall(r"(?m)^\[(.{1,61}?)\]:", self.text)}

    def replace(self, match: re.Match[str]) -> str | None:
        if match["plain"]:
            return self._plain(match["plain"], match)
        if match["typed"]:
            return self._typed(match["typed"].strip(), match)
        if not self.is_form:
            return None
        return self._dollar(match["dollar"].strip(), match) if match["dollar"] else self._guess(match)

    def _plain(self, key: str, match: re.Match[str]) -> str | None:
        if not key.isidentifier() or (self._has_blocks and (match["sign"] or key in ("else", "end", "this"))):
            return None
        if self.is_form and key.lower() == "current_date" and key not in self.definition.arguments:
            self.definition.note(f"{quoted(match[0])} is now `today`, which needs no filling in.")
            return "{{ today }}"
        if self.is_form and _FROM_THE_APP.fullmatch(key):
            self.definition.note(f"{quoted(match[0])} is now an argument, though some apps fill it in themselves.")
        return self.definition.placeholder(key)

    def _typed(self, key: str, match: re.Match[str]) -> str | None:
        """LibreChat's `{{tone:dry|warm}}`, and Open WebUI's `{{tone | select:options=["dry"]:required}}`."""
        if self.code.around(match.start()) and match["type"] in ("date", "number", "url") and not match["properties"]:
            return None  # a filter in a sample of a web page
        if key not in self.definition.arguments:
            self.definition.inferred.add(key)
        if match["options"]:
            declare(self.definition, key, {"choices": [option.strip() for option in match["options"].split("|")]})
        elif match["properties"] or key not in self.definition.arguments:
            said = {name: _property(value) for name, value in _PROPERTY.findall(match["properties"])}
            details = {"required": "false", **said, "description": said.get("label") or said.get("placeholder")}
            declare(self.definition, key, details | {"type": match["type"]})
        return self.definition.placeholder(key)

    def _dollar(self, key: str, match: re.Match[str]) -> str | None:
        default = match["default"]
        if _NOT_A_NAME.search(key) or _is_of_a_program(key, default or "", bool(self.code.around(match.start()))):
            return None
        if default is not None:
            _set_default(self.definition, key, default)
        return self.definition.placeholder(key)

    def _guess(self, match: re.Match[str]) -> str | None:
        words = (match["double"] or match["single"] or match["wiki"] or match["square"]).strip()
        name = _ASKS.sub("", words)
        is_letter = match["single"] and len(words) == 1
        if not name or (NO_BLANK.fullmatch(words) and not is_letter) or len(name.split()) > 6 or words in self._labels:
            return None
        if any(unicodedata.category(sign)[0] not in "LMN" for sign in name if not sign.isascii() and sign != "’"):
            return None
        if not (name != words or self._stands_as_a_blank(match, words)):
            return None
        key = name if name.isidentifier() and name[0].islower() else name.lower()
        key = next((other for other in _spellings(key) if other in self.definition.arguments), key)
        if key not in self.definition.arguments:
            self.definition.inferred.add(key)
        argument = self.definition.argument(key)
        argument.description = argument.description or (name if name.istitle() else "")
        self.guessed[match[0]] = None
        return self.definition.placeholder(key)

    def _stands_as_a_blank(self, match: re.Match[str], words: str) -> bool:
        start, end = match.span()
        above, _, before = self.text[max(0, start - 200) : start].rpartition("\n")
        after, _, below = self.text[end : end + 200].partition("\n")
        if sample := self.code.around(start):
            return len(sample[0]) < 100 and sample[0].strip("`~ \n").split("\n")[-1] == match[0] and "\n" in sample[0]
        if _SPEAKS_OF_SIGNS.search(re.split(r"[.!?] ", before)[-1]) or words == "like this":
            return False
        if self._answer_format and self._answer_format.end() <= start:  # the model fills those in
            return False
        is_alone = not (before + after).strip(" #*:")
        if match["square"] and is_alone and below.strip() and not above.rstrip().endswith(":"):  # a section's label
            return False
        # Whoever writes `{{name}}` mostly means something else by other brackets.
        return (
            not self._stated
            or bool(match["double"])
            or (words == words.title() and words.casefold() not in self._stated)
        )


def _spellings(key: str) -> tuple[str, ...]:
    return key, key.replace("_", " "), key.replace(" ", "_")


def _property(typed: str) -> object:
    with suppress(Unreadable):
        return load_json(typed)
    if typed.startswith("["):
        return [item.strip(" \"'") for item in typed[1:-1].split(",")]
    return typed.strip(" \"'") or "true"


def _is_of_a_program(key: str, default: str, is_in_code: bool) -> bool:
    """A shell has `${PORT:-80}` and `${1}`, and JavaScript `${user.id}`."""
    has_operator = default.startswith(("-", "=", "?", "+"))
    if is_in_code:
        return has_operator or key.isdigit() or bool(re.search(r"[^\w -]", key))
    return has_operator and key.isupper()


def _set_default(definition: Definition, key: str, default: str) -> None:
    if default and not values(definition, {key: default}):  # it is not to be copied, so people must give one
        return
    argument = definition.argument(key)
    argument.required = False
    if argument.default is None:
        argument.default = default or None
    elif default and default != argument.default:
        definition.note(f"{quoted(key)} also has the default {quoted(default)}. The first is used everywhere.")
