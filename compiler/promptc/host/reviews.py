"""A team's reviews. Each is a small file that names two trees: what the author started from, and what she sent."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from promptc_runtime import PromptcError

from ..source import disk
from .repository import Repository, Signature

ReviewState = Literal["waiting", "returned", "publishing", "pushed", "published", "withdrawn", "discarded"]
"""`pushed` is approved, and waits on a branch of the team's repository. `discarded` was never sent: it holds changes
that their author has given up, so that she can get them back."""

OPEN: tuple[ReviewState, ...] = ("waiting", "returned", "publishing", "pushed")
SENTENCE_CHARACTERS = 300


class Remark(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    text: str
    time: float = Field(default_factory=time.time)


class Review(BaseModel):
    model_config = ConfigDict(frozen=True)

    number: int
    state: ReviewState
    person: str
    """The id of its author."""
    author: Signature
    sentence: str
    base: str
    tree: str
    paths: tuple[str, ...]
    """The files in which those two differ."""
    size: int = 0
    time: float = Field(default_factory=time.time)
    """When it was last sent."""
    remarks: tuple[Remark, ...] = ()
    is_rollback: bool = False
    is_in_working_copy: bool = True
    """Whether the author's own copy holds this change, and has not yet got it back as part of a release."""
    approver: str = ""
    release: str = ""
    """The commit that was made of it. It is noted before any branch has it, so that it is known after a crash."""
    branch: str = ""
    link: str = ""


class Reviews:
    def __init__(self, folder: Path, repository: Repository) -> None:
        self._folder, self._repository = folder, repository
        self.lock = threading.RLock()
        """Held from looking at a review until it is changed."""
        stored = (Review.model_validate_json(file.read_bytes()) for file in folder.glob("*.json"))
        self._all = {review.number: review for review in sorted(stored, key=lambda review: review.number)}

    def __iter__(self) -> Iterator[Review]:
        """Oldest first."""
        return iter(list(self._all.values()))

    def get(self, number: int) -> Review:
        if number not in self._all:
            raise PromptcError("There is no such review.")
        return self._all[number]

    def next_number(self) -> int:
        return max(self._all, default=0) + 1

    def put(self, review: Review) -> Review:
        """Stores a review whose trees are new."""
        with self.lock:
            earlier = self._all.get(review.number)
            for tree in _trees(review):
                self._repository.point(_reference(review, tree), tree)
            self.update(review)
            for tree in _trees(earlier) - _trees(review):
                self._repository.point(_reference(review, tree), None)
        return review

    def update(self, review: Review, **changes: object) -> Review:
        review = review.model_copy(update=changes)
        with self.lock:
            disk.save(self._folder / f"{review.number}.json", review.model_dump_json(indent=2).encode())
            self._all[review.number] = review
        return review

    def note(self, review: Review, **changes: object) -> Review:
        """Like `update`, for what has happened whether or not it can be stored. The next start finds it out again."""
        with suppress(OSError):
            return self.update(review, **changes)
        self._all[review.number] = review.model_copy(update=changes)
        return self._all[review.number]

    def withdraw(self, review: Review) -> None:
        """Closes a review, and lets git forget its files."""
        self.put(review.model_copy(update={"state": "withdrawn"}))

    def forget(self, review: Review) -> None:
        """Removes the record of discarded changes, whose number nobody else has seen."""
        with self.lock:
            disk.remove(self._folder / f"{review.number}.json")
            del self._all[review.number]
            for tree in _trees(review):
                self._repository.point(_reference(review, tree), None)


def one_line(text: str) -> str:
    """A sentence as a commit's subject can hold it."""
    words = ("".join(filter(str.isprintable, word)) for word in text.split())
    return " ".join(words)[:SENTENCE_CHARACTERS]


def _trees(review: Review | None) -> set[str]:
    return {review.base, review.tree} if review and review.state != "withdrawn" else set()


def _reference(review: Review, tree: str) -> str:
    return f"refs/reviews/{review.number}-{tree}"
