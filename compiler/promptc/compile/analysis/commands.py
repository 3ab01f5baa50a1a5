"""Moved. This goes once nothing imports it."""

from .prose.commands import runnable as runnable
