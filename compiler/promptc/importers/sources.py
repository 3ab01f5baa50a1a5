"""The files under the imported paths. No other file is ever read."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar, cast

from promptc_runtime.limits import MIB

from ..source.files import decode, portable_name
from ..source.reader import SAVE_AS_UTF8
from .definition import Unreadable
from .parsing import load

_TOOL_FOLDERS = (".claude", ".codex", ".cursor", ".opencode", ".gemini", ".github", ".goose", ".agents", ".prompts")
_LITTER = re.compile(r"\.git$|\.DS_Store$|\._|~\$|__MACOSX$|__pycache__$|Thumbs\.db$|desktop\.ini$")
_ENDING = re.compile(r"(?i)(?:\.(?:prompt|chatmode|agent|instructions))?\.\w+$")
_NAMELESS = ("system", "skill", "prompt", "skprompt", "index", "recipe")
_MOST_TEXT = 8 * MIB
_MOST_JSON = 50 * MIB

T = TypeVar("T")


@dataclass(eq=False)
class File:
    path: Path
    """As the user would type it."""
    inside: PurePosixPath
    """From the imported folder, or from the file's own, with that folder's name first."""
    library: "Library"
    refusal: str = ""
    is_named: bool = False
    """Whether the user named it, and not just its folder."""

    @property
    def suffix(self) -> str:
        return self.inside.suffix.lower()

    @property
    def name(self) -> str:
        """What to call the prompt: the folder's name where every file has the same one."""
        stem = _ENDING.sub("", self.inside.name)
        folder = self.inside.parent.name
        return folder if stem.lower() in _NAMELESS and folder not in ("", "commands", "prompts") else stem

    def content(self, most: int) -> bytes:
        if self.path.stat().st_size > most:
            raise Unreadable(f"It is larger than the limit of {most // MIB} MiB. Split it.")
        return self.path.read_bytes()

    def text(self) -> str:
        try:
            text = decode(self.content(_MOST_JSON if self.suffix.startswith(".json") else _MOST_TEXT))
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text[:2]:  # also UTF-16 without a byte-order mark
            raise Unreadable(f"It is not saved as UTF-8 text. {SAVE_AS_UTF8}")
        return text

    @property
    def data(self) -> Any:
        """Its YAML, JSON or TOML."""
        if self not in self.library.parsed:
            self.library.parsed = {self: load(self.text(), self.suffix)}
        return self.library.parsed[self]

    def beside(self, name: str) -> "File | None":
        return self.library.at_path(self.path.parent / name)


@dataclass
class Library:
    files: list[File] = field(default_factory=list)
    skills: dict[Path, list[File]] = field(default_factory=dict)
    """The other files in each folder that has a `SKILL.md`."""
    parsed: dict[File, Any] = field(default_factory=dict)
    """The last file's data, which detection and then its reader ask for."""
    _by_name: dict[str, list[File]] = field(default_factory=dict)
    _by_path: dict[str, File] = field(default_factory=dict)
    _made: dict[object, Any] = field(default_factory=dict)

    def add(self, file: File) -> None:
        self.files.append(file)
        if not file.refusal:
            self._by_name.setdefault(file.path.name.lower(), []).append(file)
            self._by_path[os.path.abspath(file.path).lower()] = file

    def at_path(self, path: Path) -> File | None:
        return self._by_path.get(os.path.abspath(path).lower())

    def once(self, make: "Callable[[Library], T]") -> T:
        """What a format gathers from all files, made when it is first asked for."""
        if make not in self._made:
            self._made[make] = make(self)
        return cast(T, self._made[make])

    def named(self, name: str) -> list[File]:
        return self._by_name.get(name.lower(), [])

    def skill_of(self, file: File) -> Path | None:
        return next((folder for folder in file.path.parents if folder in self.skills), None) if self.skills else None


def find(paths: Sequence[Path], output: Path) -> Library:
    """Every file once, in a steady order. What the import itself writes is left out."""
    library, named = Library(), set(paths)
    paths = [path.parent if path.name.lower() == "skill.md" else path for path in paths]  # a skill is its folder
    roots = [Path(os.path.realpath(path)) for path in paths]
    walk = _Walk(set(roots), os.path.realpath(output))
    for path in paths:
        top = Path(os.path.abspath(path if path.is_dir() else path.parent))
        for found, refusal in walk.visit(path, is_named=True):
            inside = Path(top.name, Path(os.path.abspath(found)).relative_to(top)).as_posix()
            library.add(File(found, PurePosixPath(portable_name(inside)), library, refusal, is_named=found in named))
    library.skills = {file.path.parent: [] for file in library.named("skill.md")}
    for file in library.files:
        if (folder := library.skill_of(file)) and file.path.name.lower() != "skill.md":
            library.skills[folder].append(file)
    return library


class _Walk:
    def __init__(self, roots: set[Path], output: str) -> None:
        self._roots, self._seen = roots, {output}

    def visit(self, path: Path, *, is_named: bool = False) -> Iterator[tuple[Path, str]]:
        """Each file, and each folder that is not entered, with the reason if it is not to be read."""
        real = os.path.realpath(path)
        if real in self._seen or (not is_named and _LITTER.match(path.name)):
            return
        if not is_named and (refusal := self._refusal(path, Path(real))):
            yield path, refusal
            return
        self._seen.add(real)
        if not os.path.isdir(path):
            yield path, "" if os.path.isfile(path) else "It is not a regular file."
            return
        try:
            children = sorted(path.iterdir())
        except OSError as error:
            yield path, f"It cannot be read: {error.strerror}."
            return
        for child in children:
            yield from self.visit(child)

    def _refusal(self, path: Path, real: Path) -> str:
        if self._roots.isdisjoint((real, *real.parents)):
            return "It is a link that leads out of the imported folders."
        if path.name == "node_modules" or (path.name.startswith(".") and path.name not in _TOOL_FOLDERS):
            return "It is hidden, or belongs to a tool. Name it on the command line to import it."
        return ""
