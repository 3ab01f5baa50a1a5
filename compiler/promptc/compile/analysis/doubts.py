"""What the analysis leaves open, so that only a rendering can tell. Most prompts have none of it, and need none."""

from dataclasses import dataclass, field

from jinja2 import nodes

from .parsing.tree import Parsed


@dataclass
class Doubts:
    places: list[tuple[Parsed, nodes.Node]] = field(default_factory=list)
    """Where a rendering might fail."""
    needs_real_values: bool = False
    """Whether a made-up value can cause a failure, as in `prices[code]`. Then a failure proves nothing."""
    may_be_empty: bool = True
    may_grow: bool = False
    """Whether a rendering can be far larger or slower than its source and arguments."""
