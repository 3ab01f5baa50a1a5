"""The address of the page that opens a pull request."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from promptc_runtime import git_address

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
    if not (parts := git_address.parse(address)):
        return None
    web_scheme, host, port, path = parts
    path = quote(path, safe="/%")
    if host in _PAGES:
        return f"https://{host}/{path}/{_PAGES[host]}"
    for site, pattern in _OWN_SERVERS.items():
        if re.search(pattern, host):
            if web_scheme:
                return f"{web_scheme}://{host}{port}/{path}/{_PAGES[site]}"
            if "." in host:  # or it may be a name that only ssh knows
                return f"https://{host}/{path}/{_PAGES[site]}"
    return None
