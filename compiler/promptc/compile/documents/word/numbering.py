"""The marks of a Word document's lists. They are not in its text, and a policy refers to its clauses by them."""

import re

from ..characters import in_font
from ..result import Unread
from .elements import Element, attribute, by_id, child, is_on, value

BULLET = "-"

_TICKS = "☐☑☒✓✔✗✘✅❌"
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_ALPHABETS = {
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
}
"""After the last letter comes the first, twice."""
_TEN = "一二三四五六七八九十"
_FIRST_SIGNS = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "chineseCounting": _TEN,
    "chineseCountingThousand": _TEN,
    "japaneseCounting": _TEN,
    "taiwaneseCountingThousand": _TEN,
    "ganada": "가나다라마바사아자차카타파하",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソ",
    "hebrew1": "אבגדהוזחטי",
}
_IN_DIGITS = ("", "decimal", "decimalHalfWidth", "decimalFullWidth")


class Numbering:
    def __init__(self, root: Element, unread: set[Unread]) -> None:
        self._lists, self._designs = by_id(root, "num", "numId"), by_id(root, "abstractNum", "abstractNumId")
        self._by_style = {value(design, "styleLink"): design for design in self._designs.values()}
        self._unread = unread
        self._counts: dict[Element, dict[int, int]] = {}
        """For each design, the count at each depth. Lists of one design count on from each other."""
        self._begun: set[tuple[str, int]] = set()

    def depth_of(self, list_id: str, style: str) -> int:
        """The depth that a list gives to the paragraphs of a style."""
        return next((n for n in range(9) if style and value(self._level(list_id, n), "pStyle") == style), 0)

    def next(self, list_id: str, depth: int) -> str:
        """The mark of the next item, or nothing if this is no list."""
        if (design := self._design(list_id)) is None:
            return ""
        level = self._level(list_id, depth)
        if level is None or value(level, "numFmt") == "bullet":
            sign = in_font(value(level, "lvlText")[:1], attribute(child(level, "rPr", "rFonts"), "ascii"))
            return f"{BULLET} {sign}" if sign and sign in _TICKS else BULLET
        counts = self._count(design, list_id, depth)

        def fill(field: re.Match[str]) -> str:
            own = self._level(list_id, n := int(field[1]) - 1)
            style = "decimal" if is_on(child(level, "isLgl")) else value(own, "numFmt")
            return self._spelt(counts.setdefault(n, int(value(own, "start") or 1)), style)

        return re.sub(r"%([1-9])", fill, value(level, "lvlText")[:100])

    def _count(self, design: Element, list_id: str, depth: int) -> dict[int, int]:
        """Count one more item at this depth, and start the deeper ones again unless they say otherwise."""
        counts = self._counts.setdefault(design, {})
        for deeper in [n for n in counts if n > depth]:
            if depth < int(value(self._level(list_id, deeper), "lvlRestart") or deeper):
                del counts[deeper]
        counts[depth] = counts[depth] + 1 if depth in counts else int(value(self._level(list_id, depth), "start") or 1)
        if (list_id, depth) not in self._begun:
            self._begun.add((list_id, depth))
            counts[depth] = int(value(self._override(list_id, depth), "startOverride") or counts[depth])
        return counts

    def _design(self, list_id: str) -> Element:
        design = self._designs.get(value(self._lists.get(list_id), "abstractNumId"))
        linked = value(design, "numStyleLink")
        return self._by_style.get(linked, design) if linked else design

    def _override(self, list_id: str, depth: int) -> Element:
        return _at_depth(self._lists.get(list_id), "lvlOverride", depth)

    def _level(self, list_id: str, depth: int) -> Element:
        own = child(self._override(list_id, depth), "lvl")
        return _at_depth(self._design(list_id), "lvl", depth) if own is None else own

    def _spelt(self, number: int, style: str) -> str:
        if style == "none":
            return ""
        if style == "decimalZero":
            return f"{number:02}"
        if 0 < number < 4000:
            if letters := _ALPHABETS.get(style):
                rounds, place = divmod(number - 1, len(letters))
                return letters[place] * (rounds + 1)
            if style == "lowerRoman":
                return _roman(number)
            if style == "upperRoman":
                return _roman(number).upper()
            if number <= len(signs := _FIRST_SIGNS.get(style, "")):
                return signs[number - 1]
            if style not in _IN_DIGITS:
                self._unread.add("list numbers")
        return str(number)


def _at_depth(parent: Element, name: str, depth: int) -> Element:
    """A list has nine depths, so only its first children are looked at."""
    for each in () if parent is None else parent[:20]:
        if attribute(each, "ilvl") == str(depth) and str(each.tag).endswith("}" + name):
            return each
    return None


def _roman(number: int) -> str:
    text = ""
    for letters, worth in _ROMAN.items():
        times, number = divmod(number, worth)
        text += letters * times
    return text
