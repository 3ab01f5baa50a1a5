"""A team's bare git repository.

A version of the catalog is the id of a tree. Only objects are read and written, and nothing is checked out, so no
hook, filter, attribute or link ever takes effect.
"""

import errno
import io
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from promptc_runtime import PromptcError, limits
from promptc_runtime.model import digest
from promptc_runtime.terminal import say, shown
from promptc_runtime.words import quoted

from ..source import disk, git
from ..source.files import portable_name, why_not_portable

EMPTY = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
"""The tree that has no files."""
BRANCH = "refs/heads/main"
UNPUSHED = "refs/heads/unpushed"
"""It exists while `main` has releases that were made without a remote, and so are nowhere else."""

Changes = Mapping[str, bytes | None]
"""Files' new content, by path. None stands for a file that is removed."""

_SETTINGS = (
    "core.fsync=all",
    "core.logAllRefUpdates=true",  # with the next two, it keeps what an engineer's forced push takes out of `main`
    "gc.reflogExpire=never",
    "gc.reflogExpireUnreachable=never",
    "gc.auto=0",
    "maintenance.auto=false",
    f"core.hooksPath={os.devnull}",
)
_BLOBS_AT_ONCE = 500
_LOG_FORMAT = "%H%x00%ct%x00%an%x00%(trailers:key=Approved-by,valueonly,separator=%x2C)%x00%s"


class Signature(NamedTuple):
    name: str
    email: str

    def __str__(self) -> str:
        return f"{_plain(self.name)} <{_plain(self.email)}>"


class Commit(NamedTuple):
    id: str
    time: int
    author: str
    approver: str
    """Empty for a commit that did not come through a review here."""
    sentence: str


class _Entry(NamedTuple):
    mode: str
    blob: str


class Repository:
    def __init__(self, folder: Path) -> None:
        """Opens the repository, or makes it. No other process may be using it, since its locks are cleared."""
        self.folder = folder
        self._digests_of_blobs: dict[str, str] = {}
        self.digests = lru_cache(maxsize=3)(self._digests)
        for leftover in [*folder.rglob("*.lock"), *folder.glob("fast_import_crash_*"), *folder.glob("objects/*/tmp_*")]:
            disk.remove(leftover)
        if not all((folder / part).exists() for part in ("HEAD", "objects", "refs")):  # a backup may drop an empty one
            disk.make_folder(folder)
            self.run("init", "--quiet", "--bare", "--template=")
            self.run("symbolic-ref", "HEAD", BRANCH)

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        """For a command that only a failing disk stops. git's own words are for the log, and not for an author."""
        try:
            return self.attempt(*arguments, given=given)
        except git.GitError as error:
            say(f"In {shown(self.folder)}, {error}")
            raise OSError(errno.EIO, "It may be full") from None

    def attempt(self, *arguments: str, given: bytes = b"", with_messages: bool = False) -> bytes:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        env = {"GIT_DIR": ".", "GIT_LITERAL_PATHSPECS": "1", "GIT_DEFAULT_HASH": "sha1"}
        return git.run(*settings, *arguments, folder=self.folder, given=given, env=env, with_messages=with_messages)

    def look_up(self, name: str) -> str | None:
        with suppress(git.GitError):
            return self.attempt("rev-parse", "--verify", "--quiet", name).decode().strip()
        return None

    def point(self, reference: str, target: str | None) -> None:
        """Sets a reference, or with None removes it. What it points at is safe from `tidy`."""
        if target:
            self.run("update-ref", reference, target)
        else:
            self.run("update-ref", "-d", reference)

    def has(self, commit: str, ancestor: str) -> bool:
        with suppress(git.GitError):
            self.attempt("merge-base", "--is-ancestor", ancestor, commit)
            return True
        return False

    def tree_of(self, commit: str, folder: str) -> str | None:
        """The catalog in a commit. None if the commit has no such folder."""
        found = self.look_up(f"{commit}:{folder}")
        return found and self.look_up(f"{found}^{{tree}}")

    def differing(self, old: str, new: str) -> list[str]:
        return list(self._difference(old, new))

    def changes(self, old: str, new: str) -> dict[str, bytes | None]:
        """What makes one tree into the other."""
        entries = self._difference(old, new)
        present = {path: entry for path, entry in entries.items() if entry}
        for path, entry in present.items():
            _check(path, entry)
        contents = self._contents([entry.blob for entry in present.values()])
        return dict.fromkeys(entries) | dict(zip(present, contents, strict=True))

    def files(self, tree: str) -> Iterator[tuple[str, bytes]]:
        """All of a tree that has been served, a few files at a time."""
        blobs = {path: entry.blob for path, entry in self._difference(EMPTY, tree).items() if entry}
        for path, content in zip(blobs, self._contents(blobs.values()), strict=True):
            yield path, content or b""

    def read(self, tree: str, paths: Collection[str]) -> dict[str, bytes]:
        """The content of those of `paths` that the tree has."""
        contents = self._contents([f"{tree}:{path}" for path in paths])
        return {path: content for path, content in zip(paths, contents, strict=True) if content is not None}

    def with_changes(self, tree: str, changes: Changes) -> str:
        if not changes:
            return tree
        steps = [_put_tree(tree, "")]
        steps += [b"D %b\n" % _quoted(path) for path, content in changes.items() if content is None]
        for path, content in changes.items():
            if content is not None:
                steps += [b"M 100644 inline %b\ndata %d\n" % (_quoted(path), len(content)), content, b"\n"]
        nobody = Signature("promptc", "")
        commit = self._import(nobody, nobody, "", steps)
        return self.run("rev-parse", f"{commit}^{{tree}}").decode().strip()

    def commit(
        self, parent: str | None, folder: str, tree: str, author: Signature, approver: Signature | None, sentence: str
    ) -> str:
        """A commit that puts `tree` in place of `folder`. No branch is moved."""
        message = f"{sentence}\n\nApproved-by: {approver}\n" if approver else f"{sentence}\n"
        steps = [f"from {parent}\n".encode()] if parent else []
        return self._import(author, approver or author, message, [*steps, _put_tree(tree, folder)])

    def log(self, commit: str, folder: str, *, skip: int = 0, most: int) -> list[Commit]:
        """The commits up to this one that changed the catalog, newest first."""
        options = ("--first-parent", "--no-show-signature", f"--skip={skip}", f"--max-count={most}")
        printed = self.run("log", *options, f"--format={_LOG_FORMAT}", commit, "--", *filter(None, [folder]))
        commits = []
        for line in printed.splitlines():
            id, seconds, author, approver, sentence = line.decode(errors="replace").split("\0", 4)
            commits.append(Commit(id, int(seconds), author, approver.partition(" <")[0], sentence))
        return commits

    def tidy(self) -> None:
        """Packs the objects, and drops those of reviews that were withdrawn or replaced."""
        self.run("gc", "--quiet", "--prune=1.day.ago")

    def _digests(self, tree: str) -> dict[str, str]:
        """Each file's fingerprint, as `Files` gives it."""
        known = self._digests_of_blobs
        blobs = {path: entry.blob for path, entry in self._difference(EMPTY, tree).items() if entry}
        unknown = list(set(blobs.values()) - known.keys())
        for blob, content in zip(unknown, self._contents(unknown), strict=True):
            known[blob] = digest((content or b"")[: limits.ATTACHMENT_BYTES + 1])
        return {path: known[blob] for path, blob in blobs.items()}

    def _difference(self, old: str, new: str) -> dict[str, _Entry | None]:
        """Hidden files are no part of a catalog. Leaving them out also leaves out `..`, which a tree could hold."""
        if old == new:
            return {}
        fields = self.run("diff-tree", "-r", "-z", "--no-renames", old, new).decode(errors="replace").split("\0")
        entries: dict[str, _Entry | None] = {}
        for about, path in zip(fields[::2], fields[1::2], strict=False):
            _, mode, _, blob, status = about.split()
            if "/." not in f"/{path}":
                entries[path] = None if status == "D" else _Entry(mode, blob)
        return entries

    def _contents(self, names: Iterable[str]) -> Iterator[bytes | None]:
        """None for a name that is no file."""
        remaining = iter(names)
        while batch := list(islice(remaining, _BLOBS_AT_ONCE)):
            asked = "".join(f"{name}\n" for name in batch).encode()
            answers = io.BytesIO(self.run("cat-file", "--batch=%(objecttype) %(objectsize)", "--buffer", given=asked))
            for _ in batch:
                kind, _, size = answers.readline().strip().rpartition(b" ")
                content = None if size == b"missing" else answers.read(int(size) + 1)[:-1]
                yield content if kind == b"blob" else None

    def _import(self, author: Signature, committer: Signature, message: str, steps: list[bytes]) -> str:
        """Writes a commit and all that it needs in one process. Its branch is reset, so that none is left behind."""
        now, text = f"{int(time.time())} +0000", message.encode()
        head = f"commit refs/scratch\nmark :1\nauthor {author} {now}\ncommitter {committer} {now}\ndata {len(text)}\n"
        stream = [head.encode(), text, b"\n", *steps, b"\nget-mark :1\nreset refs/scratch\ndone\n"]
        return self.run("fast-import", "--quiet", "--done", given=b"".join(stream)).decode().strip()


def _check(path: str, entry: _Entry) -> None:
    """Only an engineer's push can hold such a file. Leaving it out in silence could leave out a prompt."""
    if not entry.mode.startswith("100"):
        raise PromptcError(f"{quoted(path)} is a link or a submodule. Put the files themselves in its place.")
    if why_not_portable(path) or portable_name(path) != path or "\ufffd" in path:
        raise PromptcError(f"{quoted(path)} has a name that not every system allows. Rename it.")


def _put_tree(tree: str, folder: str) -> bytes:
    return b"M 040000 %b %b\n" % (tree.encode(), _quoted(folder))


def _quoted(path: str) -> bytes:
    return b'"%b"' % b"".join(b"\\%03o" % byte for byte in path.encode())


def _plain(text: str) -> str:
    """Without what would end a name or an address in a commit."""
    return "".join(character for character in text if character.isprintable() and character not in "<>").strip()
