"""The catalog folder that prompts are added to. Nothing that somebody edited there is ever overwritten."""

import json
import os
import posixpath
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from pydantic_core import PydanticSerializationError

from ...compile.placeholders import name_for
from ...diagnostics import Source, errors_in
from ...editing import storage
from ...editing.change import Change
from ...format.names import name_from_path
from ...source.files import SETTINGS, Files
from ...source.salvage import top_level
from ...source.writer import comment
from .. import lookalikes, marks
from ..data import items, mapping, text
from ..definition import Definition, Unreadable
from ..marks import Mark
from ..naming import Names, attachment_paths, partial_paths, schema_paths, wanted_name
from . import writing
from .earlier import Earlier, Match, pair
from .tidying import tidy

if TYPE_CHECKING:
    from ...compile.analysis.scope import Settings
    from ...compile.unit import Unit

_SURELY_WITHIN_LIMITS = 50_000
_INCLUDED_PATH = re.compile(r'(?<=\{% include ")[^"]+|(?<=\{%- include ")[^"]+')


IfChanged = Literal["ask", "update", "keep-both"]
"""What to do with a prompt that was imported before, and has changed in the source."""


class Placed(NamedTuple):
    word: Literal["imported", "draft", "updated", "present", "changed", "kept"]
    path: str
    lookalikes: list[str]
    """What looks like a blank, and can be made one."""
    blanks: list[str]
    """Those of them that are made blanks now."""


class _NoFiles(Files):
    """A folder that need not exist, so that a prompt can be compiled before anything is written."""

    def _scan(self, folder: str, prefix: str, inside: tuple[str, ...]) -> None:
        pass


class Destination:
    """Gathers the files of an import, which `commit` then writes."""

    def __init__(self, folder: Path, prompts: Iterable[tuple[Definition, Mark]], if_changed: IfChanged) -> None:
        self._folder, self._if_changed = folder, if_changed
        self._blank = _NoFiles(folder)
        self._files = Files(folder) if folder.exists() else self._blank
        self._writes: dict[str, bytes] = {}
        self._replaced: dict[str, bytes] = {}
        """What the files held that are updated."""
        self._placed: dict[str, str] = {}
        """The path of each prompt that was met so far, by the `source` of its mark."""
        self._settings: Settings | None = None
        entries = os.listdir(folder) if folder.exists() else []  # also folders and dead links that are in the way
        self._names = Names(name_from_path(entry) for entry in entries if entry.lower().endswith(".yaml"))
        self._earlier: list[Earlier] = []
        for path in self._files.prompts():
            self._names.take(name_from_path(path))
            with suppress(OSError, KeyError, RecursionError):
                self._take_mark_and_names(path, self._files.peek(path))
        self._matches = pair(prompts, self._earlier)
        settings = self._compiled_settings() if SETTINGS in self._files.found else None
        self._shared = {*settings.variables, *settings.arguments} if settings else set()
        self._has_rules = bool(settings and settings.rules)

    def _take_mark_and_names(self, path: str, content: bytes) -> None:
        source = _as_text(content)
        if mark := marks.found_in(source):
            mark = mark._replace(name=mark.name or marks.of_name(name_from_path(path)))
            self._earlier.append(Earlier(path, content, mark))
        if "name" in source or "aliases" in source:
            keys = dict(top_level(Source(path, source)))
            for name in (keys.get("name"), *items(keys.get("aliases"))):
                self._names.take(text(name))

    def _compiled_settings(self) -> "Settings":
        from ...compile.pipeline import compile_settings  # slow to import, and plain prompts do without

        self._settings = self._settings or compile_settings(self._files, self._folder.name, None)[0]
        return self._settings

    def add(self, definition: Definition, mark: Mark, is_blank: Callable[[str], bool]) -> Placed:
        """`is_blank` says which lookalikes the person has chosen. Raises `Unreadable` if it cannot be a prompt."""
        if mark.source in self._placed:
            return Placed("present", self._placed[mark.source], [], [])
        match = self._matches.get(mark.source)
        if match and not (match.has_changed and self._if_changed == "keep-both"):
            placed = self._update(definition, mark, is_blank, match)
        else:
            placed = self._create(definition, mark, is_blank)
        self._placed[mark.source] = placed.path
        return placed

    def commit(self) -> None:
        """Write all, or nothing. History keeps the prompts that are updated."""
        change = Change(self._files)
        for path, content in self._writes.items():
            if path in self._replaced:
                change.expect(path, storage.version(self._replaced[path]))
                change.write(path, content)
            else:
                change.create(path, content)
        change.commit(keeps_history=bool(self._replaced))

    def _create(self, definition: Definition, mark: Mark, is_blank: Callable[[str], bool]) -> Placed:
        wanted = wanted_name(definition)
        name = self._names.free(wanted)
        if name != wanted:
            definition.note(f"The name `{wanted}` was taken.")
        offered = list(lookalikes.names_by_text(definition))
        chosen = list(filter(is_blank, offered))
        path = f"{name}.yaml"
        self._write(definition, mark, path, chosen)
        self._names.take(name)
        return Placed("draft" if definition.is_draft else "imported", path, offered, chosen)

    def _update(self, definition: Definition, mark: Mark, is_blank: Callable[[str], bool], match: Match) -> Placed:
        """Write an earlier import's prompt again, if the person asks for that and nobody has edited it."""
        earlier, has_changed = match
        names = lookalikes.names_by_text(definition)
        settled = _made_blanks(names, earlier)
        offered = [typed for typed in names if typed not in settled]
        chosen = list(filter(is_blank, offered))
        if not (has_changed or chosen):
            return Placed("present", earlier.path, [] if offered and self._is_edited(earlier) else offered, [])
        if self._is_edited(earlier):
            return Placed("kept", earlier.path, [], [])
        if has_changed and self._if_changed == "ask":
            return Placed("changed", earlier.path, offered, [])
        self._write(definition, mark, earlier.path, [*settled, *chosen])
        self._replaced[earlier.path] = earlier.content
        return Placed("updated", earlier.path, offered, chosen)

    def _is_edited(self, earlier: Earlier) -> bool:
        """Whether a prompt or a file of its own differs from what was imported. An old mark cannot tell."""
        source = _as_text(earlier.content)
        if not earlier.mark.written:
            return True
        if marks.of_files(source, []) == earlier.mark.written:
            return False
        mentions = self._compile(self._files, earlier.path).mentions
        return marks.of_files(source, [self._files.peek(mention.path) for mention in mentions]) != earlier.mark.written

    def _write(self, definition: Definition, mark: Mark, path: str, blanks: list[str]) -> None:
        if blanks:
            lookalikes.convert(definition, blanks)
        try:
            files = self._files_for(definition, path)
        except (UnicodeEncodeError, PydanticSerializationError):
            raise Unreadable(marks.HALF_A_CHARACTER) from None
        source = files.pop(path).decode()
        mark = mark._replace(written=marks.of_files(source, files.values()))
        self._writes |= {other: content for other, content in files.items() if other not in self._files.found}
        self._writes[path] = (comment(mark.line) + source).encode()

    def _files_for(self, definition: Definition, path: str) -> dict[str, bytes]:
        """The prompt's files, in a form that compiles."""
        name = name_from_path(path)
        tidy(definition)
        self._place_partials(definition)
        self._place_attachments(definition, name)
        self._place_output(definition, name)
        while True:
            files = {place: source.encode() for place, source in definition.partials.items()}
            files |= {attachment.path: attachment.content for attachment in definition.attachments.values()}
            if definition.output_path:
                files[definition.output_path] = _as_json(definition.output)
            files[path] = writing.prompt_file(definition, name, self._shared).encode()
            if self._is_plain(definition, files[path]):
                return files
            errors = errors_in(self._compile(self._blank.with_overlays(files), path).diagnostics)
            if not errors:
                return files
            from .repairs import repair

            if not repair(definition, errors):
                raise Unreadable(f"It cannot be made into a prompt: {errors[0].message}")

    def _is_plain(self, definition: Definition, content: bytes) -> bool:
        """Text with placeholders always compiles, and to check that would take longer than all the rest."""
        has_types = any(a.choices or a.suggestions or a.kind != "text" for a in definition.arguments.values())
        has_more = definition.has_logic or definition.examples or definition.meta
        has_files = definition.attachments or definition.output_path
        return not (has_types or has_more or has_files or self._has_rules) and len(content) < _SURELY_WITHIN_LIMITS

    def _compile(self, files: Files, path: str) -> "Unit":
        from ...compile.pipeline import compile_prompt

        return compile_prompt(files, self._compiled_settings(), path, is_preview=True)

    def _place_partials(self, definition: Definition) -> None:
        """Give each partial a path that is free, or that holds the same text already."""
        moves: dict[str, str] = {}
        placed: dict[str, str] = {}

        def moved(source: str) -> str:
            return _INCLUDED_PATH.sub(lambda path: moves.get(path[0], path[0]), source)

        for path, template in definition.partials.items():
            source = lookalikes.marked_as_text(definition, moved(template), self._shared)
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

    def _place_output(self, definition: Definition, name: str) -> None:
        if definition.output is not None:
            content = _as_json(definition.output)
            definition.output_path = next(path for path in schema_paths(name) if self._fits(path, content))

    def _fits(self, path: str, content: bytes) -> bool:
        """Whether the path is free, or holds the same already."""
        if self._files.refusal(os.path.realpath(self._folder / posixpath.dirname(path))):
            raise Unreadable(f"`{path}` cannot be written, since a link on the way there leads elsewhere.")
        if path in self._writes:
            return self._writes[path] == content
        if path in self._files.found:
            return self._files.peek(path) == content
        return not os.path.lexists(self._folder / path)


def _as_text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _as_json(schema: object) -> bytes:
    return (json.dumps(schema, indent=2, ensure_ascii=False) + "\n").encode()


def _made_blanks(names: dict[str, str], earlier: Earlier) -> list[str]:
    """The lookalikes that the earlier prompt has as arguments, so that the person is asked only once."""
    if not names:
        return []
    keys = dict(top_level(Source(earlier.path, _as_text(earlier.content))))
    templates = [value for message in items(keys.get("messages")) for value in mapping(message).values()]
    still_text = set[str]()
    for template in (keys.get("template"), *templates):
        still_text |= lookalikes.texts_in(text(template))
    arguments = set(map(name_for, mapping(keys.get("arguments"))))
    return [typed for typed, name in names.items() if name in arguments and typed not in still_text]
