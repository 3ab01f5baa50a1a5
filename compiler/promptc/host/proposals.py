"""The page of one review, or of one earlier release: what it would change, trying it, and the decision."""

from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

from promptc_runtime import PromptcError, model
from promptc_runtime.model import Json

from ..web import filling
from ..workspace import Workspace
from . import approving, comparison
from .approving import Proposal
from .desks import Visit
from .overview import summary
from .reviews import OPEN, Review

Side = Literal["before", "after"]


class Subject(BaseModel):
    """It has one of the two."""

    review: int = 0
    release: Annotated[str, StringConstraints(pattern="^([0-9a-f]{40})?$")] = ""


class File(Subject):
    path: str
    side: Side = "after"


class Compared(Subject):
    path: str
    was: str | None = None
    """Its path before, if it was renamed."""


class Tried(Subject):
    name: str
    values: dict[str, filling.Value] | None = None
    """None for those of the prompt's first example."""


class Question(Tried):
    side: Side
    model: str


class Decision(Subject):
    version: str


class Returned(Subject):
    text: str


def show(visit: Visit, request: Subject) -> Json:
    team = visit.team
    if request.release:
        proposal = _proposal(visit, request)
        commits = team.repository.log(request.release, proposal.release.folder, most=1)
        refusal = "" if visit.person.may("approve", team.name) else "Only an approver of this team can roll back."
        return {"release": commits[0]._asdict(), "refusal": refusal, **_compared(visit, proposal)}
    review = _review(visit, request.review)
    shown = {"review": summary(visit, review), "refusal": approving.why_not_approve(team, review, visit.person)}
    if review.state not in OPEN:
        return shown | {"clashes": []}
    return shown | _compared(visit, approving.of_review(team, review))


def _compared(visit: Visit, proposal: Proposal) -> Json:
    repository, release = visit.team.repository, proposal.release
    changes = repository.changes(release.tree, proposal.tree)
    return {
        "version": proposal.version,
        "against": release.tree,
        "clashes": proposal.clashes,
        "comparison": comparison.comparison(repository, release, changes, proposal.workspace),
    }


def wording(visit: Visit, request: Compared) -> Json:
    before = content(visit, request, request.was or request.path, "before")
    after = content(visit, request, request.path, "after")
    return {"fields": comparison.wording(_proposal(visit, request).workspace, request.path, before, after)}


def content(visit: Visit, subject: Subject, path: str, side: Side) -> bytes | None:
    proposal = _proposal(visit, subject)
    version = proposal if side == "after" else proposal.release
    if path not in version.workspace.files.found:
        return None
    return visit.team.repository.read(version.tree, [path]).get(path)


def tried(visit: Visit, request: Tried) -> Json:
    """One form serves both versions. The earlier one gets the values that it can take."""
    proposal = _proposal(visit, request)
    before, after = _prompts(proposal, request.name)
    shown = after or before
    assert shown
    values = request.values
    if values is None:
        values = _first_example(proposal.workspace, shown)
    return {
        "fields": filling.fields(shown.entry["arguments"]),
        "values": values,
        "before": before and filling.conversation(before, values),
        "after": after and filling.conversation(after, values),
    }


def asked(visit: Visit, request: Question) -> tuple[model.Prompt, filling.Values]:
    before, after = _prompts(_proposal(visit, request), request.name)
    prompt = after if request.side == "after" else before
    if not prompt:
        raise PromptcError("That version has no such prompt.")
    return prompt, filling.complete(prompt, request.values or {})


def approve(visit: Visit, request: Decision) -> Json:
    review = _review(visit, request.review)
    return summary(visit, approving.approve(visit.team, review.number, request.version, visit.person))


def roll_back(visit: Visit, request: Decision) -> Json:
    return summary(visit, approving.roll_back(visit.team, request.release, request.version, visit.person))


def ask_for_changes(visit: Visit, request: Returned) -> Json:
    approving.ask_for_changes(visit.team, _review(visit, request.review).number, request.text, visit.person)
    return {}


def _review(visit: Visit, number: int) -> Review:
    """Discarded changes are kept like a review, but were never shown to anybody."""
    review = visit.team.reviews.get(number)
    if review.state == "discarded":
        raise PromptcError("There is no such review.")
    return review


def _proposal(visit: Visit, subject: Subject) -> Proposal:
    if subject.release:
        return approving.of_release(visit.team, subject.release)
    review = _review(visit, subject.review)
    if review.state not in OPEN:
        raise PromptcError("This review is closed.")
    return approving.of_review(visit.team, review)


def _prompts(proposal: Proposal, name: str) -> tuple[model.Prompt | None, model.Prompt | None]:
    """The prompt as it is now, which may be under a former name, and as it would be."""
    now = proposal.release.workspace.catalog.by_name
    after = proposal.workspace.catalog.by_name.get(name)
    names = [name, *after.entry.get("aliases", ())] if after else [name]
    before = next((now[each] for each in names if each in now), None)
    if not before and not after:
        raise PromptcError("There is no such prompt.")
    return before, after


def _first_example(workspace: Workspace, prompt: model.Prompt) -> dict[str, filling.Value]:
    for unit in workspace.units.values():
        if unit.name == prompt.entry["name"] and unit.examples:
            return filling.held(prompt, unit.examples[0][1])
    return {}
