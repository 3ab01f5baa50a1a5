"""What each tag of the open file's wording means, for the editor's chips, passages and dialogs.

`spans` finds the tags, `forms` takes one apart for its dialog, `sentences` puts it into words, and `trial` says
whether the preview's values meet a condition. `reading` has the chips for a comparison of two versions.
"""

from .reading import prompt_chips, shared_text_chips
from .spans import wordings
from .trial import trial_values

__all__ = ["prompt_chips", "shared_text_chips", "trial_values", "wordings"]
