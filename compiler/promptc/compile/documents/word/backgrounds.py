"""The colour behind a piece of text: a shading, a table's style, or a shape."""

from .elements import Element, attribute, child, name_of, value

WHITE = "ffffff"
NO_FILL = ("", "auto", "none")
UNKNOWN = "unknown"
"""A background that may have any colour."""

_OPTIONS = {"firstRow": 0x20, "lastRow": 0x40, "firstColumn": 0x80, "lastColumn": 0x100}
_OPTIONS |= {"noHBand": 0x200, "noVBand": 0x400}
"""A table's style options, with the bits in which Word 2007 wrote them."""
_USUAL_OPTIONS = "04A0"
_CORNERS = {
    "nwCell": ("firstRow", "firstCol"),
    "neCell": ("firstRow", "lastCol"),
    "swCell": ("lastRow", "firstCol"),
    "seCell": ("lastRow", "lastCol"),
}


def filled(background: str, shading: Element) -> str:
    """The background, once a shading lies on it."""
    if attribute(shading, "val") not in ("", "clear", "nil"):
        return UNKNOWN
    fill = attribute(shading, "fill").lower()
    return background if fill in NO_FILL else fill


def has_shape_behind_text(part: Element) -> bool:
    return any(
        each.get("behindDoc") in ("1", "true") or "z-index:-" in each.get("style", "") for each in part.iter("*")
    )


def of_text_box(box: Element) -> str:
    """Its shape's fill, if that is one plain colour."""
    shape = box.getparent().getparent()
    for colour in shape.iterfind("{*}spPr/{*}solidFill/*"):
        if name_of(colour) == "srgbClr" and not len(colour):
            return str(colour.get("val", "").lower())
        if colour.get("val") in ("lt1", "bg1", "white") and not len(colour):
            return WHITE
    return UNKNOWN


class TableShading:
    """Which shading a table and its style give each cell."""

    def __init__(self, table: Element, styles: list[Element], height: int) -> None:
        """`styles` are the table's style, and each that it is based on."""
        self._height = height
        self._by_region: dict[str, Element] = {}
        self._band_sizes = {"Row": 1, "Col": 1}
        for owner in (*reversed(styles), table):
            for region in (owner, *owner.iterfind("{*}tblStylePr")):
                for holder in ("tblPr", "tcPr"):
                    if (shading := child(region, holder, "shd")) is not None:
                        self._by_region["wholeTable" if region is owner else attribute(region, "type")] = shading
            for way in self._band_sizes:
                self._band_sizes[way] = int(value(owner, "tblPr", f"tblStyle{way}BandSize") or self._band_sizes[way])
        look = child(table, "tblPr", "tblLook")
        bits = int(attribute(look, "val") or _USUAL_OPTIONS, 16)
        switches = {name: attribute(look, name) or str(int(bool(bits & bit))) for name, bit in _OPTIONS.items()}
        self._options = {name for name, switch in switches.items() if switch in ("1", "true", "on")}

    def of(self, row: int, column: int, width: int) -> Element:
        """The shading of a cell that has none of its own, or None."""
        regions = self._regions(row, column, width) if self._by_region else []
        return next((self._by_region[region] for region in regions if region in self._by_region), None)

    def _regions(self, row: int, column: int, width: int) -> list[str]:
        """Those that the cell is in, the one that wins first."""
        options = self._options
        is_at = {
            "lastRow": "lastRow" in options and row == self._height - 1,
            "firstRow": "firstRow" in options and row == 0,
            "lastCol": "lastColumn" in options and column == width - 1,
            "firstCol": "firstColumn" in options and column == 0,
        }
        regions = [corner for corner, (across, down) in _CORNERS.items() if is_at[across] and is_at[down]]
        regions += [edge for edge in is_at if is_at[edge]]
        if "noVBand" not in options and not is_at["firstCol"] and not is_at["lastCol"]:
            regions.append(self._band("Col", column - ("firstColumn" in options)) + "Vert")
        if "noHBand" not in options and not is_at["firstRow"] and not is_at["lastRow"]:
            regions.append(self._band("Row", row - ("firstRow" in options)) + "Horz")
        return [*regions, "wholeTable"]

    def _band(self, way: str, place: int) -> str:
        return f"band{place // max(self._band_sizes[way], 1) % 2 + 1}"
