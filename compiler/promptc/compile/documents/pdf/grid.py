"""Sets a page's words out as plain text: in rows by their height, with the gaps between them kept.

Nothing is taken for a table, a heading or a column. What stands side by side on the page stands side by side here.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from ..characters import lowered, raised
from .extract import Word

# Gaps are measured in sizes of the font.
_SPACE = 0.12
_CELL_GAP = 0.7
_OVERLAP = -0.35
_SAME_ROW = 0.45
_PARAGRAPH_STEP = 1.7
_MOST_COLUMNS = 400
_STRIKE = "\x01"
"""Stands for `~~` until struck neighbours are joined. No word holds it."""
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


class _Cell(NamedTuple):
    """Words with no more than a space between them."""

    text: str
    left: float
    right: float


def lay_out(words: list[Word]) -> str:
    """Text that is written in another direction, such as along the margin, comes after the rest."""
    by_angle: dict[int, list[Word]] = {}
    for word in _with_raised_text(words):
        by_angle.setdefault(word.angle, []).append(word)
    return "\n\n".join(map(_grid, sorted(by_angle.values(), key=len, reverse=True)))


def _with_raised_text(words: list[Word]) -> Iterator[Word]:
    """Small text just above or below the end of a word is put on that word's line, in raised or lowered letters."""
    line: Word | None = None
    for word in words:
        if line and word.angle == line.angle and 0.4 < word.size / line.size < 0.9:
            rise, gap = (word.base - line.base) / line.size, (word.left - line.right) / line.size
            if not word.is_spaced and _OVERLAP < gap < 2 * _SPACE and (0.15 < rise < 0.65 or -0.4 < rise < -0.07):
                shift = raised if rise > 0 else lowered
                line = line._replace(right=word.right)
                yield word._replace(text=shift(word.text), base=line.base, size=line.size)
                continue
        line = word
        yield word


def _grid(words: list[Word]) -> str:
    is_mirrored = _reads_leftwards("".join(word.text for word in words))
    rows = _rows(words)
    lines = [_cells(row) for row in rows]
    if is_mirrored:
        lines = [[_Cell(cell.text, -cell.right, -cell.left) for cell in reversed(line)] for line in lines]
    cells = [cell for line in lines for cell in line]
    margin = min(cell.left for cell in cells)
    unit = max(_character_width(cells), (max(cell.left for cell in cells) - margin) / _MOST_COLUMNS)
    texts = [_line(line, margin, unit) for line in lines]
    for n, (above, row) in enumerate(pairwise(rows), 1):
        if above[0].base - row[0].base > _PARAGRAPH_STEP * min(above[0].size, row[0].size):
            texts[n] = "\n" + texts[n]
    return "\n".join(texts)


def _rows(words: list[Word]) -> list[list[Word]]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: -word.base):
        if rows and rows[-1][0].base - word.base < _SAME_ROW * min(rows[-1][0].size, word.size):
            rows[-1].append(word)
        else:
            rows.append([word])
    return rows


def _cells(row: list[Word]) -> list[_Cell]:
    cells: list[list[Word]] = []
    for word in sorted(row, key=lambda word: word.left):
        last = cells[-1][-1] if cells else None
        if not last or word.left - last.right > _CELL_GAP * min(word.size, last.size):
            cells.append([word])
        elif not _is_drawn_again(last, word):
            cells[-1].append(word)
    return [_Cell(_text(cell), cell[0].left, cell[-1].right) for cell in cells]


def _is_drawn_again(first: Word, second: Word) -> bool:
    """Some programs draw a cell twice, or make bold that way."""
    return first.text == second.text and second.left - first.left < 0.3 * min(first.right - first.left, first.size)


def _text(words: list[Word]) -> str:
    """The words of a cell, which are given from left to right, in the order in which they are read."""
    parts = [_marked(words[0])]
    for before, word in pairwise(words):
        gap = (word.left - before.right) / min(word.size, before.size)
        is_spaced = word.is_spaced and not _RIGHT_TO_LEFT.search(before.text + word.text)
        parts += [" "] if is_spaced or not _OVERLAP < gap < _SPACE else []
        parts.append(_marked(word))
    text = "".join(parts)
    if _RIGHT_TO_LEFT.search(text):
        text = "".join(_in_reading_order(parts, _reads_leftwards(text)))
    return text.replace(f"{_STRIKE} {_STRIKE}", " ").replace(2 * _STRIKE, "").replace(_STRIKE, "~~")


def _marked(word: Word) -> str:
    return _STRIKE + word.text + _STRIKE if word.is_struck else word.text


def _in_reading_order(parts: list[str], reads_leftwards: bool) -> list[str]:
    """Turn round each stretch of Hebrew or Arabic and, in a line that is mostly such, the order of the stretches."""
    directions = [bool(_RIGHT_TO_LEFT.search(part)) if any(map(str.isalnum, part)) else None for part in parts]
    for is_neutral, group in groupby(range(len(parts)), lambda n: directions[n] is None):
        if is_neutral:
            places = list(group)
            before, after = [None, *directions][places[0]], [*directions, None][places[-1] + 1]
            direction = before if before is not None and before == after else reads_leftwards
            directions[places[0] : places[-1] + 1] = [direction] * len(places)
    stretches = []
    for is_leftwards, group in groupby(range(len(parts)), directions.__getitem__):
        stretch = [parts[n] for n in group]
        stretches.append("".join(reversed(stretch) if is_leftwards else stretch))
    return stretches[::-1] if reads_leftwards else stretches


def _reads_leftwards(text: str) -> bool:
    return not text.isascii() and 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def _character_width(cells: list[_Cell]) -> float:
    """A narrow one among those on the page, so that few cells run past the place of the next."""
    widths = sorted((cell.right - cell.left) / len(cell.text) for cell in cells)
    return max(widths[len(widths) // 5], 1)


def _line(cells: list[_Cell], margin: float, unit: float) -> str:
    line = ""
    for cell in cells:
        column = round((cell.left - margin) / unit)
        line = line.ljust(max(column, len(line) + 2 if line else 0)) + cell.text
    return line
