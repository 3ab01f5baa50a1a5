"""Saving and discarding, and getting back what was there before."""

import posixpath
from itertools import takewhile

from promptc_runtime import PromptcError
from promptc_runtime.model import Json

from ...editing import change, prompt_text, restoring, storage
from ...editing.history import Version
from ...editing.merging import Side, clashing_texts, merge_text
from ...source.files import is_prompt
from . import working
from .actions import stem_for
from .differences import both_sides, differences
from .session import File, Session

_WHAT = {
    "saved": "Saved here",
    "found": "Saved before, or elsewhere",
    "deleted": "Deleted",
    "unsaved": "Typed, but never saved",
}


class Save(File):
    over: str | None = None
    """The version on disk whose clash with the unsaved text the author has seen."""
    keep: Side = "mine"
    """Whose version the parts that clash get."""


class Kept(File):
    id: str


class Restore(Kept):
    name: str | None = None
    """Another name for a deleted file, if its own is taken."""


def save(session: Session, request: Save) -> Json:
    with change.locked(session.listing.files.root):  # another studio may be saving the same file
        file = working.load(session, request.path)
        if file.has_clash and request.over != file.version:
            return {"saved": False}
        if draft := file.draft:
            text = draft.text
            if file.has_clash:
                text = merge_text(file.path, draft.base or "", text, file.saved or "", request.keep) or ""
                session.history.keep_unsaved(file.path, draft.text)
            change.save(session.listing.files, file.path, text, file.version)
            session.unsaved.drop(file.path)
    return {"saved": True}


def discard(session: Session, request: File) -> Json:
    storage.locate(session.listing.files, request.path)  # it refuses a path that is not the catalog's
    session.unsaved.set_aside(request.path)
    return {}


def clash(session: Session, request: File) -> Json:
    """What each has done to the parts that both have changed."""
    file = working.load(session, request.path)
    base = (file.draft and file.draft.base) or ""
    before, mine, theirs = clashing_texts(file.path, base, file.text or "", file.saved or "")
    return {**both_sides(session.workspace, file.path, before, mine, theirs), "version": file.version}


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
    """The text that restoring it gives, what it changed at the time, and what restoring it would change."""
    path, text = request.path, _text_of(session, request.id)
    if text is None:
        return {"text": None}
    kept = session.history.versions(path)
    at = next((n for n, version in enumerate(kept) if version.id == request.id), len(kept))
    earlier = next((_text_of(session, version.id) for version in kept[at + 1 :] if version.why != "unsaved"), "")
    now = working.load(session, path).text or ""
    wording = restoring.earlier_wording(session.workspace, path, request.id, now) or ""
    return {
        "text": wording,
        "made": differences(session.workspace, path, earlier or "", text),
        "restoring": differences(session.workspace, path, now, wording),
    }


def restore(session: Session, request: Restore) -> Json:
    """A file that was deleted, or an earlier version of one that is not text."""
    if gone := next((version for version in session.history.deleted() if version.id == request.id), None):
        return _undelete(session, gone, request.name)
    if all(version.id != request.id for version in session.history.versions(request.path)):
        raise PromptcError("That version is no longer kept.")
    current = working.load(session, request.path).version
    change.save(session.listing.files, request.path, session.history.read(request.id), current)
    return {"path": request.path}


def _undelete(session: Session, gone: Version, name: str | None) -> Json:
    """The answer has `taken` if the author has to choose another name."""
    if name is not None:
        stem = stem_for(name.removesuffix(posixpath.splitext(gone.path)[1]), is_prompt=is_prompt(gone.path))
        return {"path": restoring.restore(session.workspace, gone, stem, name.strip())}
    try:
        return {"path": restoring.restore(session.workspace, gone)}
    except storage.Taken as error:
        return {"taken": str(error)}
