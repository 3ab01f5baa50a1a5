"""Word's fields: an instruction that nobody sees, and then the result that they do."""

import re
from dataclasses import dataclass

from .elements import Element, attribute, child, inside, is_on, value

_WORKED_OUT_BY_WORD = ("EQ", "SYMBOL", "LISTNUM", "AUTONUM", "AUTONUMLGL", "AUTONUMOUT", "BARCODE", "DISPLAYBARCODE")
"""These show something, but the file does not hold it."""


@dataclass
class Field:
    form: Element = None
    """The settings of a check box or a drop-down."""
    instruction: str = ""
    has_result: bool = False

    @property
    def kind(self) -> str:
        return next(iter(self.instruction.upper().split()), "")

    @property
    def address(self) -> str:
        """Where it leads, if it is a link out of the document."""
        found = re.match(r'(?i)\s*HYPERLINK\s+(?:"([^"]+)"|([^\s"\\]\S*))', self.instruction)
        if not found:
            return ""
        anchor = re.search(r'\\l\s+"([^"]+)"', self.instruction)
        return with_anchor(found[1] or found[2], anchor[1] if anchor else "")

    @property
    def is_unread(self) -> bool:
        return not self.has_result and self.kind in _WORKED_OUT_BY_WORD

    def shown(self) -> str:
        """What it shows that is not in its result."""
        if (box := child(self.form, "checkBox")) is not None:
            state = child(box, "checked")
            return "☒" if is_on(child(box, "default") if state is None else state) else "☐"
        if (menu := child(self.form, "ddList")) is not None:
            entries = [attribute(entry, "val") for entry in inside(menu, "listEntry")]
            chosen = int(value(menu, "result") or value(menu, "default") or 0)
            return "".join(entries[chosen : chosen + 1])
        if self.kind in ("MACROBUTTON", "GOTOBUTTON") and not self.has_result:
            return "".join(self.instruction.split(maxsplit=2)[2:]).strip()
        return ""


def with_anchor(address: str, anchor: str) -> str:
    return f"{address}#{anchor}" if anchor else address
