"""The files that a text refers to. Those among the imported files come along; no other is read."""

import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from promptc_runtime import limits
from promptc_runtime.words import listed, quoted

from ..compile.placeholders import Code
from .definition import Attachment, Definition, Unreadable
from .sources import File

_PATH = re.compile(r"[\w.%+@/-]++")
_LINK = re.compile(r"\]\(<?(?![a-z]+:|[#/$<{])([^()<>#\n\"]{1,200}?\.\w{1,8})(?:#[^()\s]*)?>?(?: \"[^()\n]*\")?\)")
_FOLDER = re.compile(r"(?<!/)`? (?:folder|directory)\b")
_SCRIPTS = (".py", ".sh", ".bash", ".zsh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".ps1", ".bat", ".r", "")
_RUNS = re.compile(
    r"(?i)(?:\b(?:python\d?|node|bash|sh|npx|tsx|bun|deno|ruby|pwsh|run|execute|source) [^\n]{0,30}|\./)$"
)
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_DOCUMENTS = (".pdf", ".docx")
_MOST_FILES = 100


def attach(definition: Definition, file: File, path: str, name: str = "") -> bool:
    """Attach the file that a command names, from its own folder or one above. False if it was not imported."""
    inside = re.sub(r"^~/\.\w+/", "", path)  # a library that is meant to be copied to `~/.claude`
    found = next(filter(None, (file.library.at_path(folder / inside) for folder in file.path.parents)), None)
    if found:
        _attach_all(definition, {found: name or inside})
    return bool(found)


def attach_linked(definition: Definition, file: File, text: str, known: Container[File] = ()) -> None:
    for link in Code(text).outside(_LINK):
        path = file.path.parent / unquote(link[1])
        if found := file.library.at_path(path):
            if found not in known and found is not file:
                _attach_all(definition, {found: unquote(link[1])})
        elif os.path.isfile(path):
            definition.hold_back(f"It links to {quoted(link[1])}, which is not among the imported files.")
        else:
            definition.note(f"It links to {quoted(link[1])}, but there is no such file.")


def attach_for_skill(definition: Definition, skill: File, body: str) -> None:
    """Attach what the skill names, by its path, its name or its folder, and in turn what those documents name."""
    own = _by_mention(skill)
    documents: dict[File, None] = {}
    scripts: dict[File, None] = {}
    texts = [(skill, body)]
    for source, text in texts:
        for found, is_run in _mentions(own, source, text):
            if is_run and source is skill:
                scripts[found] = None
            elif found is not skill and found not in documents:
                documents[found] = None
                if found.suffix == ".md" and found.path.name.lower() != "skill.md":
                    with suppress(Unreadable):
                        texts.append((found, found.text()))

    def name(file: File) -> str:
        return Path(os.path.relpath(file.path, skill.path.parent)).as_posix()

    _attach_all(definition, {file: name(file) for file in documents if file not in scripts})
    if scripts:
        definition.hold_back(f"It needs to run {listed(map(name, scripts), 'and')}, which a prompt cannot do.")
    attach_linked(definition, skill, body, known={*documents, *scripts, skill})


def _mentions(own: dict[str, list[File]], source: File, text: str) -> Iterator[tuple[File, bool]]:
    """Each file that the text names, and whether that is a script to run."""
    odd = [re.escape(name) for name in own if not _PATH.fullmatch(name)]  # with a space, say
    spelt = re.finditer(f"(?i){'|'.join(sorted(odd, reverse=True))}", text) if odd else ()
    for match in (*_LINK.finditer(text), *spelt, *_PATH.finditer(text)):
        word = unquote(match[match.lastindex or 0]).strip("@").rstrip(".")
        if _FOLDER.match(text, match.end()):
            word += "/"
        elif "." not in word and "/" not in word:
            continue
        exact = source.library.at_path(source.path.parent / word.lstrip("/"))
        parts = word.lower().split("/")
        endings = (own[ending] for n in range(len(parts[:9])) if (ending := "/".join(parts[n:])) in own)
        for found in [exact] if exact else next(endings, []):
            is_called = "scripts" in found.inside.parts or _RUNS.search(text, max(0, match.start() - 50), match.start())
            yield found, found.suffix in _SCRIPTS and bool(is_called or (word.startswith("./") and not match.lastindex))


def _by_mention(skill: File) -> dict[str, list[File]]:
    """A skill's files by each way to name them: `docs/a.md`, `a.md` and `docs/`."""
    found: dict[str, list[File]] = {}
    for file in skill.library.skills[skill.path.parent]:
        path = file.path.relative_to(skill.path.parent)
        if not (file.refusal or re.match(r"(?i)licen[cs]e", path.name)):
            for name in {path.as_posix(), path.name, *(f"{folder.as_posix()}/" for folder in path.parents[:-1])}:
                found.setdefault(name.lower(), []).append(file)
    return found


def _attach_all(definition: Definition, names: dict[File, str]) -> None:
    left: dict[str, list[str]] = {}
    for file, name in names.items():
        if file not in definition.attachments and (reason := _attach(definition, file, name)):
            left.setdefault(reason, []).append(name)
    for reason, files in left.items():
        definition.note(f"Not attached, being {reason}: {listed(files, 'and')}.")


def _attach(definition: Definition, file: File, name: str) -> str:
    """Empty if it is attached, and else what it is."""
    room = limits.ATTACHMENT_BYTES - sum(len(attachment.content) for attachment in definition.attachments.values())
    if len(definition.attachments) >= _MOST_FILES or file.path.stat().st_size > room:
        return f"past the limit of {_MOST_FILES} files or {limits.ATTACHMENT_BYTES // limits.MIB} MiB"
    if not (content := file.path.read_bytes()).strip():
        return "empty"
    if file.suffix not in (*_IMAGES, *_DOCUMENTS) and b"\0" in content[:8192]:
        return "neither a document nor an image"
    kind = "image" if file.suffix in _IMAGES else "resource"
    definition.attachments[file] = Attachment(kind, name, content, after=len(definition.messages))
    return ""
