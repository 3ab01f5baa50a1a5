"""A private copy of a bundle's content, by digest."""

import io
import os
import shutil
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO

from .limits import MIB

_KEPT_IN_MEMORY = 4 * MIB


class BlobStore(Mapping[str, bytes]):
    """Much content goes to a nameless temporary file, where the text that nobody asks for costs no memory."""

    def __init__(self, size: int) -> None:
        self._store: IO[bytes] = io.BytesIO()
        if size > _KEPT_IN_MEMORY:
            with suppress(OSError):  # a read-only container has nowhere else
                if shutil.disk_usage(tempfile.gettempdir()).free > 2 * size:
                    self._store = tempfile.TemporaryFile(buffering=1 << 16)  # noqa: SIM115
        weakref.finalize(self, self._store.close)
        self._places: dict[str, tuple[int, int]] = {}
        self._end = 0
        self._lock = threading.Lock()
        self._is_file = not isinstance(self._store, io.BytesIO)

    def put(self, digest: str, content: bytes) -> None:
        """Only while the bundle is being read."""
        self._places[digest] = self._end, len(content)
        self._end += self._store.write(content)

    def finish(self) -> None:
        """Call this after the last `put`."""
        self._store.flush()

    def __getitem__(self, digest: str) -> bytes:
        start, length = self._places[digest]
        if sys.platform != "win32" and self._is_file:  # forked workers share the file's position, and not the lock
            return os.pread(self._store.fileno(), length, start)
        with self._lock:
            self._store.seek(start)
            return self._store.read(length)

    def __contains__(self, digest: object) -> bool:
        return digest in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
