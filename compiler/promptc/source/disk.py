"""The one way to write a file. A reader, a failure or a kill meets the old content or the new, whole."""

import errno
import os
import secrets
import shutil
import stat
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

_RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8) if sys.platform == "win32" else ()
_FLUSHED_AT_ONCE = 16
_holders: set[tuple[int, str]] = set()
"""Each thread that holds a folder's lock, with that folder."""


def save(path: Path, content: bytes, *, mode: int | None = None) -> None:
    with replacing(path) as stream:
        if mode is not None:
            os.chmod(stream.name, mode)
        stream.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A stream for the file's new content. The file keeps its owner, mode and links."""
    path = Path(os.path.realpath(path))
    with _beside(path) as temporary:
        with staged(temporary, path) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists() and _must_stay(path, temporary):
            retrying(_overwrite, path, temporary)
        else:
            rename(temporary, path)


@contextmanager
def staged(temporary: Path, path: Path) -> Iterator[IO[bytes]]:
    """A new file that is to take the place of `path`, with its owner and mode. Flush it before it does."""
    exists = path.exists()
    if exists:
        check_writable(path)
    with temporary.open("x+b") as stream:
        _own_like(temporary, path if exists else temporary.parent, is_needed=exists)
        if exists:
            shutil.copymode(path, temporary)
        yield stream


def flush(files: Iterable[Path]) -> None:
    """Wait until these files are on the disk. Side by side, many take a third of the time."""
    from concurrent.futures import ThreadPoolExecutor  # a command that only reads starts sooner without it

    def one(file: Path) -> None:
        with file.open("r+b") as stream:
            os.fsync(stream.fileno())

    with ThreadPoolExecutor(_FLUSHED_AT_ONCE) as threads:
        list(threads.map(one, files))


def check_writable(path: Path, called: str = "It") -> None:
    """A file that is write-protected is refused, even to root."""
    mode = path.stat().st_mode
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, f"{called} is not an ordinary file", str(path))
    if not (mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, f"{called} is write-protected", str(path))


def _must_stay(path: Path, replacement: Path) -> bool:
    """Whether a rename would part the file's hard links, or give it another owner."""
    old, new = path.stat(), replacement.stat()
    return old.st_nlink > 1 or (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid)


def _overwrite(path: Path, source: Path) -> None:
    """The file first grows to its new size, so that a full disk stops this before any content is replaced."""
    old_size, size = path.stat().st_size, source.stat().st_size
    try:
        with path.open("ab") as stream:
            stream.write(bytes(max(0, size - old_size)))
    except OSError:
        os.truncate(path, old_size)
        raise
    with source.open("rb") as new, path.open("r+b") as stream:
        shutil.copyfileobj(new, stream)
        stream.truncate()


def create(path: Path, content: bytes, mode: int = 0o666) -> bool:
    """Write a new file, which is no more open than `mode`. False if the name is taken."""
    with _beside(path) as temporary:
        temporary.touch(mode)
        temporary.write_bytes(content)
        _own_like(temporary, path.parent)
        # Windows never renames over a file, and could not remove the temporary name while a reader has the new one.
        claim = os.rename if sys.platform == "win32" else os.link
        try:
            retrying(claim, temporary, path)
        except OSError:  # taken, or on a drive that has no hard links
            if os.path.lexists(path):
                return False
            temporary.rename(path)
    return True


def rename(origin: Path, target: Path) -> None:
    make_folder(target.parent)
    retrying(os.replace, origin, target)


def remove(path: Path) -> None:
    """It may be gone already."""
    with suppress(FileNotFoundError):
        retrying(os.unlink, path)


def remove_empty_folders(folder: Path, root: Path) -> None:
    """`folder` and those above it, up to `root`, for as long as they are empty."""
    with suppress(OSError):
        while root in folder.parents:
            folder.rmdir()
            folder = folder.parent


def retrying(change: Callable[..., object], *arguments: object) -> None:
    """Windows refuses to change a file while a program, such as a virus scanner, has it open. That soon passes."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            change(*arguments)
            return
        time.sleep(pause)
    change(*arguments)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _own_like(folder, folder.parent)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps promptc's other threads and processes from changing `folder` meanwhile. A thread may nest it."""
    holder = threading.get_ident(), os.path.realpath(folder)
    if holder in _holders:
        yield
        return
    with lock(folder, wait=True):
        _holders.add(holder)
        try:
            yield
        finally:
            _holders.remove(holder)


def lock(folder: Path, *, wait: bool) -> ExitStack:
    """Lock a folder until the result is closed or the process ends. Without `wait`, it may raise `BlockingIOError`."""
    make_folder(folder)
    with ExitStack() as stack:
        if sys.platform == "win32":
            import msvcrt

            key = zlib.crc32(os.fsencode(os.path.normcase(os.path.realpath(folder))))
            stream = stack.enter_context(Path(tempfile.gettempdir(), f"promptc-{key:08x}.lock").open("ab"))
            while True:
                with suppress(OSError):  # another process has it
                    msvcrt.locking(stream.fileno(), msvcrt.LK_NBLCK, 1)
                    break
                if not wait:
                    raise BlockingIOError
                time.sleep(0.01)
        else:
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise
            except OSError:
                pass  # some network drives have no locks
        return stack.pop_all()


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    make_folder(path.parent)
    temporary = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        yield temporary
    finally:
        remove(temporary)


def _own_like(path: Path, model: Path, *, is_needed: bool = False) -> None:
    """What root makes in a person's folder is that person's. Others may not be allowed to set an owner."""
    if sys.platform != "win32" and (is_needed or os.geteuid() == 0):
        info = model.stat()
        with suppress(OSError):
            os.chown(path, info.st_uid, info.st_gid)
