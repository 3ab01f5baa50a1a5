"""Compiles prompts in the background, so that a change which touches many holds up no later one."""

import threading
from collections.abc import Sequence

from ..compile.unit import Unit
from .batch import Compile


class Backlog:
    def __init__(self, compile_one: Compile, paths: Sequence[str]) -> None:
        self.paths = paths
        self.is_done = False
        self._compile_one = compile_one
        self._units: dict[str, Unit] = {}
        self._is_stopped = False

    def start(self) -> None:
        threading.Thread(target=self._work, name="promptc backlog", daemon=True).start()

    def stop(self) -> dict[str, Unit]:
        """Stop working in the background, and give what has been compiled so far."""
        self._is_stopped = True
        return self._units.copy()

    def compile(self, path: str) -> Unit:
        """Compile a file unless that has been done. Two threads that race both get the first result."""
        return self._units.get(path) or self._units.setdefault(path, self._compile_one(path))

    def _work(self) -> None:
        for path in self.paths:
            if self._is_stopped:
                return
            self.compile(path)
        self.is_done = True
