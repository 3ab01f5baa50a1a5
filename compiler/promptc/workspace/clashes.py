"""What no file can check alone: that each name means one prompt, each URI one file, and each path one file anywhere."""

import posixpath
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..compile.unit import Unit
from ..diagnostics import Findings, Related, Source, Span
from ..format.names import in_vs_code, name_from_path
from ..source.files import Files, folders_of, why_not_portable
from ..source.nodes import Node, Scalar
from ..source.reader import Reader

_in_vs_code = lru_cache(maxsize=1 << 16)(in_vs_code)
"""Every name is looked at after each change."""


class Claims:
    """Who wants each name and URI. The order of the files never decides, so a restart changes nothing."""

    def __init__(self, units: Iterable[Unit]) -> None:
        self._names: dict[str, tuple[Unit, ...]] = {}
        self._uris: dict[str, dict[str, list[Unit]]] = {}
        """By URI, the files that are given it, and the prompts that attach each."""
        for unit in units:
            for name in unit.names if unit.is_prompt else ():
                key = sys.intern(name.casefold())  # on a host, each author has a copy of all this
                self._names[key] = (*self._names.get(key, ()), unit)
            for file in unit.prompt.entry.get("files", ()) if unit.prompt else ():
                self._uris.setdefault(file["uri"], {}).setdefault(file["path"], []).append(unit)

    def contested(self) -> set[Unit]:
        by_name = (units for units in self._names.values() if len(units) > 1)
        by_uri = (units for files in self._uris.values() if len(files) > 1 for units in files.values())
        return {unit for group in (by_name, by_uri) for units in group for unit in units}

    def rival(self, unit: Unit, name: str, *, or_equal: bool = True) -> Unit | None:
        """Another prompt whose claim to the name is better, or as good."""
        own = _rank(unit, name)
        others = (other for other in self._names.get(name.casefold(), ()) if other.path != unit.path)
        return next(
            (other for other in others if _rank(other, name) > own or (or_equal and _rank(other, name) == own)), None
        )

    def clashes(self, unit: Unit, files: Files) -> Findings:
        found = Findings()
        for n, name in enumerate(unit.names):
            if found.full:
                break
            help = "Capitals and folders do not tell names apart. Rename a file, or give it a `name:`."
            if name in unit.names[:n]:
                found.error(
                    "duplicate-name", _name_span(files, unit, name), f"This prompt has the name `{name}` twice.", help
                )
            elif other := self.rival(unit, name):
                related = Related(_name_span(files, other, name), "taken here")
                message = f"The name `{name}` is taken by `{other.path}`."
                found.error("duplicate-name", _name_span(files, unit, name), message, help, None, related)
        for file in unit.prompt.entry.get("files", ()) if unit.prompt else ():
            if (other_path := self._other_file(unit, file["uri"], file["path"])) and not found.full:
                message = f"The address `{file['uri']}` names both `{other_path}` and `{file['path']}`."
                found.error(
                    "duplicate-uri", _uri_span(files, unit, file["uri"]), message, "Give each file a `uri` of its own."
                )
        return found

    def _other_file(self, unit: Unit, uri: str, path: str) -> str | None:
        own = [file["path"] for file in unit.prompt.entry["files"] if file["uri"] == uri] if unit.prompt else []
        elsewhere = (
            other
            for other, units in self._uris.get(uri, {}).items()
            if any(user.path != unit.path and user.draft <= unit.draft for user in units)
        )
        return next((other for other in (*own[:1], *elsewhere) if other != path), None)

    def merged_names(self, files: Files) -> Findings:
        """Names that differ here, but that VS Code turns into the same one."""
        found = Findings()
        if len(set(map(_in_vs_code, self._names))) == len(self._names):
            return found
        shown: dict[str, str] = {}
        for key, (unit, *_) in self._names.items():
            if (key.isascii() and "_" not in key) or not unit.prompt:
                continue
            name = next(name for name in unit.names if name.casefold() == key)
            first = shown.setdefault(in_vs_code(name), name)
            if first != name and not found.crowded:
                message = f"VS Code shows both `{first}` and `{name}` as `{in_vs_code(name)}`."
                help = "Give one of them a `name` in the letters A to Z."
                found.warning("mangled-name", _name_span(files, unit, name), message, help)
        return found


def _rank(unit: Unit, name: str) -> tuple[bool, bool]:
    """The file that bears the name has it, and not a sync tool's copy. Failing that, a draft gives way."""
    return name_from_path(unit.path).casefold() == name.casefold() == unit.name.casefold(), not unit.draft


def unportable_paths(files: Files) -> Findings:
    """Files that a colleague on Windows or a Mac could not check out."""
    return _unportable(frozenset(files.found))


@lru_cache(maxsize=4)  # most changes leave the paths as they are
def _unportable(paths: frozenset[str]) -> Findings:
    found = Findings()
    spellings: dict[str, str] = {}
    for path in (*sorted(folders_of(paths)), *sorted(paths)):
        reason = why_not_portable(posixpath.basename(path))
        if (twin := spellings.setdefault(path.casefold(), path)) != path:
            reason = f"Windows and macOS take it for `{twin}`."
        if reason:
            message = f"`{path}` cannot be copied to every computer."
            found.warning("unportable-path", Source(path, "").span(), message, f"{reason} Rename it.")
    return found


def _name_span(files: Files, unit: Unit, name: str) -> Span:
    source, tree = _read(files, unit)
    typed = (text for key in ("name", "aliases") if (node := tree.child(key)) for text in node.scalars())
    return _first(
        (text for text in typed if unicodedata.normalize("NFC", text.value).casefold() == name.casefold()), source
    )


def _uri_span(files: Files, unit: Unit, uri: str) -> Span:
    source, tree = _read(files, unit)
    messages = getattr(tree.child("messages"), "items", ())
    typed = [item.scalar("resource", "uri") for item in messages if item.find("resource", "uri")]
    return _first(iter([text for text in typed if text.value == uri] or typed), source)


def _read(files: Files, unit: Unit) -> tuple[Source, Node]:
    """A unit is kept without its tree, so the rare clash reads its file again."""
    from ..format.definitions import PromptFile
    from ..format.document import read_document

    source = Reader(files).source(unit.path) or Source(unit.path, "")
    return source, read_document(source, PromptFile).tree or Scalar(source, 0, 0, "")


def _first(texts: Iterator[Scalar], source: Source) -> Span:
    return next((text.part(0, len(text.value)) for text in texts), source.span())
