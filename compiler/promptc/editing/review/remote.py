"""The repository that the team shares: fetching from it, pushing to it, and saying why either failed."""

import re

from promptc_runtime import PromptcError

from ...source import git
from .repository import ASK, Repository

_FAILURES = {
    r"could not read (Username|Password)|Authentication failed|Permission denied \(|returned error: 401": (
        f"You are not signed in to the shared repository on this computer. {ASK}"
    ),
    r"Host key verification failed|certificate": (
        f"This computer does not trust the shared repository's server yet. {ASK}"
    ),
    r"(?m)^(fatal: unable to access|ssh:|fatal: unable to (connect|look up))(?!.*returned error: 4)": (
        "The shared repository cannot be reached. Check your connection, and try again."
    ),
    r"(?i)repository.* not found|does not appear to be a git repository|returned error: 404": (
        f"The shared repository was not found, or your account may not see it. {ASK}"
    ),
    r"returned error: 403|Permission to .* denied|not allowed to (push|upload)|read.only|insufficient permission": (
        f"Your account is not allowed to do this in the shared repository. {ASK}"
    ),
    r"\((fetch first|non-fast-forward)\)": "A reviewer has just changed what you sent. Try again.",
}
_GITS_OWN_LINES = ("To ", "hint:", "error: failed to push", "! [")
_MOST_SAID = 400


class Remote:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        names = repository.text("remote").split()
        usual = (repository.look_up("config", f"branch.{repository.branch}.remote"), "origin", *names)
        if not (name := next((name for name in usual if name in names), None)):
            raise PromptcError(f"This folder is not connected to a shared repository. {ASK}")
        self.name = name

    def addresses(self) -> list[str]:
        """As it was typed, and as git rewrites it."""
        typed = self._repository.look_up("config", f"remote.{self.name}.url") or ""
        return [typed, self._repository.text("remote", "get-url", "--", self.name)]

    def fetch(self, review: str | None) -> tuple[str, bool]:
        """Returns the branch that the team's work is on, and whether the branch `review` still exists."""
        repository = self._repository
        listing = self._run("ls-remote", "--symref", "--", self.name, "HEAD", "refs/heads/*")
        branches = re.findall(r"(?m)^\w+\trefs/heads/(.+)$", listing)
        followed = repository.look_up("config", f"branch.{repository.branch}.merge") or ""
        default = re.findall(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listing)
        usual = (followed.removeprefix("refs/heads/"), repository.branch, *default)
        if not (target := next((name for name in usual if name in branches), None)):
            raise PromptcError(f"The shared repository has no first version yet to compare changes with. {ASK}")
        wanted = (f"+refs/heads/{name}:{self._copy_of(name)}" for name in branches if name in (target, review))
        options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")
        self._run("fetch", *options, "--", self.name, *wanted)
        return target, review in branches

    def last_seen(self, branch: str) -> str | None:
        return self._repository.commit_at(self._copy_of(branch))

    def push(self, commit: str, branch: str) -> str:
        """Returns what the server said."""
        options = ("--no-follow-tags", "--recurse-submodules=no")
        return self._run("push", *options, "--", self.name, f"{commit}:refs/heads/{branch}")

    def _copy_of(self, branch: str) -> str:
        return f"refs/remotes/{self.name}/{branch}"

    def _run(self, *arguments: str) -> str:
        try:
            return git.run(*arguments, folder=self._repository.top, with_messages=True).decode(errors="replace")
        except git.GitError as error:
            raise PromptcError(_explained(error.said)) from None


def _explained(said: str) -> str:
    lines = (line.removeprefix("remote:").strip() for line in said.splitlines())
    reason = " ".join(line for line in lines if line and not line.startswith(_GITS_OWN_LINES))
    reason = (reason or " ".join(said.split()))[:_MOST_SAID]
    if "[remote rejected]" in said:
        return f"The shared repository refused the changes. It says: {reason}"
    for pattern, sentence in _FAILURES.items():
        if re.search(pattern, said):
            return sentence
    if "failed to push" in said:
        return f"A check on this computer refused the changes. It says: {reason}"
    return f"The shared repository could not be used. git says: {reason}"
