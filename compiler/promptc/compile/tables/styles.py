"""What a workbook's styles do to the meaning of a cell."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..documents import characters
from . import number_formats

ON = ("1", "true")

_WHITE = ("FFFFFF", 0.0)
_KNOWN_COLOURS = {("theme", "0"): "FFFFFF", ("theme", "1"): "000000", ("indexed", "9"): "FFFFFF"}


class Marking(NamedTuple):
    """The parts of a font that change what a text says."""

    is_struck: bool = False
    position: str = "baseline"

    def with_property(self, tag: str, attributes: Mapping[str, str]) -> "Marking":
        if tag == "strike":
            return self._replace(is_struck=attributes.get("val", "1") in ON)
        if tag == "vertAlign":
            return self._replace(position=attributes.get("val", "baseline"))
        return self

    def apply(self, text: str) -> str:
        if self.position == "superscript":
            text = characters.raised(text)
        elif self.position == "subscript":
            text = characters.lowered(text)
        return f"~~{text}~~" if self.is_struck and text.strip() else text


class Style(NamedTuple):
    code: str
    """Its number format."""
    marking: Marking
    is_bold: bool
    is_invisible: bool
    """Whether its text has the colour of its background."""


UNMARKED = Marking()
PLAIN = Style("", UNMARKED, is_bold=False, is_invisible=False)


def marked(runs: Iterable[tuple[str, Marking]]) -> str:
    parts = []
    for marking, alike in groupby(runs, key=lambda run: run[1]):
        parts.append(marking.apply("".join(text for text, _ in alike)))
    return "".join(parts)


def read(root: Element) -> dict[str, Style]:
    """Each style, by the number that cells know it by."""
    own = {int(form.attrib["numFmtId"]): form.attrib["formatCode"][:255] for form in root.iterfind("{*}numFmts/*")}
    codes = number_formats.BUILT_IN | own
    fonts = dict(enumerate(map(_font, root.iterfind("{*}fonts/*"))))
    backgrounds = dict(enumerate(map(_background, root.iterfind("{*}fills/*"))))
    backgrounds[0] = _WHITE  # Excel takes the first fill as none, whatever the file says
    styles = {}
    for number, element in enumerate(root.iterfind("{*}cellXfs/*")):
        code = codes.get(int(element.get("numFmtId", 0)), "")
        style, colour = fonts.get(int(element.get("fontId", 0)), (PLAIN, None))
        if "[white]" in code.lower():
            colour = _WHITE
        is_invisible = colour is not None and colour == backgrounds.get(int(element.get("fillId", 0)), _WHITE)
        styles[str(number)] = style._replace(code=code, is_invisible=is_invisible)
    return styles


def hiding_formats(root: Element) -> set[str]:
    """The numbers of the conditional formats that make a cell's text invisible."""
    numbers = set()
    for number, element in enumerate(root.iterfind("{*}dxfs/*")):
        colour = _colour(element.find("{*}font/{*}color"))
        background = _colour(element.find("{*}fill/*/{*}bgColor")) or _WHITE
        if colour == background or element.find("{*}numFmt[@formatCode=';;;']") is not None:
            numbers.add(str(number))
    return numbers


def _font(font: Element) -> tuple[Style, tuple[str, float] | None]:
    marking = UNMARKED
    for child in font:
        marking = marking.with_property(child.tag.rpartition("}")[2], child.attrib)
    bold = font.find("{*}b")
    is_bold = bold is not None and bold.get("val", "1") in ON
    return PLAIN._replace(marking=marking, is_bold=is_bold), _colour(font.find("{*}color"))


def _background(fill: Element) -> tuple[str, float] | None:
    """None if it is more than one colour."""
    pattern = fill.find("{*}patternFill")
    if pattern is None:
        return None
    if pattern.get("patternType", "none") == "none":
        return _WHITE
    return _colour(pattern.find("{*}fgColor")) if pattern.get("patternType") == "solid" else None


def _colour(element: Element | None) -> tuple[str, float] | None:
    """A name for the colour, and how much lighter it is made. None if it is left to the program."""
    if element is None:
        return None
    tint = round(float(element.get("tint", 0)), 2)
    if rgb := element.get("rgb"):
        return rgb[-6:].upper(), tint
    for kind in ("theme", "indexed"):
        if (number := element.get(kind)) and int(number) < 64:
            return _KNOWN_COLOURS.get((kind, number), f"{kind} {number}"), tint
    return None
