"""A Word document as Markdown, as it reads with every tracked change accepted.

python-docx opens the package. Its own `text` leaves out insertions, content controls and text boxes, so the elements
are walked here.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from promptc_runtime.limits import MIB
from promptc_runtime.values import markdown_table

from .errors import DocumentError, NoTextError, too_long
from .numbering import Numbering, value
from .pdf_pieces import RAISED

MOST_UNPACKED = 20 * MIB
MOST_TAGS = 1_000_000

_WIDEST_TABLE = 63
"""Word's own limit."""
_LONGEST_REPEATED = 200
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback", "rt"}
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {
    "Symbol": dict(zip(b"\xa3\xb3\xb9\xbb\xb1\xb4\xb8\xb0\xae\xde\xb7\xa0\xa5\xd6m-", "≤≥≠≈±×÷°→⇒•€∞√µ-", strict=True)),
    "Wingdings": dict(zip(b"\xfc\xfb\xfe\xfd\xa8o\xe0\xe8JL", "✓✗☑☒☐☐→→☺☹", strict=True)),
    "Wingdings 2": dict(zip(b"POR\xa3", "✓✗☑☐", strict=True)),
}
"""The signs that a policy is likely to take from these fonts, which have codes of their own."""
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_IN_A_FORMULA = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "lim": "_({})", "fName": "{} "}
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_SAVE_AGAIN = 'Open it in Word, and save it as a "Word Document (.docx)" without a password.'


def read(data: bytes) -> str:
    if data.startswith(_OLD_OR_LOCKED):
        raise DocumentError("is locked with a password, or is in Word's old format", _SAVE_AGAIN)
    try:
        text = _Document(docx.Document(_only_xml(data))).markdown()
    except DocumentError:
        raise
    except Exception:  # zipfile, lxml and python-docx raise a dozen kinds between them
        raise DocumentError("is damaged, or is not a Word document", _SAVE_AGAIN) from None
    if not text:
        raise NoTextError("has no text in it", "Pictures in it are not read. Attach each as an `image`.")
    return text + "\n"


def _only_xml(data: bytes) -> io.BytesIO:
    """The same package with its pictures emptied. python-docx would unpack every part, whatever its size."""
    left, tags, copy = MOST_UNPACKED, 0, io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            part = source.open(name).read(left + 1) if name.endswith((".xml", ".rels")) else b""
            if (left := left - len(part)) < 0:
                raise too_long(f"{MOST_UNPACKED // MIB} MiB of text and formatting")
            if (tags := tags + part.count(b"<")) > MOST_TAGS:
                raise too_long(f"{MOST_TAGS:,} pieces of text and formatting")
            target.writestr(name, part)
    return copy


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _inside(element: Any, *names: str) -> Iterator[Any]:
    """The nearest elements of these kinds, through content controls and tracked changes."""
    for child in element:
        if _name(child) in names:
            yield child
        elif _name(child) not in _UNSEEN:
            yield from _inside(child, *names)


def _is_on(run: Any, setting: str) -> bool:
    return value(run, "rPr", setting, default="1") not in (None, "0", "false", "off")


def _symbol(font: str, code: int) -> str:
    return _SYMBOLS.get(font, {}).get(code & 0xFF, "[symbol]")


def _formatted(run: Any, text: str) -> str:
    """The formatting without which it would say something else: `10⁶` is not `106`."""
    if not text.isascii() and (fonts := run.find(f"{qn('w:rPr')}/{qn('w:rFonts')}")) is not None:
        text = re.sub("[\uf020-\uf0ff]", lambda sign: _symbol(fonts.get(qn("w:ascii")), ord(sign[0])), text)
    if value(run, "rPr", "vertAlign") == "superscript" and "[^" not in text:
        text = text.translate(RAISED)
    return f"~~{text}~~" if _is_on(run, "strike") or _is_on(run, "dstrike") else text


class _Document:
    def __init__(self, document: Any) -> None:
        self.body, self.links = document.element.body, document.part.rels
        self.styles = {style.get(qn("w:styleId")): style for style in document.styles.element}
        parts = {link.reltype.rpartition("/")[2]: link for link in self.links.values() if not link.is_external}
        numbering, footnotes, endnotes = (
            parse_xml(parts[name].target_part.blob) if name in parts else ()
            for name in ("numbering", "footnotes", "endnotes")
        )
        self.numbering = Numbering(numbering)
        self.notes = {(_name(note), note.get(qn("w:id"))): note for note in (*footnotes, *endnotes)}
        self.cited: list[Any] = []

    def markdown(self) -> str:
        blocks = self._blocks(self.body)
        self.links = {}  # notes have addresses of their own under the same ids
        notes = [f"[^{n}]: {' '.join(self._blocks(note))}" for n, note in enumerate(self.cited[:], 1)]
        return "\n\n".join([*blocks, *notes])

    def _blocks(self, parent: Any) -> list[str]:
        blocks = (self._paragraph(e) if _name(e) == "p" else self._table(e) for e in _inside(parent, "p", "tbl"))
        return list(filter(None, blocks))

    def _paragraph(self, paragraph: Any) -> str:
        if not (text := re.sub("~~(\\s*)~~", r"\1", self._text(paragraph)).strip()):
            return ""
        owners = self._with_styles(paragraph)

        def setting(*path: str) -> str:
            return next(filter(None, (value(owner, *path) for owner in owners)), "")

        style, depth = setting("name").lower(), int(setting("pPr", "numPr", "ilvl") or 0)
        if mark := self.numbering.next(setting("pPr", "numPr", "numId"), depth):
            text = f"{mark} {text}"
        if (outline := int(setting("pPr", "outlineLvl") or 9)) < 9:  # 9 is body text
            return f"{'#' * min(outline + 1, 6)} {text}"
        if named := re.fullmatch(r"title|heading ([1-6])", style):
            return f"{'#' * int(named[1] or 1)} {text}"
        return "   " * min(depth, 8) + text if mark else text

    def _with_styles(self, paragraph: Any) -> list[Any]:
        """The paragraph, its style, and each style that this is based on."""
        owners, style = [paragraph], self.styles.get(value(paragraph, "pPr", "pStyle") or "")
        while style is not None and style not in owners:
            owners.append(style)
            style = self.styles.get(value(style, "basedOn") or "")
        return owners

    def _text(self, element: Any) -> str:
        name = _name(element)
        if name == "t":
            return element.text or ""
        if name in _SIGNS or name in _UNSEEN or (name == "r" and _is_on(element, "vanish")):
            return _SIGNS.get(name, "")
        if name == "sym":
            return _symbol(element.get(qn("w:font")), int(element.get(qn("w:char"), "0"), 16))
        if name == "txbxContent":
            return "\n" + "\n".join(self._blocks(element)) + "\n"
        if name in ("footnoteReference", "endnoteReference"):
            self.cited.append(self.notes.get((name.removesuffix("Reference"), element.get(qn("w:id"))), ()))
            return f"[^{len(self.cited)}]"
        if str(element.tag).startswith(_MATH):
            return self._formula(element)
        text = "".join(map(self._text, element))
        if name == "hyperlink" and (link := self.links.get(element.get(qn("r:id")))) and text.strip():
            return text if text in link.target_ref else f"[{text}]({link.target_ref})"
        return _formatted(element, text) if name == "r" and text.strip() else text

    def _formula(self, element: Any) -> str:
        """A part of a formula, on one line. Its brackets and its large signs are settings, and not text."""
        name = _name(element)
        parts = [self._text(child) for child in element if not _name(child).endswith("Pr")]

        def sign(setting: str, usual: str) -> str:
            found = element.find(f"{_MATH}{name}Pr/{_MATH}{setting}")
            return usual if found is None else str(found.get(f"{_MATH}val", ""))

        match name, parts:
            case "d", _:
                return sign("begChr", "(") + sign("sepChr", "|").join(parts) + sign("endChr", ")")
            case "nary", [*limits, term]:
                return f"{sign('chr', '∫')}{''.join(limits)} {term}"
            case "rad", [*degree, term]:
                return f"({term})^(1/{degree[0]})" if any(degree) else f"√({term})"
            case "m" | "eqArr", _:
                return "; ".join(parts)
            case "mr", _:
                return ", ".join(parts)
        text = "".join(parts)
        return _IN_A_FORMULA.get(name, "{}").format(text) if text else ""

    def _table(self, table: Any) -> str:
        rows: list[list[str]] = []
        for row in _inside(table, "tr"):
            if value(row, "trPr", "del", default="") is None:
                rows.append(self._cells(row, rows[-1] if rows else []))
        width = max(map(len, rows), default=0)
        return markdown_table([row + [""] * (width - len(row)) for row in rows]) if any(map(any, rows)) else ""

    def _cells(self, row: Any, above: list[str]) -> list[str]:
        """A cell that is merged counts in each of its rows and columns. A title, alone in its row, stays one cell."""
        cells = [""] * min(int(value(row, "trPr", "gridBefore") or 0), _WIDEST_TABLE)
        for cell in (own := list(_inside(row, "tc"))):
            goes_on = value(cell, "tcPr", "vMerge", default="continue") == "continue" and len(cells) < len(above)
            cells.append(above[len(cells)] if goes_on else "\n".join(self._blocks(cell)))
            again = cells[-1] if len(own) > 1 and len(cells[-1]) <= _LONGEST_REPEATED else ""
            cells += [again] * (min(int(value(cell, "tcPr", "gridSpan") or 1), _WIDEST_TABLE) - 1)
        return cells
