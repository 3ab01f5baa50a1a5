"""Moved. This goes once nothing imports it."""

from ..media import *  # noqa: F403
