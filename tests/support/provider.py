"""The real identity provider that `.ci/oidc.sh` installs."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx2
import pytest

from promptc.connect.keys import make_key
from support import DEADLINE, write
from support.outside import installed, program
from support.served import Server, free_address, nginx, prompt, release, serving, web

SECRET = "the client's secret: 100% + more"
SECRETS = {"PROMPTC_CLIENT_SECRET": SECRET, "PROMPTC_SECRET": "the secret that the replicas share"}
TEAMS = '[teams.main]\nuse = ["everyone"]\n[teams.hr]\nuse = ["hr", "hana@example.com"]\n'


@contextmanager
def providing(origin):
    """The address above the issuers of provider.cjs, for a server at `origin`. Its only network is its own socket."""
    if sys.platform != "linux":
        pytest.skip("needs a network namespace")
    modules = installed("PROMPTC_TEST_OIDC") / "node_modules"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        root = f"http://localhost:{listener.getsockname()[1]}"  # to a browser, another site than 127.0.0.1
        settings = json.dumps({"socket": listener.fileno(), "root": root, "origin": origin, "secret": SECRET})
        command = [program("unshare"), "--net", program("node"), Path(__file__).with_suffix(".cjs"), settings]
        options = {"env": {"NODE_PATH": str(modules)}, "pass_fds": [listener.fileno()], "encoding": "utf-8"}
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options) as process:
            provider = Server(process)
            try:
                provider.says("listening")
                yield root
            finally:
                provider.stop()


@contextmanager
def signing_on(bundle, home):
    """The page with single sign-on, at two replicas behind nginx. Gives their address, and them."""
    address = free_address()
    with providing(origin := f"http://{address}") as root:
        options = [bundle, "--web", "--stateless", "--log-requests", "--oauth-issuer", f"{root}/resource"]
        options += ["--oauth-resource", f"{origin}/mcp", "--oauth-scope", "prompts", "--oauth-client-id", "page"]
        with (
            serving(*options, env={"PROMPTC_CLIENT_SECRET": SECRET}) as first,
            serving(*options, env={"PROMPTC_CLIENT_SECRET": SECRET}) as second,
            nginx(home, (first, second), address),
        ):
            yield origin, (first, second)


class Company:
    """Two replicas behind nginx, with the teams `main` and `hr` in one access file, and the providers."""

    def __init__(self, origin, providers, file):
        self.origin, self.providers, self.file, self.replicas = origin, providers, file, ()

    def use(self, flavour=None, domains=("example.com",)):
        """Write the access file anew, with one of the issuers of provider.cjs."""
        text = f'address = "{self.origin}"\n{TEAMS}'
        if flavour:
            text += f'[sign_in]\nissuer = "{self.providers}/{flavour}"\nclient_id = "page"\n'
            text += f"domains = {json.dumps(domains)}\n"
        self.file.with_suffix(".new").write_text(text, encoding="utf-8")
        self.file.with_suffix(".new").replace(self.file)

    def key(self, who, **about):
        return make_key(self.file, who, **about)

    def employ(self, account, **claims):
        web.get(f"{self.providers}/set", params={"name": account, "claims": json.dumps(claims)})

    def dismiss(self, account):
        web.get(f"{self.providers}/set", params={"name": account})

    @contextmanager
    def outage(self):
        web.get(f"{self.providers}/down?on=1")
        try:
            yield
        finally:
            web.get(f"{self.providers}/down")


def _options(home):
    note = prompt('"From {{ sender }}: {{ text }}"', "arguments: {sender: {default_from: user.name}, text: T.}\n")
    main = release(home / "main.promptc", {"note.yaml": note})
    hr = release(home / "hr.promptc", {"salary.yaml": prompt("Salaries", "tags: [pay]\n")})
    return [main, f"hr={hr}", "--web", "--stateless", "--log-requests", "--access", home / "access.toml"]


@contextmanager
def office_in(home):
    """A company with one server and no provider, which needs no outside program."""
    write(home, {"access.toml": TEAMS})
    with serving(*_options(home), env=SECRETS) as server:
        office = Company(server.root, None, home / "access.toml")
        office.replicas = (server,)
        office.use()
        yield office


@contextmanager
def company_in(home):
    address = free_address()
    with providing(origin := f"http://{address}") as providers:
        company = Company(origin, providers, home / "access.toml")
        company.use("google")
        options = _options(home)
        with (
            serving(*options, env=SECRETS) as first,
            serving(*options, env=SECRETS) as second,
            nginx(home, (first, second), address),
        ):
            company.replicas = first, second
            yield company


class Browser(httpx2.Client):
    """Does what the page's scripts do. Its addresses are those below /api/page."""

    def __init__(self, origin):
        options = {"timeout": DEADLINE, "trust_env": False, "verify": False, "follow_redirects": True}
        super().__init__(base_url=f"{origin}/api/page/", **options)
        self.origin = origin

    def sign_in(self, account, to="/"):
        """Gives the address that the browser ends up at."""
        form = self.get(f"{self.origin}/sign-in", params={"to": to})
        return self.get(form.url, params={"name": account}).url

    def names(self, **asked):
        return [card["name"] for card in self.post("search", json=asked).raise_for_status().json()["prompts"]]

    def answer(self, authorization_url, *, is_allowed=True):
        """Open an app's request, press a button, and give the address that takes the answer back."""
        request = self.get(authorization_url).raise_for_status().url.params["request"]
        reply = self.post("allow", json={"request": request, "is_allowed": is_allowed})
        return reply.raise_for_status().json()["location"]


def query_of(url):
    return {name: value for name, [value] in parse_qs(urlsplit(url).query).items()}
