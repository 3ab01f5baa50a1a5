"""What an approver does: read a review or an earlier release, and then publish it or send it back."""

from dataclasses import dataclass
from functools import lru_cache

from promptc_runtime import PromptcError
from promptc_runtime.model import digest
from promptc_runtime.server.people import Person

from ..workspace import Workspace
from .rebasing import rebase
from .remote import Refused
from .repository import BRANCH, Signature
from .reviews import Remark, Review, one_line
from .team import Release, Team, check_builds

REMARK_CHARACTERS = 2000
_MOST_REMARKS = 20


class Outdated(PromptcError):
    """What would be published is not what the approver saw."""


@dataclass(frozen=True)
class Proposal:
    """What would be served in place of `release`."""

    release: Release
    tree: str
    workspace: Workspace
    clashes: tuple[str, ...] = ()
    """The files whose lines somebody else has changed since."""

    @property
    def version(self) -> str:
        """What an approver hands back, to show what he has seen."""
        return digest(f"{self.release.tree} {self.tree}".encode())


def signature_of(person: Person) -> Signature:
    return Signature(person.name or person.id, person.email or person.id)


def of_review(team: Team, review: Review) -> Proposal:
    return _proposal(team, team.release, review.base, review.tree)


def of_release(team: Team, commit: str) -> Proposal:
    """Going back to an earlier release."""
    release = team.release
    tree = team.repository.has(release.commit, commit) and team.repository.tree_of(commit, release.folder)
    if not tree:
        raise PromptcError("There is no such release.")
    return _proposal(team, release, release.tree, tree)


@lru_cache(maxsize=4)  # a review is read, tried and published in separate requests
def _proposal(team: Team, release: Release, base: str, tree: str) -> Proposal:
    repository = team.repository
    rebased = rebase(repository, base, repository.changes(base, tree), release.tree)
    merged = repository.with_changes(release.tree, rebased.for_them)
    return Proposal(release, merged, team.build(merged), tuple(clash.path for clash in rebased.merged.clashes))


def why_not_approve(team: Team, review: Review, person: Person) -> str:
    """Empty if this person may publish this review."""
    if not person.may("approve", team.name):
        return "Only an approver of this team can publish it."
    if team.settings.second_approver and review.person == person.id:
        return "In this team, another approver has to publish your change."
    return ""


def approve(team: Team, number: int, version: str, person: Person) -> Review:
    of_review(team, _waiting(team, number))  # a slow build then holds up no other approver
    with team.lock:
        follow(team)
        team.check_can_release()
        review = _waiting(team, number)
        if reason := why_not_approve(team, review, person):
            raise PromptcError(reason)
        proposal = of_review(team, review)
        _check(proposal, version)
        with team.reviews.lock:
            if _waiting(team, number) != review:
                raise Outdated("Nothing was published. The author has just changed this review.")
            review = team.reviews.update(review, state="publishing")
        return _release(team, review, proposal, person)


def roll_back(team: Team, commit: str, version: str, person: Person) -> Review:
    of_release(team, commit)
    with team.lock:
        follow(team)
        team.check_can_release()
        proposal = of_release(team, commit)
        _check(proposal, version)
        repository, release = team.repository, team.release
        earlier = repository.log(commit, release.folder, most=1)[0]
        with team.reviews.lock:
            review = Review(
                number=team.reviews.next_number(),
                state="publishing",
                person=person.id,
                author=signature_of(person),
                sentence=one_line(f"Roll back to “{earlier.sentence}”"),
                base=release.tree,
                tree=proposal.tree,
                paths=tuple(repository.differing(release.tree, proposal.tree)),
                is_rollback=True,
                is_in_working_copy=False,
            )
            team.reviews.put(review)
        return _release(team, review, proposal, person)


def ask_for_changes(team: Team, number: int, text: str, person: Person) -> None:
    if not text.strip():
        raise PromptcError("Say what should change.")
    if len(text) > REMARK_CHARACTERS:
        raise PromptcError(f"A note can have {REMARK_CHARACTERS:,} characters, and this one has {len(text):,}.")
    with team.reviews.lock:
        _send_back(team, _waiting(team, number), Remark(name=signature_of(person).name, text=text.strip()))


def follow(team: Team) -> None:
    """Takes up what is new in the team's repository, and closes the reviews that have arrived there."""
    with team.lock:
        team.follow()
        settle(team)


def tidy(team: Team) -> None:
    """Lets git drop what nothing refers to. That includes the merged trees of the proposals that are remembered."""
    try:
        team.repository.tidy()
    finally:
        _proposal.cache_clear()


def settle(team: Team) -> None:
    """Finds out what became of each review that was approved: a crash, a lost answer or a pull request lies between."""
    for review in team.reviews:
        if not review.release and review.state != "publishing":
            continue
        if review.state not in ("waiting", "publishing", "pushed"):
            continue
        has_arrived = _has_arrived(team, review)
        with team.reviews.lock:
            if team.reviews.get(review.number) != review:
                continue
            if has_arrived:
                team.reviews.update(review, state="published")
            elif review.state == "publishing":
                _give_up(team, review)
            elif _is_closed_there(team, review):
                text = "It was closed in the team's repository, and was not taken over as it is."
                _send_back(team, review, Remark(name="promptc", text=text))


def _has_arrived(team: Team, review: Review) -> bool:
    """Whether the release has its commit or, after a squash, all that it changes."""
    repository, release = team.repository, team.release
    if review.release and repository.has(release.commit, review.release):
        return True
    if review.state != "pushed":
        return False
    rebased = rebase(repository, review.base, repository.changes(review.base, review.tree), release.tree)
    return not rebased.for_them and not rebased.merged.clashes


def _is_closed_there(team: Team, review: Review) -> bool:
    """Whether its branch is gone. While the repository's newest version is not served, it may yet be in that."""
    if not review.branch or not team.remote or team.problems:
        return False
    return review.branch not in team.remote.review_branches


def _waiting(team: Team, number: int) -> Review:
    review = team.reviews.get(number)
    if review.state != "waiting":
        raise Outdated("This review no longer waits for a decision.")
    return review


def _check(proposal: Proposal, version: str) -> None:
    if proposal.version != version:
        raise Outdated("Nothing was published. This change or the published version changed while you read it.")
    if proposal.clashes:
        raise PromptcError("Nothing was published. Somebody else has changed the same lines since.")
    if proposal.tree == proposal.release.tree:
        raise PromptcError("Nothing was published, because colleagues have exactly this already.")
    try:
        check_builds(proposal.workspace)
    except PromptcError as error:
        raise PromptcError(f"Nothing was published. {error}") from None


def _release(team: Team, review: Review, proposal: Proposal, person: Person) -> Review:
    """Publishes a review whose state is `publishing`, and leaves it in another."""
    release, approver, reviews = team.release, signature_of(person), team.reviews
    try:
        commit = team.repository.commit(
            release.commit, release.folder, proposal.tree, review.author, approver, review.sentence
        )
        review = reviews.update(review, release=commit, approver=approver.name)
        try:
            team.publish(commit, proposal.tree, proposal.workspace)
        except Refused:
            return _push_for_review(team, review)
    except BaseException:
        _give_up(team, review)
        raise
    return reviews.note(review, state="published")


def _push_for_review(team: Team, review: Review) -> Review:
    """The branch is protected, unless the push was refused because an engineer's came first."""
    before = team.release.commit
    team.follow()
    if not team.remote or team.repository.look_up(BRANCH) != before:
        raise Outdated("Nothing was published. The team's repository changed at the same moment. Try again.")
    branch, link = team.remote.push_for_review(review.release, review.number)
    return team.reviews.note(review, state="pushed", branch=branch, link=link)


def _give_up(team: Team, review: Review) -> None:
    team.reviews.note(review, state="withdrawn" if review.is_rollback else "waiting")


def _send_back(team: Team, review: Review, remark: Remark) -> None:
    if review.is_rollback:
        team.reviews.withdraw(review)
    else:
        remarks = (*review.remarks, remark)[-_MOST_REMARKS:]
        team.reviews.update(review, state="returned", remarks=remarks, release="", branch="", link="")
