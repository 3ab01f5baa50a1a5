"""What reading a document gives."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

Unread = Literal["pictures", "charts", "objects", "symbols", "fields", "white text", "list numbers"]
"""The kinds of thing that a reader cannot turn into text. Each leaves a mark in its place."""

PICTURE_MARK = "[A picture is left out.]"


class Text(NamedTuple):
    text: str
    mime_type: str
    unread: Collection[Unread] = ()
    pages_with_unseen_text: Sequence[int] = ()
    """In a PDF. That text is left out here, but a model that is sent the file may read it."""
