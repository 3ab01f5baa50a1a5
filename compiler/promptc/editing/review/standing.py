"""Where an author's catalog stands between what the team has and what is under review.

Sending leaves the author's branch where it is, so git alone cannot tell that a change which comes back squashed is
their own. Each sending is therefore recorded under `refs/promptc/`, as a commit that is never pushed. Its message names
the review's branch, its tree is `sent`, and its parents are a commit of `start` on `base`, and `latest`.
"""

import os
from dataclasses import dataclass, replace

from promptc_runtime import PromptcError
from promptc_runtime.model import digest

from .links import link
from .remote import Remote
from .repository import ASK, Repository, Tree, differing
from .trees import Clashes, merge_trees


@dataclass(frozen=True)
class Standing:
    repository: Repository
    remote: Remote
    target: str
    """The branch that the team's work is on."""
    latest: str
    """Its last commit."""
    base: str
    """The last of its commits that the author has."""
    start: Tree
    """`base`, with those of the author's changes that have been accepted since."""
    sent: Tree
    """`start`, with those that are under review."""
    branch: str | None = None
    """The review's branch, for as long as it is neither merged nor deleted."""
    last_sending: tuple[Tree, Tree] | None = None
    """`start` and `sent` as they were then, before the author got anything newer."""

    def tip(self) -> str:
        """The commit that the next sending builds on."""
        return (self.branch and self.remote.last_seen(self.branch)) or self.latest

    def is_review_behind(self) -> bool:
        """Whether the author has got colleagues' work that the review lacks."""
        return not self.repository.has(self.tip(), self.base)

    def afresh(self) -> "Standing":
        """As if nothing were under review."""
        return replace(self, sent=self.start, branch=None)

    def link(self, branch: str, said: str = "") -> str | None:
        return link(self.remote.addresses(), self.target, branch, said)

    def record(self, sent: Tree, branch: str) -> None:
        repository = self.repository
        start = repository.commit(self.start, "What a review started from", [self.base])
        repository.run("update-ref", _record_name(repository), repository.commit(sent, branch, [start, self.latest]))


def find_standing(repository: Repository) -> Standing:
    """Fetches first."""
    remote, record = Remote(repository), repository.commit_at(_record_name(repository))
    branch = record and repository.text("cat-file", "commit", record).split()[-1]
    target, is_there = remote.fetch(branch)
    latest = remote.last_seen(target)
    if not latest or not (base := repository.look_up("merge-base", repository.head, latest)):
        raise PromptcError(f"This folder and the shared repository have no version in common. {ASK}")
    tree = repository.read(base)
    standing = Standing(repository, remote, target, latest, base, tree, tree)
    return _recalled(standing, record, branch, is_there) if record and branch else standing


def _record_name(repository: Repository) -> str:
    return f"refs/promptc/{digest(os.fsencode(f'{repository.branch}:{repository.prefix}'))[:16]}"


def _recalled(standing: Standing, record: str, branch: str, is_there: bool) -> Standing:
    repository = standing.repository
    start, sent = last_sending = repository.read(f"{record}^"), repository.read(record)
    arrival = _arrival(standing, start, sent, f"{record}^2") or _arrival_of_branch(standing, branch)
    if arrival and repository.has(standing.base, arrival):
        return standing
    if repository.commit_at(f"{record}^^") != standing.base:  # the author has got the latest since
        start, sent = standing.start, merge_trees(repository, start, sent, standing.start, "mine").tree
    if arrival:
        return replace(standing, start=sent, sent=sent)
    recalled = replace(standing, start=start, sent=sent, branch=branch, last_sending=last_sending)
    return recalled if is_there else recalled.afresh()


def _arrival_of_branch(standing: Standing, branch: str) -> str | None:
    """A reviewer may have reworded the very lines that were sent."""
    repository, tip = standing.repository, standing.remote.last_seen(branch)
    fork = tip and repository.look_up("merge-base", tip, standing.latest)
    if not tip or not fork or fork == tip:
        return fork
    return _arrival(standing, repository.read(fork), repository.read(tip), fork)


def _arrival(standing: Standing, before: Tree, after: Tree, since: str) -> str | None:
    """The team's first commit that holds the change from `before` to `after`, whether merged, squashed or rebased."""
    repository, paths = standing.repository, differing(before, after)
    if not paths:
        return None
    asked = "\n".join([standing.latest, f"^{since}", "--", *(f":(literal){path}" for path in paths), ""])
    commits = repository.text("rev-list", "--reverse", "--full-history", "--stdin", given=os.fsencode(asked)).split()
    return next((commit for commit in commits if _holds(repository, before, after, repository.read(commit))), None)


def _holds(repository: Repository, before: Tree, after: Tree, tree: Tree) -> bool:
    try:
        return merge_trees(repository, before, after, tree, {}).tree == tree
    except Clashes:
        return False
