"""What the page shows of a team at a glance: how the author's files stand, open reviews, releases and feedback."""

from pydantic import BaseModel, NonNegativeInt

from promptc_runtime.model import Json

from ..source.files import SETTINGS
from . import feedback, sending
from .comparison import title_of, what_happens
from .desks import Visit
from .reviews import OPEN, Review

RELEASES_AT_ONCE = 50


class Older(BaseModel):
    skip: NonNegativeInt = 0


class Marked(BaseModel):
    id: NonNegativeInt
    is_done: bool


def status(visit: Visit, request: object) -> Json:
    team, person, copy = visit.team, visit.person, visit.copy
    return {
        "name": person.name or person.id,
        "team": team.name,
        "teams": [name for name in person.rights or () if person.may("write", name)],
        "may_approve": person.may("approve", team.name),
        "needs_second_approver": team.settings.second_approver,
        "approvers": team.approvers,
        "problems": [*team.messages, *filter(None, [visit.desk.problem])],
        "release": team.release.tree,
        "unsent": _unsent(visit),
        "clashes": [clash.path for clash in copy.clashes],
        "reviews": [summary(visit, review) | _own(visit, review) for review in team.reviews if review.state in OPEN],
        "discarded": [record.model_dump(include={"number", "time", "paths"}) for record in sending.discarded(copy)],
    }


def summary(visit: Visit, review: Review) -> Json:
    shown = review.model_dump(include={"number", "state", "sentence", "time", "remarks", "approver", "branch", "link"})
    return shown | {"author": review.author.name, "is_mine": review.person == visit.person.id}


def _own(visit: Visit, review: Review) -> Json:
    if review.person != visit.person.id or not review.is_in_working_copy:
        return {}
    outline = visit.copy.outline(review)
    return {"paths": sorted(outline.fingerprints), "clashes": outline.clashes}


def _unsent(visit: Visit) -> list[Json]:
    """A renamed file is listed once, under its new path."""
    paths, published, found = set(visit.copy.unsent()), visit.team.release.workspace, visit.workspace.files.found
    renames = {new: old for new, old in visit.copy.renames().items() if {new, old} <= paths}
    files = []
    for path in sorted(paths - set(renames.values())):
        unit = visit.workspace.units.get(path) or published.units.get(path)
        file = {
            "path": path,
            "title": unit and title_of(unit),
            "what": "Renamed" if path in renames else what_happens(path in published.files.found, path in found),
            "was": renames.get(path),
            "chosen": path not in found or _is_ready(visit, path),
        }
        files.append(file)
    return files


def _is_ready(visit: Visit, path: str) -> bool:
    """Whether to offer it ticked. A prompt with a mistake is not, and nor is a file that no prompt uses."""
    if unit := visit.workspace.units.get(path):
        return unit.prompt is not None
    return path == SETTINGS or bool(visit.listing.users(path))


def releases(visit: Visit, request: Older) -> Json:
    release = visit.team.release
    if not release.commit:
        return {"releases": [], "has_more": False}
    commits = visit.team.repository.log(release.commit, release.folder, skip=request.skip, most=RELEASES_AT_ONCE + 1)
    listed = [commit._asdict() for commit in commits[:RELEASES_AT_ONCE]]
    return {"releases": listed, "has_more": len(commits) > RELEASES_AT_ONCE}


def heard_back(visit: Visit, request: object) -> Json:
    """Uses and notes by file. Those under a prompt's former name count as its own."""
    team = visit.team
    paths = {name: unit.path for unit in visit.listing.units.values() for name in unit.names}
    uses: dict[str, int] = {}
    for name, number in feedback.uses(team.home, team.name).items():
        if path := paths.get(name):
            uses[path] = uses.get(path, 0) + number
    notes = [note | {"path": paths.get(note["prompt"])} for note in feedback.Notes(team.home).open(team.name)]
    return {"days": feedback.DAYS, "uses": uses, "notes": notes}


def mark_note(visit: Visit, request: Marked) -> Json:
    feedback.Notes(visit.team.home).mark(visit.team.name, request.id, is_done=request.is_done)
    return {}
