"""The one merge of two people's changes, for the editor and for git. No conflict marker is ever written."""

from .files import Clash, Merged, clashing_texts, merge_files
from .lines import Side
from .renames import find_renames
from .texts import merge_text

__all__ = ["Clash", "Merged", "Side", "clashing_texts", "find_renames", "merge_files", "merge_text"]
