"""What can go wrong. Every message is a sentence for a person, and none holds the text of an argument."""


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
