"""A team's `repository`: fetching what engineers pushed there, and pushing releases to it, never by force."""

from pathlib import Path

from promptc_runtime import PromptcError

from ..editing.review.links import link
from ..source.git import GitError
from .repository import BRANCH, UNPUSHED, Repository

_BRANCHES = "refs/heads/"
_REVIEW_BRANCHES = "promptc/"
_FETCHED = "refs/fetched"
_MOST_SAID = 300


class Refused(PromptcError):
    """The repository was reached, and did not take a push."""


class Unreachable(PromptcError):
    def __init__(self, said: str) -> None:
        super().__init__("The team's repository cannot be reached.")
        self.said = said
        """git's words, for the operator."""


class Remote:
    def __init__(self, repository: Repository, address: str, home: Path) -> None:
        """Fetches, and makes our `main` what the remote's default branch is. A relative path starts at `home`."""
        self._repository = repository
        self.address = address if ":" in address else str(home / address)
        listing = self._run("ls-remote", "--symref", "--", self.address, "HEAD", f"{_BRANCHES}{_REVIEW_BRANCHES}*")
        tip, default_branch, review_branches = "", "", set()
        for line in listing.splitlines():
            match line.split():
                case ["ref:", reference, "HEAD"]:
                    default_branch = reference.removeprefix(_BRANCHES)
                case [commit, "HEAD"]:
                    tip = commit
                case [_, reference] if reference.startswith(_BRANCHES):
                    review_branches.add(reference.removeprefix(_BRANCHES))
        if not tip or not default_branch:
            raise PromptcError("The team's repository has no default branch with a first commit yet.")
        self._default_branch, self.review_branches = default_branch, review_branches
        if tip != repository.look_up(BRANCH) or repository.look_up(UNPUSHED):
            self._fetch()

    def _fetch(self) -> None:
        """Moves `main` to the default branch, unless that would drop releases which the remote has never had."""
        repository, wanted = self._repository, f"+{_BRANCHES}{self._default_branch}:{_FETCHED}"
        self._run("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", self.address, wanted)
        if repository.look_up(UNPUSHED):
            if not repository.has(_FETCHED, BRANCH):
                raise PromptcError(
                    "The team's repository lacks releases that were published here. "
                    "Whoever runs the server has to push them there first."
                )
            repository.point(UNPUSHED, None)
        repository.point(BRANCH, _FETCHED)

    def push(self, commit: str) -> None:
        self._push(commit, self._default_branch)

    def push_for_review(self, commit: str, number: int) -> tuple[str, str]:
        """Pushes to a new branch. Gives its name, and the page that opens a pull request for it, if one is known."""
        branch = f"{_REVIEW_BRANCHES}review-{number}-{commit[:7]}"
        said = self._push(commit, branch)
        self.review_branches.add(branch)
        return branch, link([self.address], self._default_branch, branch, said) or ""

    def _push(self, commit: str, branch: str) -> str:
        return self._run("push", "--no-follow-tags", "--", self.address, f"{commit}:{_BRANCHES}{branch}")

    def _run(self, *arguments: str) -> str:
        try:
            return self._repository.attempt(*arguments, with_messages=True).decode(errors="replace")
        except GitError as error:
            said = error.said
        if "rejected]" in said:
            raise Refused(f"The team's repository refused the release. It says: {_reason(said)}")
        raise Unreachable(_reason(said))


def _reason(said: str) -> str:
    """The other side's own words, if it had any, and else git's."""
    lines = said.splitlines() or [""]
    theirs = [line.removeprefix("remote:") for line in lines if line.startswith("remote:")]
    gits = [line for line in lines if "rejected]" in line] or [lines[0].removeprefix("fatal:")]
    return " ".join(" ".join(theirs or gits).split())[:_MOST_SAID]
