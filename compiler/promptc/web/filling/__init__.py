"""A prompt's form and the messages that it gives, for the studio and the colleagues' page."""

from .form import Value, Values, answers, complete, explained, fields, held, missing_labels
from .notes import example_form
from .preview import conversation, finished, whole_text

__all__ = [
    "Value",
    "Values",
    "answers",
    "complete",
    "conversation",
    "example_form",
    "explained",
    "fields",
    "finished",
    "held",
    "missing_labels",
    "whole_text",
]
