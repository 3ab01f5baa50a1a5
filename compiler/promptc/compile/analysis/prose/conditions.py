"""Conditions and loops in Mailchimp's tags or in the wrong brackets, which are rewritten together or not at all."""

import re

from ....source.writer import raw
from ..context import Context
from .blanks import name_for

_MAILCHIMP = re.compile(r"(?i)\*\|(IF|IFNOT|ELSEIF|ELSE|END): ?([\w ]*?) ?(?:(!?=|[<>]=?) ?([^|\n\"\\]*?))?\|\*")
_MISBRACKETED = re.compile(
    r"(?i)(?:%\{|\{ %|[(\[<]%|[{\[<]{1,2}) ?(if|elif|else|for|(?:end ?|/)(?:if|for))\b( [^\n{}\[\]%]{1,100}?)? ?"
    r"(?:\}%|% \}|%[)\]>]|[}\]]{1,2}|(?<! )>{1,2})"
)


def check(here: Context) -> set[str]:
    """A prompt may be about such tags, so they are an error only if they test an argument. Gives the names tested."""
    tags = _outside_tags(here, _MAILCHIMP)
    is_mailchimp = bool(tags)
    tags = tags or _outside_tags(here, _MISBRACKETED)
    changes = [(*tag.span(), _from_mailchimp(here, tag) if is_mailchimp else _in_braces(tag)) for tag in tags]
    words = (word for _, _, new in changes for word in re.findall(r"\w+", new)[1:])
    names = {name for word in words if (name := name_for(here.scope, word))}
    if names or is_mailchimp:
        fixes = [
            here.text.fix("Rewrite the tags", *changes),
            here.text.fix("Keep them as text", *((*tag.span(), raw(tag[0])) for tag in tags)),
        ]
        message = "This is not one of promptc's tags, so it is sent as it stands and decides nothing."
        help = "A condition is written `{% if x %}` ... `{% endif %}`."
        report = here.error if names and is_mailchimp else here.warning
        report("single-braces", tags[0].span(), message, help, fixes)
    return names


def _outside_tags(here: Context, pattern: re.Pattern[str]) -> list[re.Match[str]]:
    texts = (piece for piece in here.parsed.pieces if piece.kind == "text")
    return [match for piece in texts for match in pattern.finditer(here.text.value, piece.start, piece.end)]


def _in_braces(tag: re.Match[str]) -> str:
    word = re.sub("^(?:end ?|/)", "end", tag[1].lower())
    return f"{{% {word}{tag[2] or ''} %}}"


def _from_mailchimp(here: Context, tag: re.Match[str]) -> str:
    word, name = tag[1].upper(), name_for(here.scope, tag[2]) or tag[2].lower().replace(" ", "_")
    if word in ("ELSE", "END"):
        return "{% else %}" if word == "ELSE" else "{% endif %}"
    if tag[3]:
        value = tag[4] if tag[4].isdigit() else f'"{tag[4]}"'
        name = f"{name} {'==' if tag[3] == '=' else tag[3]} {value}"
    return f"{{% {'elif' if word == 'ELSEIF' else 'if'} {'not ' if word == 'IFNOT' else ''}{name} %}}"
