"""Conditions and loops in Mailchimp's tags or in the wrong brackets."""

import re
from functools import lru_cache

from ..context import Context
from .blanks import declared_name

_SIGN = re.compile(r"[*{\[<%](?i:\|if| ?(?:end ?|/)(?:if|for)\b(?! ?-?%\}))")
"""Every template is searched whole. `re` is quick at that only if it is told which characters can come first."""
_MAILCHIMP = r"(?i)\*\|(?:IF|IFNOT|ELSEIF):([^|\n]{1,100})\|\*"
_MISBRACKETED = (
    r"(?i)(?:%\{|\{ %|[(\[<]%|[{\[<]{1,2}) ?(?:if|elif|for)( [^\n{}\[\]%]{1,100}?) ?"
    r"(?:\}%|% \}|%[)\]>]|[}\]]{1,2}|(?<! )>{1,2})"
)


def check(here: Context) -> set[str]:
    """Report the first such tag, and give the names that they test.

    A prompt may be about such tags, so they are an error only if they test an argument.
    """
    if not _may_have_one(here.text.value):
        return set()
    mailchimp = _outside_tags(here, _MAILCHIMP)
    tags = mailchimp or _outside_tags(here, _MISBRACKETED)
    words = [word for tag in tags for word in (tag[1].strip(), *re.findall(r"\w+", tag[1]))]
    names = {name for word in words if (name := declared_name(here.scope, word))}
    if names or mailchimp:
        message = "This is not one of promptc's tags, so it is sent as it stands and decides nothing."
        help = (
            "A condition looks like `{% if vip %}` ... `{% endif %}`. "
            "If these are meant as text, put `{% raw %}` before them and `{% endraw %}` after."
        )
        report = here.error if names and mailchimp else here.warning
        report("single-braces", tags[0].span(), message, help)
    return names


@lru_cache(maxsize=64)  # many prompts share one partial
def _may_have_one(source: str) -> bool:
    return bool(_SIGN.search(source))


def _outside_tags(here: Context, pattern: str) -> list[re.Match[str]]:
    search = re.compile(pattern).finditer
    texts = (piece for piece in here.parsed.pieces if piece.kind == "text")
    return [match for piece in texts for match in search(here.text.value, piece.start, piece.end)]
