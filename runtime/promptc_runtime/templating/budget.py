"""The time and memory that one rendering may use. Jinja's sandbox bounds neither."""

from collections.abc import Mapping
from contextvars import ContextVar
from time import monotonic, thread_time
from typing import Any, TypeVar

from .. import limits
from ..errors import LimitError
from ..values import Row

T = TypeVar("T")

ITEM = 16
"""What one item of a list counts for, in characters, besides its text."""

_ALL_VALUES = 4 * limits.RENDER_CHARACTERS
"""Each value has the full limit, so that a long argument can go through a few filters. This bounds their sum."""

_CHECK_SECONDS = 0.002


class Rendering:
    """One request: what it has used so far, and the content that its templates may include."""

    __slots__ = ("attached", "blobs", "deadline", "made", "next_check", "partials", "written")

    def __init__(self, blobs: Mapping[str, bytes], partials: dict[str, Any]) -> None:
        """`partials` keeps those that were compiled, by digest, for the prompt's next request."""
        self.blobs, self.partials = blobs, partials
        self.deadline = thread_time() + limits.RENDER_SECONDS  # this thread's own time: a busy server fails no prompt
        self.next_check = monotonic() + _CHECK_SECONDS
        self.made = self.written = self.attached = 0


current: ContextVar[Rendering] = ContextVar("rendering")


def reserve(characters: int = 0) -> None:
    """One step: stop if time is up, or if a value of this size may not be made."""
    rendering = current.get()
    if characters > limits.RENDER_CHARACTERS or rendering.made > _ALL_VALUES:
        raise LimitError(f"it grew past the limit of {limits.RENDER_CHARACTERS:,} characters")
    if monotonic() > rendering.next_check:
        if thread_time() > rendering.deadline:
            raise LimitError("it took longer than the limit of one second")
        limits.interrupt.get()()
        rendering.next_check = monotonic() + _CHECK_SECONDS


def spend(value: T) -> T:
    """Count a value that was just made."""
    characters = size(value)
    current.get().made += characters
    reserve(characters)
    return value


def spend_on_file(length: int) -> None:
    rendering = current.get()
    rendering.attached += length
    if rendering.attached > limits.ATTACHED_BYTES:
        raise LimitError(f"its attachments together passed the limit of {limits.ATTACHED_BYTES // limits.MIB} MiB")


def size(value: Any) -> int:
    """A value's size in characters. An item that is there twice counts twice, as it would when printed."""
    if isinstance(value, str):
        return len(value)
    if isinstance(value, Row):  # its cells exist already, so only printing them costs
        return len("".join([*value, *value.values()]))
    if isinstance(value, dict):
        return size([*value, *value.values()])
    if not isinstance(value, list | tuple):
        return 0
    total = ITEM * len(value)
    for item in value:
        if total > limits.RENDER_CHARACTERS:
            break
        total += len(item) if type(item) is str else size(item)
    return total
