"""How text is formatted, whether by its own settings or by its styles."""

from typing import NamedTuple

from ..colours import look_alike
from .backgrounds import NO_FILL, WHITE, filled
from .elements import Element, attribute, by_id, child, is_on, value

_MOST_BASES = 30
_UNREADABLE_SIZES = ("1", "2", "3", "4")
"""In half points."""
_BLACK = "000000"
_HIGHLIGHTS = {"white": WHITE, "black": _BLACK}


class Setting(NamedTuple):
    """Where a run stands."""

    paragraph_style: str = ""
    table_style: str = ""
    background: str = WHITE
    """The colour behind it."""


class Look(NamedTuple):
    is_hidden: bool
    is_struck: bool
    is_invisible: bool
    """Whether it has the colour of its background, or is too small to read."""
    height: str
    """`superscript`, `subscript`, or anything else for neither."""
    shift: int
    """Half points by which it is moved up. That raises an exponent, and also lines text up with a picture."""
    font: str


def _is_invisible(colour: str, highlight: str, background: str) -> bool:
    """Word makes text of no set colour white on a dark shading, but not on a dark highlight."""
    if highlight in NO_FILL:
        return look_alike(colour, background)
    return (_BLACK if colour in NO_FILL else colour) == _HIGHLIGHTS.get(highlight)


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = by_id(root, "style", "styleId")
        self._defaults = child(root, "docDefaults", "rPrDefault")
        self._chains: dict[str, list[Element]] = {}
        self._looks: dict[object, Look] = {}
        self._usual = ""
        for name, style in self._styles.items():
            if attribute(style, "type") == "paragraph" and attribute(style, "default") in ("1", "true", "on"):
                self._usual = name

    def of(self, paragraph: Element) -> str:
        return value(paragraph, "pPr", "pStyle") or self._usual

    def chain(self, name: str) -> list[Element]:
        """A style, and each that it is based on."""
        if name not in self._chains:
            chain: list[Element] = []
            style = self._styles.get(name)
            while style is not None and len(chain) < _MOST_BASES:
                chain.append(style)
                style = self._styles.get(value(style, "basedOn"))
            self._chains[name] = chain
        return self._chains[name]

    def setting(self, paragraph: Element, *path: str) -> Element:
        """A paragraph's own setting, or else its style's."""
        return _first([paragraph, *self.chain(self.of(paragraph))], *path)

    def look(self, owner: Element, setting: Setting) -> Look:
        """How a run looks. For a paragraph's mark, `owner` is the paragraph's settings."""
        own = child(owner, "rPr")
        key = setting, own is not None and tuple((each.tag, *each.items()) for each in own)
        if key not in self._looks:
            self._looks[key] = self._look(owner, setting)
        return self._looks[key]

    def _look(self, owner: Element, setting: Setting) -> Look:
        names = value(owner, "rPr", "rStyle"), setting.paragraph_style, setting.table_style
        chains = [self.chain(name) for name in names]
        owners = [owner, *(style for chain in chains for style in chain), self._defaults]

        def found(name: str) -> Element:
            return _first(owners, "rPr", name)

        def is_toggled(name: str) -> bool:
            """Each kind of style that has such a switch on turns it over. The run's own setting is final."""
            if (own := child(owner, "rPr", name)) is not None:
                return is_on(own)
            turns = sum(is_on(_first(chain, "rPr", name)) for chain in chains)
            return turns % 2 == 1 or is_on(child(self._defaults, "rPr", name))

        colour, highlight = attribute(found("color"), "val").lower(), attribute(found("highlight"), "val")
        fonts = (child(each, "rPr", "rFonts") for each in owners)
        named = (
            attribute(each, "asciiTheme") or attribute(each, "ascii") or attribute(each, "hAnsi") for each in fonts
        )
        is_tiny = attribute(found("sz"), "val") in _UNREADABLE_SIZES
        shift = attribute(found("position"), "val")
        return Look(
            is_hidden=is_toggled("vanish"),
            is_struck=is_toggled("strike") or is_on(found("dstrike")),
            is_invisible=is_tiny or _is_invisible(colour, highlight, filled(setting.background, found("shd"))),
            height=attribute(found("vertAlign"), "val"),
            shift=int(shift) if shift.removeprefix("-").isdecimal() else 0,
            font=next(filter(None, named), ""),
        )


def _first(owners: list[Element], *path: str) -> Element:
    for owner in owners:
        if (found := child(owner, *path)) is not None:
            return found
    return None
