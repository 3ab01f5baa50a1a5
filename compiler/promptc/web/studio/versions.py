"""Saving and discarding, and getting back what was there before."""

from itertools import takewhile

from promptc_runtime import PromptcError
from promptc_runtime.model import Json

from ...editing import change, prompt_text, prompts, storage
from ...editing.history import Version
from ...source.files import is_prompt
from . import working
from .differences import differences
from .session import File, Session

_WHAT = {
    "saved": "Saved here",
    "found": "Saved before, or elsewhere",
    "deleted": "Deleted",
    "unsaved": "Typed, but never saved",
}


class Save(File):
    over: str | None = None
    """The version on disk that the author has seen and wants to overwrite."""


class Kept(File):
    id: str


def save(session: Session, request: Save) -> Json:
    file = working.load(session, request.path)
    if file.has_clash and request.over != file.version:
        return {"saved": False}
    if file.draft:
        change.save(session.listing.files, file.path, file.draft.text, file.version)
        session.set_draft(file.path, None)
    return {"saved": True}


def discard(session: Session, request: File) -> Json:
    working.set_aside(session, request.path)
    return {}


def clash(session: Session, request: File) -> Json:
    file = working.load(session, request.path)
    base = (file.draft and file.draft.base) or ""
    mine, theirs = (differences(file.path, base, text or "") for text in (file.text, file.saved))
    return {"mine": mine, "theirs": theirs, "version": file.version}


def versions(session: Session, request: File) -> Json:
    """`current` has the ids of the newest versions that are the same as the file is now."""
    kept, file = session.history.versions(request.path), working.load(session, request.path)
    on_disk = (version.id for version in kept if version.why != "unsaved")
    current = takewhile(lambda id: not file.draft and session.history.read(id) == file.content, on_disk)
    return {"versions": [*map(_listed, kept)], "current": list(current)}


def deleted(session: Session, request: object) -> Json:
    def title(version: Version) -> str:
        return prompt_text.title_of(_text_of(session, version.id) or "") if is_prompt(version.path) else ""

    return {"files": [_listed(version) | {"title": title(version)} for version in session.history.deleted()]}


def _listed(version: Version) -> Json:
    id, path, time_ns, why = version
    return {"id": id, "path": path, "time": time_ns / 1e9, "why": why, "what": _WHAT.get(why)}


def _text_of(session: Session, id: str) -> str | None:
    return storage.as_text(session.history.read(id))


def version(session: Session, request: Kept) -> Json:
    """Its text, how that differs from the version before it, and how it differs from the file now."""
    path, text = request.path, _text_of(session, request.id)
    if text is None:
        return {"text": None}
    kept = session.history.versions(path)
    at = next((n for n, version in enumerate(kept) if version.id == request.id), len(kept))
    earlier = next((_text_of(session, version.id) for version in kept[at + 1 :] if version.why != "unsaved"), "")
    now = working.load(session, path).text
    return {
        "text": text,
        "made": differences(path, earlier or "", text),
        "restoring": differences(path, now or "", text),
    }


def restore(session: Session, request: Kept) -> Json:
    """A file that was deleted, or an earlier version of one that is not text."""
    if gone := next((version for version in session.history.deleted() if version.id == request.id), None):
        return {"path": prompts.restore(session.workspace, gone)}
    if all(version.id != request.id for version in session.history.versions(request.path)):
        raise PromptcError("That version is no longer kept.")
    current = working.load(session, request.path).version
    change.save(session.listing.files, request.path, session.history.read(request.id), current)
    return {"path": request.path}
