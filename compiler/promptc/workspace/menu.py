"""What a server offers: each good prompt, and for a broken one its last good version or else a notice.

A client is told a mistake's file, line and kind, and never its message, which can quote any file.
"""

import time
from collections.abc import Collection, Iterable, Sequence, Set

from promptc_runtime import model

from ..compile.unit import Unit
from ..diagnostics import Diagnostic, errors_in
from ..format.names import is_prompt_name, name_from_path, prompt_name_from
from ..source.files import Files
from .clashes import Claims
from .stand_ins import StandIn, last_good

_REMEMBER_SECONDS = 10
"""How long a file that vanished keeps its last good version. Editors and git remove a file before they write it."""


class Menu:
    claims: Claims

    def __init__(self, *, names_files: bool) -> None:
        self._names_files = names_files
        self.clashes: list[Diagnostic] = []
        self._good: dict[str, Unit] = {}
        self._replaced: dict[str, Unit | None] = {}
        """What each file's latest good version took the place of, in case that version proves to be half a save."""
        self._gone: dict[str, float] = {}

    def recall(self, units: Iterable[Unit]) -> None:
        """Take these as the last good versions. They were served by an earlier run, or out of turn."""
        self._good |= {unit.path: unit for unit in units if unit.prompt and not unit.draft}

    def last_good(self, path: str) -> Unit | None:
        return self._good.get(path)

    def update(self, files: Files, units: Sequence[Unit]) -> dict[str, model.Prompt]:
        """What to serve for each path, in the order of `units`."""
        self._forget_vanished(units)
        self._forget_halves(files.saves.were_half)
        claims = Claims(units)
        clashes = {unit: found for unit in claims.contested() if unit.prompt and (found := claims.clashes(unit, files))}
        served: dict[str, model.Prompt] = {}
        broken = []
        for unit in units:
            if unit.draft:
                self._good.pop(unit.path, None)
            elif unit.prompt and unit not in clashes:
                served[unit.path] = unit.prompt
                self._remember(unit, files.saves.doubts.keys())
            else:
                broken.append(unit)
        self.claims, self.clashes = claims, [diagnostic for found in clashes.values() for diagnostic in found]
        taken = _Taken(served.values() if broken else ())
        for stand_in in (self._last_good, self._without_aliases, self._notice):
            for unit in broken:
                cause = self._cause(clashes.get(unit) or unit.diagnostics)
                if unit.path not in served and (prompt := stand_in(unit, cause, taken)) and taken.take(prompt):
                    served[unit.path] = prompt
        return {unit.path: served[unit.path] for unit in units if unit.path in served}

    def _cause(self, diagnostics: Sequence[Diagnostic]) -> str:
        if not self._names_files:
            return "because of an error, which the server's log shows."
        error = errors_in(diagnostics)[0]
        source, start, _ = error.span
        return f"because of an error in {source.path}, line {source.position(start)[0]}: {error.code}."

    def _last_good(self, unit: Unit, cause: str, taken: "_Taken") -> model.Prompt | None:
        good = self._good.get(unit.path)
        if not good or not good.prompt or self.claims.rival(good, good.name, or_equal=False):
            return None
        # Taking a tag away hides a prompt at once. A file that cannot be opened has taken none away.
        tags = {tag.casefold() for tag in (unit.tags if unit.is_read else good.tags)}
        entry = good.prompt.entry | {"tags": [tag for tag in good.tags if tag.casefold() in tags]}
        return last_good(good.prompt, entry, f"[This is the last good version, {cause}]")

    def _without_aliases(self, unit: Unit, cause: str, taken: "_Taken") -> model.Prompt | None:
        """A prompt whose own name nobody disputes stays usable while an alias is."""
        lost = [name for name in unit.aliases if self.claims.rival(unit, name)]
        if not unit.prompt or not lost or self.claims.rival(unit, unit.name):
            return None
        entry = unit.prompt.entry | {"aliases": [name for name in unit.aliases if name not in lost]}
        return last_good(unit.prompt, entry, f"[A former name is not served, {cause}]")

    def _notice(self, unit: Unit, cause: str, taken: "_Taken") -> model.Prompt | None:
        with_folders = prompt_name_from(name_from_path(unit.path.rstrip("/").replace("/", ".")))
        names = (name for name in (unit.name, name_from_path(unit.path), with_folders) if is_prompt_name(name))
        free = (name for name in names if taken.is_free(name) and not self.claims.rival(unit, name, or_equal=False))
        if not unit.is_prompt or not (name := next(free, None)):
            return None
        description = f"[This prompt cannot be used, {cause}]"
        entry = model.Entry(name=name, description=description, arguments=[], body="", tags=[*unit.tags])
        return StandIn(entry, problem=f"The prompt `{name}` cannot be used, {cause} `promptc check` says more.")

    def _remember(self, unit: Unit, doubted: Set[str]) -> None:
        if (before := self._good.get(unit.path)) is not unit:
            self._good[unit.path] = unit
            if doubted and not doubted.isdisjoint(unit.reads):
                self._replaced[unit.path] = before
            else:
                self._replaced.pop(unit.path, None)

    def _forget_halves(self, were_half: Collection[str]) -> None:
        for path, before in list(self._replaced.items()) if were_half else ():
            if path in self._good and not self._good[path].reads.keys().isdisjoint(were_half):
                del self._good[path], self._replaced[path]
                if before:
                    self._good[path] = before

    def _forget_vanished(self, units: Sequence[Unit]) -> None:
        now = time.monotonic()
        for path, since in self._gone.items():
            if now - since > _REMEMBER_SECONDS:
                self._good.pop(path, None)
                self._replaced.pop(path, None)
        self._gone = {path: self._gone.get(path, now) for path in self._good.keys() - {unit.path for unit in units}}


class _Taken:
    """The names and URIs of what is served so far."""

    def __init__(self, prompts: Collection[model.Prompt]) -> None:
        self._names: set[str] = set()
        self._uris: dict[str, str] = {}
        for prompt in prompts:
            self.take(prompt)

    def is_free(self, name: str) -> bool:
        return name.casefold() not in self._names

    def take(self, prompt: model.Prompt) -> bool:
        names = {name.casefold() for name in (prompt.entry["name"], *prompt.entry.get("aliases", ()))}
        uris = {file["uri"]: file["path"] for file in prompt.entry.get("files", ())}
        if not self._names.isdisjoint(names) or any(self._uris.get(uri, path) != path for uri, path in uris.items()):
            return False
        self._names |= names
        self._uris |= uris
        return True
