"""Moved. This goes once nothing imports it."""

from .prose.placeholders import *  # noqa: F403
