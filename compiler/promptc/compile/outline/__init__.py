"""Writes a compiled prompt out as text, for every value of its arguments at once."""

from .expressions import Writer
from .folding import Folded, fold
from .lookups import Lookup
from .messages import Outline, Step, outline, variants
from .page import Notation

__all__ = ["Folded", "Lookup", "Notation", "Outline", "Step", "Writer", "fold", "outline", "variants"]
