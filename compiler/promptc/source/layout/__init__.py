"""Finds out why a file is not the YAML that its author meant, by reading it line by line as a person would.

A parser stops at the first mistake, often lines after its cause. This runs only on files already known to be wrong.
"""

from .explain import explain

__all__ = ["explain"]
