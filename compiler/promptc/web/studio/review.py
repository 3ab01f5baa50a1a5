"""Send for review, and Get the latest. They wait for the network, so they leave `session.writing` free."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from promptc_runtime import PromptcError
from promptc_runtime.model import Json

from ...compile.unit import Unit
from ...editing import review
from ...editing.merging import Clash
from ...source.files import SETTINGS, is_prompt
from ...source.git import top_of
from ...workspace import Workspace
from .differences import both_sides
from .listing import Listing
from .session import Session

_MOST_LINES = 2000
_MOST_MISTAKES = 10
_PROMPTS_AT_FIRST = 25
_under_way = threading.Lock()


class Asked(BaseModel):
    afresh: bool = False
    """Start a new review, although one is open."""


class Chosen(BaseModel):
    before: Annotated[str, StringConstraints(pattern="^[0-9a-f]{40,64}$")]
    """The tree that `changes` gave."""
    paths: set[str]
    is_first_look: bool = False
    """Compare only the first few prompts, and say how many `more` there are."""


class Keeping(BaseModel):
    keep: dict[str, review.Side] = {}
    """For each file in which lines clash, whose to keep."""


class Sending(Asked, Keeping):
    paths: set[str]
    sentence: str
    keep_in_update: dict[str, review.Side] = {}
    """Likewise, where a reviewer's edit clashes with what has been accepted since."""


def is_offered(session: Session) -> bool:
    return top_of(session.listing.files.root) is not None


def changes(session: Session, request: Asked) -> Json:
    with _standing(session, afresh=request.afresh) as standing:
        repository, sent, branch = standing.repository, standing.sent, standing.branch
        files = _changed_files(session, repository, sent, repository.with_saved(sent))
        under_review = branch and {"link": standing.link(branch), "is_behind": standing.is_review_behind()}
        return {"files": files, "before": repository.write(sent), "review": under_review}


def _changed_files(session: Session, repository: review.Repository, sent: review.Tree, mine: review.Tree) -> list[Json]:
    """A renamed file is listed once, with the name that it `was` called."""
    renames = review.renames_between(repository, sent, mine)
    former = {new: old for old, new in renames.items()}
    files: list[Json] = []
    for path in review.differing(sent, mine):
        name = repository.name_of(path)
        if name in former:
            files.append({"path": name, "what": "Renamed", "chosen": True, "was": former[name]})
        elif path in mine:
            what = "Changed" if path in sent else "New"
            files.append({"path": name, "what": what, "chosen": _is_used(session, name)})
        elif name not in renames:
            files.append({"path": name, "what": "Deleted", "chosen": True})
    return files


def _is_used(session: Session, path: str) -> bool:
    """Private notes may lie in the folder too."""
    return path == SETTINGS or is_prompt(path) or bool(session.listing.users(path))


def diff(session: Session, request: Chosen) -> Json:
    """What the chosen files change for those who use the prompts, or else the mistakes that they would leave."""
    from ...diff import as_text, compare, read_tree

    repository, name = review.Repository(session.listing.files.root), session.workspace.folder.name
    before = repository.read(request.before)
    saved = repository.with_saved(before)
    after = repository.with_chosen(before, saved, request.paths)
    touched = _touched(session.listing, repository, before, saved)
    compared = touched[:_PROMPTS_AT_FIRST] if request.is_first_look else touched
    changed = set(map(repository.name_of, review.differing(before, saved)))
    # Copying and reading the other prompts too takes seconds in a large catalog.
    left_out = session.listing.units.keys() - changed - {path for unit in compared for path in unit.reads}
    new = read_tree(repository.top, repository.write_catalog(after, left_out), name, session.listing.units)
    if new.errors:
        return {"mistakes": [f"`{each.span.source.path}`: {each.message}" for each in new.errors[:_MOST_MISTAKES]]}
    old = read_tree(repository.top, repository.write_catalog(before, left_out), name, new.units)
    report = compare(old, new)
    titles = {unit.name: unit.title for side in (old, new) for unit in side.units.values() if unit.title}
    for change in report.changes:
        change.name = titles.get(change.name, change.name)
    for file in report.attachments:
        file.prompts = [titles.get(each, each) for each in file.prompts]
    lines = as_text(report).split("\n")
    if more := len(touched) - len(compared):
        return {"lines": lines[:-1][:_MOST_LINES], "more": more}  # the last line would sum up only these
    return {"lines": lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], "  …", "", lines[-1]]}


def _touched(listing: Listing, repository: review.Repository, before: review.Tree, saved: review.Tree) -> list[Unit]:
    """The prompts that a changed file affects."""
    if any(found.code in ("duplicate-name", "duplicate-uri") for found in listing.diagnostics):
        return list(listing.units.values())  # a changed prompt may clash with any other
    changed = {repository.name_of(path): before.get(path) for path in review.differing(before, saved)}
    old_settings = {
        path: repository.content(entry) for path, entry in changed.items() if listing.is_read_by_settings(path)
    }
    return listing.touched(changed.keys(), old_settings)


def send(session: Session, request: Sending) -> Json:
    with _standing(session, afresh=request.afresh) as standing:
        try:
            sent = review.send(standing, request.paths, request.sentence, request.keep, request.keep_in_update)
        except review.Clashes as error:
            is_update = isinstance(error, review.UpdateClashes)
            return shown_clashes(session.workspace, error.clashes) | {"is_update": is_update}
        return sent._asdict()


def latest(session: Session, request: Keeping) -> Json:
    """`broken` has the files with a new mistake. Two changes can each be right, and not go together."""
    before = session.workspace.with_changes({})
    with _standing(session) as standing:
        try:
            changed = review.get_latest(standing, request.keep)
        except review.Clashes as error:
            return shown_clashes(session.workspace, error.clashes)
    if not changed:
        return {"changed": [], "broken": []}
    after = Workspace(before.folder, like=before)
    after.refresh()
    return {"changed": changed, "broken": sorted(_with_errors(after) - _with_errors(before))}


def _with_errors(workspace: Workspace) -> set[str]:
    return {error.span.source.path for error in workspace.errors()}


@contextmanager
def _standing(session: Session, *, afresh: bool = False) -> Iterator[review.Standing]:
    if not _under_way.acquire(timeout=10):
        raise PromptcError("The studio is still waiting for the shared repository. Try again in a moment.")
    try:
        standing = review.find_standing(review.Repository(session.listing.files.root))
        yield standing.afresh() if afresh else standing
    finally:
        _under_way.release()


def shown_clashes(workspace: Workspace, clashes: Iterable[Clash]) -> Json:
    """For `settle` in review.js."""
    shown = []
    for path, texts, deleted_by, their_path in clashes:
        sides = texts and both_sides(workspace, path, *texts)
        shown.append({"path": path, "sides": sides, "deleted_by": deleted_by, "their_path": their_path})
    return {"clashes": shown}
