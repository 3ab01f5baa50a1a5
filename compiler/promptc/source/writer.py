"""The one place that writes YAML, and text inside a template. It all reads back unchanged, without a diagnostic.

So the patterns for text that the reader doubts are here too.
"""

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

Data: TypeAlias = "str | Sequence[Data] | Mapping[str, Data]"

UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
"""Characters that only an escape can spell."""

SUSPECT_ESCAPE = re.compile(
    r"(?<![\w\\])(?:[A-Za-z]:\\[^nt\\\"xuU\n]|[C-PR-Zc-pr-z]:\\[nt][a-z]|[A-Za-z]:\\[nt][\w.-]*\\[^n\\\"xuU\n])"
    r"|\w\\[nt][\w-]+\.(?:md|txt|csv|json|ya?ml|pdf|docx?|xlsx?|png|jpe?g|wav|mp3)\b"
    r"|[\w%.]\\(?:new|notes|temp|templates?|tmp|tables?|tests?|tools|team|tasks)\b"
    r'|^"\\\\\w+\\[nt]'
    r"|(?<!\\)(?:\\\\)*\\(?:[abefv0N_LP]\w|r[a-z]|(?:times|theta|tau|nabla|neq)\b|text\w*\{)"
)
"""A backslash between double quotes that is likelier part of a path, a formula or a pattern than an escape."""

DOUBTFUL_ESCAPE = re.compile(r"\w\\t\.?[^\W\d_A-Z]|\b[A-Z][A-Z\d-]+\\n\.?[^\W\d_A-Z]")
"""A backslash between double quotes that may as well be an escape as part of a name such as `CORP\\tom`."""

SEVERAL_ITEMS = re.compile(r"[,;；|/]| or |^\S+(?: \S+){2,}$")
"""A list's only item, which may be meant as several unless it has quotes."""

KEY_IN_BLOCK = re.compile(
    r"(?m)\n *+(?:(?:arguments|examples|messages|choices):$|- (?:user|assistant): |(?:tags|aliases|choices): \[|"
    r"(?:template|draft|when|default|required|type): |(?:- )?(?:resource|image|attachments?): \S+\.\w+$)"
)
"""A line of a `|` text that may be a key which is indented too far, unless the `|` states the text's indentation.

It starts with the line break before that line, which `re` finds several times sooner than a `^`.
"""

CURLY_QUOTED = re.compile("[“„][^“”„]*[”“]|‘[^‘’]*’")

_PLAIN = re.compile(r"(?![-?:,\[\]{}#&*!|>'\"%@`\s])(?:[^\s:#]++|:(?=\S)|(?<=\S)#| )+(?<! )")
_LOOKS_LIKE_A_KEY = re.compile(r"[\w-]+[:：]")
_JINJA_OPENER = re.compile(r"\{[{%#]|\{\Z")
_LITERAL_RUN = re.compile(r"\{[{%#](?:[^\n]*\}|[^\n]*\{[{%#])?|\{\Z")


def escape(text: str, style: str) -> str:
    """Text as it is spelt inside a scalar of that style."""
    if style == '"':
        return text.replace("\\", "\\\\").replace('"', '\\"')
    return text.replace("'", "''") if style == "'" else text


def in_single_quotes(text: str) -> str:
    return "'" + escape(text, "'") + "'"


def in_quotes(text: str) -> str:
    """Text on one line, between quotes."""
    if "\n" not in text and not UNWRITABLE.search(text):
        return f'"{text}"' if '"' not in text and "\\" not in text else in_single_quotes(text)
    spelt = UNWRITABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", escape(text, '"'))
    readable = '"' + spelt.replace("\n", "\\n") + '"'
    if SUSPECT_ESCAPE.search(readable) or DOUBTFUL_ESCAPE.search(readable):
        return '"' + spelt.replace("\n", "\\x0a") + '"'
    return readable


def quote(text: str, *, in_flow: bool = False) -> str:
    """Text on one line, between quotes only if it needs them."""
    needs_quotes = (
        not _PLAIN.fullmatch(text)
        or UNWRITABLE.search(text)
        or CURLY_QUOTED.fullmatch(text)
        or _LOOKS_LIKE_A_KEY.match(text)
        or text.startswith("...")
        or (in_flow and re.search(r"[,\[\]{}:?;；、，،(“«「（]", text))
    )
    return in_quotes(text) if needs_quotes else text


def _scalar(text: str, indent: str) -> str:
    body = text.rstrip("\n")
    if "\n" not in text or not body.strip() or UNWRITABLE.search(text):
        return quote(text)
    breaks = len(text) - len(body)
    states_indent = body.lstrip("\n")[0] in " \t" or KEY_IN_BLOCK.search(f"\n{text}")
    header = ("|2" if states_indent else "|") + {0: "-", 1: ""}.get(breaks, "+")
    return "\n".join([header, *(line and f"{indent}  {line}" for line in text.removesuffix("\n").split("\n"))])


def _short_flow(data: Data) -> str | None:
    """A short list of words, or an empty collection, on one line."""
    if isinstance(data, Mapping):
        return None if data else "{}"
    words = [quote(item, in_flow=True) for item in data if isinstance(item, str) and "\n" not in item]
    return flow(data) if len(words) == len(data) and sum(map(len, words)) < 70 else None


def flow(data: Data) -> str:
    """Anything on one line."""
    if isinstance(data, Mapping):
        return "{" + ", ".join(f"{flow(key)}: {flow(value)}" for key, value in data.items()) + "}"
    if isinstance(data, str):
        return quote(data, in_flow=True)
    if len(data) == 1 and isinstance(data[0], str) and SEVERAL_ITEMS.search(data[0]):
        return f"[{in_quotes(data[0])}]"
    return f"[{', '.join(map(flow, data))}]"


def entry(lead: str, data: Data, indent: str) -> str:
    """The lines of `data` after `lead`, which is a key and its colon, or a dash."""
    inline = _scalar(data, indent) if isinstance(data, str) else _short_flow(data)
    if inline is not None:
        return f"{indent}{lead} {inline}\n"
    block = dump(data, indent + "  ")
    return f"{indent}- {block[len(indent) + 2 :]}" if lead == "-" else f"{indent}{lead}\n{block}"


def dump(data: Data, indent: str = "") -> str:
    """A mapping or a list as a careful person would type it."""
    if isinstance(data, Mapping):
        return "".join(entry(f"{quote(key)}:", value, indent) for key, value in data.items())
    return "".join(entry("-", item, indent) for item in data)


def comment(text: str) -> str:
    """Comment lines for the top of a file."""
    return "".join(f"# {UNWRITABLE.sub(' ', line)}".rstrip() + "\n" for line in text.splitlines())


def raw(text: str) -> str:
    """Template source that gives `text`, which lies within one line, whatever it holds."""
    return "{% raw %}" + re.sub(r"(?<=\{%)(?=[-+]?\s*endraw)", "{% endraw %}{% raw %}", text) + "{% endraw %}"


def literal(text: str) -> str:
    """Template source that gives `text` unchanged. A tag may follow it directly.

    A whole template loses one final line break, so add one to a text that has lines.
    """
    return _LITERAL_RUN.sub(lambda match: raw(match[0]), text) if _JINJA_OPENER.search(text) else text
