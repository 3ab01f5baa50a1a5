"""Apps that have registered themselves (RFC 7591). A client's id is its sealed registration, so none is stored."""

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl

from promptc_runtime.server.http import LOOPBACK_NAMES

from .sealing import Seal

_LONGEST_NAME = 80
_LONGEST_REDIRECTS = 1000
"""Characters of all of an app's redirect addresses. They are in its id, which has to fit in an address."""
_CURSOR = "cursor://anysphere.cursor-mcp/oauth/callback"
"""The protocol allows only https and loopback, but Cursor cannot register without this."""


class Client(OAuthClientInformationFull):
    def validate_scope(self, requested_scope: str | None) -> list[str]:
        """Any scope may be asked for, and none means anything: a person's teams decide what their app gets."""
        return (requested_scope or "").split()


class Clients:
    def __init__(self, seal: Seal) -> None:
        self._seal = seal

    def register(self, client: OAuthClientInformationFull) -> None:
        """Replace the id and the secret that the SDK made up with ones that every replica knows."""
        addresses = client.redirect_uris or []
        for address in addresses:
            _check_redirect(address)
        if sum(len(str(address)) for address in addresses) > _LONGEST_REDIRECTS:
            problem = f"The redirect addresses are longer than {_LONGEST_REDIRECTS} characters in all."
            raise RegistrationError("invalid_redirect_uri", problem)
        client.client_name = _readable(client.client_name or "")
        client.grant_types = ["authorization_code", "refresh_token"]
        kept = {"client_name", "redirect_uris", "token_endpoint_auth_method"}
        client.client_id = self._seal.close(client.model_dump(mode="json", include=kept))
        if client.client_secret:
            client.client_secret = self._seal.derived(client.client_id)

    def find(self, client_id: str) -> Client | None:
        registration = self._seal.open(client_id)
        if registration is None:
            return None
        client = Client(client_id=client_id, **registration)
        if client.token_endpoint_auth_method != "none":
            client.client_secret = self._seal.derived(client_id)
        return client


def is_loopback(address: AnyUrl) -> bool:
    return address.scheme in ("http", "https") and address.host in LOOPBACK_NAMES


def _check_redirect(address: AnyUrl) -> None:
    is_safe = address.scheme == "https" or is_loopback(address) or str(address) == _CURSOR
    if not is_safe:
        raise RegistrationError("invalid_redirect_uri", "A redirect address must be https, or on localhost.")
    if address.fragment is not None or address.username or address.password:
        raise RegistrationError("invalid_redirect_uri", "A redirect address cannot have a fragment or a user name.")


def _readable(name: str) -> str:
    """One short line, without the characters that hide or reorder the text around it."""
    line = " ".join(name.split())
    return "".join(filter(str.isprintable, line))[:_LONGEST_NAME]
