"""Who is asking, and what they may do."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..caller import Facts

Right = Literal["use", "write", "approve"]

RIGHTS: tuple[Right, ...] = ("use", "write", "approve")
"""Each includes those before it."""

MAIN = "main"
"""The team of the source that has no label."""

PERSON = "promptc.person"
"""In an ASGI scope, who sent the request."""


class Identity(NamedTuple):
    """What a credential proves. A cookie or a token keeps this, and each request is judged by the present rules."""

    kind: Literal["key", "sign_in", "oauth"]
    """A personal key or `PROMPTC_TOKEN`; a sign-in at the access file's provider; a token of `--oauth-issuer`."""
    subject: str
    """The key's digest, or the provider's `sub`."""
    issuer: str = ""
    email: str = ""
    """Only an address that the provider vouches for."""
    name: str = ""
    department: str = ""
    groups: tuple[str, ...] = ()

    @classmethod
    def from_claims(cls, kind: Literal["sign_in", "oauth"], claims: Mapping[str, Any]) -> "Identity":
        """Read the claims of a token that has been verified."""
        email = _text(claims.get("email")).lower()
        is_vouched_for = claims.get("email_verified") in (True, "true")
        return cls(
            kind,
            subject=_text(claims.get("sub")),
            issuer=_text(claims.get("iss")),
            email=email if is_vouched_for and "@" in email else "",
            name=_text(claims.get("name")),
            department=_text(claims.get("department")),
            groups=(*_texts(claims.get("groups")), *_texts(claims.get("roles"))),
        )

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Identity":
        """Read what `_asdict` gave, once it has been through JSON."""
        return cls(**fields)._replace(groups=tuple(fields["groups"]))


def _text(claim: object) -> str:
    return claim if isinstance(claim, str) else ""


def _texts(claim: object) -> list[str]:
    items = claim if isinstance(claim, list) else [claim]
    return [item for item in items if isinstance(item, str)]


@dataclass(frozen=True)
class Person:
    """A caller, who may be a program, with the rights that they had when the request came in."""

    id: str = ""
    """An e-mail address, a program's name or a provider's `sub`. The holder of `PROMPTC_TOKEN` has none."""
    name: str = ""
    email: str = ""
    department: str = ""
    groups: frozenset[str] = frozenset()
    is_program: bool = False
    has_shared_token: bool = False
    """Whether all that is known is that they have `PROMPTC_TOKEN`, or the one that it replaces."""
    identity: Identity | None = None
    rights: Mapping[str, Right] | None = None
    """The highest right in each team. None on a server without an access file, where everybody may do everything."""

    @property
    def facts(self) -> Facts:
        """What `default_from` takes. A program is no user, so it has to give those values."""
        if self.is_program or not (self.name or self.email or self.department):
            return {}
        return {"user.name": self.name, "user.email": self.email, "user.department": self.department}

    def may(self, right: Right, team: str) -> bool:
        if self.rights is None:
            return True
        return team in self.rights and RIGHTS.index(self.rights[team]) >= RIGHTS.index(right)

    def is_author_in(self, team: str) -> bool:
        """Whether they may have drafts and reviews there. Those are one person's, so a shared token is not enough."""
        return self.may("write", team) and not self.has_shared_token

    def lost_a_right_of(self, earlier: "Person") -> bool:
        return any(not self.may(right, team) for team, right in (earlier.rights or {}).items())


ANYBODY = Person()
"""The caller over stdio, and of a server at which nobody signs in."""

NOBODY = Person(rights={})


def person_of(scope: Mapping[str, Any]) -> Person:
    """Who sent an HTTP request. On a route that forgot to ask for credentials, it is somebody with no rights."""
    person: Person = scope.get(PERSON, NOBODY)
    return person


def team_of(label: str) -> str:
    """A source's section in the access file."""
    return label or MAIN
