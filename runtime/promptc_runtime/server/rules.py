"""What the operator's access file says: who is who, and who may do what in each team."""

import hashlib
import ipaddress
import re
from functools import cached_property
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from .options import LABEL
from .people import RIGHTS, Identity, Person, Right

EVERYONE = "everyone"

_KEY_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
_PUBLIC_PROVIDERS = (
    "https://accounts.google.com",
    "https://appleid.apple.com",
    "https://gitlab.com",
    "https://login.microsoftonline.com/common",
    "https://login.microsoftonline.com/consumers",
    "https://login.microsoftonline.com/organizations",
    "https://login.microsoftonline.com/9188040d-6c67-4c5b-b112-36a304b66dad",  # personal Microsoft accounts
    "https://login.salesforce.com",
    "https://slack.com",
    "https://www.linkedin.com",
)
"""Anybody can have an account at these."""


def key_digest(key: bytes) -> str:
    """A key is 256 random bits, so a quick hash is enough."""
    return f"sha256:{hashlib.sha256(key).hexdigest()}"


def is_secure(url: str) -> bool:
    """Whether an address has TLS, or stays on this machine."""
    try:
        parts = urlsplit(url)
        if parts.scheme == "https":
            return bool(parts.hostname)
        return parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return False


def _address(text: str) -> str:
    parts = urlsplit(text.rstrip("/"))
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path or parts.query or parts.fragment:
        raise ValueError('must be the address of the server without a path, like "https://prompts.example.com"')
    return parts.geturl()


def _issuer(text: str) -> str:
    if not is_secure(text):
        raise ValueError("must start with https://")
    return text


def _domain(text: str) -> str:
    if not text or any(mark in text for mark in "@/*, "):
        raise ValueError('must be what follows the @ of an address, like "example.com"')
    return text.lower()


def _member(text: str) -> str:
    """E-mail addresses are the same in any letter case. The names of groups are not."""
    if not text.strip() or text != text.strip():
        raise ValueError("cannot be blank, or start or end with a space")
    if text.startswith(("@", "*")):
        raise ValueError(f"must be a group, a whole e-mail address or `{EVERYONE}`")
    return text.lower() if "@" in text else text


def _group(text: str) -> str:
    if "@" in text:
        raise ValueError("cannot have an @, which marks an e-mail address")
    return _member(text)


def _team_name(text: str) -> str:
    if not LABEL.fullmatch(text):
        raise ValueError("cannot be a team's name, which has up to 32 of a-z, A-Z, 0-9, `_` and `-`")
    return text


def _digest(text: str) -> str:
    if not _KEY_DIGEST.fullmatch(text):
        raise ValueError("must hold the digests that `promptc key` writes, and never a key itself")
    return text


Member = Annotated[str, AfterValidator(_member)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class SignIn(Section):
    issuer: Annotated[str, AfterValidator(_issuer)]
    client_id: str
    domains: list[Annotated[str, AfterValidator(_domain)]] = []

    @model_validator(mode="after")
    def _check_is_closed(self) -> Self:
        if not self.domains and self.issuer.lower().startswith(_PUBLIC_PROVIDERS):
            raise ValueError('needs `domains = ["example.com"]`, since anybody can have an account at this provider')
        return self

    def admits(self, identity: Identity) -> bool:
        if identity.issuer.rstrip("/") != self.issuer.rstrip("/"):
            return False
        return not self.domains or identity.email.rpartition("@")[2] in self.domains


class Team(Section):
    use: list[Member] = []
    write: list[Member] = []
    approve: list[Member] = []
    second_approver: bool = False
    repository: str = ""
    folder: str = ""


class ListedPerson(Section):
    """A person, who is listed by e-mail address, or a program, which is listed by any other name."""

    name: str = ""
    department: str = ""
    groups: list[Annotated[str, AfterValidator(_group)]] = []
    keys: list[Annotated[str, AfterValidator(_digest)]] = []


class Rules(Section):
    address: Annotated[str, AfterValidator(_address)] = ""
    """Without a final slash."""
    sign_in: SignIn | None = None
    teams: dict[Annotated[str, AfterValidator(_team_name)], Team] = {}
    people: dict[Member, ListedPerson] = {}

    @cached_property
    def key_owners(self) -> dict[str, str]:
        """Who has the key with each digest."""
        return {digest: who for who, listed in self.people.items() for digest in listed.keys}

    def person(self, identity: Identity) -> Person:
        """Join what a credential proves to what this file says of its holder."""
        who = self.key_owners.get(identity.subject, "") if identity.kind == "key" else identity.email
        listed = self.people.get(who) or ListedPerson()
        # A provider's group that is named like an address must not get the rights of that person.
        groups = frozenset(group for group in (*listed.groups, *identity.groups) if "@" not in group)
        return Person(
            id=who or _id_without_address(identity),
            name=listed.name or identity.name,
            email=who if "@" in who else "",
            department=listed.department or identity.department,
            groups=groups,
            is_program=bool(who) and "@" not in who,
            identity=identity,
            rights=self._rights(groups | {who, EVERYONE}),
        )

    def _rights(self, names: frozenset[str]) -> dict[str, Right]:
        rights = {}
        for name, team in self.teams.items():
            for right in RIGHTS:
                if not names.isdisjoint(getattr(team, right)):
                    rights[name] = right
        return rights


def _id_without_address(identity: Identity) -> str:
    """A host keeps drafts and reviews by id, so a `sub` must not pass for an address or for a program's name."""
    match identity.kind:
        case "sign_in":
            return f"sub:{identity.subject}"
        case "oauth":
            return identity.subject
        case "key":
            return ""
