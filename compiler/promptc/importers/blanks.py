"""The blanks that a text states, where no template language rules over it: a cell, a Markdown file, a JSON string.

What only looks like a blank, such as `[Name]`, stays text here. `lookalikes` offers it to the person.
"""

import re
from contextlib import suppress

from promptc_runtime.words import quoted

from ..compile import placeholders
from ..compile.placeholders import Code
from .chat import split_at_tags
from .declarations import declare, values
from .definition import Definition, Unreadable, fill, refuse_too_long
from .parsing import load_json

_NAME = r"[^\s\d!-/:-@\[-^`{-~][^{}\[\]<>:|=;$`#@*%!\"\\\n]{0,80}+"
_FIELD_TYPES = "textarea|text|select|number|checkbox|datetime-local|date|color|email|month|range|tel|time|url|map"
_PROPERTY = re.compile(r""": *(\w+)(?: *= *("(?:[^"\\]|\\.)*+"|'[^'\n]*+'|\[[^\]]*+\]|[^:{}]*+))? *""")
_BLANK = re.compile(  # `re` is several times quicker if each alternative starts with a plain sign
    rf"\$\{{(?P<dollar>[^{{}}:\n]{{1,80}})(?::(?P<default>[^{{}}]*+))?\}}"
    rf"|\{{(?<!\$.)\{{ *+(?P<typed>{_NAME})"
    rf"(?:\| *(?:type=)?(?P<type>{_FIELD_TYPES}) *(?P<properties>(?:{_PROPERTY.pattern})*+)"
    rf"|:(?P<options>[^{{}}|\n]++(?:\|[^{{}}|\n]++)+))\}}\}}"
    rf"|\{{\{{ *+(?P<sign>\$?)(?P<plain>[^\s{{}}]{{1,80}}+) *\}}\}}"
)
_TAG = re.compile(r"\{\{[^{}\n]{1,80}\}\}|\{%[^{}\n]{1,80}%\}")
_FOREIGN_BLOCK = re.compile(r"\{\{-? *+(?:#\w|(?:if|range|with) )")
_FROM_THE_APP = re.compile(
    r"(?i:current_(?:user|datetime|time|timezone|weekday)|iso_datetime)|CLIPBOARD|USER_(?:NAME|EMAIL|LANGUAGE|LOCATION)"
)
"""What Open WebUI and LibreChat fill in themselves."""
_NOT_A_NAME = re.compile(r"""[=;$`#@\[\]<>|*%!"\\]| \+ |\w\(|^[\W\d]*$""")


def add(definition: Definition, role: str, text: str, *, is_form: bool = False) -> None:
    """Add a message. In a text that `is_form`, as a library's row is, `${name}` is a blank too."""
    refuse_too_long(text)
    for part_role, part in split_at_tags(role, text):
        blanks = _Blanks(definition, part, is_form)
        definition.add(part_role, fill(part, _BLANK, blanks.replace), part)
        blanks.note_other_tags(part)


class _Blanks:
    def __init__(self, definition: Definition, text: str, is_form: bool) -> None:
        self.definition, self.is_form, self.code = definition, is_form, Code(text)
        self._has_blocks = _FOREIGN_BLOCK.search(text)
        self._replaced: set[int] = set()
        """Where each blank ends."""

    def replace(self, match: re.Match[str]) -> str | None:
        if tag := self._tag_for(match):
            self._replaced.add(match.end())
        return tag

    def note_other_tags(self, text: str) -> None:
        """Name the first tag that is sent as it stands, and that `lookalikes` does not offer either."""
        for tag in _TAG.finditer(text):
            if not (tag.end() in self._replaced or self.code.around(tag.start()) or placeholders.find(tag[0])):
                self.definition.note(f"{quoted(tag[0])} is sent as it stands. If it is meant as a blank, make it one.")
                return

    def _tag_for(self, match: re.Match[str]) -> str | None:
        if match["plain"]:
            return self._plain(match["plain"], match)
        if match["typed"]:
            return self._typed(match["typed"].strip(), match)
        if self.is_form:
            return self._dollar(match["dollar"].strip(), match)
        return None

    def _plain(self, key: str, match: re.Match[str]) -> str | None:
        if not key.isidentifier() or (self._has_blocks and (match["sign"] or key in ("else", "end", "this"))):
            return None
        if self.is_form and key.lower() == "current_date" and key not in self.definition.arguments:
            self.definition.note(f"{quoted(match[0])} is now `today`, which needs no filling in.")
            return "{{ today }}"
        if self.is_form and _FROM_THE_APP.fullmatch(key):
            self.definition.note(f"{quoted(match[0])} is now asked for, though some apps fill it in themselves.")
        return self.definition.placeholder(key)

    def _typed(self, key: str, match: re.Match[str]) -> str | None:
        """LibreChat's `{{tone:dry|warm}}`, and Open WebUI's `{{tone | select:options=["dry"]:required}}`."""
        if self.code.around(match.start()) and match["type"] in ("date", "number", "url") and not match["properties"]:
            return None  # a filter in a sample of a web page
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
        if default is None and self.code.around(match.start()) and key not in self.definition.arguments:
            return None  # a program's variable looks the same, so the person is asked
        if default is not None:
            _set_default(self.definition, key, default)
        return self.definition.placeholder(key)


def _property(typed: str) -> object:
    with suppress(Unreadable):
        return load_json(typed)
    if typed.startswith("["):
        return [item.strip(" \"'") for item in typed[1:-1].split(",")]
    return typed.strip(" \"'") or "true"


def _is_of_a_program(key: str, default: str, is_in_code: bool) -> bool:
    """A shell has `${PORT:-80}`, and JavaScript `${user.id}`."""
    has_operator = default.startswith(("-", "=", "?", "+"))
    if is_in_code:
        return has_operator or bool(re.search(r"[^\w -]", key))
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
