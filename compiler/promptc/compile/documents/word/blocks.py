"""A Word document's paragraphs, tables, notes, headers and footers, as Markdown."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from docx.oxml import parse_xml
from docx.oxml.ns import qn

from promptc_runtime.limits import MIB
from promptc_runtime.values import markdown_table

from ..errors import too_long
from ..result import PICTURE_MARK, Unread
from .backgrounds import UNKNOWN, TableShading, filled, has_shape_behind_text, of_text_box
from .elements import Element, attribute, child, inside, is_on, name_of, value
from .inline import Inline
from .numbering import BULLET, Numbering
from .styles import Setting, Styles

MOST_TEXT = 20 * MIB

_WIDEST_TABLE = 63
"""Word's own limit."""
_LONGEST_REPEATED = 200
_AS_ABOVE = "(as above)"


class Document:
    def __init__(self, main: Any) -> None:
        """`main` is python-docx's part for the document's body."""
        self.unread: set[Unread] = set()
        self._main = main
        self._parts = {
            link.reltype.rpartition("/")[2]: link.target_part for link in main.rels.values() if not link.is_external
        }
        self._styles = Styles(self._root("styles"))
        self._numbering = Numbering(self._root("numbering"), self.unread)
        self._cited: dict[tuple[str, str], int] = {}
        self._inline = self._reader_of(main)
        self._left = MOST_TEXT
        colour = attribute(child(main.element, "background"), "color")
        self._page = Setting() if colour.lower() in ("", "ffffff", "auto") else Setting(background=UNKNOWN)

    def markdown(self) -> str:
        body = self._blocks(child(self._main.element, "body"), self._page)
        return "\n\n".join([*self._margins("header"), *body, *self._notes(), *self._margins("footer")])

    def _root(self, kind: str) -> Element:
        return parse_xml(self._parts[kind].blob) if kind in self._parts else None

    def _reader_of(self, part: Any) -> Inline:
        links = {key: link.target_ref for key, link in part.rels.items() if link.is_external}
        return Inline(self._styles, links, self.unread, self._text_box, self._cite)

    def _text_box(self, box: Element) -> str:
        return "\n".join(self._blocks(box, Setting(background=of_text_box(box))))

    def _cite(self, reference: Element) -> str:
        key = name_of(reference).removesuffix("Reference"), attribute(reference, "id")
        return f"[^{self._cited.setdefault(key, len(self._cited) + 1)}]"

    def _notes(self) -> list[str]:
        texts = {}
        for kind in ("footnote", "endnote"):
            if (root := self._root(f"{kind}s")) is not None:
                self._inline = self._reader_of(self._parts[f"{kind}s"])
                for note in root:
                    if number := self._cited.get((kind, attribute(note, "id"))):
                        texts[number] = " ".join(block.strip() for block in self._blocks(note, self._page))
        return [f"[^{number}]: {texts[number]}" for number in sorted(texts)]

    def _margins(self, kind: str) -> list[str]:
        """Each header, or each footer, once. Logos and bare page numbers say nothing, so they leave no mark."""
        had_pictures, texts = "pictures" in self.unread, []
        for part in dict.fromkeys(self._margin_parts(kind)):
            self._inline = self._reader_of(part)
            root = parse_xml(part.blob)
            blocks = self._blocks(root, Setting(background=UNKNOWN) if has_shape_behind_text(root) else self._page)
            text = " ".join(" ".join(blocks).replace(PICTURE_MARK, " ").split())
            if any(character.isalpha() for character in text):
                texts.append(f"[Page {kind}: {text}]")
        if not had_pictures:
            self.unread.discard("pictures")
        return list(dict.fromkeys(texts))

    def _margin_parts(self, kind: str) -> Iterator[Any]:
        """Word keeps those for the first page and for even pages also while they are switched off."""
        has_even = is_on(child(self._root("settings"), "evenAndOddHeaders"))
        for section in self._main.element.iter(qn("w:sectPr")):
            is_shown = {"default": True, "even": has_even, "first": is_on(child(section, "titlePg"))}
            for reference in section.iterchildren(qn(f"w:{kind}Reference")):
                link = self._main.rels.get(reference.get(qn("r:id")))
                if link and is_shown.get(attribute(reference, "type")):
                    yield link.target_part

    def _blocks(self, parent: Element, setting: Setting) -> list[str]:
        blocks: list[str] = []
        begun: list[str] = []  # the texts of paragraphs that run on into the next
        for element in inside(parent, "p", "tbl", "altChunk", "oMathPara"):
            if name_of(element) == "tbl":
                blocks += ["".join(begun), self._table(element, setting)]
                begun = []
                continue
            own = self._setting_of(element, setting)
            begun.append(self._spend(self._inline.text(element, own)))
            if not self._runs_on(element, own):
                blocks.append(self._paragraph(element, "".join(begun)))
                begun = []
        return [block for block in (*blocks, "".join(begun)) if block.strip()]

    def _setting_of(self, paragraph: Element, around: Setting) -> Setting:
        background = filled(around.background, self._styles.setting(paragraph, "pPr", "shd"))
        return around._replace(paragraph_style=self._styles.of(paragraph), background=background)

    def _runs_on(self, paragraph: Element, setting: Setting) -> bool:
        """Whether it is a drop cap, or the mark that ends it is deleted or hidden."""
        own = child(paragraph, "pPr")
        if is_on(child(own, "rPr", "specVanish")):  # a heading that runs in keeps its own number and style
            return False
        if attribute(child(own, "framePr"), "dropCap") in ("drop", "margin"):
            return True
        if child(own, "rPr", "del") is not None or child(own, "rPr", "moveFrom") is not None:
            return True
        return self._styles.look(own, setting).is_hidden

    def _paragraph(self, paragraph: Element, text: str) -> str:
        def setting(*path: str) -> str:
            return attribute(self._styles.setting(paragraph, *path), "val")

        list_id = setting("pPr", "numPr", "numId")
        depth = 0
        if list_id:
            depth = int(
                setting("pPr", "numPr", "ilvl") or self._numbering.depth_of(list_id, self._styles.of(paragraph))
            )
        mark = self._numbering.next(list_id, depth)
        if not text.strip() and mark in ("", BULLET):
            return ""
        marked = f"{mark} {text.strip()}".strip()
        if (outline := int(setting("pPr", "outlineLvl") or 9)) < 9:  # 9 is body text
            return f"{'#' * min(outline + 1, 6)} {marked}"
        if named := re.fullmatch(r"title|heading ([1-6])", setting("name").lower()):
            return f"{'#' * int(named[1] or 1)} {marked}"
        if mark:
            return "   " * min(depth, 8) + marked
        return text.rstrip().lstrip("\n")

    def _table(self, table: Element, around: Setting) -> str:
        style = value(table, "tblPr", "tblStyle")
        setting = Setting(table_style=style, background=around.background)
        kept = [row for row in inside(table, "tr") if child(row, "trPr", "del") is None]
        shading = TableShading(table, self._styles.chain(style), len(kept))
        rows: list[list[str]] = []
        for number, row in enumerate(kept):
            rows.append(self._cells(row, rows[-1] if rows else [], setting, partial(shading.of, number)))
            if is_on(child(row, "trPr", "hidden")):
                rows.pop()
        if not any(map(any, rows)):
            return ""
        width = max(map(len, rows))
        self._take(4 * width * len(rows))
        return markdown_table([row + [""] * (width - len(row)) for row in rows])

    def _cells(
        self, row: Element, above: list[str], around: Setting, shading_at: Callable[[int, int], Element]
    ) -> list[str]:
        """A short cell that is merged counts in each of its rows and columns. A title, alone in its row, stays one."""
        cells = [""] * min(int(value(row, "trPr", "gridBefore") or 0), _WIDEST_TABLE)
        own = list(inside(row, "tc"))
        for column, cell in enumerate(own):
            merge = child(cell, "tcPr", "vMerge")
            if child(cell, "tcPr", "cellDel") is not None:
                text = ""
            elif merge is not None and attribute(merge, "val") != "restart" and len(cells) < len(above):
                text = above[len(cells)]
                text = self._spend(text) if len(text) <= _LONGEST_REPEATED else _AS_ABOVE
            else:
                shading = child(cell, "tcPr", "shd")
                background = filled(around.background, shading_at(column, len(own)) if shading is None else shading)
                text = "\n".join(self._blocks(cell, around._replace(background=background)))
            again = text if len(own) > 1 and len(text) <= _LONGEST_REPEATED else ""
            more = min(int(value(cell, "tcPr", "gridSpan") or 1), _WIDEST_TABLE) - 1
            self._take(len(again) * more)
            cells += [text, *[again] * more]
        return cells

    def _spend(self, text: str) -> str:
        self._take(len(text))
        return text

    def _take(self, characters: int) -> None:
        """Count towards the limit. Merged cells and links can make far more text than the file holds."""
        self._left -= characters
        if self._left < 0:
            raise too_long(f"{MOST_TEXT // MIB} MiB of text")
