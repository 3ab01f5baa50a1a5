"""The catalog as the page lists it, after one scan."""

from collections.abc import Iterator, Mapping, Set
from functools import cached_property, partial

from promptc_runtime.model import Json

from ...compile.analysis.scope import Settings
from ...compile.pipeline import compile_settings
from ...compile.unit import SettingsUnit, Unit
from ...diagnostics import errors_in
from ...source.files import SETTINGS
from ...workspace import Workspace
from .problems import is_unwritten

_MARKS = ("unfinished", "warning", "error")
"""A file gets the last of these that one of its diagnostics calls for."""


class Listing:
    """It never changes, so it can be read while another thread refreshes the workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self.files, self.units, self.info = workspace.files, workspace.units, workspace.catalog.info
        self.diagnostics = workspace.diagnostics()
        self._folder_name = workspace.name
        self._read_by_settings = list(workspace.shared.reads if workspace.shared else ())
        self._users: dict[str, list[str]] = {}

    def rows(self) -> list[Json]:
        """One for each file, with only the keys that say something."""
        marks = dict(sorted(self._marks(), key=lambda pair: _MARKS.index(pair[1])))
        rows = []
        for path in sorted({**self.units, **self.files.found, SETTINGS: None}):  # most are in order already
            row = _prompt_row(self.units[path]) if path in self.units else {"path": path}
            if path in marks:
                row["mark"] = marks[path]
            rows.append(row)
        return rows

    def _marks(self) -> Iterator[tuple[str, str]]:
        for found in self.diagnostics:
            yield found.span.source.path, "unfinished" if is_unwritten(found) else found.severity
        for unit in self.units.values():  # a mistake may stand in shared text, and break the prompts that use it
            if not unit.prompt and not any(map(is_unwritten, errors_in(unit.diagnostics))):
                yield unit.path, "error"

    def users(self, path: str) -> list[str]:
        """The prompts that depend on a file, as all do on the settings. The best to preview it through come first."""
        if path not in self._users:
            is_for_all = self.is_read_by_settings(path)
            units = (unit for unit in self.units.values() if is_for_all or (unit.reads.get(path) and unit.path != path))
            self._users[path] = [unit.path for unit in sorted(units, key=partial(_merit, path), reverse=True)]
        return self._users[path]

    def touched(self, paths: Set[str], overlays: Mapping[str, bytes]) -> list[Unit]:
        """The prompts that read one of these files, or take something from the settings that `overlays` change."""
        now, then = self._settings[1].provides, self.settings_with(overlays)[1].provides
        changed = {key for key in now.keys() | then.keys() if now.get(key) != then.get(key)}
        units = self.units.values()
        return [unit for unit in units if not paths.isdisjoint(unit.reads) or not changed.isdisjoint(unit.uses)]

    def is_read_by_settings(self, path: str) -> bool:
        return path in self._read_by_settings

    def settings_with(self, overlays: Mapping[str, bytes]) -> tuple[Settings, SettingsUnit]:
        if not any(map(self.is_read_by_settings, overlays)):
            return self._settings
        return compile_settings(self.files.with_overlays(overlays), self._folder_name, None)

    @cached_property
    def _settings(self) -> tuple[Settings, SettingsUnit]:
        return compile_settings(self.files, self._folder_name, None)


def _prompt_row(unit: Unit) -> Json:
    row: Json = {"path": unit.path, "name": unit.name}
    if title := unit.prompt.entry.get("title") if unit.prompt else unit.title:
        row["title"] = title
    if unit.tags:
        row["tags"] = unit.tags
    if unit.draft:
        row["draft"] = True
    return row


def _merit(path: str, unit: Unit) -> tuple[bool, bool, bool]:
    """Whether it shows a mistake in that file, whether it works, and whether it uses a value of the settings."""
    return (
        any(found.span.source.path == path for found in unit.diagnostics),
        unit.prompt is not None,
        any(name.isidentifier() and fingerprint is not None for name, fingerprint in unit.uses.items()),
    )
