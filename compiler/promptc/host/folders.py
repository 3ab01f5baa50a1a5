"""Copies of a catalog on disk, compared with and filled from a tree in git."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..source import disk
from ..source.files import Files
from .repository import Changes


def differing(files: Files, digests: Mapping[str, str]) -> list[str]:
    """The paths at which the folder is not as the tree with these digests is."""
    changed = [path for path in files.found if files.fingerprint(path) != digests.get(path)]
    return sorted([*changed, *(digests.keys() - files.found.keys())])


def write(folder: Path, changes: Changes) -> None:
    """Changes files one by one. It is for a folder that can be made again from git."""
    for path in changes:
        if (folder / path).is_file():
            disk.remove(folder / path)
            disk.remove_empty_folders((folder / path).parent, folder)
    fill(folder, ((path, content) for path, content in changes.items() if content is not None))


def fill(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Writes new files, without waiting for the disk."""
    disk.make_folder(folder)
    for path, content in files:
        file = folder / path
        disk.make_folder(file.parent)
        file.write_bytes(content)
