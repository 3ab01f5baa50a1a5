"""The catalog folder that prompts are added to. Nothing in it is ever overwritten."""

import errno
import os
import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pydantic_core import PydanticSerializationError

from ...diagnostics import Diagnostic, Source, errors_in
from ...format.names import name_from_path
from ...source import disk
from ...source.files import SETTINGS, Files
from ...source.salvage import top_level
from .. import marks
from ..data import items, text
from ..definition import Definition, Failed, Skipped, Unreadable
from ..naming import Names, attachment_paths, partial_paths, safe_name
from ..prose import first_sentence
from . import lookalikes, writing
from .tidying import tidy

if TYPE_CHECKING:
    from ...compile.analysis.scope import Settings

_SURELY_WITHIN_LIMITS = 50_000
_LACKS_SOMETHING = "It lacks arguments or files that it would get now. To get them, delete it first."
_INCLUDED_PATH = re.compile(r'(?<=\{% include ")[^"]+|(?<=\{%- include ")[^"]+')


class Added(NamedTuple):
    name: str
    definition: Definition


class Present(NamedTuple):
    path: str
    notes: list[str]


class _NoFiles(Files):
    """A folder that need not exist, so that a prompt can be compiled before anything is written."""

    def _scan(self, folder: str, prefix: str, inside: tuple[str, ...]) -> None:
        pass


class Destination:
    def __init__(self, folder: Path, *, dry_run: bool) -> None:
        self._folder, self._dry_run = folder, dry_run
        self._blank = _NoFiles(folder)
        self._files = Files(folder) if folder.exists() else self._blank
        self._marks: dict[str, str] = {}
        self._beside: dict[str, bytes] = {}
        """The partials and attachments that this import has written."""
        self._settings: Settings | None = None
        entries = os.listdir(folder) if folder.exists() else []  # also folders and dead links that are in the way
        self._names = Names(name_from_path(entry) for entry in entries if entry.lower().endswith(".yaml"))
        for path in self._files.prompts():
            self._names.take(name_from_path(path))
            with suppress(OSError, KeyError, RecursionError):
                self._take_mark_and_names(path, self._files.peek(path).decode("utf-8-sig", errors="replace"))
        settings = self._compiled_settings() if SETTINGS in self._files.found else None
        self._shared = {*settings.variables, *settings.arguments} if settings else set()
        self._has_rules = bool(settings and settings.rules)

    def _take_mark_and_names(self, path: str, source: str) -> None:
        if mark := marks.found_in(source):
            self._marks[mark] = path
        if "name" in source or "aliases" in source:
            keys = dict(top_level(Source(path, source)))
            for name in (keys.get("name"), *items(keys.get("aliases"))):
                self._names.take(text(name))

    def _compiled_settings(self) -> "Settings":
        from ...compile.pipeline import compile_settings  # slow to import, and plain prompts do without

        self._settings = self._settings or compile_settings(self._files, self._folder.name, None)[0]
        return self._settings

    def add(self, definition: Definition, origin: str) -> Added | Present | Skipped | Failed:
        if not (definition.messages or definition.attachments):
            return Skipped(" ".join(["It has no text.", *definition.notes]))
        try:
            mark = marks.fingerprint(definition)
            if mark in self._marks:
                return Present(self._marks[mark], [])
            is_richer = definition.inferred or definition.attachments
            if is_richer and (path := self._marks.get(marks.fingerprint(definition, is_bare=True))):
                return Present(path, [_LACKS_SOMETHING])
            name = self._name(definition)
            files = self._files_for(definition, name, marks.line(origin, mark))
        except (UnicodeEncodeError, PydanticSerializationError):
            return Failed("It holds half of a character, written as an escape such as `\\ud83d`.")
        except Unreadable as problem:
            return Failed(str(problem))
        for path, content in files.items():
            self._create(path, content)
        self._names.take(name)
        self._marks[mark] = f"{name}.yaml"
        return Added(name, definition)

    def _name(self, definition: Definition) -> str:
        wanted = safe_name(definition.name or definition.title.lower() or _first_words(definition))
        if (name := self._names.free(wanted)) != wanted:
            definition.note(f"The name `{wanted}` was taken.")
        return name

    def _files_for(self, definition: Definition, name: str, heading: str) -> dict[str, bytes]:
        """The prompt's files, its own last, in a form that compiles."""
        tidy(definition)
        lookalikes.note(definition)
        self._place_partials(definition)
        self._place_attachments(definition, name)
        while True:
            files = {path: source.encode() for path, source in definition.partials.items()}
            files |= {attachment.path: attachment.content for attachment in definition.attachments.values()}
            files[path := f"{name}.yaml"] = writing.prompt_file(definition, name, heading, self._shared).encode()
            if self._is_plain(definition, files[path]) or not (error := self._first_error(files, path)):
                return files
            from .repairs import repair

            if error.code == "house-rule":
                raise Unreadable(f"It breaks a house rule: {error.message} Import it into another folder, and mend it.")
            if not repair(definition, error):
                raise Unreadable(f"It cannot be made into a prompt: {error.message}")

    def _is_plain(self, definition: Definition, content: bytes) -> bool:
        """Text with placeholders always compiles, and to check that would take longer than all the rest."""
        has_types = any(a.choices or a.suggestions or a.kind != "text" for a in definition.arguments.values())
        has_more = definition.has_logic or definition.examples or definition.attachments or definition.meta
        return not (has_types or has_more or self._has_rules) and len(content) < _SURELY_WITHIN_LIMITS

    def _first_error(self, files: dict[str, bytes], path: str) -> Diagnostic | None:
        from ...compile.pipeline import compile_prompt

        unit = compile_prompt(self._blank.with_overlays(files), self._compiled_settings(), path)
        return next(iter(errors_in(unit.diagnostics)), None)

    def _place_partials(self, definition: Definition) -> None:
        """Give each partial a path that is free, or that holds the same text already."""
        moves: dict[str, str] = {}
        placed: dict[str, str] = {}

        def moved(source: str) -> str:
            return _INCLUDED_PATH.sub(lambda path: moves.get(path[0], path[0]), source)

        for path, template in definition.partials.items():
            source = lookalikes.marked_as_meant(definition, moved(template), self._shared)
            paths = partial_paths(Path(path).stem)
            moves[path] = next(p for p in paths if placed.get(p, source) == source and self._fits(p, source.encode()))
            placed[moves[path]] = source
        definition.partials = placed
        if moves:
            definition.messages = [m._replace(template=moved(m.template)) for m in definition.messages]

    def _place_attachments(self, definition: Definition, name: str) -> None:
        placed: set[str] = set()
        for source, attachment in definition.attachments.items():
            paths = attachment_paths(name, attachment.path)
            path = next(p for p in paths if p.lower() not in placed and self._fits(p, attachment.content))
            placed.add(path.lower())
            definition.attachments[source] = attachment._replace(path=path)

    def _fits(self, path: str, content: bytes) -> bool:
        """Whether the path is free, or holds the same already."""
        if self._files.refusal(os.path.realpath(self._folder / posixpath.dirname(path))):
            raise Unreadable(f"`{path}` cannot be written, since a link on the way there leads elsewhere.")
        if path in self._beside:
            return self._beside[path] == content
        if path in self._files.found:
            return self._files.peek(path) == content
        return not os.path.lexists(self._folder / path)

    def _create(self, path: str, content: bytes) -> None:
        if path in self._beside or path in self._files.found:
            return
        if "/" in path:
            self._beside[path] = content
        if self._dry_run:
            return
        target = self._folder / os.fsdecode(path.encode())  # UTF-8 on disk, whatever the locale
        if not disk.create(target, content):
            raise FileExistsError(errno.EEXIST, "It was made meanwhile", str(target))


def _first_words(definition: Definition) -> str:
    template = definition.messages[0].template if definition.messages else ""
    return " ".join(first_sentence(template).lower().split()[:6])
