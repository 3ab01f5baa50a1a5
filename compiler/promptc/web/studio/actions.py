"""What the page can do to a whole file: create, duplicate, rename and delete it."""

import posixpath
import unicodedata

from pydantic import BaseModel

from promptc_runtime import PromptcError
from promptc_runtime.model import Json
from promptc_runtime.words import quoted

from ...editing import change, moving, prompt_text, prompts, renaming, storage
from ...editing.blanks import BlankRenaming, Section
from ...editing.choices import ChoiceRenaming
from ...editing.scaffold import STARTERS
from ...format.names import name_from_title, prompt_name_from
from ...source import writer
from ...source.files import is_prompt
from . import working
from .session import File, Session

_EMPTY, _SHARED = "empty", "shared"
_LONGEST_STEM = 60
"""At up to four bytes a character, it fits in the 255 that a file's name can have."""


class New(BaseModel):
    name: str
    folder: str = ""
    starter: str


class Duplicate(File):
    name: str


class Rename(File):
    name: str | None
    """A prompt's title, which also gives its file's name. None keeps both."""
    folder: str = ""
    keep_alias: bool = True


class RenameShared(BaseModel):
    section: Section
    old: str
    new: str
    choice_of: str = ""
    """For a choice, the argument that has it."""


def starters() -> list[Json]:
    return [
        {"key": _EMPTY, "title": "An empty page", "about": "Type or paste your own wording."},
        *({"key": key, "title": starter.title, "about": starter.about} for key, starter in STARTERS.items()),
        {"key": _SHARED, "title": "Shared text", "about": "No prompt, but a passage that many prompts can use."},
    ]


def new(session: Session, request: New) -> Json:
    title = request.name.strip()
    if request.starter == _SHARED:
        path = _in_folder(request.folder, stem_for(title.removesuffix(".md"), is_prompt=False) + ".md")
        change.create(session.listing.files, path, b"")
        return {"path": path}
    if request.starter not in (_EMPTY, *STARTERS):
        raise PromptcError(f"There is no starter {quoted(request.starter)}.")
    path = prompts.free_path(session.workspace, _in_folder(request.folder, stem_for(title, is_prompt=True)))
    text = STARTERS[request.starter].text(title) if request.starter in STARTERS else writer.dump({"template": ""})
    prompts.create(session.workspace, path, prompt_text.titled(text, title))
    return {"path": path}


def duplicate(session: Session, request: Duplicate) -> Json:
    text, title = working.load(session, request.path).text or "", request.name.strip()
    return {
        "path": prompts.duplicate(session.workspace, request.path, text, stem_for(title, is_prompt=True), title=title)
    }


def rename(session: Session, request: Rename) -> Json:
    path, workspace, name = request.path, session.workspace, (request.name or "").strip()
    stem, extension = posixpath.splitext(posixpath.basename(path))
    if request.name is not None:
        stem = stem_for(name.removesuffix(extension), is_prompt=is_prompt(path))
    target = _in_folder(request.folder, stem)
    if is_prompt(path):
        target = prompts.rename(workspace, path, target, keep_alias=request.keep_alias, title=name)
    elif (target := target + extension) != path:
        moving.move_file(workspace, path, target)
    session.catalog.note_move(path, target)
    return {"path": target}


def rename_shared(session: Session, request: RenameShared) -> Json:
    """A name in the settings, and in all that use it. These are saved together, so that no prompt is left broken."""
    if request.choice_of:
        renaming.rename_shared(session.workspace, ChoiceRenaming(request.choice_of, request.old, request.new))
    else:
        renaming.rename_shared(session.workspace, BlankRenaming(request.section, request.old, request.new))
    return {}


def delete(session: Session, request: File) -> Json:
    storage.locate(session.listing.files, request.path)  # it refuses a path that is not the catalog's
    if draft := session.unsaved.get(request.path):
        session.history.keep_unsaved(request.path, draft.text)
    change.delete(session.listing.files, request.path)
    session.unsaved.drop(request.path)
    return {
        "path": request.path,
        "id": next(gone.id for gone in session.history.deleted() if gone.path == request.path),
    }


def stem_for(title: str, *, is_prompt: bool) -> str:
    """A file's name, without an extension. What that cannot hold stays in the title."""
    if not any(map(str.isalnum, title)):
        raise PromptcError("Give it a name, with at least one letter or digit.")
    if is_prompt:
        return name_from_title(title)
    name = prompt_name_from(title.lower().replace("'", "").replace("’", "")).strip("-")
    return name[:_LONGEST_STEM].rstrip("-.")


def _in_folder(folder: str, name: str) -> str:
    parts = unicodedata.normalize("NFC", folder).replace("\\", "/").split("/")
    return posixpath.join(*map(str.strip, parts), name)
