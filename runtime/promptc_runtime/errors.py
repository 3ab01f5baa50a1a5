"""What can go wrong. Every message is a sentence for a person, and none holds the text of an argument."""

from collections.abc import Sequence


class PromptcError(Exception):
    """The base of every error that promptc raises on purpose."""

    code = -32603
    """The JSON-RPC error code that a client gets."""


class BundleError(PromptcError):
    """A bundle is missing, damaged or too new."""


class RequestError(PromptcError):
    """The caller asked for something that is not there, or gave a value that does not fit."""

    code = -32602

    def __init__(
        self,
        message: str,
        argument: str | None = None,
        *,
        complaint: str = "",
        readings: Sequence[str] = (),
        missing: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.argument = argument
        """The name of the argument that is at fault, if one is."""
        self.complaint = complaint
        """What is wrong with that argument's value, in words that follow its name: `must be yes or no.`"""
        self.readings = list(readings)
        """For a value with two readings, how to write each so that it has one."""
        self.missing = list(missing)
        """The required arguments that have no value."""

    @classmethod
    def about(cls, argument: str, complaint: str, readings: Sequence[str] = ()) -> "RequestError":
        return cls(f"The argument `{argument}` {complaint}", argument, complaint=complaint, readings=readings)


class RenderError(PromptcError):
    """A prompt could not be rendered."""


class LimitError(RenderError):
    """A rendering grew too large or took too long."""


class AbsentError(RenderError):
    """A template used a key, a row or an item that is not there."""

    def __init__(self, message: str, key: object = None) -> None:
        super().__init__(message)
        self.key = key
        """What was looked up, if anything was."""


class UnknownValueError(RequestError, AbsentError):
    """A template looked up what a caller had entered, and it is not there."""


class EmptyError(RenderError):
    """A rendering gave no message at all."""
