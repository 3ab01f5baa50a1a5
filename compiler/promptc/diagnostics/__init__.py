"""An author's mistake as a value: collected while compiling, shown by `report`, repaired by `fixes`."""

from .codes import Code
from .model import (
    MOST_PER_FILE,
    Diagnostic,
    Edit,
    Findings,
    Fix,
    Offer,
    Parts,
    Related,
    Source,
    Span,
    did_you_mean,
    errors_in,
    unique,
)

__all__ = [
    "MOST_PER_FILE",
    "Code",
    "Diagnostic",
    "Edit",
    "Findings",
    "Fix",
    "Offer",
    "Parts",
    "Related",
    "Source",
    "Span",
    "did_you_mean",
    "errors_in",
    "unique",
]
