"""Decides which files to compile. The compiler is imported only then, since an unchanged folder needs none."""

import os
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from promptc_runtime import Catalog, PromptcError, model

from ..compile.unit import SettingsUnit, Unit
from ..diagnostics import Diagnostic, errors_in, unique
from ..source.files import Files
from . import cache
from .clashes import unportable_paths
from .menu import Menu

if TYPE_CHECKING:
    from ..compile.analysis.scope import Settings
    from .batch import Compile

Progress = Callable[[Sequence[str]], Iterable[str]]
Meanwhile = Callable[[Catalog], None] | None

_SHORTEST_PAUSE_SECONDS = 4
_FILES_RESCANNED_A_SECOND = 250
_FILES_COMPILED_UNNOTICED = 25


class Workspace:
    """Call `refresh` first. After it, `catalog`, `units` and `files` are values that no later refresh changes."""

    files: Files
    catalog: Catalog
    """What a server offers."""

    def __init__(self, folder: str | os.PathLike[str], *, cached: Literal["no", "all", "clean"] = "no") -> None:
        """With `cached`, start from the cache on disk: with all of it, or only with what had no warnings to show."""
        self.folder = Path(os.path.abspath(folder))
        self.units: dict[str, Unit] = {}
        self.shared: SettingsUnit | None = None
        self._settings: Settings | None = None
        self._menu = Menu()
        self._touched: set[str] = set()
        self._scanned_at = 0.0
        self._lock = threading.RLock()
        self._is_new, self._uses_cache = True, cached != "no"
        if self._uses_cache:
            self.shared, self.units = cache.load(self.folder, with_warned=cached == "all")

    def refresh(self, progress: Progress = iter, meanwhile: Meanwhile = None, *, trust_events: bool = False) -> bool:
        """Scan the folder and compile what changed. True if anything did, and the first time.

        If that will take long, `meanwhile` is first given a catalog to serve until then. With `trust_events`, there is
        no scan if `changes` has seen only files being rewritten: a change that it missed is left to a later scan.
        """
        with self._lock:
            touched, self._touched = self._touched, set()
            rewritten = self.files.rewritten(touched) if trust_events and not self._is_new else None
            self.files = rewritten or self._scan(touched)
            shared_before, units_before = self.shared, self.units
            shared = self._update_settings()
            self.units = self._update_units(shared, progress, meanwhile)
            changed = shared is not shared_before or self.units != units_before
            if changed and self._is_new and self._uses_cache:
                cache.store(self.folder, shared, self.units.values())
            changed, self._is_new = changed or self._is_new, False
            if changed:
                self.catalog = Catalog(shared.info, self._menu.update(self.files, list(self.units.values())))
            return changed

    def _scan(self, touched: set[str]) -> Files:
        try:
            files = Files(self.folder, None if self._is_new else self.files, touched)
        except OSError as error:
            raise PromptcError(f"Cannot read the folder {self.folder}: {error.strerror}.") from error
        self._scanned_at = time.monotonic()
        return files

    async def changes(self) -> AsyncIterator[None]:
        """Yields whenever `refresh` may find something."""
        from .watch import ANYWHERE, changes

        async for places in changes(self.folder, self._is_rescan_due):
            if places == {ANYWHERE} and sys.platform == "win32":  # there, a rewritten file can keep its size and dates
                places |= {found.location for found in self.files.found.values()}
            self._touched |= places
            yield

    def _is_rescan_due(self) -> bool:
        """Network drives and new folders that cannot be watched give no events, and nor does the end of a save."""
        pause = max(_SHORTEST_PAUSE_SECONDS, len(self.files.found) / _FILES_RESCANNED_A_SECOND)
        return bool(self.files.saves.busy) or time.monotonic() - self._scanned_at > pause

    def _update_settings(self) -> SettingsUnit:
        if not self.shared or not _holds(self.shared.reads, self.files.fingerprint):
            last = None if self._is_new else self.catalog.info
            self._settings, self.shared = self._compile_settings(self.files, last)
        return self.shared

    def _compile_settings(self, files: Files, last: model.Info | None) -> "tuple[Settings, SettingsUnit]":
        from ..compile.pipeline import compile_settings

        return compile_settings(files, self.folder.name, last)

    def _update_units(self, shared: SettingsUnit, progress: Progress, meanwhile: Meanwhile) -> dict[str, Unit]:
        paths, fingerprint = self.files.prompts(), self.files.fingerprint
        valid = {
            path: unit
            for path in paths
            if (unit := self.units.get(path))
            and _holds(unit.reads, fingerprint)
            and _holds(unit.uses, shared.provides.get)
        }
        if stale := [path for path in paths if path not in valid]:
            from ..compile.pipeline import compile_prompt
            from .batch import compile_all
            from .early import early_catalog, once

            self._settings = self._settings or self._compile_settings(self.files, shared.info)[0]
            compile_one: Compile = partial(compile_prompt, self.files, self._settings)
            if meanwhile and len(old := [*filter(None, map(self.units.get, stale))]) > _FILES_COMPILED_UNNOTICED:
                compile_one = once(compile_one)
                meanwhile(early_catalog(self.catalog, old, compile_one))
            valid.update(zip(progress(stale), compile_all(compile_one, stale), strict=True))
        # A file that a prompt attaches, such as `deployment.yaml`, is no broken prompt.
        others = {path for path, unit in valid.items() if not unit.is_prompt and unit.is_read}
        attached = _read_by_another(others, valid.values()) | (others & shared.reads.keys())
        return {path: valid[path] for path in paths if path not in attached}

    def _mistakes(self) -> list[Diagnostic]:
        with self._lock:
            units = filter(None, (self.shared, *self.units.values()))
            return [*(diagnostic for unit in units for diagnostic in unit.diagnostics), *self._menu.clashes]

    def diagnostics(self) -> list[Diagnostic]:
        with self._lock:
            found = unique(
                (*self._mistakes(), *self._menu.claims.merged_names(self.files), *unportable_paths(self.files))
            )
            broken = {path for path, unit in self.units.items() if not unit.prompt}
            unsure = {path for path in broken if not self.units[path].is_prompt} | _read_by_another(
                broken, self.units.values()
            )
            return [d.as_question() if d.span.source.path in unsure or self._is_not_for_all(d) else d for d in found]

    def _is_not_for_all(self, found: Diagnostic) -> bool:
        """Filling in `{name}` in a partial is no sure fix if the file also serves a prompt that has no such name."""
        if found.code != "single-braces" or (path := found.span.source.path) in self.units:
            return False
        users = (unit for unit in self.units.values() if path in unit.reads)
        return not all(any(other.span == found.span for other in unit.diagnostics) for unit in users)

    def errors(self) -> list[Diagnostic]:
        return unique(errors_in(self._mistakes()))

    def preview(self, path: str, overlays: Mapping[str, bytes]) -> Unit:
        """The prompt at `path`, compiled afresh as it would be once `overlays` are saved. Nothing else changes."""
        from ..compile.pipeline import compile_prompt

        files = self.files.with_overlays(overlays)
        settings = self._settings
        if not settings or not self.shared or not overlays.keys().isdisjoint(self.shared.reads):
            settings, _ = self._compile_settings(files, self.catalog.info)
        unit = compile_prompt(files, settings, path, is_preview=True)
        if unit.prompt and (clash := self._menu.claims.clashes(unit, files)):
            unit.diagnostics = unique((*unit.diagnostics, *clash))
        return unit


def _read_by_another(paths: set[str], units: Iterable[Unit]) -> set[str]:
    readers = (unit for unit in units if unit.is_prompt) if paths else ()
    return {path for unit in readers for path in unit.reads if path in paths and path != unit.path}


def _holds(reads: Mapping[str, str | None], fingerprint: Callable[[str], str | None]) -> bool:
    for key, was in reads.items():  # noqa: SIM110  A generator would take twice as long, for each prompt at each scan.
        if fingerprint(key) != was:
            return False
    return True
