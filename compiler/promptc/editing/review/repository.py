"""The repository around a catalog. Nothing here changes the person's files, index or branches."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from promptc_runtime import PromptcError

from ...source import git
from ...source.files import portable_name

ASK = "Ask whoever set this folder up."
_SETTINGS = ("core.splitIndex=false", "core.safecrlf=false")
_NOT_THE_CATALOGS = re.compile(r"(^|/)(\.|~\$|$)")
"""Hidden files, Office's lock files, and nested repositories, which git lists with a final `/`."""
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


class Entry(NamedTuple):
    mode: str
    oid: str


Tree = dict[str, Entry]
"""Every file of the repository, by its path from the top."""


def differing(one: Tree, other: Tree) -> list[str]:
    return sorted({path for path, _ in one.items() ^ other.items()})


def overlaid(tree: Tree, other: Tree, paths: Iterable[str]) -> Tree:
    """`tree`, with these paths as they are in `other`, or gone if they are not there."""
    taken = set(paths)
    return {path: tree[path] for path in tree.keys() - taken} | {path: other[path] for path in other.keys() & taken}


class Repository:
    def __init__(self, catalog: Path) -> None:
        git.check_version()
        self.catalog = self.top = catalog
        self.prefix = self.text("rev-parse", "--show-prefix")
        self.top = Path(self.text("rev-parse", "--show-toplevel"))
        self.branch = (self.look_up("symbolic-ref", "-q", "HEAD") or "").removeprefix("refs/heads/")
        """Empty if HEAD is detached."""
        if not (head := self.commit_at("HEAD")):
            raise PromptcError(f"This repository has no first version yet to compare changes with. {ASK}")
        self.head = head
        self._folder = Path(self.text("rev-parse", "--absolute-git-dir"))
        if any((self._folder / name).exists() for name in _UNDER_WAY) or self.run("ls-files", "--unmerged"):
            raise PromptcError(f"A merge or a rebase in this repository has to be finished first. {ASK}")
        if self.prefix and self.look_up("check-ignore", "./" + self.prefix):
            raise PromptcError(f"git is told to ignore the catalog's folder. {ASK}")

    def run(self, *arguments: str, given: bytes = b"", index: Path | None = None) -> bytes:
        settings = (word for setting in _SETTINGS for word in ("-c", setting))
        env = {"GIT_INDEX_FILE": str(index)} if index else {}
        return git.run(*settings, *arguments, folder=self.top, given=given, env=env)

    def text(self, *arguments: str, given: bytes = b"", index: Path | None = None) -> str:
        return os.fsdecode(self.run(*arguments, given=given, index=index)).removesuffix("\n")

    def look_up(self, *arguments: str, index: Path | None = None) -> str | None:
        """For a command that fails if there is no answer."""
        try:
            return self.text(*arguments, index=index)
        except git.GitError:
            return None

    def is_on(self, setting: str) -> bool:
        return self.look_up("config", "--type=bool", setting) == "true"

    def commit_at(self, name: str) -> str | None:
        return self.look_up("rev-parse", "--verify", "-q", f"{name}^{{commit}}")

    def has(self, commit: str, ancestor: str) -> bool:
        return self.look_up("merge-base", "--is-ancestor", ancestor, commit) is not None

    def is_catalogs(self, path: str) -> bool:
        return path.startswith(self.prefix) and not _NOT_THE_CATALOGS.search(path.removeprefix(self.prefix))

    def name_of(self, path: str) -> str:
        """What the catalog calls the file."""
        return portable_name(path.removeprefix(self.prefix))

    def read(self, revision: str) -> Tree:
        rows = (row.partition("\t") for row in self.text("ls-tree", "-r", "-z", revision).split("\0")[:-1])
        return {path: Entry(*about.split()[::2]) for about, _, path in rows}

    def content(self, entry: Entry | None) -> bytes:
        """A file that is not there counts as empty."""
        return self.run("cat-file", "blob", entry.oid) if entry else b""

    def contents(self, entries: Iterable[Entry]) -> dict[Entry, bytes]:
        """Many files at once. A link or a submodule is given as bytes that are no text, so that it is never merged."""
        wanted = list(entries)
        files = [entry for entry in wanted if entry.mode.startswith("100")]
        found = {entry: b"\0" + entry.oid.encode() for entry in wanted}
        stream = io.BytesIO(self.run("cat-file", "--batch", given="".join(f"{e.oid}\n" for e in files).encode()))
        for entry in files:
            size = int(stream.readline().split()[2])
            found[entry] = stream.read(size + 1)[:-1]
        return found

    def checked_out(self, tree: Tree, paths: Collection[str]) -> dict[str, bytes]:
        """These files as git would write them to disk, with its line endings and LFS."""
        with tempfile.TemporaryDirectory(prefix="promptc-") as scratch:
            index, folder = Path(scratch, "index"), Path(scratch, "files")
            self.run("read-tree", self.write(tree), index=index)
            listed = os.fsencode("".join(f"{path}\0" for path in paths))
            self.run("checkout-index", f"--prefix={folder.as_posix()}/", "-z", "--stdin", given=listed, index=index)
            return {path: (folder / path).read_bytes() for path in paths}

    def write(self, tree: Tree) -> str:
        rows = "".join(f"{mode} {oid}\t{path}\0" for path, (mode, oid) in sorted(tree.items()))
        with tempfile.TemporaryDirectory(prefix="promptc-") as scratch:
            index = Path(scratch, "index")
            self.run("update-index", "-z", "--index-info", given=os.fsencode(rows), index=index)
            return self.text("write-tree", "--missing-ok", index=index)  # or a partial clone would fetch every file

    def write_catalog(self, tree: Tree, left_out: Collection[str]) -> str:
        """The catalog's part of `tree`, without the files of these names."""
        kept = (path for path in tree if self.name_of(path) not in left_out and self.is_catalogs(path))
        return self.write({path.removeprefix(self.prefix): tree[path] for path in kept})

    def commit(self, tree: Tree, message: str, parents: Iterable[str], *, signed: bool = False) -> str:
        options = [word for parent in parents for word in ("-p", parent)] + (["-S"] if signed else [])
        return self.text("commit-tree", *options, self.write(tree), given=f"{message}\n".encode())

    @contextmanager
    def scratch_index(self, also: Collection[str] = ()) -> Iterator[Path]:
        """A copy of the index that has the catalog, and `also`, as on disk. git applies its line endings and LFS."""
        with tempfile.TemporaryDirectory(prefix="promptc-") as scratch:
            index = Path(scratch, "index")
            if (self._folder / "index").exists():
                shutil.copy2(self._folder / "index", index)  # git relies on its date
            within = [f":(literal){self.prefix}"] if self.prefix and not also else []
            listed = self.text("ls-files", "-z", "--modified", "--others", "--exclude-standard", *within, index=index)
            paths = "".join(f"{path}\0" for path in listed.split("\0") if self.is_catalogs(path) or path in also)
            options = ("--add", "--remove", "--replace", "-z", "--stdin")
            self.run("update-index", *options, given=os.fsencode(paths), index=index)
            yield index

    def read_index(self, index: Path) -> Tree:
        return self.read(self.text("write-tree", "--missing-ok", index=index))

    def with_catalog(self, tree: Tree, other: Tree) -> Tree:
        return overlaid(tree, other, filter(self.is_catalogs, differing(tree, other)))

    def with_saved(self, tree: Tree) -> Tree:
        """`tree`, with the catalog's files as they are on disk."""
        with self.scratch_index() as index:
            return self.with_catalog(tree, self.read_index(index))

    def with_chosen(self, tree: Tree, other: Tree, names: Collection[str]) -> Tree:
        return overlaid(tree, other, (path for path in differing(tree, other) if self.name_of(path) in names))
