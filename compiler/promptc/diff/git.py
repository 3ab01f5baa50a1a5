"""Copies a folder or a file out of git's history. Only objects are read: never the work tree or the index.

`git archive` would obey export-ignore and export-subst, and a checkout would run filters.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from promptc_runtime import PromptcError

_LINK, _SUBMODULE = b"120000", b"160000"
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n")


class Item(NamedTuple):
    """A path at a revision."""

    name: str
    """What the folder or file is called."""
    oid: str | None
    """None if the revision does not have it."""
    is_folder: bool


def _git(*arguments: str, given: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], input=given, capture_output=True)
    except FileNotFoundError:
        raise PromptcError("Reading a revision needs git, which is not installed.") from None
    if done.returncode:
        raise PromptcError(f"git says: {done.stderr.decode(errors='replace').strip().removeprefix('fatal: ')}")
    return done.stdout


def _path(option: str) -> Path:
    return Path(os.fsdecode(_git("rev-parse", option).removesuffix(b"\n")))


def _look_up(name: str) -> tuple[str, str] | None:
    """An object's id and type. The name goes in on standard input, where it cannot be taken for an option."""
    if "\n" in name:
        return None
    answer = _git("cat-file", "--batch-check", "--follow-symlinks", given=os.fsencode(name) + b"\n")
    found = re.fullmatch(rb"([0-9a-f]{40,}) (\w+) \d+\n", answer)
    return (found[1].decode(), found[2].decode()) if found else None


def find(revision: str, path: str) -> Item | None:
    """`path` starts at the working directory or, if nothing is there, at the repository's top."""
    root = _path("--show-toplevel")
    named = _look_up(revision)
    if not (tree := named and _look_up(f"{named[0]}^{{tree}}")):
        raise PromptcError(f"git knows no revision `{revision}`. In a shallow clone, fetch it first.")
    for start in (Path.cwd(), root):
        place = Path(os.path.normpath(start / path))
        if not place.is_relative_to(root):
            continue
        inside = "/".join(place.relative_to(root).parts)
        if found := _look_up(f"{tree[0]}:{inside}"):
            return Item(place.name, found[0], found[1] == "tree")
        if any((above / ".git").exists() for above in (place, *place.parents) if root in above.parents):
            raise PromptcError(f"{path} is in a git repository of its own. Run this from inside it.")
        if place.exists():
            return Item(place.name, None, place.is_dir())
    return None


def copy(item: Item, folder: Path) -> list[str]:
    """Write the item under its own name in `folder`, and return the submodules in it, which are left out."""
    assert item.oid
    entries = list(_entries(item.oid)) if item.is_folder else [(b"", item.oid.encode(), "")]
    files = [(mode, oid, folder / item.name / path) for mode, oid, path in entries if mode != _SUBMODULE]
    for parent in {path.parent for _, _, path in files} | ({folder / item.name} if item.is_folder else set()):
        parent.mkdir(parents=True, exist_ok=True)
    store = _path("--git-common-dir") / "lfs/objects"
    for (mode, _, path), content in zip(files, _contents([oid for _, oid, _ in files]), strict=True):
        if mode == _LINK:
            path.symlink_to(os.fsdecode(content))
        else:
            with path.open("xb") as stream:  # never through a link
                stream.write(_behind_pointer(content, store))
    return [path for mode, _, path in entries if mode == _SUBMODULE]


def _entries(tree: str) -> Iterator[tuple[bytes, bytes, str]]:
    """Hidden files are no part of a catalog. Leaving them out also leaves out `..`, which a tree could hold."""
    for line in _git("ls-tree", "-r", "-z", "--full-tree", tree).split(b"\0")[:-1]:
        head, _, name = line.partition(b"\t")
        mode, _, oid = head.split()
        path = Path(os.fsdecode(name))
        if not path.anchor and not any(part.startswith(".") for part in path.parts):
            yield mode, oid, path.as_posix()


def _contents(oids: Sequence[bytes]) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as asked:  # a pipe would fill up while git waits for us to read
        asked.writelines(oid + b"\n" for oid in oids)
        asked.seek(0)
        with subprocess.Popen(["git", "cat-file", "--batch", "--buffer"], stdin=asked, stdout=subprocess.PIPE) as git:
            assert git.stdout
            for _ in oids:
                head = git.stdout.readline().split()
                if len(head) != 3:
                    raise PromptcError("This clone lacks some files of that revision. Fetch it in full.")
                yield git.stdout.read(int(head[2]) + 1)[:-1]


def _behind_pointer(content: bytes, store: Path) -> bytes:
    """The file that a Git LFS pointer stands for, if this clone has it."""
    if pointer := _LFS_POINTER.match(content):
        oid = pointer[1].decode()
        stored = store / oid[:2] / oid[2:4] / oid
        if stored.is_file():
            return stored.read_bytes()
    return content
