"""Hands a catalog's changes in through git, and brings colleagues' changes back."""

from ..merging import Side
from .latest import get_latest
from .repository import Repository, Tree, differing
from .sending import Sent, UpdateClashes, send
from .standing import Standing, find_standing
from .trees import Clashes, renames_between

__all__ = [
    "Clashes",
    "Repository",
    "Sent",
    "Side",
    "Standing",
    "Tree",
    "UpdateClashes",
    "differing",
    "find_standing",
    "get_latest",
    "renames_between",
    "send",
]
