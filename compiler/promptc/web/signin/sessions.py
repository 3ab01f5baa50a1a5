"""A sign-in, as a browser or an app keeps it."""

import math
import time
from typing import NamedTuple

from promptc_runtime.model import Json
from promptc_runtime.server.api import HttpError
from promptc_runtime.server.people import Identity

SESSION = "promptc.session"
"""In an ASGI scope, the browser's `Session`. An endpoint that replaces it has the new one kept."""


class ProviderDownError(HttpError):
    """The provider could not be asked. That ends nobody's sign-in."""

    def __init__(self, reason: str) -> None:
        super().__init__(503, "Your company's sign-in service cannot be reached.")
        self.reason = reason


class Session(NamedTuple):
    """It says who somebody is. What they may do is looked up on each request."""

    identity: Identity
    until: float = math.inf
    """When the provider must be asked again. A sign-in with a key lasts as long as the key."""
    refresh_token: str = ""
    """The provider's, to ask it with."""
    is_handed_over: bool = False
    """Whether an app has been given the refresh token. Some providers end a sign-in whose token two holders use."""

    @property
    def has_expired(self) -> bool:
        return self.until <= time.time()

    def to_json(self) -> Json:
        return self._asdict() | {"identity": self.identity._asdict()}

    @classmethod
    def from_json(cls, fields: Json) -> "Session":
        return cls(**fields)._replace(identity=Identity.from_json(fields["identity"]))
