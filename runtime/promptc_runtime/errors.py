"""What can go wrong. Every message is a sentence for a person, and none holds the text of an argument."""

import difflib
from collections.abc import Iterable


class PromptcError(Exception):
    """The base of every error that promptc raises on purpose."""

    code = -32603
    """The JSON-RPC error code that a client gets."""


class BundleError(PromptcError):
    """A bundle is missing, damaged or too new."""


class RequestError(PromptcError):
    """The caller asked for something that is not there, or gave a value that does not fit."""

    code = -32602

    def __init__(self, message: str, argument: str | None = None) -> None:
        super().__init__(message)
        self.argument = argument
        """The name of the argument that is at fault, if one is."""


class RenderError(PromptcError):
    """A prompt could not be rendered."""


class LimitError(RenderError):
    """A rendering grew too large or took too long."""


class AbsentError(RenderError):
    """A template used a key, a row or an item that is not there."""


class EmptyError(RenderError):
    """A rendering gave no message at all."""


def closest(word: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The known word that `word` is most likely a slip for."""
    folded = {name.casefold(): name for name in known}
    matches = difflib.get_close_matches(word[:200].casefold(), folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None


def quoted(word: str) -> str:
    return f"`{word[:77]}...`" if len(word) > 80 else f"`{word}`"


def listed(words: Iterable[str], last: str = "or", most: int = 20) -> str:
    """Words for a sentence: "`a`, `b` or `c`"."""
    every = list(words)
    shown = [quoted(word) for word in every[:most]]
    if len(every) > most:
        shown.append(f"{len(every) - most} more")
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
