"""The text inside a paragraph."""

import re
from collections.abc import Callable, Mapping

from docx.oxml.ns import qn

from .. import characters
from ..result import Unread
from .elements import UNSEEN, Element, attribute, child, name_of
from .fields import Field, with_anchor
from .formulas import MATH, formula
from .styles import Look, Setting, Styles

_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD: dict[str, tuple[Unread, str]] = {
    "pic": ("pictures", "A picture"),
    "imagedata": ("pictures", "A picture"),
    "contentPart": ("pictures", "Handwriting"),
    "chart": ("charts", "A chart"),
    "relIds": ("charts", "A diagram"),
    "object": ("objects", "An embedded object"),
    "control": ("objects", "A control"),
    "model3d": ("objects", "A 3D model"),
    "altChunk": ("objects", "An inserted file"),
    "subDoc": ("objects", "A subdocument"),
}
_LONGEST_ADDRESS = 2100
"""Word's own limit."""
_LINK_START, _LINK_END, _ADDRESS_END = "\x01\x02\x03"
"""No XML text can hold these."""
_LEAST_RAISE = 6
"""In half points."""
_LINK = re.compile("\x01([^\x01\x02]*)\x02([^\x03]*)\x03")
_HALF_A_LINK = re.compile("\x01|\x02[^\x03]*\x03")


class Inline:
    """Reads the paragraphs of one part of the file in their order, since a field can span several."""

    def __init__(
        self,
        styles: Styles,
        links: Mapping[str, str],
        unread: set[Unread],
        read_box: Callable[[Element], str],
        cite: Callable[[Element], str],
    ) -> None:
        self._styles, self._links, self._unread = styles, links, unread
        self._read_box, self._cite = read_box, cite
        self._fields: list[Field] = []

    def text(self, paragraph: Element, setting: Setting) -> str:
        text = _HALF_A_LINK.sub("", _LINK.sub(_link, self._text(paragraph, setting)))
        text = re.sub(r"~~(\s*)~~", r"\1", text)
        return re.sub(r"(\[Invisible text is left out\.\])(\s*\1)+", r"\1", text)

    def _text(self, element: Element, setting: Setting) -> str:
        name = name_of(element)
        if name in UNSEEN or _is_hidden_shape(element):
            return ""
        if name == "t":
            return element.text or ""
        if name in _SIGNS:
            return _SIGNS[name]
        if name in _UNREAD:
            return self._mark(*_UNREAD[name])
        if str(element.tag).startswith(MATH):
            return formula(element, lambda part: self._text(part, setting))
        match name:
            case "r":
                return self._run(element, setting)
            case "sym":
                return self._known(characters.symbol(attribute(element, "font"), int(attribute(element, "char"), 16)))
            case "symEx":  # an emoji
                return "".join(chr(int(code, 16)) for key, code in element.items() if key.endswith("}char"))
            case "textpath":  # WordArt, such as a watermark
                return str(element.get("string", ""))
            case "txbxContent":
                return f"\n{self._read_box(element)}\n"
            case "footnoteReference" | "endnoteReference":
                return self._cite(element)
        text = "".join(self._text(each, setting) for each in element)
        if address := self._address(element):
            return _LINK_START + text + _link_end(address)
        return text

    def _address(self, element: Element) -> str:
        if name_of(element) == "fldSimple":
            return Field(instruction=attribute(element, "instr")).address
        if name_of(element) == "hyperlink" and (target := self._links.get(element.get(qn("r:id"), ""))):
            return with_anchor(target, attribute(element, "anchor"))
        return ""

    def _run(self, run: Element, setting: Setting) -> str:
        look = self._styles.look(run, setting)
        parts = []
        for element in run:
            name = name_of(element)
            if name == "fldChar":
                parts.append(self._field_mark(element))
            elif self._fields and not self._fields[-1].has_result:
                self._fields[-1].instruction = (self._fields[-1].instruction + (element.text or ""))[:_LONGEST_ADDRESS]
            elif look.is_hidden or not all(field.has_result for field in self._fields[-20:]):
                continue
            elif name == "t":
                parts.append(self._as_shown(element.text or "", look))
            else:
                parts.append(self._text(element, setting))
        text = "" if look.is_hidden else "".join(parts)
        return f"~~{text}~~" if look.is_struck and text.strip() else text

    def _as_shown(self, text: str, look: Look) -> str:
        if not text.strip():
            return text
        if look.is_invisible:
            return self._mark("white text", "Invisible text")
        text = self._known(characters.in_font(text, look.font))
        if look.height == "superscript" or (text.isdecimal() and look.shift >= _LEAST_RAISE):
            return characters.raised(text)
        if look.height == "subscript":
            return characters.lowered(text)
        return text

    def _field_mark(self, mark: Element) -> str:
        """Note that a field begins, comes to its result or ends, and give what is to be written there."""
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            self._fields.append(Field(child(mark, "ffData")))
        elif kind == "separate" and self._fields:
            self._fields[-1].has_result = True
            return _LINK_START if self._fields[-1].address else ""
        elif kind == "end" and self._fields:
            field = self._fields.pop()
            if field.is_unread:
                return self._mark("fields", "A field")
            return _link_end(field.address) if field.address else field.shown()
        return ""

    def _known(self, text: str) -> str:
        if characters.UNKNOWN_SYMBOL in text:
            self._unread.add("symbols")
        return text

    def _mark(self, kind: Unread, what: str) -> str:
        self._unread.add(kind)
        return f"[{what} is left out.]"


def _link_end(address: str) -> str:
    return _LINK_END + address[:_LONGEST_ADDRESS] + _ADDRESS_END


def _link(found: re.Match[str]) -> str:
    text, address = found.groups()
    return text if text.strip() in address else f"[{text}]({address})"


def _is_hidden_shape(element: Element) -> bool:
    if name_of(element) in ("anchor", "inline", "wsp"):
        return any(name_of(each) in ("docPr", "cNvPr") and each.get("hidden") in ("1", "true") for each in element)
    return "visibility:hidden" in element.get("style", "")
