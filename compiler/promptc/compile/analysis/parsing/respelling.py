"""Mends how a tag's keywords and braces are spelt. Its names, its numbers and their order stay as they are."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from jinja2 import TemplateSyntaxError

from promptc_runtime.templating import syntax

from .tree import Form

STRING = r"""("[^"]*"|'[^']*')"""


class Respelling(NamedTuple):
    tag: str
    reason: str
    is_sure: bool


class _Rule(NamedTuple):
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]
    reason: str
    is_sure: bool = True


def _lower(match: re.Match[str]) -> str:
    return match[0].lower()


_KEYWORDS = [
    _Rule(r"^[A-Z][A-Za-z]+\b", _lower, "A tag's first word is in small letters."),
    _Rule(r"(?i)^(?:end[ _-]|/)if$", "endif", "A closing tag is one word."),
    _Rule(r"(?i)^(?:end[ _-]|/)for$", "endfor", "A closing tag is one word."),
    _Rule(r"(?i)^(?:else ?if|elsif)\b", "elif", "A second condition starts with `elif`."),
]
"""For the start of a `{% %}` tag."""
_BRACES = _Rule(
    r"(?<![\w.}])\{\{\s*([\w.]+)\s*\}\}(?![\w{]|[.,]\d)", r"\1", "Inside a tag, a name needs no braces of its own."
)
_CONDITIONS = [
    _Rule(r"(?<= )(?:AND|OR|NOT|IN)(?= )", _lower, "Words such as `and` and `or` are in small letters."),
    _Rule(r"(?<![=!<>])=(?![=<>])(?![^(]*\))", "==", "To compare, write two equals signs.", is_sure=False),
]
_OPENERS = {"when": "{% if ", "for": "{% for "}
_AROUND = {
    "elif": ("{% if a %}", "{% endif %}"),
    "else": ("{% if a %}", "{% endif %}"),
    "endif": ("{% if a %}", ""),
    "endfor": ("{% for a in a %}", ""),
}


def respell(tag: str, form: Form, template: str) -> Respelling | None:
    """None unless that makes a tag which can be parsed."""
    if len(tag) > 400:
        return None
    if form == "text":
        return _respell_tag(tag, template)
    opener = _OPENERS[form]
    if inner := re.fullmatch(r"\s*\{(?:\{|%\s*(?:if|for)\b)([^{}]*)[%}]\}\s*", tag):
        return Respelling(inner[1].strip(), f"A `{form}` is written without braces.", is_sure=True)
    if found := _respell_tag(f"{opener}{tag.strip()} %}}", template):
        return found._replace(tag=found.tag.removeprefix(opener).removesuffix(" %}"))
    return None


def _respell_tag(tag: str, template: str) -> Respelling | None:
    parts = re.fullmatch(r"(?s)(\{[{%][-+]?\s*)(.*?)(\s*-?[%}]\})", tag)
    if not parts:
        return None
    opener, inside, closer = parts.groups()
    used: list[_Rule] = []
    if opener.startswith("{{") and re.match(r"(?i)(?:if|elif|for) |end ?(?:if|for)$", inside):
        opener, closer = opener.replace("{{", "{%"), closer.replace("}}", "%}")
        # Without a closing tag of its own, `{{ if applicable }}` may be a remark.
        openers = re.findall(r"(?i)\{[{%][-+]?\s*(?:if|for) ", template)
        is_closed = len(re.findall(r"(?i)\{[{%][-+]?\s*end ?(?:if|for)\b", template)) == len(openers)
        used.append(_Rule("", "", "A tag that decides or repeats is written `{% ... %}`.", is_closed))
    if opener.startswith("{%"):
        inside = _apply(_KEYWORDS, inside, used)
    rules = [_BRACES, *_CONDITIONS] if inside.startswith(("if ", "elif ", "for ")) else [_BRACES]
    stretches = re.split(STRING, inside)
    stretches[::2] = [_apply(rules, unquoted, used) for unquoted in stretches[::2]]
    new = opener + "".join(stretches) + closer
    if not used or not parses(new):
        return None
    return Respelling(new, used[0].reason, all(rule.is_sure for rule in used))


def _apply(rules: list[_Rule], text: str, used: list[_Rule]) -> str:
    """Adds the rules that change something to `used`."""
    for rule in rules:
        text, changes = re.subn(rule.pattern, rule.replacement, text)
        if changes:
            used.append(rule)
    return text


def parses(tag: str, form: Form = "text") -> bool:
    """Whether the tag can be parsed, with the other tags that its block needs."""
    if form != "text":
        tag = f"{_OPENERS[form]}{tag} %}}"
    first = re.match(r"\{%[-+]?\s*(\w+)", tag)
    word = first[1] if first else ""
    before, after = _AROUND.get(word, ("", ""))
    for template in (before + tag + after, tag + f"{{% end{word} %}}"):
        with suppress(syntax.ScanError, TemplateSyntaxError, RecursionError):
            syntax.parse(template, syntax.scan(template))
            return True
    return False
