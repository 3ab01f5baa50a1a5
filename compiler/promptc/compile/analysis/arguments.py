"""Moved. This goes once nothing imports it."""

from .prose.unfilled import warn_of_tags as warn_of_tags
