"""Whether a command's `$1` is an amount of money, and not its first argument."""

import re

_BEFORE_A_PRICE = re.compile(
    r"(?i)(?:\b(?:costs?|charge[sd]?|pays?|paid|priced? (?:at|of|is)|fee (?:of|is)|spend|worth"
    r"|(?:refund|tip|budget) of|US) ?"
    r"|\$\d+[.,]?\d+ ?(?:or|to|and|-|–) ?)$"
)
_AFTER_A_PRICE = re.compile(
    r"(?i) ?(?:/ ?(?:mo|month|day|year|yr|hr|hour|user|seat)|(?:a|per|each) (?:day|week|month|year|hour|user|seat)"
    r"|plan for|tier|budget|fee|discount|off|each|million|billion|USD|dollars?)\b| ?(?:or|to|and|-|–) ?\$\d+[.,]?\d"
)
_SENTENCE_END = re.compile(r"[.!?] |\n")


def is_price(match: re.Match[str]) -> bool:
    """Whether the words round a `$1` speak of money."""
    before = match.string[max(0, match.start() - 40) : match.start()]
    return bool(_BEFORE_A_PRICE.search(before) or _AFTER_A_PRICE.match(match.string, match.end()))


def is_beside_a_price(match: re.Match[str]) -> bool:
    """Whether its sentence has another amount that is surely a price."""
    before = _SENTENCE_END.split(match.string[max(0, match.start() - 100) : match.start()])[-1]
    after = _SENTENCE_END.split(match.string[match.start() : match.start() + 100])[0]
    return any(amount[1] or is_price(amount) for amount in re.finditer(r"\$\d([.,]?\d)?", before + after))
