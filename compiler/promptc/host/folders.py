"""Copies of a catalog on disk, compared with and filled from a tree in git."""

from collections.abc import Mapping
from pathlib import Path

from ..source import disk
from ..source.files import Files
from .repository import Changes


def differing(files: Files, digests: Mapping[str, str]) -> list[str]:
    """The paths at which the folder is not as the tree with these digests is."""
    changed = [path for path in files.found if files.fingerprint(path) != digests.get(path)]
    return sorted([*changed, *(digests.keys() - files.found.keys())])


def write(folder: Path, changes: Changes) -> None:
    """Writes files one by one, which is quick. It is for a folder that can be made again from git."""
    disk.make_folder(folder)
    for path in changes:
        if not (folder / path).is_dir():
            disk.remove(folder / path)
            disk.remove_empty_folders((folder / path).parent, folder)
    for path, content in changes.items():
        if content is not None:
            disk.make_folder((folder / path).parent)
            (folder / path).write_bytes(content)
