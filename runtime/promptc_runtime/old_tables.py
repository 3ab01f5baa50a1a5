"""The order of a column in a bundle of format 1 or 2, which stored no types."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from .errors import RenderError
from .notation import date_readings
from .values import AmbiguousText, number_in
from .words import quoted

_SHORT_YEAR = re.compile(r"\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d")
_TIME = re.compile(r"(?i),?[ T](\d\d?)(:\d\d(?::\d\d)?)\s?([ap]m)?$")


def ranks_of(column: Sequence[str]) -> Mapping[int, Any]:
    """What each row is sorted by. It is empty unless most of the cells are numbers, or dates."""
    cells = {n: cell for n, cell in enumerate(column) if cell.strip()}
    return _numbers(cells) or _moments(cells)


def _numbers(cells: dict[int, str]) -> Mapping[int, Any]:
    found = {n: number for n, cell in cells.items() if (number := number_in(cell)) is not None}
    doubtful = [cell for cell in cells.values() if isinstance(cell, AmbiguousText)]
    if 2 * (len(found) + len(doubtful)) <= len(cells):
        return {}
    if doubtful:
        doubtful[0].refuse()
    return found


def _moments(cells: dict[int, str]) -> Mapping[int, Any]:
    parts = {n: _day_and_time(cell.strip()) for n, cell in cells.items()}
    if len(short := [day for day, _ in parts.values() if _SHORT_YEAR.fullmatch(day)]) * 2 > len(cells):
        raise RenderError(f"it sorts by dates such as {quoted(short[0])}, whose year is cut. Write them as 2030-12-31")
    dated = {n: found for n, (day, _) in parts.items() if (found := date_readings(day))}
    if 2 * len(dated) <= len(cells):
        return {}
    ways = []
    for order in ("day first", "month first"):
        if all(order in found for found in dated.values()):
            ways.append({n: (found[order], parts[n][1]) for n, found in dated.items()})
    if not ways or sorted(dated, key=ways[0].__getitem__) != sorted(dated, key=ways[-1].__getitem__):
        raise RenderError("it sorts by dates that have two readings. Write them as 2030-12-31")
    return ways[0]


def _day_and_time(cell: str) -> tuple[str, str]:
    if not (time := _TIME.search(cell[:60])):
        return cell, ""
    hour = int(time[1])
    if time[3]:
        hour = hour % 12 + (12 if time[3].lower() == "pm" else 0)
    return cell[: time.start()], f"{hour:02}{time[2]}"
