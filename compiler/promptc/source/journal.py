"""Changes several files of a folder, all or none.

New content is first written into a hidden folder, together with a list of renames. Only those renames touch the real
files, and they can be taken back without any room on the disk: at once after a failure, or by `recover` after a kill.
"""

import json
import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from . import disk

FOLDER = ".promptc-change"
_STEPS = "steps.json"


class _Step(NamedTuple):
    """One rename. Paths are relative to the folder that is changed."""

    origin: str
    target: str
    stamp: list[int]
    """The size and date of the file that is renamed. A file that somebody has changed since is not taken back."""
    backup: str = ""
    """A copy of the file that it replaces."""


def write_all(
    root: Path, contents: Mapping[Path, bytes], moves: Mapping[Path, Path], removals: Collection[Path]
) -> None:
    """Write, then remove, then move. Hold `disk.locked(root)`, and see to it that no move's target is taken."""
    work = root / FOLDER
    disk.make_folder(work)
    try:
        steps = _prepare(root, contents, moves, removals)
        disk.save(work / _STEPS, json.dumps(steps).encode())
        for step in steps:
            disk.rename(root / step.origin, root / step.target)
        disk.remove(work / _STEPS)
    finally:
        _take_back(root)


def recover(root: Path) -> None:
    """Take back a change that a kill interrupted. It costs one look at the disk if there is none."""
    if (root / FOLDER).is_dir() and not (root / FOLDER).is_symlink():
        with disk.locked(root):
            _take_back(root)


def _prepare(
    root: Path, contents: Mapping[Path, bytes], moves: Mapping[Path, Path], removals: Collection[Path]
) -> list[_Step]:
    work, steps = root / FOLDER, []
    stamps: dict[Path, list[int]] = {}

    def name(path: Path) -> str:
        return path.relative_to(root).as_posix()

    disk.save(work / ".gitignore", b"*\n")
    for number, (path, content) in enumerate(contents.items()):
        new, backup = work / f"{number}.new", ""
        with disk.staged(new, path) as stream:
            stream.write(content)
        if path.exists():
            backup = name(_copy(path, work / f"{number}.old"))
        stamps[path] = _stamp(new)
        steps.append(_Step(name(new), name(path), stamps[path], backup))
    disk.flush(root / step.origin for step in steps)
    # A move goes by way of the hidden folder, since on some systems a name in other capitals is the same file.
    for number, path in enumerate([*removals, *moves]):
        aside, stamp = work / f"{number}.gone", stamps.get(path) or _stamp(path)
        steps.append(_Step(name(path), name(aside), stamp))
        if path in moves:
            steps.append(_Step(name(aside), name(moves[path]), stamp))
    return steps


def _copy(path: Path, copy: Path) -> Path:
    try:
        os.link(path, copy)
    except OSError:  # a drive that has no hard links
        shutil.copy2(path, copy)
    return copy


def _stamp(path: Path) -> list[int]:
    """Empty if there is no such file."""
    try:
        info = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [info.st_size, info.st_mtime_ns]


def _take_back(root: Path) -> None:
    """Undo the steps that are still listed, and clear up. If this fails too, the next change tries again."""
    work = root / FOLDER
    for step in reversed(_listed_steps(root)):
        origin, target = root / step.origin, root / step.target
        if _stamp(target) == step.stamp and not os.path.lexists(origin):
            if not step.backup:
                disk.rename(target, origin)
            elif (root / step.backup).exists():
                disk.rename(root / step.backup, target)
        disk.remove_empty_folders(target.parent, root)
    disk.remove(work / _STEPS)
    shutil.rmtree(work, ignore_errors=True)


def _listed_steps(root: Path) -> list[_Step]:
    """The list may have come with a copy of the folder, so it is obeyed only if it stays among the catalog's files."""
    with suppress(FileNotFoundError, ValueError, TypeError):
        steps = [_Step(*step) for step in json.loads((root / FOLDER / _STEPS).read_bytes())]
        if all(_is_inside(root, name) for step in steps for name in (step.origin, step.target, step.backup) if name):
            return steps
    return []


def _is_inside(root: Path, name: str) -> bool:
    folders = (root / name).parent.resolve().relative_to(root.resolve()).parts
    return folders == (FOLDER,) or not any(part.startswith(".") for part in (*folders, Path(name).name))
