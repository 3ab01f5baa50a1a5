"""The address of the page that opens a pull request."""

import re
from collections.abc import Iterable
from urllib.parse import quote

_ADDRESS = re.compile(r"(?:(\w[\w+]*)://)?(?:[^/]*@)?([\w.-]+)(?(1)(:\d+)?/|:/?)([^?#]+?)(?:\.git)?/*")
_PAGES = {
    "github.com": "compare/{target}...{branch}?expand=1",
    "gitlab.com": "-/merge_requests/new?merge_request%5Bsource_branch%5D={branch}"
    "&merge_request%5Btarget_branch%5D={target}",
    "bitbucket.org": "pull-requests/new?source={branch}&dest={target}",
}
_OWN_SERVERS = {"github.com": r"github|\.ghe\.com$", "gitlab.com": "gitlab"}
_OFFERED = re.compile(r"(?m)^remote:\s+(https?://)(?:[^/\s]*@)?(\S+/(?:merge_requests|pull|compare)\S*)\s*$")


def link(addresses: Iterable[str], target: str, branch: str, said: str = "") -> str | None:
    """Where the host's name does not tell its kind, the link is the one that the server `said` after the push."""
    for address in addresses:
        if page := _page(address):
            return page.format(target=quote(target), branch=quote(branch))
    offered = _OFFERED.search(said)
    return offered[1] + offered[2] if offered else None


def _page(address: str) -> str | None:
    if not (parts := _ADDRESS.fullmatch(address)):
        return None
    scheme, host, port, path = parts[1], parts[2].lower(), parts[3] or "", quote(parts[4], safe="/%")
    is_web = scheme in ("http", "https")
    for site, page in _PAGES.items():
        # People with two accounts give a site a second name in ssh's settings, such as `github.com-work`.
        is_second_name = not is_web and re.fullmatch(rf"{re.escape(site)}[-_][\w-]+", host)
        if is_second_name or host in (site, f"www.{site}", f"ssh.{site}", f"altssh.{site}"):
            return f"https://{site}/{path}/{page}"
        if site in _OWN_SERVERS and re.search(_OWN_SERVERS[site], host):
            if is_web:
                return f"{scheme}://{host}{port}/{path}/{page}"
            if "." in host:  # or it may be a name that only ssh knows
                return f"https://{host}/{path}/{page}"
    return None
