"""Compiles many files on several cores. A worker sends what many prompts share, such as a large attachment, once."""

from collections.abc import Callable, Iterator, Sequence

from ..compile.unit import Unit
from .forking import in_turns

Compile = Callable[[str], Unit]
_Turn = tuple[list[Unit], dict[str, bytes] | None]
"""Units and, from a worker, the content that it has taken out of them and has not sent before."""


def compile_all(compile_one: Compile, paths: Sequence[str]) -> Iterator[Unit]:
    """In the order of `paths`."""
    blobs: dict[str, bytes] = {}

    def here(turn: Sequence[str]) -> _Turn:
        return list(map(compile_one, turn)), None

    def in_worker(turn: Sequence[str]) -> _Turn:
        units = list(map(compile_one, turn))
        new = {key: blob for own in _blobs_of(units) for key, blob in own.items() if key not in blobs}
        blobs.update(dict.fromkeys(new, b""))
        for own in _blobs_of(units):
            own.update(dict.fromkeys(own, b""))
        return units, new

    for units, new in in_turns(here, paths, in_worker):
        if new is not None:
            blobs.update(new)
            for own in _blobs_of(units):
                own.update({key: blobs[key] for key in own})
        yield from units


def _blobs_of(units: list[Unit]) -> list[dict[str, bytes]]:
    return [unit.untested.blobs for unit in units if unit.untested and isinstance(unit.untested.blobs, dict)]
