"""Decides which files to compile. The compiler is imported only then, since an unchanged folder needs none."""

import os
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from promptc_runtime import Catalog, PromptcError, model

from ..compile.unit import SettingsUnit, Unit
from ..diagnostics import Diagnostic, errors_in, unique
from ..source import journal
from ..source.files import Files
from . import stand_ins
from .backlog import Backlog
from .batch import Compile, compile_all
from .cache import Cache
from .clashes import unportable_paths
from .menu import Menu

if TYPE_CHECKING:
    from ..compile.analysis.scope import Settings

Progress = Callable[[Sequence[str]], Iterable[str]]
Selection = Callable[[Files], Sequence[str]]
Cached = Literal["no", "clean", "all", "last good"]
"""What to take from the cache on disk: nothing, what had no warnings to show, all, or last good versions too."""

_SHORTEST_PAUSE_SECONDS = 4
_FILES_RESCANNED_A_SECOND = 250
_FILES_COMPILED_UNNOTICED = 25


class _Compiled(NamedTuple):
    name: str
    shared: SettingsUnit | None
    settings: "Settings | None"
    units: Mapping[str, Unit]


class Workspace:
    """Call `refresh` first. After it, `catalog`, `units` and `files` are values that no later refresh changes."""

    files: Files
    catalog: Catalog
    """What a server offers."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        cached: Cached = "no",
        like: "Workspace | None" = None,
        name: str = "",
        names_files: bool = True,
        only: Selection = Files.prompts,
    ) -> None:
        """`name` is the catalog's if its settings give none, and is by default the folder's.

        `like` is another version of the catalog. Its name, and each prompt whose files are the same here, are shared.
        Without `names_files`, a broken prompt's notice does not say which file has the error. `only` picks the prompts
        to compile, for a caller that needs few of them.
        """
        self.folder = Path(os.path.abspath(folder))
        self.name: str = name or (like.name if like else self.folder.name)
        self.units: dict[str, Unit] = {}
        self.shared: SettingsUnit | None = None
        self._settings: Settings | None = None
        self._menu = Menu(names_files=names_files)
        self._only = only
        self._backlog: Backlog | None = None
        self._offered: _Compiled | None = None
        self._touched: set[str] = set()
        self._scanned_at = 0.0
        self._lock = threading.RLock()
        self._is_new, self._is_followed = True, False
        self._cache = None if cached == "no" else Cache(self.folder)
        if self._cache:
            self.shared = self._cache.shared
            self.units = {path: u for path, u in self._cache.units.items() if cached != "clean" or not u.warned}
            if cached == "last good":
                self._menu.recall(self.units.values())
        if like:
            self.share(like)

    def share(self, other: "Workspace") -> None:
        """Let the next refresh take from `other` whatever it has compiled from the same content."""
        with other._lock:
            offered = _Compiled(other.name, other.shared, other._settings, other.units)
        with self._lock:
            self._offered = offered

    def refresh(
        self, progress: Progress = iter, *, trust_events: bool = False, changed: Iterable[str] | None = None
    ) -> bool:
        """Scan the folder and compile what changed. True if anything did, and the first time.

        While `changes` is followed, a change to many prompts is compiled in the background. Until that is done, `units`
        has their old versions, and `catalog` compiles one when it is asked for.

        A caller that alone writes to the folder spares the scan by naming the paths that it `changed`. With
        `trust_events`, there is no scan if `changes` has seen only files being rewritten.
        """
        with self._lock:
            touched, self._touched = self._touched, set()
            files = None
            if changed is not None and not self._is_new:
                files = self.files.changed(changed)
            elif trust_events and not self._is_new:
                files = self.files.rewritten(touched)
            return self._update(files or self._scan(touched), progress)

    def with_changes(
        self, changes: Mapping[str, bytes | None], *, name: str = "", only: Selection = Files.prompts
    ) -> "Workspace":
        """The catalog as it would be once these files are written, or for None deleted. Nothing is written."""
        other = Workspace(self.folder, like=self, name=name, only=only)
        other._update(self.files.with_overlays(changes), iter)
        return other

    def _update(self, files: Files, progress: Progress) -> bool:
        shared_before, units_before, had_backlog = self.shared, self.units, bool(self._backlog)
        self.files = files
        shared = self._update_settings()
        self.units = self._update_units(shared, progress)
        self._offered = None
        changed = shared is not shared_before or self.units != units_before
        was_new, self._is_new = self._is_new, False
        if not (changed or was_new or had_backlog or self._backlog):
            return False
        self.catalog = Catalog(shared.info, self._served())
        if self._backlog:
            self._backlog.start()
        elif self._cache and (changed or had_backlog):
            self._cache.store(shared, self._good_versions(self._cache.units))
        return True

    def _scan(self, touched: set[str]) -> Files:
        if self._is_new:
            with suppress(OSError):  # whoever may not write to the folder reads it as it is
                journal.recover(self.folder.resolve())
        try:
            files = Files(self.folder, None if self._is_new else self.files, touched)
        except OSError as error:
            raise PromptcError(f"Cannot read the folder {self.folder}: {error.strerror}.") from error
        self._scanned_at = time.monotonic()
        return files

    async def changes(self) -> AsyncIterator[None]:
        """Yields whenever `refresh` may find something."""
        from .watch import ANYWHERE, changes

        self._is_followed = True
        async for places in changes(self.folder, self._is_rescan_due):
            if places == {ANYWHERE} and sys.platform == "win32":  # there, a rewritten file can keep its size and dates
                places |= {found.location for found in self.files.found.values()}
            self._touched |= places
            yield

    def _is_rescan_due(self) -> bool:
        """Network drives and new folders that cannot be watched give no events, and nor does the end of a save."""
        if self.files.saves.busy or ((backlog := self._backlog) and backlog.is_done):
            return True
        pause = max(_SHORTEST_PAUSE_SECONDS, len(self.files.found) / _FILES_RESCANNED_A_SECOND)
        return time.monotonic() - self._scanned_at > pause

    def _update_settings(self) -> SettingsUnit:
        for known in (self._offered, _Compiled(self.name, self.shared, self._settings, self.units)):
            if (
                known
                and known.shared
                and known.name == self.name
                and _holds(known.shared.reads, self.files.fingerprint)
            ):
                self.shared, self._settings = known.shared, known.settings
                return known.shared
        last = None if self._is_new else self.catalog.info
        self._settings, self.shared = self._compile_settings(self.files, last)
        return self.shared

    def _compile_settings(self, files: Files, last: model.Info | None) -> "tuple[Settings, SettingsUnit]":
        from ..compile.pipeline import compile_settings

        return compile_settings(files, self.name, last)

    def _update_units(self, shared: SettingsUnit, progress: Progress) -> dict[str, Unit]:
        paths = self._only(self.files)
        finished = self._backlog.stop() if self._backlog else {}
        self._backlog = None
        self._menu.recall(finished.values())
        units = self._valid_units(paths, shared, finished)
        if stale := [path for path in paths if path not in units]:
            compile_one = self._compiler(shared)
            if later := self._for_later(stale):
                self._backlog = Backlog(compile_one, later)
                units.update((path, finished.get(path) or self.units[path]) for path in later)
                stale = [path for path in stale if path not in units]
            units.update(zip(progress(stale), compile_all(compile_one, stale), strict=True))
        # A file that a prompt attaches, such as `deployment.yaml`, is no broken prompt.
        others = {path for path, unit in units.items() if not unit.is_prompt and unit.is_read}
        attached = _read_by_another(others, units.values()) | (others & shared.reads.keys())
        return {path: units[path] for path in paths if path not in attached}

    def _valid_units(self, paths: Sequence[str], shared: SettingsUnit, finished: Mapping[str, Unit]) -> dict[str, Unit]:
        """What has been compiled already from the files as they are now."""
        offered = self._offered.units if self._offered else {}
        fingerprint, provided = self.files.fingerprint, shared.provides.get
        valid: dict[str, Unit] = {}
        for known in filter(None, (offered, finished, self.units)):
            for path in paths:
                unit = None if path in valid else known.get(path)
                if unit and _holds(unit.reads, fingerprint) and _holds(unit.uses, provided):
                    valid[path] = unit
        return valid

    def _compiler(self, shared: SettingsUnit) -> Compile:
        from ..compile.pipeline import compile_prompt

        self._settings = self._settings or self._compile_settings(self.files, shared.info)[0]
        return partial(compile_prompt, self.files, self._settings)

    def _for_later(self, stale: Sequence[str]) -> list[str]:
        """Which prompts to leave to the background: all but the new ones, and the few whose own file was saved last."""
        old = [path for path in stale if path in self.units and path in self.files.found]
        if self._is_new or not self._is_followed or len(old) <= _FILES_COMPILED_UNNOTICED:
            return []
        edited = [path for path in old if self.units[path].reads.get(path) != self.files.fingerprint(path)]
        edited.sort(key=lambda path: self.files.found[path].changed_ns)
        urgent = set(edited[-_FILES_COMPILED_UNNOTICED:])
        return [path for path in old if path not in urgent]

    def _served(self) -> Iterable[model.Prompt]:
        served = self._menu.update(self.files, list(self.units.values()))
        if backlog := self._backlog:
            for path in served.keys() & backlog.paths:
                served[path] = stand_ins.waiting(served[path], partial(backlog.compile, path))
        return served.values()

    def _good_versions(self, cached: Mapping[str, Unit]) -> dict[str, Unit]:
        """Each prompt as it is now, or if it is broken as it last worked."""
        good = {}
        for path, unit in self.units.items():
            if unit.prompt:
                good[path] = unit
            elif not unit.draft and (last := self._menu.last_good(path) or cached.get(path)):
                good[path] = last
        return good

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

    def preview(self, path: str, overlays: Mapping[str, bytes | None]) -> Unit:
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
