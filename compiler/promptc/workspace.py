"""A catalog folder, compiled and kept up to date: only what a change touches is compiled again."""

import dataclasses
import os
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from promptc_runtime import Catalog, PromptcError, model

from . import cache
from .analysis.names import is_prompt_name, name_from_path, prompt_name_from
from .clashes import Claims, incumbents_first
from .diagnostics import Diagnostic, unique
from .source.files import Files, is_misnamed_prompt
from .unit import SettingsUnit, Unit

if TYPE_CHECKING:
    from .settings import Settings

Progress = Callable[[Sequence[str]], Iterable[str]]

_REMEMBER_SECONDS = 10
"""How long a file that vanished keeps its last good version. Editors and git remove a file before they write it."""


class Workspace:
    """Call `refresh` first. After it, `catalog`, `units` and `files` are values that no later refresh changes."""

    files: Files
    catalog: Catalog
    """What a server offers: no drafts, and for each broken file its last good version or its diagnostics."""

    def __init__(self, folder: str | os.PathLike[str], *, cached: Literal["no", "all", "clean"] = "no") -> None:
        """With `cached`, start from the cache on disk: with all of it, or only with what had no warnings to show."""
        self.folder = Path(os.path.abspath(folder))
        self.units: dict[str, Unit] = {}
        self._shared: SettingsUnit | None = None
        self._settings: Settings | None = None
        self._good: dict[str, model.Prompt] = {}
        self._gone: dict[str, float] = {}
        self._clashes: dict[str, list[Diagnostic]] = {}
        self._lock = threading.RLock()
        self._should_store = cached != "no"
        if cached != "no":
            self._shared, self.units = cache.load(self.folder, with_warned=cached == "all")

    def refresh(self, progress: Progress = iter) -> bool:
        """Scan the folder and compile what changed. True if anything did."""
        with self._lock:
            is_first = not hasattr(self, "catalog")
            try:
                files = Files(self.folder, None if is_first else self.files)
            except OSError as error:
                raise PromptcError(f"Cannot read the folder {self.folder}: {error.strerror}.") from error
            before, self.files = (self._shared, self.units), files
            if not self._shared or not _holds(self._shared.reads, files.fingerprint):
                self._compile_settings()
            paths = self._update(progress)
            changed = before[0] is not self._shared or before[1] != self.units
            if changed or is_first:
                self._assemble(paths)
            if changed and self._should_store and self._shared:
                cache.store(self.folder, self._shared, self.units.values())
            self._should_store = False
            return changed or is_first

    def _compile_settings(self) -> "Settings":
        from .pipeline import compile_settings  # not before it is needed: an unchanged folder needs no compiler

        last = self.catalog.info if hasattr(self, "catalog") else None
        self._settings, self._shared = compile_settings(self.files, self.folder.name, last)
        return self._settings

    def _is_current(self, unit: Unit | None) -> bool:
        provides = self._shared.provides if self._shared else {}
        fingerprint = self.files.fingerprint
        return bool(unit and _holds(unit.reads, lambda key: provides.get(key) if key[0] == "/" else fingerprint(key)))

    def _update(self, progress: Progress) -> list[str]:
        paths = self.files.prompts()
        stale = [path for path in paths if not self._is_current(self.units.get(path))]
        if stale and not self._settings:
            self._compile_settings()
            stale = [path for path in paths if not self._is_current(self.units.get(path))]
        fresh = {}
        if stale and self._settings:
            from .pipeline import compile_prompt

            fresh = {path: compile_prompt(self.files, self._settings, path) for path in progress(stale)}
        self.units = {path: fresh.get(path) or self.units[path] for path in paths}
        # A file such as `config.yaml.txt` is no misnamed prompt if a prompt attaches it.
        misnamed = [path for path, unit in self.units.items() if not unit.prompt and is_misnamed_prompt(path)]
        self._attached = {p for p in misnamed if any(p in u.reads for u in self.units.values() if u.path != p)}
        return [path for path in paths if path not in self._attached]

    def _assemble(self, paths: list[str]) -> None:
        self._forget_vanished()
        claims, served, clashes = Claims(self.files), {}, {}
        broken = []
        for unit in incumbents_first((self.units[path] for path in paths), self._good):
            clash = claims.claim(unit.path, unit.prompt.entry) if unit.prompt else None
            if clash:
                clashes[unit.path] = clash
            if unit.draft:
                self._good.pop(unit.path, None)
            elif unit.prompt and not clash:
                served[unit.path] = self._good[unit.path] = unit.prompt
            elif (good := self._good.get(unit.path)) and not claims.claim(unit.path, good.entry):
                served[unit.path] = _last_good(good, clash or unit.diagnostics)
            else:
                broken.append((unit, clash or unit.diagnostics))
        for unit, diagnostics in broken:
            names = (
                unit.name,
                name_from_path(unit.path),
                prompt_name_from(name_from_path(unit.path.replace("/", "."))),
            )
            if name := next((name for name in names if is_prompt_name(name) and claims.is_free(name)), None):
                served[unit.path] = _never_compiled(unit, name, diagnostics)
                claims.claim(unit.path, served[unit.path].entry)
        assert self._shared
        self._claims, self._clashes = claims, clashes  # type: ignore[assignment]
        self.catalog = Catalog(self._shared.info, (served[path] for path in paths if path in served))

    def _forget_vanished(self) -> None:
        now = time.monotonic()
        for path, since in self._gone.items():
            if now - since > _REMEMBER_SECONDS:
                del self._good[path]
        self._gone = {path: self._gone.get(path, now) for path in self._good.keys() - self.units.keys()}

    def diagnostics(self) -> list[Diagnostic]:
        with self._lock:
            units = (unit for path, unit in self.units.items() if path not in self._attached)
            groups = (
                *(u.diagnostics for u in (self._shared, *units) if u),
                *self._clashes.values(),
                self._claims.merged_names(),
            )
            return unique(diagnostic for group in groups for diagnostic in group)

    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics() if diagnostic.severity == "error"]

    def preview(self, path: str, overlays: Mapping[str, bytes]) -> Unit:
        """The prompt at `path`, compiled afresh as it would be once `overlays` are saved. Nothing else changes."""
        from .pipeline import compile_prompt, compile_settings

        files = self.files.with_overlays(overlays)
        settings = self._settings
        if not settings or not self._shared or not overlays.keys().isdisjoint(self._shared.reads):
            settings, _ = compile_settings(files, self.folder.name, self.catalog.info)
        unit = compile_prompt(files, settings, path)
        if unit.prompt and (clash := self._claims.without(path, files).claim(path, unit.prompt.entry)):
            unit.diagnostics = unique((*unit.diagnostics, *clash))
        return unit


def _holds(reads: Mapping[str, str | None], fingerprint: Callable[[str], str | None]) -> bool:
    return [*map(fingerprint, reads)] == [*reads.values()]


def _first_error(diagnostics: Sequence[Diagnostic]) -> str:
    error = next(diagnostic for diagnostic in diagnostics if diagnostic.severity == "error")
    return f"{error.span.source.path}, line {error.span.source.position(error.span.start)[0]}: {error.message}"


def _last_good(prompt: model.Prompt, diagnostics: Sequence[Diagnostic]) -> model.Prompt:
    notice = f"[This is the last good version, because of an error in {_first_error(diagnostics)}]"
    entry = prompt.entry | {"description": f"{prompt.entry['description']} {notice}".strip()}
    return dataclasses.replace(prompt, entry=entry, outdated=True)


def _never_compiled(unit: Unit, name: str, diagnostics: Sequence[Diagnostic]) -> model.Prompt:
    from .diagnostics.report import as_text

    description = f"[This prompt cannot be used, because of an error in {_first_error(diagnostics)}]"
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
    problem = f"The prompt `{name}` cannot be used until this is mended:\n\n{as_text(errors[:5])}"
    return model.Prompt(
        model.Entry(name=name, description=description, arguments=[], body="", tags=[*unit.tags]), problem=problem
    )
