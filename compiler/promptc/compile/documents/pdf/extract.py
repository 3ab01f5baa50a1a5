"""A program: a PDF on standard input, and the words that a viewer shows, with their places, as JSON on standard output.

A small file can make PDFium run for ever, fill the memory or crash, and nothing can stop it inside a process. This file
imports nothing of promptc's, so that it starts quickly.

To tell what is shown, a page is drawn without its text, and then with it. A character that changes nothing in its own
box is not seen, whether it is covered, clipped, white, off the page or in a layer that is switched off.
"""

import ctypes
import faulthandler
import json
import math
import re
import sys
from bisect import bisect
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import groupby
from operator import attrgetter, sub
from typing import Any, NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

MOST_PAGES = 500
MOST_MEMORY = 768 * 2**20
SECONDS_A_PAGE = 10

_PIXELS_A_POINT = 1.5
_MOST_PIXELS = 16_000_000
_LEAST_CONTRAST = 12
"""In shades of grey, of 255."""
_ENOUGH = bytes(contrast >= _LEAST_CONTRAST for contrast in range(256))
_MOST_LAYERS = 5
_MOST_MISSED = 2
"""So few characters in a row may only be too thin to find."""
_BLUR = 1 / _PIXELS_A_POINT
"""In points. So far can a letter's ink reach into its neighbour's box."""
_LARGE_PICTURE = 0.15
"""The share of a page from which a picture may be more than a logo."""
_MOST_PATHS = 5000
_THINNEST_COVER = 2
_THICKEST_LINE = 3
_HIGHEST_STRIKE = 12
"""In points above the line on which a word stands."""
_CHOICES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON, raw.FPDF_FORMFIELD_LISTBOX)
_LIST_LINE = 12
"""Its height, in points."""
_TURNED_LAM_ALEF = re.compile("[\u0622\u0623\u0625\u0627]\u0644")

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in points."""


class Word(NamedTuple):
    """Characters that were drawn together. Its place is measured along the direction in which it is written."""

    text: str
    left: float
    right: float
    base: float
    size: float
    angle: int = 0
    is_spaced: bool = True
    """Whether a space was drawn before it."""
    font: str = ""
    """Given only where the text has codes that are the font's own."""
    is_struck: bool = False


class Page(NamedTuple):
    words: list[Word]
    pictures: list[Box]
    """The large ones that have no text on them. A page that has only drawings counts as one."""
    has_unseen_text: bool


class _Piece(NamedTuple):
    """A plain word, or else one character. Looking at each character of each word would take three times as long."""

    number: int
    """The number of its first character on the page."""
    text: str
    box: Box
    owner: int
    """The address of the text object that draws it."""


Run = list[_Piece]


class _TextObject(NamedTuple):
    raw: Any
    covers: list[Box]
    """All of the page's pictures and filled shapes, in the order in which they are drawn."""
    first_cover: int
    """The first of them that is drawn after this text."""

    def covers_on(self, box: Box) -> list[Box]:
        left, bottom, right, top = box
        later = self.covers[self.first_cover : _MOST_PATHS]
        return [
            cover for cover in later if cover[1] < top and bottom < cover[3] and cover[0] < right and left < cover[2]
        ]


class _Canvas:
    """Draws a page in grey, and finds a box's pixels in such a drawing."""

    def __init__(self, page: Any) -> None:
        page.set_rotation(0)
        self._page = page
        self._left, bottom, right, self._top = page.get_bbox()
        self.area = max((right - self._left) * (self._top - bottom), 1)
        self._scale = min(_PIXELS_A_POINT, math.sqrt(_MOST_PIXELS / self.area))
        self.blank = b""

    def draw(self) -> bytes:
        with closing(self._page.render(self._scale, grayscale=True, draw_annots=False, may_draw_forms=False)) as bitmap:
            self._width, self._height, self._stride = bitmap.width, bitmap.height, bitmap.stride
            self._across = bitmap.width / self._page.get_width()
            self._down = bitmap.height / self._page.get_height()
            return bytes(bitmap.buffer)

    def rows(self, box: Box, trim: float = 0) -> tuple[range, int]:
        """Where each of a box's rows starts, and their width. `trim` is the share to leave off its top and bottom."""
        left, bottom, right, top = box
        cut = (top - bottom) * trim
        first = max(int((left - self._left) * self._across), 0)
        width = min(int((right - self._left) * self._across // 1) + 1, self._width) - first
        highest = max(int((self._top - top + cut) * self._down), 0)
        lowest = min(int((self._top - bottom - cut) * self._down // 1) + 1, self._height)
        if width <= 0:
            return range(0), 0
        return range(highest * self._stride + first, lowest * self._stride, self._stride), width

    def differs(self, drawing: bytes, box: Box, trim: float = 0) -> bool:
        """Whether `drawing` differs from the blank one inside the box, by enough to be seen."""
        starts, width = self.rows(box, trim)
        for start in starts:
            now, before = drawing[start : start + width], self.blank[start : start + width]
            if now != before and max(map(abs, map(sub, now, before))) >= _LEAST_CONTRAST:
                return True
        return False

    def differs_all_along(self, drawing: bytes, box: Box, letters: int) -> bool:
        """A quick look at one row through a word: whether it differs, by enough to be seen, in every few letters."""
        starts, width = self.rows(box)
        if not starts or box[0] < self._left or starts[0] % self._stride + width >= self._width:
            return False
        start = starts[len(starts) // 2]
        contrasts = bytes(map(abs, map(sub, drawing[start : start + width], self.blank[start : start + width])))
        longest_gap = bytes(min(_MOST_MISSED * width // letters, width) or 1)
        return longest_gap not in contrasts.translate(_ENOUGH)

    def has_ink(self, box: Box) -> bool:
        starts, width = self.rows(box, 0.2)
        pixels = b"".join(self.blank[start : start + width] for start in starts)
        return bool(pixels) and max(pixels) - min(pixels) >= 4 * _LEAST_CONTRAST


def _read_page(page: Any, choices: list[Word]) -> Page:
    canvas, objects, pictures = _Canvas(page), {}, []
    has_drawings = False
    paths: list[Box] = []
    covers: list[Box] = []
    for each in page.get_objects():
        if each.type == raw.FPDF_PAGEOBJ_TEXT:
            objects[_address(each.raw)] = _TextObject(each.raw, covers, len(covers))
        elif each.type == raw.FPDF_PAGEOBJ_IMAGE:
            pictures.append(_bounds(each))
            covers.append(pictures[-1])
        elif each.type == raw.FPDF_PAGEOBJ_PATH and len(paths) < _MOST_PATHS:
            paths.append(_bounds(each))
            if _can_cover(each, paths[-1]):
                covers.append(paths[-1])
        has_drawings |= each.type not in (raw.FPDF_PAGEOBJ_FORM, raw.FPDF_PAGEOBJ_TEXT)
    words, shown, unseen = [], [], set()
    with closing(page.get_textpage()) as text_page:
        text = _Text(text_page)
        runs = list(text.runs())
        parts = _seen_parts(canvas, text, objects, runs) if runs else []
        is_scan = 2 * sum(map(bool, parts)) < len(runs)
        for run, part in zip(runs, parts, strict=True):
            if not part and pictures and (is_scan or _is_invisible(objects.get(run[0].owner))):
                part = run if _is_on_scanned_ink(canvas, run, pictures) else []
            if part:
                words.append(text.word(part))
                shown.append(part[0].box)
            if part is not run and sum(map(str.isalnum, letters := _spelt(run))) > 1:
                unseen.add(letters)
    large = [box for box in pictures if (box[2] - box[0]) * (box[3] - box[1]) > _LARGE_PICTURE * canvas.area]
    unread = [picture for picture in large if not any(_holds(picture, box) for box in shown)]
    if not words and has_drawings and (pictures or len(set(canvas.draw())) > 2):
        unread = [page.get_bbox()]
    return Page(_with_strikes(words, paths) + choices, unread, bool(unseen - {word.text for word in words}))


def _with_strikes(words: list[Word], paths: list[Box]) -> list[Word]:
    """Mark the words that a line runs through. It must start and end with them, which a chart's grid does not."""
    level = sorted((word for word in words if not word.angle), key=attrgetter("base"))
    bases, struck = [word.base for word in level], set()
    for left, bottom, right, top in paths:
        if top - bottom > _THICKEST_LINE or right - left < top - bottom:
            continue
        height = (bottom + top) / 2
        near = level[bisect(bases, height - _HIGHEST_STRIKE) : bisect(bases, height)]
        crossed = [word for word in near if 0.15 < (height - word.base) / word.size < 0.5]
        crossed = [word for word in crossed if left < (word.left + word.right) / 2 < right]
        if not crossed:
            continue
        start, end = min(word.left for word in crossed), max(word.right for word in crossed)
        if max(abs(start - left), abs(end - right)) < 0.5 * crossed[0].size:
            struck.update(crossed)
    return [word._replace(is_struck=True) if word in struck else word for word in words]


def _can_cover(path: Any, box: Box) -> bool:
    """Whether it is filled, and more than a line."""
    if min(box[2] - box[0], box[3] - box[1]) < _THINNEST_COVER:
        return False
    raw.FPDFPath_GetDrawMode(path.raw, fill := ctypes.c_int(), ctypes.c_int())
    return bool(fill.value != raw.FPDF_FILLMODE_NONE)


def _address(pointer: Any) -> int:
    return ctypes.addressof(pointer.contents) if pointer else 0


def _bounds(picture: Any) -> Box:
    box: Box = picture.get_bounds()
    while picture := picture.container:
        box = picture.get_matrix().on_rect(*box)
    return box


def _holds(outer: Box, inner: Box) -> bool:
    return outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2] and outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]


def _around(pieces: list[_Piece]) -> Box:
    lefts, bottoms, rights, tops = zip(*(piece.box for piece in pieces), strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


class _Text:
    """The characters of a page, as PDFium has found them."""

    def __init__(self, text_page: Any) -> None:
        self._raw = text_page.raw
        self._letters: str = text_page.get_text_range()
        if len(self._letters) != (count := text_page.count_chars()):  # then a letter's place is not its number
            codes = (raw.FPDFText_GetUnicode(self._raw, number) for number in range(count))
            self._letters = "".join(chr(min(code, sys.maxunicode)) for code in codes)
        self._numbers = [ctypes.c_double() for _ in range(4)]
        self._room = raw.FS_RECTF()
        self._manners: dict[int, tuple[int, float]] = {}

    def runs(self) -> Iterator[Run]:
        """The text, cut at each space, at each new text object, and wherever a gap is wider than a letter."""
        for word in re.finditer(r"\S+", self._letters):
            if whole := self._plain_word(word.start(), word[0]):
                yield [whole]
                continue
            run: Run = []
            for character in self.characters(word.start(), word[0]):
                if run and not _goes_on(run[-1], character):
                    yield run
                    run = []
                run.append(character)
            yield run

    def _plain_word(self, number: int, letters: str) -> _Piece | None:
        """The word as one piece, if one object draws it across the page and its letters stand close."""
        if not letters.isascii() or raw.FPDFText_CountRects(self._raw, number, len(letters)) != 1:
            return None
        left, bottom, right, top = self._numbers
        raw.FPDFText_GetRect(self._raw, 0, left, top, right, bottom)
        piece = _Piece(number, letters, (left.value, bottom.value, right.value, top.value), self._owner(number))
        angle, size = self._manner(piece)
        is_close = right.value - left.value < 0.62 * size * len(letters) and top.value - bottom.value < 1.5 * size
        return piece if is_close and not angle and raw.FPDFText_HasUnicodeMapError(self._raw, number) != 1 else None

    def characters(self, first: int, letters: str) -> Iterator[_Piece]:
        left, bottom, right, top = self._numbers
        for number, letter in enumerate(letters, first):
            raw.FPDFText_GetCharBox(self._raw, number, left, right, bottom, top)
            is_unknown = raw.FPDFText_HasUnicodeMapError(self._raw, number) == 1
            box = left.value, bottom.value, right.value, top.value
            yield _Piece(number, "\ufffd" if is_unknown else letter, box, self._owner(number))

    def _owner(self, number: int) -> int:
        return _address(raw.FPDFText_GetTextObject(self._raw, number))

    def room(self, number: int) -> Box:
        """The space that a character takes up, whatever its shape."""
        raw.FPDFText_GetLooseCharBox(self._raw, number, box := self._room)
        return box.left, box.bottom, box.right, box.top

    def _manner(self, piece: _Piece) -> tuple[int, float]:
        """The angle and the size in which its object writes."""
        if piece.owner not in self._manners:
            raw.FPDFText_GetMatrix(self._raw, piece.number, matrix := raw.FS_MATRIX())
            size = raw.FPDFText_GetFontSize(self._raw, piece.number)
            angle = math.degrees(math.atan2(matrix.b, matrix.a)) + (180 if size < 0 else 0)
            self._manners[piece.owner] = round(angle / 15) * 15 % 360, abs(size * math.hypot(matrix.c, matrix.d))
        return self._manners[piece.owner]

    def word(self, run: Run) -> Word:
        first, last = run[0], run[-1]
        angle, size = self._manner(first)
        if not angle and len(run) > 2 and first.box[1] - last.box[3] > abs(first.box[0] - last.box[0]):
            angle = 270  # written downwards, as Japanese can be
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        ends = []
        for left, bottom, right, top in (self.room(first.number), self.room(last.number + len(last.text) - 1)):
            ends += [left * cos + bottom * sin, right * cos + top * sin]
        x, y = self._numbers[:2]
        raw.FPDFText_GetCharOrigin(self._raw, first.number, x, y)
        letters = _spelt(run)
        return Word(
            letters,
            round(min(ends), 2),
            round(max(ends), 2),
            base=round(y.value * cos - x.value * sin, 2),
            size=round(max(size, 1), 2),
            angle=angle,
            is_spaced=self._letters[first.number - 1] in " \xa0",
            font="" if letters.isascii() else self._font(first.number),
        )

    def _font(self, number: int) -> str:
        name = ctypes.create_string_buffer(200)
        raw.FPDFText_GetFontInfo(self._raw, number, name, len(name), None)
        return name.value.decode(errors="replace")


def _goes_on(last: _Piece, character: _Piece) -> bool:
    (left, bottom, right, top), box = last.box, character.box
    gap = max(box[0] - right, left - box[2], box[1] - top, bottom - box[3])
    return last.owner == character.owner and gap < 0.6 * max(right - left, top - bottom, box[3] - box[1])


def _seen_parts(canvas: _Canvas, text: _Text, objects: dict[int, _TextObject], runs: list[Run]) -> list[Run]:
    """For each run, what shows of it. Text objects that lie on each other are drawn in turn."""
    by_owner: dict[int, list[Run]] = {}
    for run in runs:
        by_owner.setdefault(run[0].owner, []).append(run)
    _switch(objects, objects, on=False)
    canvas.blank = canvas.draw()
    _switch(objects, objects.keys() - by_owner.keys(), on=True)  # text that repeats other text is given no characters
    parts = {}
    for layer in _layers(canvas, by_owner):
        _switch(objects, layer, on=True)
        drawing = canvas.draw()
        _switch(objects, layer, on=False)
        for owner in layer:
            for run in by_owner[owner]:
                parts[run[0].number] = _seen_part(canvas, drawing, text, run, objects.get(owner))
    return [parts[run[0].number] for run in runs]


def _switch(objects: dict[int, _TextObject], owners: Iterable[int], *, on: bool) -> None:
    for owner in owners:
        if owner in objects:
            raw.FPDFPageObj_SetIsActive(objects[owner].raw, on)


def _seen_part(canvas: _Canvas, drawing: bytes, text: _Text, run: Run, drawn_by: _TextObject | None) -> Run:
    """The run itself if it shows. One that is cut short gets an ellipsis, or half a number would pass for a whole."""
    covers = drawn_by.covers_on(_around(run)) if drawn_by else []
    is_plain = len(run) == 1 and canvas.differs_all_along(drawing, run[0].box, len(run[0].text))
    if is_plain and not covers:
        return run
    characters = run if len(run) > 1 else list(text.characters(run[0].number, run[0].text))
    if all(top - bottom < 0.02 for _, _, (_, bottom, _, top), _ in characters):  # this machine lacks the font
        return run if canvas.rows(_around(run))[0] and not _is_invisible(drawn_by) else []
    covered = {character for character in characters if _is_covered(canvas, drawing, character.box, covers)}
    seen = {character for character in characters if is_plain or _shows(canvas, drawing, character)} - covered
    if not seen:
        is_thin = len(characters) <= _MOST_MISSED and _shows_nearby(canvas, drawing, text, characters[0])
        return run if is_thin else []
    part: Run = []
    for is_seen, group in groupby(characters, seen.__contains__):
        stretch = list(group)
        is_thin = len(stretch) <= _MOST_MISSED and covered.isdisjoint(stretch)
        part += stretch if is_seen or is_thin else [stretch[0]._replace(text="…")]
    return run if part == characters else part


def _is_covered(canvas: _Canvas, drawing: bytes, box: Box, covers: list[Box]) -> bool:
    """Whether a cover lies on a character, and lets no ink through. That of a thin one may be just outside its box."""
    left, bottom, right, top = box
    if min(right - left, top - bottom) < 3 * _BLUR:
        inked = left - _BLUR, bottom - _BLUR, right + _BLUR, top + _BLUR
    else:
        inked = left + _BLUR, bottom, right - _BLUR, top
    return any(_holds(cover, box) for cover in covers) and not canvas.differs(drawing, inked)


def _shows(canvas: _Canvas, drawing: bytes, character: _Piece) -> bool:
    """Only the middle of a letter counts, since its tip may stick out from under a cover."""
    left, bottom, right, top = character.box
    if character.text.isascii() and character.text.isalnum():
        edge = (right - left) / 4
        if top - bottom < 2 * _BLUR < right - left:  # an `l` on its side, which may be drawn just outside its box
            return canvas.differs(drawing, (left + edge, bottom - _BLUR, right - edge, top + _BLUR))
        return canvas.differs(drawing, (left + edge, bottom, right - edge, top), trim=0.25)
    return canvas.differs(drawing, (left, bottom - 0.5, right, top + 0.5))


def _shows_nearby(canvas: _Canvas, drawing: bytes, text: _Text, character: _Piece) -> bool:
    """A font that stands in for a missing one can draw a letter anywhere in the room that it has."""
    left, bottom, right, top = character.box
    room = text.room(character.number)
    if room[2] - room[0] > room[3] - room[1]:
        return canvas.differs(drawing, (left - 0.5, room[1] - 0.5, right + 0.5, room[3] + 0.5))
    return canvas.differs(drawing, (room[0] - 0.5, bottom - 0.5, room[2] + 0.5, top + 0.5))


def _is_invisible(text_object: _TextObject | None) -> bool:
    return bool(text_object and raw.FPDFTextObj_GetTextRenderMode(text_object.raw) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _is_on_scanned_ink(canvas: _Canvas, run: Run, pictures: list[Box]) -> bool:
    """Whether it can be text that a scanner recognised, which is put invisibly on the scan, or under it."""
    left, bottom, right, top = _around(run)
    box = left, bottom, max(right, left + 4), max(top, bottom + 6)  # its font may have no shapes
    return any(_holds(picture, box) for picture in pictures[:100]) and canvas.has_ink(box)


def _layers(canvas: _Canvas, by_owner: dict[int, list[Run]]) -> list[list[int]]:
    """Share the text objects out so that none lies on another of its layer."""
    layers: list[tuple[list[int], bytearray]] = []
    for owner, runs in by_owner.items():
        left, bottom, right, top = _around([piece for run in runs for piece in run])
        starts, width = canvas.rows((left + 1, bottom, right - 1, top), 0.3)
        free = [layer for layer in layers if all(layer[1].find(1, start, start + width) < 0 for start in starts)]
        if not free and len(layers) < _MOST_LAYERS:
            layers.append(([], bytearray(len(canvas.blank))))
        owners, taken = free[0] if free else layers[-1]
        owners.append(owner)
        for start in starts:
            taken[start : start + width] = b"\1" * width
    return [owners for owners, _ in layers]


def _spelt(run: Run) -> str:
    def unturned(pair: re.Match[str]) -> str:
        """Lam and alef are one glyph, whose two letters PDFium gives in the wrong order."""
        return pair[0][::-1] if run[pair.start()].box == run[pair.start() + 1].box else pair[0]

    return run[0].text if len(run) == 1 else _TURNED_LAM_ALEF.sub(unturned, "".join(piece.text for piece in run))


def _flatten(document: Any, number: int) -> list[Word]:
    """Make a page's form fields and notes part of its content, and give the choices that are only drawn."""
    choices, has_more = [], False
    with closing(document[number]) as page:
        for index in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
            note = raw.FPDFPage_GetAnnot(page, index)
            is_shown = not raw.FPDFAnnot_GetFlags(note) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
            kind = raw.FPDFAnnot_GetFormFieldType(document.formenv, note) if document.formenv else None
            if is_shown and kind in _CHOICES:
                choices.append(_choice(document.formenv, note, kind))
            is_kept = is_shown and kind not in _CHOICES and raw.FPDFAnnot_GetSubtype(note) != raw.FPDF_ANNOT_LINK
            if not is_kept:
                raw.FPDFAnnot_SetFlags(note, raw.FPDF_ANNOT_FLAG_HIDDEN)
            has_more |= is_kept
            raw.FPDFPage_CloseAnnot(note)
        if has_more:
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    return [choice for choice in choices if choice.text]


def _choice(form: Any, field: Any, kind: int) -> Word:
    """A box with its tick, or the lines that are marked in a list."""
    raw.FPDFAnnot_GetRect(field, box := raw.FS_RECTF())
    height = max(abs(box.top - box.bottom), 1)
    if kind != raw.FPDF_FORMFIELD_LISTBOX:
        text = "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    else:
        options = range(raw.FPDFAnnot_GetOptionCount(form, field))
        text = ", ".join(_label(form, field, n) for n in options if raw.FPDFAnnot_IsOptionSelected(form, field, n))
        height = min(height, _LIST_LINE)
    return Word(text, box.left, box.right, max(box.bottom, box.top) - 0.8 * height, height)


def _label(form: Any, field: Any, option: int) -> str:
    label = ctypes.create_string_buffer(raw.FPDFAnnot_GetOptionLabel(form, field, option, None, 0))
    raw.FPDFAnnot_GetOptionLabel(form, field, option, ctypes.cast(label, ctypes.POINTER(raw.FPDF_WCHAR)), len(label))
    return " ".join(label.raw[:-2].decode("utf-16-le", "replace").split())


def _pages(data: bytes) -> list[Page] | str:
    """A word instead of the list says why there is none."""
    pages = []
    try:
        document = pdfium.PdfDocument(data)
        document.init_forms()
        if len(document) > MOST_PAGES:
            return "long"
        for number in range(len(document)):
            faulthandler.dump_traceback_later(SECONDS_A_PAGE, exit=True)
            choices = _flatten(document, number)
            with closing(document[number]) as page:
                pages.append(_read_page(page, choices))
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return "locked" if is_locked else "damaged"
    return pages


if __name__ == "__main__":
    faulthandler.dump_traceback_later(SECONDS_A_PAGE, exit=True)
    if sys.platform != "win32":
        import resource

        for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, MOST_MEMORY)):
            with suppress(ValueError, OSError):  # macOS has no such limit, and a lower one may be set already
                resource.setrlimit(kind, (most, most))
    sys.stdout.write(json.dumps(_pages(sys.stdin.buffer.read())))
