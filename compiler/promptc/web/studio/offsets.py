"""Places in a text, as the page counts them."""

import re
from bisect import bisect_left
from collections.abc import Callable


def utf16_offsets(text: str) -> Callable[[int], int]:
    """From Python's offsets in `text` to JavaScript's, for which an emoji is two characters."""
    wide = [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]
    return lambda at: at + bisect_left(wide, at)
