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
        self._lock = threading.Lock()
        self._is_stopped = False

    def start(self) -> None:
        threading.Thread(target=self._work, name="promptc backlog", daemon=True).start()

    def stop(self) -> dict[str, Unit]:
        """Stop compiling, and give all that has been compiled and so may have been served."""
        with self._lock:
            self._is_stopped = True
            return self._units

    def compile(self, path: str) -> Unit | None:
        """Compile a file unless that has been done. Two threads that race get the same. None once it is too late."""
        if path not in self._units and not self._is_stopped:
            unit = self._compile_one(path)
            with self._lock:
                if not self._is_stopped:
                    self._units.setdefault(path, unit)
        return self._units.get(path)

    def _work(self) -> None:
        for path in self.paths:
            if self._is_stopped:
                return
            self.compile(path)
        self.is_done = True
