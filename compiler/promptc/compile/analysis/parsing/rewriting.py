"""Rewrites a tag that is written as in a spreadsheet, in English or in another language for templates."""

import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from jinja2 import TemplateSyntaxError

from promptc_runtime.templating import syntax

from ....format.names import argument_name_from
from . import formulas
from .misread import DATE
from .tree import Form

Replacement = str | Callable[[re.Match[str]], str]

STRING = r""""[^"]*"|'[^']*'"""


_LONGEST_TAG = 400


class Reading(NamedTuple):
    tag: str
    reason: str
    is_sure: bool


class _Rule(NamedTuple):
    pattern: str
    replacements: list[Replacement]
    """One for each likely meaning."""
    reason: str
    tags: str = r".*"
    """The first words of the tags that it is for. A tag that prints has none."""
    is_sure: bool = True


def _share(percent: str, whole: int = 0) -> str:
    return f"{(whole + Decimal(percent) / 100).normalize():f}"


def _raised_by_percent(match: re.Match[str]) -> str:
    amount = f"({match[1]})" if re.search("[-+]", match[1]) else match[1]
    return f"{amount} * {_share(match[2] + match[3], 1)}"


_TEST = "if|elif"
_VALUE = r"""(?:[\w.]+|"\d+")"""
_WORD = r"(?!(?:and|or|not|in|is|if|else|recursive|as|import)\b)[^\W\d]\w*"
_PERCENT = r"(\d+(?:\.\d+)?) ?%(?=\s*(?:$|[-+*/)|,;<>=~]|(?:and|or|if|else|of)\b))"
_CURRENCY = r"[$€£¥] ?(?=[\w.])|(?<=\d) ?(?:[$€£¥]|(?:EUR|USD|GBP|euros?|dollars?)\b)"
_SIGNS = {
    "at least|(?:greater|more) than or equal to": ">=",
    "at most|less than or equal to": "<=",
    "(?:greater|more|bigger|higher) than|over|above|after": ">",
    "(?:less|fewer|smaller|lower) than|under|below|before": "<",
    "not equal to|not equals?|does not equal|isn't|ne": "!=",
    "equal to|equals|eq": "==",
}
_PERCENT_REASON = "`%` is the remainder of a division. Write a percentage as a number."


def _keyword(words: str, word: str, reason: str) -> _Rule:
    """For other words at the start of a `{%` tag."""
    return _Rule(rf"(?i)(?<=^\{{%)(-?\s*){words}", [rf"\1{word}"], reason)


_WHOLE_TAG = [
    _Rule(
        r"(?i)^\{\{\s*if (.+?) then (.+?) else (.+?)\s*\}\}",
        [lambda match: f"{{{{ {match[2]} if {re.sub(r'(?<= )=(?= )', '==', match[1])} else {match[3]} }}}}"],
        "A choice of two values has its condition in the middle.",
    ),
    _Rule(r"^\{\{\{\s*([\w.]+)\s*\}\}\}", [r"{{ \1 }}"], "Nothing is ever escaped, so two braces are enough."),
    _Rule(
        r"(?i)^\{\{\s*((?:if|elif|for|include|set) [^{}]*?|end ?(?:if|for))\s*\}\}",
        [r"{% \1 %}"],
        "A tag that decides, repeats or includes is written `{% ... %}`.",
    ),
    _Rule(r"^\{\{\s*# ?of (\w+)\s*\}\}", [r"{{ \1 }}"], "A name has no `#`.", is_sure=False),
    _Rule(r"^\{\{\s*\$(\w+)\s*\}\}", [r"{{ \1 }}", r"${{ \1 }}"], "A name has no `$`."),
    _Rule(
        r"^\{\{\s*([€£¥#]?|\*\*?) ?([^\W\d][\w.]*) ?([%€£¥?!,.:]?|\*\*?|['’]s?)\s*\}\}",
        [r"\1{{ \2 }}\3"],
        "A sign goes outside the braces.",
    ),
    _Rule(
        r"^\{\{\s*(\w+)(?:: [^\W\d][\w ]*| \([^\W\d][\w ]*\))\s*\}\}",
        [r"{{ \1 }}"],
        "A blank holds only a name. What is said of it goes under `arguments`.",
        is_sure=False,
    ),
    _keyword(r"(?:only if|(?:only )?when)(?= \w)", "if", "A condition starts with `if`."),
    _keyword(r"repeat (\w+) times\b", r"for turn in range(\2)", "A loop starts with `for`."),
    _keyword(r"(?:next(?: \w+)?|end ?(?:repeat|loop|each))\b", "endfor", "A loop ends with `endfor`."),
    _keyword(r"end ?when\b", "endif", "A condition ends with `endif`."),
    _keyword(r'(?:insert|import|use)(?= "\d+"\s*-?%)', "include", "`include` puts in another file."),
    _keyword(r"(?:else\s*if|elsif|else(?= +(?!if\b)\w))\b(?!\s*-?%)", "elif", "A second condition starts with `elif`."),
    _keyword(r"(?:otherwise|else(?: ?if)?|elif):?(?=\s*-?%)", "else", "The last branch starts with `else` alone."),
    _keyword(
        r"(?:(?:repeat )?for[ _]?each|each|repeat(?: for)?|loop)(?= \w+ (?:in|of) )", "for", "A loop starts with `for`."
    ),
    _Rule(
        r"(?i)(?<=^\{%)(-?\s*)(?:end[ _-]?|/)(if|for)(?:each)?\b[^%]*?(?=\s*-?%)",
        [lambda match: f"{match[1]}end{match[2].lower()}"],
        "A closing tag is one word.",
    ),
    _Rule(r"(?<=^\{%)\s*[A-Z][A-Za-z]+\b", [lambda match: match[0].lower()], "A tag's first word is in small letters."),
    _Rule(r"(?<=.)\{\{\s*([\w.]+)\s*\}\}(?=.)", [r"\1"], "Inside a tag, a name needs no braces of its own."),
]
_INSIDE = [
    _Rule(r"^=\s*", [""], "A calculation does not start with `=`.", ""),
    _Rule(r"\s*(?:\b(?i:then|do)|:)$", [""], "Nothing follows the condition or the list.", "if|elif|for"),
    _Rule(r"^(?:each |for )?(\w+) (?:of|in|IN|from) ", [r"\1 in "], "A loop is written `for item in items`.", "for"),
    _Rule(r"^(?:each )?(\w+)$", [r"item in \1"], "A loop gives its item a name.", "for", False),
    _Rule(r"^(\w+) (?:to|==) ", [r"\1 = "], "`set` takes one `=`.", "set"),
    _Rule(r"^(?i:if) ", [""], "A `when` is the condition alone.", _TEST),
    _Rule(r"\s*&&\s*", [" and "], "Write `and` in place of `&&`."),
    _Rule(r"\s*\|\|\s*", [" or "], "Write `or` in place of `||`."),
    _Rule(r"\s*&\s*", [" and "], "Write `and` in place of `&`.", _TEST),
    _Rule(r"\s*&\s*", [" ~ "], "Text is joined with `~`."),
    _Rule(r"(?<=\w)!(?=\w)", ["."], "A column follows a `.`."),
    _Rule(r"(?<![\w)])!(?=\w)", ["not "], "Write `not` in place of `!`."),
    _Rule(
        r"""(?<=[\w")\]] )(?:AND|OR|And|Or|IN|IS)\b|\b(?:NOT|Not)(?= )|\b(?:TRUE|FALSE)\b""",
        [lambda match: match[0].lower()],
        "Words such as `and` and `or` are in small letters.",
    ),
    _Rule(r"([=!]=)=", [r"\1"], "Write `==` or `!=` to compare."),
    _Rule(r"<>|≠|=!|\bnot ==?", ["!="], "Write `!=` for 'is not'."),
    _Rule(r"≥|=>", [">="], "This is written `>=`."),
    _Rule(r"≤|=<", ["<="], "This is written `<=`."),
    _Rule(
        rf" is (?:(neither|none of|not (?:one|any) of)|either|(?:one|any) of) ({_VALUE}(?:(?:,? n?or|,) {_VALUE})+)",
        [lambda match: f" {'not in' if match[1] else 'in'} [{re.sub(',? n?or(?= )', ',', match[2])}]"],
        "`in` asks whether a value is one of a list.",
    ),
    _Rule(
        r"([\w.]+) (?:is )?(?:older than (\d+ \w+)|more than (\d+ \w+) (?:ago|old))",
        [r"today - \1 > \2\3"],
        "Take a date from `today` to get its age in days.",
    ),
    _Rule(
        r" is in the (past|future)\b",
        [lambda match: " < today" if match[1] == "past" else " > today"],
        "Compare a date with `today`.",
    ),
    *(
        _Rule(f"(?: is)? (?:{words}) ", [f" {sign} "], f"This is written `{sign}`.", _TEST)
        for words, sign in _SIGNS.items()
    ),
    _Rule(rf"([\w.]+)( ?[<>=!]=? ?{_VALUE} (?:and|or)) (?=[<>=!])", [r"\1\2 \1 "], "Each comparison names its value."),
    _Rule(r' is not (?=["\d])', [" != "], "To compare, write `==` or `!=`."),
    _Rule(r' is (?=["\d])', [" == "], "To compare, write `==` or `!=`."),
    _Rule(
        rf"({_VALUE}) (?:is )?between ({_VALUE}) and ({_VALUE})", [r"\2 <= \1 <= \3"], "A range is written with `<=`."
    ),
    _Rule(
        r"([\w.]+) (?i:(?:does )?(not )?(?:contains?|includes?|has|mentions)) (?:\"(\d+)\"|([\w.]+))",
        [
            lambda m: f"""{f'"{m[3]}l"' if m[3] else f"{m[4]} | lower"} {m[2] or ""}in {m[1]} | lower""",
            lambda m: f"""{f'"{m[3]}"' if m[3] else m[4]} {m[2] or ""}in {m[1]}""",
        ],
        "To look for a word, write it before `in`. With `| lower`, capitals make no difference.",
        _TEST,
    ),
    _Rule(rf"([\w.]+) (start|end)s[ _]?with ({_VALUE})", [r"\1.\2swith(\3)"], "This is written as a method."),
    _Rule(r" (?:exists|is (?:filled in|not empty))\b", [""], "A name alone asks whether it is filled in.", _TEST),
    _Rule(
        r"""\s*×\s*|(?<=[\w)]) (?:x|times) (?=[\w(])(?!(?:in|is|if|else|and|or|not)\b)""",
        [" * "],
        "`*` multiplies.",
        "",
    ),
    _Rule(r"\s*÷\s*| divided by ", [" / "], "`/` divides."),
    _Rule(r" plus ", [" + "], "`+` adds."),
    _Rule(r"\s*[–−]\s*| minus ", [" - "], "`-` takes away."),
    _Rule(r"\s*\^\s*", [" ** "], "`**` raises to a power."),
    _Rule(r"([-+<>=] ?\d+) days?\b", [r"\1"], "A number has no unit."),
    _Rule(
        r"[$£]\d{1,3}(?:,\d{3})+\b", [lambda match: match[0].replace(",", "")], "A number has no unit and no commas."
    ),
    _Rule(_CURRENCY, [""], "A number has no unit.", _TEST),
    _Rule(_CURRENCY, [""], "A number has no unit. That goes outside the braces.", is_sure=False),
    _Rule(r"\b(\d{1,4}) weeks?\b", [lambda match: str(7 * int(match[1]))], "A date moves by a number of days."),
    _Rule(
        r"\b(\d{1,4}) (month|year)s?\b",
        [lambda match: str(int(match[1]) * (30 if match[2] == "month" else 365))],
        "A date moves only by a number of days.",
        is_sure=False,
    ),
    _Rule(
        r"^([\w.]+) ?: ?(?:0\.(0+)|\.(\d)f)$",
        [lambda match: f"{match[1]} | decimals({match[3] or len(match[2])})"],
        "`decimals` prints a number with a fixed number of them.",
    ),
    _Rule(
        rf"{DATE}|\b(?:\d\d?(?:st|nd|rd|th|\.)? {_WORD}|{_WORD} \d\d?(?:st|nd|rd|th)?,?) (?:19|20)\d\d\b",
        [r'"\g<0>"'],
        "A date needs quotes.",
    ),
    _Rule(r"\b(\d+)[kK]\b", [r"\g<1>000"], "A number is written out."),
    _Rule(rf"([<>=] ?[\d.]+) {_WORD}", [r"\1"], "A number has no unit.", _TEST, is_sure=False),
    _Rule(
        rf"([\w.]+(?: ?[-+*/] ?[\w.]+)*|\)) ?([-+]) ?{_PERCENT}",
        [_raised_by_percent, lambda match: f"{match[1]} {match[2]} {_share(match[3])}"],
        _PERCENT_REASON,
    ),
    _Rule(rf"(?<=[<>=]) ?{_PERCENT}", [r" \1", lambda match: f" {_share(match[1])}"], _PERCENT_REASON, _TEST),
    _Rule(rf"{_PERCENT}( of\b)?", [lambda match: _share(match[1]) + (" *" if match[2] else "")], _PERCENT_REASON),
    _Rule(r"(?<=\*) ?([^\W\d][\w.]*)%(?=\s*(?:$|[-+*/)|]))", [r" \1 / 100"], _PERCENT_REASON),
    _Rule(r"\|\s*(\d+) (\w+)|\|\s*(\w+) (\d+)", [r"| \2\3(\1\4)"], "What a filter takes goes between brackets."),
    _Rule(r"\|\s*(\w+): ?([^|]*[^|\s])", [r"| \1(\2)"], "What a filter takes goes between brackets."),
    _Rule(r'\|\s*(default|join) ?=? ?("\d+")', [r"| \1(\2)"], "What a filter takes goes between brackets."),
    _Rule(
        r'^([\w.]+) ?(?:\||\?\?|:|=|,? default ?[=:]?) ?("\d+")$',
        [r"\1 | default(\2)"],
        "A fallback is given with `default`.",
        "",
        is_sure=False,
    ),
    _Rule(
        r"^(.+?) ?\? ?(.+?) ?: ?(.+)$",
        [r"\2 if \1 else \3"],
        "A choice of two values is written with `if` and `else`.",
        "",
    ),
    _Rule(r"(?<![=!<>])=(?![=<>])(?![^(]*\))", ["=="], "To compare, write two equals signs.", "if|elif|for"),
    _Rule(rf"(?<=[=!]= )({_WORD}(?: {_WORD})+)", [r'"\1"'], "Words to compare with need quotes.", _TEST, False),
    _Rule(
        rf"(?<=[\w\]])\.({_WORD}(?: +{_WORD})+)",
        [r'["\1"]'],
        'A heading with spaces goes between `[" "]`.',
        is_sure=False,
    ),
    _Rule(
        rf"""(?<![\w"])(?<!\bis )(?<!\bis not ){_WORD}(?:['’]s)?(?: +(?:{_WORD}|\d+))+(?![^\[]*"\])(?!\w*")""",
        [lambda match: argument_name_from(re.sub("['’]s", "", match[0])).lower()],
        "A name cannot hold spaces.",
        is_sure=False,
    ),
]
_AROUND = {
    "if": ("", "{% endif %}"),
    "for": ("", "{% endfor %}"),
    "endif": ("{% if a %}", ""),
    "endfor": ("{% for a in a %}", ""),
    **dict.fromkeys(("elif", "else"), ("{% if a %}", "{% endif %}")),
}
_PARTS = re.compile(r"(?s)(\{\{[-+]?\s*|\{%[-+]?\s*(\w+)\s*)(.*?)(\s*-?[%}]\})")


def readings(tag: str, form: Form) -> list[Reading]:
    """The tags that `tag` may have been meant as, the likeliest first. Each can be parsed."""
    if form != "text":
        opener = "{% if " if form == "when" else "{% for "
        return [r._replace(tag=r.tag[len(opener) : -3]) for r in readings(f"{opener}{tag.strip()} %}}", "text")]
    found = {reading.tag: reading for n in (0, 1) if len(tag) < _LONGEST_TAG and (reading := _rewritten(tag, n))}
    return [reading for new, reading in found.items() if new != tag and parses(new)]


def _rewritten(tag: str, meaning: int) -> Reading | None:
    """Each rule gives its replacement for that `meaning`, or its only one.

    Meanwhile quoted text is set aside, and its number stands in for it: `"0"`, or `"0l"` to get it in small letters.
    """
    strings = re.findall(STRING, tag)
    numbers = iter(range(len(strings)))
    used: list[_Rule] = []

    def apply(rules: list[_Rule], text: str, word: str = "") -> str:
        for rule in rules:
            replacement = rule.replacements[min(meaning, len(rule.replacements) - 1)]
            if re.fullmatch(rule.tags, word) and (new := re.sub(rule.pattern, replacement, text)) != text:
                text = new
                used.append(rule)
        return text

    def restore(match: re.Match[str]) -> str:
        string = strings[int(match[1])] if int(match[1]) < len(strings) else match[0]
        return string.lower() if match[2] else string

    whole = apply(_WHOLE_TAG, re.sub(STRING, lambda _: f'"{next(numbers)}"', tag))
    if not (parts := _PARTS.fullmatch(whole)):  # a sign has moved out of the braces, and only a name is left in them
        return Reading(apply(used[:1], tag), used[0].reason, True) if used else None
    opener, word, inside, closer = parts.groups("")
    inside = apply(_INSIDE, inside, word)
    if (new := formulas.rewrite(inside, strings)) != inside:
        used.append(_Rule("", [], "A spreadsheet's functions are written another way here."))
    whole = re.sub(r'"(\d+)(l?)"', restore, opener + new + closer)
    return Reading(whole, used[0].reason, all(rule.is_sure for rule in used)) if used else None


def parses(tag: str) -> bool:
    parts = _PARTS.fullmatch(tag)
    before, after = _AROUND.get(parts[2] if parts else "", ("", ""))
    with suppress(syntax.ScanError, TemplateSyntaxError, RecursionError):
        return bool(syntax.parse(before + tag + after, syntax.scan(before + tag + after)))
    return False
