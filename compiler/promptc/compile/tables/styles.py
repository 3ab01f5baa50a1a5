"""What a workbook's styles do to the meaning of a cell."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..documents import characters
from ..documents.colours import look_alike
from . import number_formats

ON = ("1", "true")

Colour = tuple[str, float]
"""A name for it, and how much lighter it is made."""

_WHITE = ("FFFFFF", 0.0)
_KNOWN_COLOURS = {("theme", "0"): "FFFFFF", ("theme", "1"): "000000", ("indexed", "9"): "FFFFFF"}


class Marking(NamedTuple):
    """The parts of a font that change what a text says."""

    is_struck: bool = False
    position: str = "baseline"
    symbol_font: str = ""
    colour: Colour | None = None

    def with_property(self, tag: str, attributes: Mapping[str, str]) -> "Marking":
        if tag == "strike":
            return self._replace(is_struck=attributes.get("val", "1") in ON)
        if tag == "vertAlign":
            return self._replace(position=attributes.get("val", "baseline"))
        if tag in ("name", "rFont") and characters.is_symbol_font(font := attributes.get("val", "")):
            return self._replace(symbol_font=font)
        if tag == "color":
            return self._replace(colour=_colour(attributes))
        return self

    def apply(self, text: str) -> str:
        if self.symbol_font:
            text = characters.in_font(text, self.symbol_font)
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
    background: Colour | None
    """None if it is more than one colour."""

    def hides(self, marking: Marking) -> bool:
        """Whether such text has the colour of its background."""
        if not marking.colour or not self.background:
            return False
        (colour, tint), (background, its_tint) = marking.colour, self.background
        return tint == its_tint and look_alike(colour, background)


UNMARKED = Marking()
PLAIN = Style("", UNMARKED, is_bold=False, background=_WHITE)


def marked(runs: Iterable[tuple[str, Marking]]) -> str:
    parts = []
    for marking, alike in groupby(runs, key=lambda run: run[1]._replace(colour=None)):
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
        style = fonts.get(int(element.get("fontId", 0)), PLAIN)
        if "[white]" in code.lower():
            style = style._replace(marking=style.marking._replace(colour=_WHITE))
        background = backgrounds.get(int(element.get("fillId", 0)), _WHITE)
        styles[str(number)] = style._replace(code=code, background=background)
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


def _font(font: Element) -> Style:
    marking = UNMARKED
    for child in font:
        marking = marking.with_property(child.tag.rpartition("}")[2], child.attrib)
    bold = font.find("{*}b")
    is_bold = bold is not None and bold.get("val", "1") in ON
    return PLAIN._replace(marking=marking, is_bold=is_bold)


def _background(fill: Element) -> Colour | None:
    pattern = fill.find("{*}patternFill")
    if pattern is None:
        return None
    if pattern.get("patternType", "none") == "none":
        return _WHITE
    return _colour(pattern.find("{*}fgColor")) if pattern.get("patternType") == "solid" else None


def _colour(element: Element | Mapping[str, str] | None) -> Colour | None:
    """The colour that an element or its attributes name. None if it is left to the program."""
    if element is None:
        return None
    tint = round(float(element.get("tint", 0)), 2)
    if rgb := element.get("rgb"):
        return rgb[-6:].upper(), tint
    for kind in ("theme", "indexed"):
        if (number := element.get(kind)) and int(number) < 64:
            return _KNOWN_COLOURS.get((kind, number), f"{kind} {number}"), tint
    return None
