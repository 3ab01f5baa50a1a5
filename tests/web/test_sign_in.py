"""Work accounts, and the apps that sign in with them, through nginx and two replicas, at a real provider."""

import ctypes
import os
import queue
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import anyio
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from support import DEADLINE
from support.apps import desk_in
from support.inline import inline
from support.oauth import CALLBACK, App
from support.provider import SECRETS, Browser, company_in, query_of
from support.served import async_web, web

ANA = {"email": "Ana@example.com", "email_verified": True, "hd": "example.com", "name": "Ana Ruiz"}


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    with company_in(tmp_path_factory.mktemp("company")) as company:
        yield company


@pytest.fixture
def browser(company):
    with Browser(company.origin) as browser:
        yield browser


@contextmanager
def logging(company, words):
    """One of the replicas must log these words."""

    def times():
        return sum(replica.said.count(words) for replica in company.replicas)

    before, deadline = times(), time.monotonic() + DEADLINE
    yield
    while times() == before:
        assert time.monotonic() < deadline, [replica.said for replica in company.replicas]
        web.get(f"{company.origin}/healthz")


@pytest.mark.parametrize(
    ("flavour", "claims", "outcome"),
    [
        ("google", ANA | {"email": "hana@example.com"}, ["note", "hr.salary"]),
        ("google", ANA | {"hd": None}, "its `hd` is missing"),
        ("google", ANA | {"email_verified": False}, "no verified address"),
        ("entra", {"email": "ana@example.com", "xms_edov": True, "roles": ["hr"]}, ["note", "hr.salary"]),
        ("entra", {"email": "hana@example.com"}, "has no `xms_edov`"),
        ("entra", {"email": "hana@example.com", "xms_edov": False}, "no verified address"),
        ("plain", ANA, ["note"]),
        ("plain", ANA | {"groups": [f"{n:036}" for n in range(199)] + ["hr"]}, ["note", "hr.salary"]),
        ("plain", ANA | {"email": "ana@example.com.example.org"}, "no verified address"),
    ],
)
def test_an_address_counts_only_if_the_provider_vouches_for_it(company, browser, flavour, claims, outcome):
    company.use(flavour)
    company.employ("ana", **claims)
    if isinstance(outcome, list):
        assert (browser.sign_in("ana", "/p/note"), browser.names()) == (f"{company.origin}/p/note", outcome)
    else:
        with logging(company, outcome):
            assert (browser.sign_in("ana").fragment, browser.get("catalog").status_code) == ("refused", 401)


def test_without_domains_an_address_that_nobody_vouches_for_gives_no_rights(company, browser):
    company.use("entra", domains=[])
    company.employ("guest-of-ours", email="hana@example.com")
    browser.sign_in("guest-of-ours")
    assert browser.names() == ["note"]
    company.use("plain", domains=[])
    assert browser.get("catalog").status_code == 401
    with logging(company, "access_denied: Not assigned to this app"):
        assert browser.sign_in("denied").fragment == "refused"


def test_settings_that_would_let_strangers_or_nobody_in_are_refused_at_the_start(company):
    def refusal(**env):
        options = ["--http", "--web", "--port", "0", "--access", company.file]
        return inline("serve", company.file.with_name("main.promptc"), *options, env=SECRETS | env).stderr

    company.use("google", domains=[])
    assert "needs `domains" in refusal()
    company.use("google")
    assert f"redirect address {company.origin}/signed-in" in refusal(PROMPTC_CLIENT_SECRET="")
    assert "fewer than 16 characters" in refusal(PROMPTC_SECRET="secret")
    with company.outage():
        assert "openid-configuration answered 502" in refusal()


def test_an_expired_session_is_renewed_once_outlasts_an_outage_and_ends_with_the_account(company):
    company.use("plain")
    company.employ("brief", **ANA)
    catalog = f"{company.replicas[0].root}/api/page/catalog"

    def first_other_than(status):
        deadline = time.monotonic() + DEADLINE
        while (found := browser.get(catalog).status_code) == status and time.monotonic() < deadline:
            time.sleep(0.1)
        return found

    with Browser(company.origin) as browser, ThreadPoolExecutor(4) as tabs:
        browser.sign_in("brief")
        with company.outage():
            assert first_other_than(200) == 503
        company.employ("brief", **ANA, groups=["hr"])
        cookie = {"cookie": "; ".join(f"{c.name}={c.value}" for c in browser.cookies.jar)}
        assert set(tabs.map(lambda _: web.get(catalog, headers=cookie).status_code, range(4))) == {200}
        web.cookies.clear()
        assert browser.get(catalog).status_code == 200
        assert browser.names() == ["note", "hr.salary"]
        company.dismiss("brief")
        assert first_other_than(200) == 401


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


@pytest.mark.parametrize(
    ("flavour", "path", "method"), [("google", "/mcp", "none"), ("entra", "/mcp/flat", "client_secret_basic")]
)
def test_the_sdks_client_signs_in_from_the_address_alone_and_renews_its_token(company, browser, flavour, path, method):
    company.use(flavour)
    company.employ("ana", **ANA, xms_edov=True)
    answers, storage, url = queue.Queue(), Storage(), company.origin + path

    async def open_browser(address):
        browser.sign_in("ana")
        answers.put(AuthorizationCodeResult(**query_of(browser.answer(address))))

    async def answer():
        return answers.get_nowait()

    async def use():
        metadata = OAuthClientMetadata(redirect_uris=[CALLBACK], token_endpoint_auth_method=method)
        auth = OAuthClientProvider(url, metadata, storage, open_browser, answer)
        async with async_web(auth=auth) as http, Client(streamable_http_client(url, http_client=http)) as client:
            assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["note"]
            first, auth.context.redirect_handler, auth.context.token_expiry_time = storage.tokens, None, 1
            result = await client.get_prompt("note", {"text": "Hi"})
            assert result.messages[0].content.text == "From Ana Ruiz: Hi"
            assert storage.tokens.refresh_token != first.refresh_token

    anyio.run(use)


@pytest.mark.parametrize("flavour", ["google", "entra", "plain"])
def test_an_apps_refresh_follows_the_provider_and_ends_with_the_account(company, browser, flavour):
    company.use(flavour)
    company.employ("ana", **ANA, xms_edov=True)
    browser.sign_in("ana")
    app, (first, second) = App(company.origin), (replica.root for replica in company.replicas)
    tokens = app.redeem(app.code(browser), at=first)
    assert (app.names(tokens, at=second), tokens["expires_in"] <= 3600) == (["note"], True)
    with company.outage():
        assert app.refresh(tokens, at=second)["error"] == "temporarily_unavailable"
    company.employ("ana", **ANA | {"email": "hana@example.com"}, xms_edov=True)
    tokens = app.refresh(tokens, at=second)
    assert app.names(tokens) == ["note", "hr.salary"]

    # The provider's refresh token is now the app's, so a second app needs a new sign-in.
    request = browser.get(App(company.origin).url()).url.params["request"]
    assert browser.post("allow", json={"request": request, "is_allowed": True}).status_code == 401
    assert browser.names() == ["note"]

    company.dismiss("ana")
    assert app.refresh(tokens)["error"] == "invalid_grant"


@contextmanager
def in_network_of(desk):
    """Move this thread, and the processes that it starts, into the namespace in which an app has only loopback."""

    def join(namespace):
        assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0

    pid = desk.inside[1].removeprefix("--target=")
    with open("/proc/thread-self/ns/net") as own, open(f"/proc/{pid}/ns/net") as desks:
        join(desks)
        try:
            yield
        finally:
            join(own)


def test_claude_code_signs_in_from_the_address_alone_and_renews_its_token(tmp_path):
    import pty

    with desk_in(tmp_path) as desk, in_network_of(desk), company_in(tmp_path) as company:
        company.employ("brief", **ANA)
        added = desk.run("claude", "mcp", "add", "--transport", "http", "team", f"{company.origin}/mcp/claude-code")
        assert added.status == 0, added.shown
        keyboard, terminal = pty.openpty()  # it refuses to sign in without one
        command = [*desk.inside, "claude", "mcp", "login", "team", "--no-browser"]
        pipes = {"stdin": terminal, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        with (
            subprocess.Popen(command, cwd=desk.project, env=desk.env, **pipes) as login,
            Browser(company.origin) as ana,
        ):
            try:
                url = next(line for line in login.stdout if "/authorize?" in line)
                ana.sign_in("brief")
                ana.get(ana.answer(url[url.index("http") :].split()[0]))
                assert login.wait(DEADLINE) == 0
            finally:
                login.kill()
                os.close(keyboard)
                os.close(terminal)
        # The token lasts three seconds, which is less than the app wants to have left. Only a new one has the new name.
        company.employ("brief", **ANA | {"name": "Ana Díaz"})
        turn = desk.type("claude-code", "/mcp__team__note Hello")
        assert "From Ana Díaz: Hello" in turn.texts, turn.shown
