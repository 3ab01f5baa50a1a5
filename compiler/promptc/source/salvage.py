"""The top-level keys of a file. If YAML cannot read it whole, each is read alone, so that a slip spoils only one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from ..diagnostics import Source
from .nodes import Map
from .parser import Unreadable, parse

Keys = Sequence[tuple[str, Any]]

_MOST_KEYS = 200


@lru_cache(maxsize=1)  # it is asked for several times in a row
def top_level(source: Source) -> Keys:
    """Each key as often as it is written, with its value, or with None if that cannot be read."""
    with suppress(Unreadable):
        root, duplicates = parse(source)
        if isinstance(root, Map) and not duplicates:
            return [(key, value.data()) for key, (_, value) in islice(root.pairs.items(), _MOST_KEYS)]
    first = re.search(r"""(?m)^([ \t]*)["']?\w[\w-]*["']? *[:：]""", source.text)
    pattern = rf"""(?m)^{first[1] if first else ""}["']?(\w[\w-]*)["']? *[:：]"""
    keys = list(islice(re.finditer(pattern, source.text), _MOST_KEYS))
    ends = [*(key.start() for key in keys[1:]), len(source.text)]
    return [(key[1], _value(source.text[key.end() : end])) for key, end in zip(keys, ends, strict=False)]


def _value(text: str) -> Any:
    try:
        root, _ = parse(Source("", f"key: {text}"))
    except Unreadable:
        return None
    return root.at("key").data()
