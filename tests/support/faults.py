"""A disk that fails, and a look at what it leaves behind."""

import errno
import os
from contextlib import contextmanager
from itertools import count
from unittest.mock import patch


@contextmanager
def failing(name, *, after):
    """Let `os.NAME` work so many times, and then fail once as on a full disk."""
    real, calls = getattr(os, name), count()

    def fallible(*arguments, **options):
        if next(calls) == after:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments, **options)

    with patch.object(os, name, fallible):
        yield


def visible(folder):
    """Every file of a catalog but its history, litter included."""
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    return {path: file.read_bytes() for path, file in files.items() if not path.startswith(".history/")}
