"""One server's entry in a client's configuration, as plain data."""

import os
import re
import sys
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import urlsplit

import promptc_runtime
from promptc_runtime import PromptcError
from promptc_runtime.model import Json
from promptc_runtime.server.apps import APPS, Form
from promptc_runtime.words import without_accents

from ..source.files import Files
from .clients import CLIENTS, TOKEN_VARIABLE, Client
from .files import Unchanged

_LOCAL_KEYS = ("command", "args", "env", "environment", "env_vars", "envFile", "cwd")
"""Some clients refuse an entry that has an address and any of these."""

_STARTS_PROMPTC = re.compile(r"promptc(-mcp)?(\.exe)?|(?i:py)[\w.]*( -P)? -m promptc")


@dataclass(frozen=True)
class Server:
    """What a client is to be connected to: `url` if there is one, or else the absolute path `source`."""

    app: str
    source: str | None
    url: str | None
    token: bool | None
    """None leaves an entry's token as it is."""

    @property
    def client(self) -> Client:
        return CLIENTS[self.app]

    def default_name(self) -> str:
        """The catalog's name, in the characters that every client takes."""
        name = without_accents(_catalog_name(Path(self.source))) if self.source else ""
        return re.sub(r"[^A-Za-z0-9_]+", "-", name.encode("ascii", "ignore").decode()).strip("-") or "prompts"

    def owns(self, entry: Any) -> bool:
        """Whether an entry is surely for this very catalog on this computer, or for this very server."""
        if not isinstance(entry, dict):
            return False
        if words := _serve_arguments(entry):
            return self.source in words
        return self.is_at_address(entry)

    def is_at_address(self, entry: Json) -> bool:
        other = self.client.url_key and entry.get(self.client.url_key)
        return bool(self.url) and isinstance(other, str) and _without_form(other) == _without_form(self.url or "")

    def add_to(self, data: Json, name: str) -> Json:
        """Make or update the entry in a configuration's data. The keys that somebody added to it stay."""
        entry: Json = data.setdefault(self.client.section, {}).setdefault(name, {})
        if self.client.types or "type" in entry:
            local, remote = self.client.types or ("stdio", "http")
            entry["type"] = remote if self.url else local
        if self.url and self.client.url_key:
            for key in _LOCAL_KEYS:
                entry.pop(key, None)
            entry[self.client.url_key] = self.url
            self._set_token(entry)
        elif self.client.has_args_key:
            entry |= {"command": sys.executable, "args": self._arguments(entry)}
        else:
            entry["command"] = [sys.executable, *self._arguments(entry)]
        return entry

    def _arguments(self, entry: Json) -> list[str]:
        words = _serve_arguments(entry) or [str(self.source)]
        if _has_form(self.app) and ("--for", self.app) not in pairwise(words):
            words += ["--for", self.app]
        # -P keeps a folder called `promptc` in the client's working directory from being run in our place.
        return ["-P", "-m", "promptc", "serve", *words]

    def _set_token(self, entry: Json) -> None:
        headers = entry.get("headers", {})
        if not isinstance(headers, dict):
            raise Unchanged(f"`headers` in it is not as {self.client.title} wants it")
        if self.token is False:
            entry.pop("bearer_token_env_var", None)
            headers.pop("Authorization", None)
        elif self.token and not self.client.token:
            entry.setdefault("bearer_token_env_var", TOKEN_VARIABLE)
        elif self.token and "Authorization" not in headers:
            entry["headers"] = headers | {"Authorization": f"Bearer {self.client.token}"}


def server_for(app: str, source: Path | None, url: str | None, token: bool | None) -> Server:
    server = Server(app, os.path.abspath(source) if source else None, url and _address(app, url), token)
    client = server.client
    for text in (server.url,) if server.url else (sys.executable, server.source):
        if not text:
            raise PromptcError("Name a catalog folder, a bundle or the address of a server.")
        if client.expands and (mark := re.search(client.expands, text)):
            raise PromptcError(f"{client.title} would take `{mark[0]}` in {text} for a variable. Use another name.")
        if re.search("[\ud800-\udfff]", text):
            raise PromptcError(f"The name {text} is not Unicode, so no configuration file can hold it.")
    return server


def _address(app: str, url: str) -> str:
    """No message here repeats the address, which may hold a secret."""
    client = CLIENTS[app]
    if not client.url_key:
        raise PromptcError(
            f"{client.title} reads no addresses from its file. Add this one in its settings, under Connectors."
        )
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or re.search(r"\s", url.strip()):
        raise PromptcError("That is not a server's address. Write it in full, as in https://prompts.example.com/mcp.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise PromptcError(
            "Give the address without a password and without `?` or `#`, since it is written into a file. "
            "If the server wants a token, add --token."
        )
    path = parts.path.rstrip("/") or "/mcp"
    return parts._replace(path=f"{_without_form(path)}/{app}" if _has_form(app) else path).geturl()


def _has_form(app: str) -> bool:
    return APPS[app] is not Form


def _without_form(address: str) -> str:
    """`/mcp`, `/mcp/flat` and `/mcp/APP` are one server, which must not get a second entry."""
    return re.sub(rf"(?<=[^/])/(?:flat|{'|'.join(APPS)})$", "", address.rstrip("/"))


def _serve_arguments(entry: Json) -> list[str]:
    """What follows `promptc serve` in an entry. Empty if anything else is started, such as `ssh` or `docker`."""
    command, args = entry.get("command"), entry.get("args", [])
    words = [*(command if isinstance(command, list) else [command]), *args] if isinstance(args, list) else []
    if not all(isinstance(word, str) for word in words) or "serve" not in words[1:]:
        return []
    serve = words.index("serve", 1)
    start = " ".join([PureWindowsPath(words[0]).name, *words[1:serve]])
    return words[serve + 1 :] if _STARTS_PROMPTC.fullmatch(start) else []


def _catalog_name(source: Path) -> str:
    from ..compile.pipeline import compile_settings

    if not source.is_dir():
        return promptc_runtime.load(source).info["name"]
    return compile_settings(Files(source), source.name, None)[0].info["name"]
