"""Where Google and Microsoft Entra ID depart from OpenID Connect. Each is known by its metadata."""

from collections.abc import Sequence

from promptc_runtime import PromptcError
from promptc_runtime.model import Json
from promptc_runtime.server.auth import TokenError
from promptc_runtime.server.logs import log


class Vendor:
    """A provider that follows the standard."""

    def __init__(self, metadata: Json, domains: Sequence[str]) -> None:
        self._metadata, self._domains = metadata, domains

    def check(self) -> None:
        """Raise `PromptcError` if the settings would let strangers in."""

    def optional_scopes(self, *scopes: str) -> list[str]:
        return [scope for scope in scopes if scope in self._metadata.get("scopes_supported", ())]

    def parameters(self) -> dict[str, str]:
        """What an authorization request needs besides `offline_access` in order to get a refresh token."""
        return {"prompt": "consent"} if self.optional_scopes("offline_access") else {}

    def needs_userinfo(self, claims: Json) -> bool:
        """A provider may keep the address out of its ID token, and give it when asked."""
        return "email_verified" not in claims and "userinfo_endpoint" in self._metadata

    def standard_claims(self, claims: Json) -> Json:
        """The claims as the standard would have them. Raises `TokenError` for somebody who must not be let in."""
        return claims


class Google(Vendor):
    def check(self) -> None:
        if not self._domains:
            raise PromptcError('`sign_in` needs `domains = ["example.com"]`, since anybody can have a Google account.')

    def parameters(self) -> dict[str, str]:
        """`hd` only narrows the list of accounts to choose from."""
        return {
            "access_type": "offline",
            "prompt": "consent",
            "hd": self._domains[0] if len(self._domains) == 1 else "*",
        }

    def standard_claims(self, claims: Json) -> Json:
        """A private account can have a verified company address, and keeps it when its owner leaves. It has no `hd`."""
        if str(claims.get("hd", "")).lower() not in self._domains:
            raise TokenError("the Google account is not managed by one of `domains`: its `hd` is missing or another")
        return claims


class Entra(Vendor):
    def parameters(self) -> dict[str, str]:
        """`prompt=consent` would stop everybody in a tenant where only administrators may consent."""
        return {}

    def needs_userinfo(self, claims: Json) -> bool:
        return False

    def standard_claims(self, claims: Json) -> Json:
        """Its `email` can be any text. The optional claim `xms_edov` says that the domain's owner stands behind it."""
        is_verified = claims.get("xms_edov") in (True, "true", "1")
        if self._domains and "xms_edov" not in claims:
            raise TokenError("the ID token has no `xms_edov`: add it and `email` to the app's optional claims")
        if "groups" in claims.get("_claim_names", ()):
            log(event="sign-in", reason="Entra ID left out the groups of somebody who has over 200: use app roles")
        return claims | {"email_verified": is_verified}


def vendor_of(metadata: Json, domains: Sequence[str] = ()) -> Vendor:
    claims = metadata.get("claims_supported", ())
    if metadata["issuer"] == "https://accounts.google.com" or "hd" in claims:
        return Google(metadata, domains)
    if "cloud_instance_name" in metadata or "tid" in claims:
        return Entra(metadata, domains)
    return Vendor(metadata, domains)
