"""The parts of a git repository's address, as a URL or in ssh's short form."""

import re
from typing import NamedTuple

_ADDRESS = re.compile(r"(?:(\w[\w+]*)://)?(?:[^/]*@)?([\w.-]+)(?(1)(:\d+)?/|:(?!//)/?)([^?#]+?)(?:\.git)?/*")
_PUBLIC_SITES = ("github.com", "gitlab.com", "bitbucket.org")


class GitAddress(NamedTuple):
    web_scheme: str
    """`http` or `https`, or else empty."""
    host: str
    """A public site has its usual name here, whichever of its names the address gives."""
    port: str
    """With its colon, if there is one."""
    path: str


def parse(address: str) -> GitAddress | None:
    """None for what is not on another machine, such as a folder."""
    if not (parts := _ADDRESS.fullmatch(address)):
        return None
    web_scheme = parts[1] if parts[1] in ("http", "https") else ""
    return GitAddress(web_scheme, _usual_name(parts[2].lower(), is_web=bool(web_scheme)), parts[3] or "", parts[4])


def _usual_name(host: str, *, is_web: bool) -> str:
    for site in _PUBLIC_SITES:
        # People with two accounts give a site a second name in ssh's settings, such as `github.com-work`.
        is_second_name = not is_web and re.fullmatch(rf"{re.escape(site)}[-_][\w-]+", host)
        if is_second_name or host in (f"www.{site}", f"ssh.{site}", f"altssh.{site}"):
            return site
    return host
