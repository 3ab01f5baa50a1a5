"""Files from the author's computer: attachments, tables, newer versions of either, and prompts to import."""

import posixpath
from itertools import chain, count
from typing import Literal

from pydantic import BaseModel

from promptc_runtime import PromptcError
from promptc_runtime.model import Json
from promptc_runtime.words import quoted

from ...compile import media, tables
from ...diagnostics import errors_in
from ...editing import change, storage
from ...format.names import prompt_name_from
from ...source import writer
from ...source.files import SETTINGS, Files, is_misnamed_prompt, is_prompt
from . import effects, working
from .session import File, Session


class Sent(BaseModel):
    name: str
    content: bytes


class Upload(Sent, File):
    """`path` is the prompt or the settings that will use it, or the file that it replaces."""

    use: Literal["attachment", "table", "replacement"] = "attachment"
    if_taken: Literal["ask", "replace", "both"] = "ask"


def upload(session: Session, request: Upload) -> Json:
    """Nothing is stored that is refused, and nothing is replaced unasked."""
    files, content = session.listing.files, request.content
    used = _files_used(session, request.path)
    path = _replaced(request) if request.use == "replacement" else _usual_place(files, request, used)
    before = storage.read(files, path)
    is_replacing = before not in (None, content) and request.if_taken != "both"
    if is_replacing and request.if_taken == "ask":
        return {"taken": path, "affected": effects.affected(session, path, {path: content})}
    if before != content and not is_replacing:
        path = _free_place(files, path, content)
    details = _check(session, request, path)
    if storage.read(files, path) is None:
        change.create(files, path, content)
    else:
        change.save(files, path, content, storage.version(before if is_replacing else content))
    folder, name = posixpath.split(path)
    is_beside = folder == posixpath.dirname(request.path) and not (folder and name in files.found)
    typed = name if is_beside else f"/{path}"
    return {"path": path, "typed": typed, "is_used": path in used, "replaced": is_replacing, **details}


def _files_used(session: Session, path: str) -> list[str]:
    overlays = working.load(session, path).overlays
    if path == SETTINGS:
        return [mention.path for mention in session.listing.settings_with(overlays)[1].mentions]
    return [mention.path for mention in session.workspace.preview(path, overlays).mentions] if is_prompt(path) else []


def _replaced(request: Upload) -> str:
    if media.extension(request.name) != media.extension(request.path):
        raise PromptcError(
            f"{quoted(request.name)} is another kind of file than {quoted(request.path)}, so it cannot replace it. "
            "To attach it, drop it on a prompt."
        )
    return request.path


def _usual_place(files: Files, request: Upload, used: list[str]) -> str:
    """Where the prompt has a file of this name already, or else beside it."""
    name = plain_name(request.name)
    if is_prompt(name) or is_misnamed_prompt(name) or name == SETTINGS:
        name = f"_{name}"  # or it would be read as a prompt itself
    beside = posixpath.join(posixpath.dirname(request.path), name)
    in_use = (path for path in used if plain_name(posixpath.basename(path)).casefold() == name.casefold())
    there = (path for path in files.found if path.casefold() == beside.casefold())
    return next(chain(in_use, there), beside)


def plain_name(name: str) -> str:
    """The ending is taken apart from the rest, so that it survives a name that is too long or is all signs."""
    stem, _, ending = name.rpartition(".")
    return ".".join(prompt_name_from(part) for part in (stem, ending) if part) or "file"


def _free_place(files: Files, path: str, content: bytes) -> str:
    """`path`, numbered if need be. A name is looked up beside a prompt and in the top folder, so it is free in both."""
    stem, extension = posixpath.splitext(path)
    namesakes = files.found.keys() if "/" in path else {posixpath.basename(other) for other in files.found}
    places = (f"{stem}-{number}{extension}" if number > 1 else path for number in count(1))

    def is_free(place: str) -> bool:
        return not storage.is_taken(files, place) and posixpath.basename(place) not in namesakes

    return next(place for place in places if storage.read(files, place) == content or is_free(place))


def _check(session: Session, request: Upload, path: str) -> Json:
    """How the file is to be written into the prompt, if it can be used at all."""
    if request.use == "table":
        return _as_table(request.content, path)
    if request.use == "replacement":
        _check_replacement(session, request.content, path)
        return {}
    kind = _kind(request.content)
    if problem := _why_unusable(session, request.content, path, kind, request.path):
        raise PromptcError(problem)
    return {"kind": kind}


def _check_replacement(session: Session, content: bytes, path: str) -> None:
    """A file that cannot be opened does not take the place of one that can."""
    if media.extension(path) == ".xlsx":
        _as_table(content, path)
        return
    before = storage.read(session.listing.files, path) or b""
    problem = _why_unusable(session, content, path, _kind(before))
    if problem and not _why_unusable(session, before, path, _kind(before)):
        raise PromptcError(problem)


def _why_unusable(session: Session, content: bytes, path: str, kind: str, prompt: str = "attached.yaml") -> str:
    """What is wrong with a prompt that attaches this file and nothing else."""
    alone = writer.dump({"messages": [{kind: f"/{path}"}, {"user": "…"}]}).encode()
    unit = session.workspace.preview(prompt, {prompt: alone, path: content})
    for error in errors_in(unit.diagnostics):
        if error.code not in ("house-rule", "duplicate-name", "bad-name"):
            return f"{error.message} {error.help}"
    return ""


def _kind(content: bytes) -> str:
    """An SVG counts as a document: models read its text, and few take it as an image."""
    mime_type = media.sniff(content)
    kind = mime_type.partition("/")[0]
    return kind if kind in ("image", "audio") and mime_type != "image/svg+xml" else "resource"


def _as_table(content: bytes, path: str) -> Json:
    """The first column names the rows, if it can. A file that raises a question is taken, and its card asks it."""
    try:
        table = tables.read(content, path, tables.Options())
    except tables.TableError as error:
        if error.answers:
            return {}
        raise PromptcError(f"{error.message} {error.help}") from None
    first = next(n for n, heading in enumerate(table.headings) if heading not in table.hidden)
    keys = {row[first].strip() for row in table.rows} - {""}
    return {"key": table.headings[first] if len(keys) == len(table.rows) else None}
