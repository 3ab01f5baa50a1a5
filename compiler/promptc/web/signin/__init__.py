"""Signs browsers in, with a key or at the company's provider, and signs apps in with OAuth. Nothing is stored."""

from .apps import AuthorizationServer
from .browsers import Endpoint, SignIn
from .grants import CONSENT_PATH
from .origins import check_is_from_the_page, origin_of

__all__ = ["CONSENT_PATH", "AuthorizationServer", "Endpoint", "SignIn", "check_is_from_the_page", "origin_of"]
