"""The one way to run git. It has no terminal to ask questions on, and a limit on its time."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from promptc_runtime import PromptcError

OLDEST = (2, 27)
MOST_SECONDS = 120
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
"""Callers tell failures apart by git's English."""
_TOO_LONG = "git took too long, and was stopped. The connection may be slow, or a window may be waiting for a sign-in."
_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_running: set[subprocess.Popen[bytes]] = set()


class GitError(PromptcError):
    """git ran, and failed. An address in its words loses its name and password, since people are shown them."""

    def __init__(self, said: str) -> None:
        said = _LOGIN.sub("", said)
        super().__init__(f"git says: {said.removeprefix('fatal: ')}")
        self.said = said


def top_of(folder: Path) -> Path | None:
    """The top folder of the repository that `folder` is in."""
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def run(
    *arguments: str,
    folder: Path | None = None,
    given: bytes = b"",
    env: Mapping[str, str] | None = None,
    with_messages: bool = False,
) -> bytes:
    """What git prints. `with_messages` adds its standard error."""
    # Files, because a pipe stays open for as long as anything that a hook or ssh has left running.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        stdin.write(given)
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                ["git", "-C", folder or ".", *arguments],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                env={**os.environ, **_UNATTENDED, **(env or {})},
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except FileNotFoundError:
            raise PromptcError("This needs git, which is not installed.") from None
        _wait(process)
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            said = stderr.read().decode(errors="replace").strip()
            raise GitError(said or f"It ended with the status {process.returncode}.")
        return stdout.read() + (stderr.read() if with_messages else b"")


def check_version() -> None:
    """Refuse a git that lacks the options with which changes are exchanged."""
    found = re.search(r"(\d+)\.(\d+)", run("--version").decode(errors="replace"))
    if found and (int(found[1]), int(found[2])) < OLDEST:
        oldest = ".".join(map(str, OLDEST))
        raise PromptcError(f"This needs git {oldest} or later, and this computer has {found[0]}. Install a newer one.")


def stop_all() -> None:
    """For a program that ends while its threads wait for git, which Ctrl+C does not reach."""
    for process in _running.copy():
        _stop(process)


def _wait(process: subprocess.Popen[bytes]) -> None:
    # A timeout given to `wait` would make it poll, which takes longer than most commands do.
    waiter = threading.Thread(target=process.wait, daemon=True)
    _running.add(process)
    try:
        waiter.start()
        waiter.join(MOST_SECONDS)
        if process.returncode is None:
            raise PromptcError(_TOO_LONG)
    finally:
        _running.discard(process)
        if process.returncode is None:
            _stop(process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With its hooks, and gently at first, so that git removes its lock files."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(2)
    process.kill()
    process.wait()
