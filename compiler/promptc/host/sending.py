"""What an author does with her saved changes: send them for review, withdraw them, discard them and get them back."""

from collections.abc import Collection

from promptc_runtime import PromptcError, limits
from promptc_runtime.server.people import Person
from promptc_runtime.words import listed

from ..editing.merging import Clash, find_renames
from ..workspace import Workspace
from .allowance import Allowance
from .approving import signature_of
from .rebasing import Keep, rebase
from .repository import Changes
from .reviews import Review, one_line
from .team import check_builds
from .working_copy import WorkingCopy

OPEN_REVIEWS = 20
REVIEWED_BYTES = 200 * limits.MIB
"""Of one author's open reviews together."""
STORED_BYTES_A_DAY = 500 * limits.MIB
DISCARDS_KEPT = 10

_LEAST_BYTES = limits.MIB
"""What a sending counts as at least, since each leaves a record."""
_stored = Allowance(STORED_BYTES_A_DAY, "You have sent or discarded as much as one person can in a day.")


def replaced_by(copy: WorkingCopy, paths: Collection[str], number: int | None) -> list[Review]:
    """A file is in one review at a time. So sending it again updates its review, and joins several into one."""
    chosen = copy.chosen(paths)
    found = []
    for review in copy.reviews():
        if review.number == number or not chosen.isdisjoint(copy.outline(review).fingerprints):
            found.append(review)
    return found


def to_send(copy: WorkingCopy, paths: Collection[str], replaced: list[Review]) -> Changes:
    """The chosen files as they are saved now, and the others of those reviews as they were sent."""
    changes: dict[str, bytes | None] = {}
    for review in replaced:
        changes |= copy.sent(review)
    changes |= copy.read(copy.chosen(paths))
    if clashing := [clash.path for clash in copy.clashes if clash.path in changes]:
        raise PromptcError(
            f"Somebody else changed the same lines in {listed(clashing, 'and')}. Choose whose to keep first."
        )
    before = copy.team.repository.read(copy.base, changes.keys())
    return {path: content for path, content in changes.items() if content != before.get(path)}


def as_published(copy: WorkingCopy, changes: Changes) -> Workspace:
    """The catalog that colleagues would get."""
    return copy.team.release.workspace.with_changes(changes)


def send(copy: WorkingCopy, paths: Collection[str], sentence: str, number: int | None, person: Person) -> Review:
    reviews = copy.team.reviews
    replaced = replaced_by(copy, paths, number)
    changes = to_send(copy, paths, replaced)
    if not changes and replaced:
        raise PromptcError("Nothing is left in this review that differs from what is published. Withdraw it instead.")
    if not changes:
        raise PromptcError("Choose at least one change to send.")
    if not (sentence := one_line(sentence)):
        raise PromptcError("Say in one sentence what you changed.")
    try:
        check_builds(as_published(copy, changes))
    except PromptcError as error:
        raise PromptcError(f"This could not be published. {error}") from None
    _check_room([review for review in copy.reviews() if review not in replaced], changes)
    tree = _store(copy, changes)
    with reviews.lock:
        for earlier in replaced:
            _check_is_hers_to_change(copy, earlier.number, ("waiting", "returned"))
        review = Review(
            number=replaced[0].number if replaced else reviews.next_number(),
            state="waiting",
            person=person.id,
            author=signature_of(person),
            sentence=sentence,
            base=copy.base,
            tree=tree,
            paths=tuple(sorted(changes)),
            size=_size(changes),
            remarks=tuple(remark for earlier in replaced for remark in earlier.remarks),
        )
        reviews.put(review)
        for earlier in replaced[1:]:
            reviews.withdraw(earlier)
    return review


def withdraw(copy: WorkingCopy, number: int) -> None:
    """Her files stay as they are, so the changes are her own again."""
    with copy.team.reviews.lock:
        copy.team.reviews.withdraw(_check_is_hers_to_change(copy, number, ("waiting", "returned", "pushed")))


def withdraw_emptied(copy: WorkingCopy) -> None:
    """Withdraws each review that clashed, if she has since taken the published version of all its files."""
    differing = {*copy.changed(), *(clash.path for clash in copy.clashes)}
    for review in copy.reviews():
        outline = copy.outline(review)
        if review.state in ("waiting", "returned") and outline.clashes and differing.isdisjoint(outline.fingerprints):
            withdraw(copy, review.number)


def discard(copy: WorkingCopy, given_up: Changes, person: Person) -> Review:
    """Puts files back as they are published or, if they are in a review, as they were sent.

    `given_up` has what she can get back of each.
    """
    repository, reviews = copy.team.repository, copy.team.reviews
    if not given_up:
        raise PromptcError("Choose at least one change to discard.")
    sent = {path: content for review in copy.reviews() for path, content in copy.sent(review).items()}
    base = repository.with_changes(copy.base, sent)
    tree = _store(copy, given_up, base)
    with reviews.lock:
        record = Review(
            number=reviews.next_number(),
            state="discarded",
            person=person.id,
            author=signature_of(person),
            sentence="",
            base=base,
            tree=tree,
            paths=tuple(sorted(given_up)),
            is_in_working_copy=False,
        )
        reviews.put(record)
        for old in discarded(copy)[:-DISCARDS_KEPT]:
            reviews.forget(old)
    _write_with_renames(copy, dict.fromkeys(given_up) | repository.read(base, given_up.keys()))
    return record


def discarded(copy: WorkingCopy) -> list[Review]:
    return [review for review in copy.team.reviews if review.person == copy.person and review.state == "discarded"]


def get_back(copy: WorkingCopy, number: int, keep: Keep) -> list[Clash]:
    """Merges discarded changes into her files. If there are clashes, nothing is written until `keep` settles them."""
    repository = copy.team.repository
    record = next((review for review in discarded(copy) if review.number == number), None)
    if not record:
        raise PromptcError("Those changes are no longer kept.")
    present = _store(copy, copy.read(copy.changed()))
    rebased = rebase(repository, record.base, repository.changes(record.base, record.tree), present, keep)
    if not rebased.merged.clashes:
        _write_with_renames(copy, rebased.for_them)
        copy.team.reviews.forget(record)
    return rebased.merged.clashes


def _write_with_renames(copy: WorkingCopy, changes: Changes) -> None:
    """A file that gets another name is moved, so that its history and her open page go with it."""
    before = {path: content for path, content in copy.read(changes).items() if content is not None}
    after = {path: content for path, content in changes.items() if content is not None}
    copy.write(changes, find_renames(before, after))


def _check_is_hers_to_change(copy: WorkingCopy, number: int, states: Collection[str]) -> Review:
    review = copy.team.reviews.get(number)
    if review.person != copy.person:
        raise PromptcError("Only its author can change a review.")
    if review.state == "pushed" and review.state not in states:
        raise PromptcError(f"“{review.sentence}” has the same files, and is approved. Wait for it, or withdraw it.")
    if review.state not in states:
        raise PromptcError(f"“{review.sentence}” has been published or withdrawn meanwhile. Look at it again.")
    return review


def _check_room(others: list[Review], changes: Changes) -> None:
    if len(others) >= OPEN_REVIEWS:
        raise PromptcError(f"You have {OPEN_REVIEWS} open reviews, which is the limit. Withdraw one first.")
    if _size(changes) + sum(review.size for review in others) > REVIEWED_BYTES:
        most = REVIEWED_BYTES // limits.MIB
        raise PromptcError(f"Your open reviews can hold {most} MiB together. Send less, or withdraw one first.")


def _store(copy: WorkingCopy, changes: Changes, tree: str = "") -> str:
    """Puts her changes into git, on her base or another tree."""
    _stored.spend(copy.person, max(_size(changes), _LEAST_BYTES))
    return copy.team.repository.with_changes(tree or copy.base, changes)


def _size(changes: Changes) -> int:
    return sum(len(content or b"") for content in changes.values())
