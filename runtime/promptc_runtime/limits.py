"""The format's limits. `docs/limits.md` says what happens past each."""

from collections.abc import Callable
from contextvars import ContextVar

MIB = 1024 * 1024

SOURCE_BYTES = 2 * MIB
ATTACHMENT_BYTES = 20 * MIB
ATTACHED_BYTES = 100 * MIB
ICON_BYTES = 16 * 1024
REQUEST_BYTES = 4 * MIB
NESTING = 32
NUMBER_DIGITS = 30

RENDER_CHARACTERS = 16 * MIB
RENDER_SECONDS = 1.0

interrupt: ContextVar[Callable[[], None]] = ContextVar("interrupt", default=lambda: None)
"""Called every few milliseconds of a rendering. A server stops the rendering by raising a `BaseException` from it."""

YAML_VALUES = 100_000
"""Keys, values and items in one file."""

TEMPLATE_TOKENS = 100_000
"""Words and signs inside one template's tags. Compiling cannot be interrupted, and this many take about a second."""

FILE_VARIANTS = 10_000
"""Combinations of choices that one attachment's path can be filled in with."""
