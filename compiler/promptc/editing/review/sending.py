"""Pushes chosen files to a branch. The commit is made beside the person's files, index and branches."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from promptc_runtime import PromptcError
from promptc_runtime.words import without_accents

from ..merging import Side
from .repository import ASK, Repository, Tree, differing
from .standing import Standing
from .trees import Clashes, merge_trees

_LONGEST_NAME = 40


class Sent(NamedTuple):
    branch: str
    link: str | None
    is_new: bool


class UpdateClashes(Clashes):
    """A reviewer's edit, which counts as mine, clashes with a colleague's change that has been accepted since."""


def send(
    standing: Standing,
    names: Collection[str],
    sentence: str,
    keep: Mapping[str, Side],
    keep_in_update: Mapping[str, Side] | None = None,
) -> Sent:
    """Push the files of these names. `keep` answers `Clashes`, and `keep_in_update` answers `UpdateClashes`."""
    repository = standing.repository
    saved = repository.with_saved(standing.sent)
    sent = repository.with_chosen(standing.sent, saved, names)
    if sent == standing.sent and not standing.is_review_behind():
        raise PromptcError("Choose at least one change to send.")
    if not (sentence := " ".join(sentence.replace("\0", " ").split())):
        raise PromptcError("Say in one sentence what you changed.")
    _check_name(repository)
    theirs, parents = _built_on(standing, differing(sent, saved), keep_in_update or {})
    tree = merge_trees(repository, standing.sent, sent, theirs, keep).tree
    if tree == theirs and not standing.branch:
        raise PromptcError("Your colleagues have all of this already. Get the latest.")
    commit = repository.commit(tree, sentence, parents, signed=repository.is_on("commit.gpgSign"))
    branch = standing.branch or _branch_name(sentence, commit)
    said = standing.remote.push(commit, branch)
    standing.record(sent, branch)
    return Sent(branch, standing.link(branch, said), not standing.branch)


def _check_name(repository: Repository) -> None:
    """Left to itself, git would make up an address from the computer's name."""
    if not repository.look_up("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"):
        raise PromptcError(f"git does not know your name and email address yet (`user.name`, `user.email`). {ASK}")


def _built_on(standing: Standing, unsent: Collection[str], keep: Mapping[str, Side]) -> tuple[Tree, list[str]]:
    """The tree that a sending is merged into, and the parents of its commit.

    A review also takes in what the author has got since, or colleagues' changes would show as part of it.
    """
    repository, tip = standing.repository, standing.tip()
    if not standing.last_sending or not standing.is_review_behind():
        return repository.read(tip), [tip]
    fork = repository.text("merge-base", tip, standing.base)
    before, reviewed, got = map(repository.read, (fork, tip, standing.base))
    # Where only the author has changed a file, she decided its clashes when she got the latest, and sends the result.
    her_own = merge_trees(repository, *standing.last_sending, before, "mine").tree
    settled = set(differing(before, reviewed)) - set(differing(her_own, reviewed)) - set(unsent)
    decided: dict[str, Side] = {repository.name_of(path): "mine" for path in settled}
    try:
        return merge_trees(repository, before, reviewed, got, {**decided, **keep}).tree, [tip, standing.base]
    except Clashes as error:
        raise UpdateClashes(error.clashes) from None


def _branch_name(sentence: str, commit: str) -> str:
    plain = without_accents(sentence).encode("ascii", "ignore").decode().lower()
    return "promptc/" + "-".join([*re.findall("[a-z0-9]+", plain[:_LONGEST_NAME]), commit[:6]])
