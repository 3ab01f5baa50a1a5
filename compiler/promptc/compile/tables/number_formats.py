"""A workbook's cell as its format shows it (ECMA-376, part 1, 18.8.31). `date_formats` has the dates and times.

The file does not say which marks its reader sees in a number, so the caller does.
"""

import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from promptc_runtime.notation import Marks, grouped

ENGLISH = Marks(".", ",")

BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    **dict.fromkeys((5, 6, 42), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00;($#,##0.00)"),
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys((14, 15, *range(27, 32), *range(34, 37), *range(50, 59)), "yyyy-mm-dd"),
    16: "d-mmm",
    17: "mmm yyyy",
    **dict.fromkeys((18, 20, 32), "h:mm"),
    **dict.fromkeys((19, 21, 33), "h:mm:ss"),
    22: "yyyy-mm-dd h:mm",
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
}

_TOKEN = re.compile(r'(?is)"[^"]*"|\[[^\]]*\]|[\\_*].|General|E[+-]|AM/PM|A/P|.')
_SECTION = re.compile(r'(?s)(?:^|;)((?:"[^"]*"|\[[^\]]*\]|[\\_*].|[^;])*)')
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_Test = tuple[str, float]
_IMPLIED: dict[int, list[_Test | None]] = {1: [None], 2: [(">=", 0), None], 3: [(">", 0), ("<", 0), None]}
"""The tests of parts that name none, by the number of parts."""
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


def general(number: float) -> str:
    """Spreadsheets keep 15 digits, which hides the error of binary fractions."""
    text = f"{number:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-10 < abs(number) < 1e21 else text.upper()


@lru_cache(maxsize=256)
def sections(code: str) -> list[list[str]]:
    """The tokens of each part of a format. Its parts are for positive numbers, negative ones, zero and text."""
    return [_TOKEN.findall(section) for section in _SECTION.findall(code)]


def shown_text(text: str, code: str) -> str:
    parts = sections(code)
    if len(parts) < 4 and "@" not in parts[-1]:
        return text
    return "".join(text if token == "@" or token.lower() == "general" else literal(token) for token in parts[-1])


def shown(number: float, code: str, marks: Marks) -> str:
    if code in ("", "General", "@"):
        return general(number).replace(".", marks.decimal)
    tokens, is_signed = _section(code, number)
    text = _fill(tokens, abs(number), marks).strip()
    if number < 0 and is_signed and re.search("[1-9]", text):
        return f"-{text}"
    return text


def _section(code: str, number: float) -> tuple[list[str], bool]:
    """The part of the format that holds for this number, and whether a minus must be put before it."""
    for tokens, test, is_signed in _number_sections(code):
        if not test or _COMPARE[test[0]](number, test[1]):
            return tokens, is_signed
    return ["General"], True


@lru_cache(maxsize=256)
def _number_sections(code: str) -> list[tuple[list[str], _Test | None, bool]]:
    """Each part for numbers, with the test that a number must pass, and whether the part lacks a sign for a loss."""
    parts = [tokens for tokens in sections(code)[:3] if "@" not in tokens] or [["General"]]
    first = _condition(parts[0])
    found = []
    for tokens, implied in zip(parts, _IMPLIED[len(parts)], strict=True):
        if test := _condition(tokens) or implied:
            is_for_negatives = test[1] <= 0 and test[0] in ("<", "<=", "=")
        else:
            is_for_negatives = len(parts) == 2 and first in (None, (">=", 0), (">", 0))
        other = next((part for part in parts if part is not tokens), [])
        says_so = "-" in tokens or (is_for_negatives and bool(_texts(tokens) - _texts(other)))
        found.append((tokens, test, not says_so))
    return found


def _condition(tokens: list[str]) -> _Test | None:
    for token in tokens:
        if match := _CONDITION.fullmatch(token):
            return match[1], float(match[2])
    return None


def _texts(tokens: list[str]) -> set[str]:
    """What is shown besides digits. Our text has no colour, so a loss that differs only by being red gets a minus."""
    return {literal(token).strip("#0?.,% ") for token in tokens if token.lower() != "general"} - {""}


def literal(token: str) -> str:
    if token.startswith("["):  # a currency's sign, or else a colour or a condition
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if len(token) > 1 and token[0] in "_*":  # padding
        return " " if token == "* " else ""
    return token.strip('"') if token.startswith('"') else token.removeprefix("\\")


def _fill(tokens: list[str], number: float, marks: Marks) -> str:
    places = [n for n, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        digits = general(number).replace(".", marks.decimal)
        return "".join(digits if token.lower() == "general" else literal(token) for token in tokens)
    start, end = places[0], places[-1] + 1
    if "/" in tokens[start:]:
        end = bar = tokens.index("/", start)
        while end + 1 < len(tokens) and (tokens[end + 1] in _DIGITS or tokens[end + 1].isdigit()):
            end += 1
        below, end = "".join(tokens[bar + 1 : end + 1]), end + 1
        digits = _fraction(number, below, is_mixed=any(token not in _DIGITS for token in tokens[start:bar]))
    else:
        if tokens[start - 1 : start] == ["."]:
            start -= 1
        value = Decimal(f"{number:.15g}").scaleb(2 * tokens.count("%"))
        while tokens[end : end + 1] == [","]:  # each stands for thousands
            value, tokens = value.scaleb(-3), tokens[:end] + tokens[end + 1 :]
        digits = _digits(tokens[start:end], value, marks)
    before, after = ("".join(map(literal, part)) for part in (tokens[:start], tokens[end:]))
    return before + digits + after


def _fraction(number: float, below: str, *, is_mixed: bool) -> str:
    if below.isdigit() and not below.startswith("0"):
        denominator = int(below)
    else:
        denominator = Fraction(number).limit_denominator(max(1, 10 ** len(below) - 1)).denominator
    numerator = round(number * denominator)
    whole, rest = divmod(numerator, denominator) if is_mixed else (0, numerator)
    return f"{whole or ''} {rest}/{denominator}".strip() if rest else str(whole)


def _digits(tokens: list[str], value: Decimal, marks: Marks) -> str:
    if sign := next((token for token in tokens if token.upper() in ("E+", "E-")), ""):
        at = tokens.index(sign)
        return _scientific(tokens[:at], tokens[at + 1 :].count("0"), value).replace(".", marks.decimal)
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = [token for token in tokens[point:] if token in _DIGITS]
    whole, _, fraction = f"{value.quantize(Decimal(1).scaleb(-len(decimals)), context=_EXACT):f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    whole = _whole(tokens[:point], whole.lstrip("0"), marks)
    return whole + marks.decimal + fraction if fraction else whole


def _scientific(tokens: list[str], width: int, value: Decimal) -> str:
    step = len("".join(tokens).partition(".")[0]) or 1
    exponent = value.adjusted() // step * step if value else 0
    return f"{_digits(tokens, value.scaleb(-exponent), ENGLISH)}E{exponent:+0{width + 1}}"


def _whole(tokens: list[str], digits: str, marks: Marks) -> str:
    """Digits go into their places from the right, as in `000-0000`, and the first place takes all that are left."""
    digits = digits.zfill(tokens.count("0"))
    if "," in tokens:
        return grouped(digits, marks.groups[0], marks.group_size)
    parts = []
    for token in reversed(tokens):
        if token in _DIGITS:
            parts.append(digits[-1:])
            digits = digits[:-1]
        else:
            parts.append(literal(token))
    return digits + "".join(reversed(parts))
