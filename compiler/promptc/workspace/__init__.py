"""A catalog folder, compiled and kept up to date: only what a change touches is compiled again."""

from .state import Progress, Workspace

__all__ = ["Progress", "Workspace"]
