"""A file with its unsaved changes. These are kept on disk, and other people's changes are merged into them.

Each function here may write those changes, so call it with `session.writing` held.
"""

from contextlib import suppress
from dataclasses import dataclass

from ...editing import storage
from ...editing.merging import find_renames, merge_text
from ...editing.unsaved import Draft
from ...format.names import name_from_path
from ...source.files import is_prompt
from .session import Session


@dataclass(frozen=True)
class Working:
    path: str
    content: bytes | None
    """What is on disk. None if nothing is."""
    saved: str | None
    """The same, if it is text that can be edited."""
    draft: Draft | None

    @property
    def text(self) -> str | None:
        return self.draft.text if self.draft else self.saved

    @property
    def version(self) -> str | None:
        return storage.version(self.content)

    @property
    def has_clash(self) -> bool:
        return bool(self.draft and self.saved is not None and self.draft.base != self.saved)

    @property
    def with_draft(self) -> bytes | None:
        """The content as saving would leave it. A draft that clashes with what is saved is not in it."""
        if self.draft and self.content is not None and not self.has_clash:
            return storage.in_style_of(self.content, self.draft.text)
        return self.content

    @property
    def overlays(self) -> dict[str, bytes]:
        return {} if self.text is None else {self.path: self.text.encode()}


def load(session: Session, path: str) -> Working:
    content = storage.read(session.listing.files, path)
    saved = storage.as_text(content)
    draft = stored = session.unsaved.get(path)
    if draft and saved is not None and draft.base != saved:
        merged = merge_text(path, draft.base or "", draft.text, saved)
        draft = draft if merged is None else Draft(merged, saved)
    if draft and draft.text == saved:
        draft = None
    if stored and not draft:
        session.unsaved.drop(path)
    elif draft and draft != stored:
        with suppress(OSError):  # on a full disk, the stored one is merged again next time
            session.unsaved.put(path, draft)
    return Working(path, content, saved, draft)


def keep(session: Session, path: str, draft: Draft, seen: str) -> None:
    """`draft` was made from `seen`. Unsaved text that its page never saw goes to the history."""
    stored = session.unsaved.get(path)
    if stored and stored.text not in (seen, draft.text):
        session.history.keep_unsaved(path, stored.text)
    if storage.as_text(storage.read(session.listing.files, path)) == seen:
        draft = draft._replace(base=seen)  # it was saved while more was being typed
    session.unsaved.check_room(path, draft)
    session.unsaved.put(path, draft)


def follow(session: Session, path: str, last_text: str | None) -> str:
    """Where a file is now, if somebody has renamed or moved it. Its unsaved changes go there too."""
    if storage.locate(session.listing.files, path).exists():
        return path
    draft = session.unsaved.get(path)
    target = _successor(session, path, draft.base if draft else last_text)
    if target:
        session.unsaved.follow(path, target)
        if not session.history.versions(target):
            session.history.follow(path, target)
        session.catalog.note_move(path, target)
    return target or path


def _successor(session: Session, path: str, text: str | None) -> str | None:
    """Where the studio moved it, or else a prompt that has its name now, or else a new file that is much like it."""
    listing = session.listing
    if (target := session.catalog.moves.get(path)) in listing.files.found:
        return target
    name = name_from_path(path)
    for unit in listing.units.values():
        if is_prompt(path) and name in unit.names and unit.path != path:
            return unit.path
    if not text or any(gone.path == path and gone.why == "deleted" for gone in session.history.deleted()):
        return None
    arrivals = session.catalog.arrivals_for(path)
    contents = {other: storage.read(listing.files, other) or b"" for other in arrivals}
    return find_renames({path: text.encode()}, contents).get(path)
