"""Copies a folder or a file out of git's history. Only objects are read: never the work tree or the index.

`git archive` would obey export-ignore and export-subst, and a checkout would run filters.
"""

import hashlib
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from promptc_runtime import PromptcError

from ..source.files import Files, portable_name
from ..source.git import run, top_of

FETCH_SUBMODULES = "Fetch it with `git submodule update --init --recursive`, with that revision checked out."

_LINK, _SUBMODULE = "120000", "160000"
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n")


class Item(NamedTuple):
    """A path at a revision."""

    place: Path
    """Where it would be in the work tree."""
    oid: str | None
    """None if the revision does not have it."""
    is_folder: bool


class _Entry(NamedTuple):
    mode: str
    oid: str
    path: Path


class Repository:
    """The one that `folder` is in. Its submodules' objects are read as if they were its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._git_folders: list[Path] = []
        self._root = self._path("--show-toplevel")
        for option in ("--git-common-dir", "--git-dir"):  # a linked work tree has submodules of its own
            self._git_folders += _git_folders(self._path(option))

    def find(self, revision: str, path: str) -> Item | None:
        """`path` starts at `folder` or, if nothing is there, at the repository's top."""
        named = self._look_up(revision)
        if not (tree := named and self._look_up(f"{named[0]}^{{tree}}")):
            raise PromptcError(f"git knows no revision `{revision}`. In a shallow clone, fetch it first.")
        for start in (self._folder, self._root):
            place = Path(os.path.normpath(start / path))
            if not place.is_relative_to(self._root):
                continue
            if found := self._descend(tree[0], self._root, place):
                return Item(place, found[0], found[1] == "tree")
            if place.exists():
                return Item(place, None, place.is_dir())
        return None

    def _descend(self, tree: str, top: Path, place: Path) -> tuple[str, str] | None:
        """The object at `place` in `tree`, which stands for the folder `top`, through any submodules on the way."""
        inside = place.relative_to(top).parts
        for depth in range(1, len(inside) + 1):
            for mode, oid, path in self._list(tree, "--", "/".join(inside[:depth])):
                if mode == _SUBMODULE and not self._has_commit(oid, top / path):
                    raise PromptcError(f"This clone lacks the submodule {path.as_posix()}. {FETCH_SUBMODULES}")
                if mode == _SUBMODULE:
                    return self._descend(oid, top / path, place)
        found = self._look_up(f"{tree}:{'/'.join(inside)}")
        if not found and (nearest := top_of(place)) and top in nearest.parents:
            raise PromptcError(f"{place.name} is in a git repository of its own. Run this from inside it.")
        return found

    def copy(self, item: Item, target: Path) -> list[str]:
        """Write the item at `target`, and return the submodules in it that this clone lacks."""
        assert item.oid
        entries = (
            list(self._entries(item.oid, item.place, Path())) if item.is_folder else [_Entry("", item.oid, Path())]
        )
        files = [entry for entry in entries if entry.mode != _SUBMODULE]
        for folder in {(target / file.path).parent for file in files} | ({target} if item.is_folder else set()):
            folder.mkdir(parents=True, exist_ok=True)
        for file, content in zip(files, self._contents([file.oid for file in files]), strict=True):
            if file.mode == _LINK:
                (target / file.path).symlink_to(os.fsdecode(content))
            else:
                with (target / file.path).open("xb") as stream:  # never through a link
                    stream.write(self._behind_pointer(content))
        return [entry.path.as_posix() for entry in entries if entry.mode == _SUBMODULE]

    def differences(self, item: Item, files: Files) -> dict[str, bytes | None] | None:
        """The changes that would turn `files` into the item, a folder. None if links or submodules are involved."""
        assert item.oid
        oids = {}
        for line in self._run("ls-tree", "-rz", "--full-tree", item.oid).split(b"\0")[:-1]:
            head, _, path = os.fsdecode(line).partition("\t")
            mode, _, oid = head.split()
            if mode in (_LINK, _SUBMODULE):
                return None
            if "/." not in f"/{path}":
                oids[portable_name(path)] = oid
        changed = {path: oid for path, oid in oids.items() if not _is_object(files, path, oid)}
        contents = map(self._behind_pointer, self._contents(list(changed.values())))
        return dict.fromkeys(files.found.keys() - oids.keys()) | dict(zip(changed, contents, strict=True))

    def _entries(self, tree: str, top: Path, inside: Path) -> Iterator[_Entry]:
        """Hidden files are no part of a catalog. Leaving them out also leaves out `..`, which a tree could hold."""
        for mode, oid, path in self._list("-r", tree):
            if path.anchor or any(part.startswith(".") for part in path.parts):
                continue
            if mode == _SUBMODULE and self._has_commit(oid, top / inside / path):
                yield from self._entries(oid, top, inside / path)
            else:
                yield _Entry(mode, oid, inside / path)

    def _has_commit(self, oid: str, submodule: Path) -> bool:
        self._git_folders += _git_folders(submodule / ".git")  # one that was cloned in place keeps its objects there
        return bool(self._look_up(oid))

    def _list(self, *arguments: str) -> Iterator[_Entry]:
        for line in self._run("--literal-pathspecs", "ls-tree", "-z", "--full-tree", *arguments).split(b"\0")[:-1]:
            head, _, name = os.fsdecode(line).partition("\t")
            mode, _, oid = head.split()
            yield _Entry(mode, oid, Path(name))

    def _look_up(self, name: str) -> tuple[str, str] | None:
        """An object's id and type. The name goes in on standard input, where it cannot be taken for an option."""
        if "\n" in name:
            return None
        answer = self._run("cat-file", "--batch-check", "--follow-symlinks", given=os.fsencode(name) + b"\n")
        found = re.fullmatch(rb"([0-9a-f]{40,}) (\w+) \d+\n", answer)
        return (found[1].decode(), found[2].decode()) if found else None

    def _contents(self, oids: Sequence[str]) -> Iterator[bytes]:
        """One at a time, since together they may not fit in memory."""
        with tempfile.TemporaryFile() as asked:  # a pipe would fill up while git waits for us to read
            asked.writelines(f"{oid}\n".encode() for oid in oids)
            asked.seek(0)
            command = ["git", "-C", str(self._folder), "cat-file", "--batch", "--buffer"]
            with subprocess.Popen(command, stdin=asked, stdout=subprocess.PIPE, env=self._environment()) as git:
                assert git.stdout
                for _ in oids:
                    head = git.stdout.readline().split()
                    if len(head) != 3:
                        raise PromptcError("This clone lacks some files of that revision. Fetch it in full.")
                    yield git.stdout.read(int(head[2]) + 1)[:-1]

    def _behind_pointer(self, content: bytes) -> bytes:
        """The file that a Git LFS pointer stands for, if this clone has it."""
        if pointer := _LFS_POINTER.match(content):
            oid = pointer[1].decode()
            for folder in self._git_folders:
                if (stored := folder / "lfs/objects" / oid[:2] / oid[2:4] / oid).is_file():
                    return stored.read_bytes()
        return content

    def _path(self, option: str) -> Path:
        return self._folder / os.fsdecode(self._run("rev-parse", option).removesuffix(b"\n"))

    def _environment(self) -> dict[str, str]:
        name = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
        stores = [json.dumps(str(folder / "objects"), ensure_ascii=False) for folder in self._git_folders]
        return os.environ | {name: os.pathsep.join(filter(None, [os.environ.get(name), *stores]))}

    def _run(self, *arguments: str, given: bytes = b"") -> bytes:
        return run(*arguments, folder=self._folder, given=given, env=self._environment())


def _is_object(files: Files, path: str, oid: str) -> bool:
    """Whether a file has the content that git knows by this id."""
    try:
        content = files.peek(path)
    except (OSError, KeyError):
        return False
    algorithm = "sha1" if len(oid) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest() == oid


def _git_folders(folder: Path) -> Iterator[Path]:
    """`folder` if it is a git folder, and those of the submodules below it. A submodule's name may hold a `/`."""
    if not (folder / "HEAD").is_file():
        below = list(folder.iterdir()) if folder.is_dir() else []
    else:
        below = [folder / "modules"]
        if (folder / "objects").is_dir():
            yield folder
    for each in below:
        yield from _git_folders(each)
